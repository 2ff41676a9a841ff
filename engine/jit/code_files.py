"""How one function's machine code is written into its folder of the cache."""

import pickle
import zlib
from pathlib import Path
from typing import Any

from numba.core import caching, serialize

from engine.compilable import Function


def cache_in(folder: Path, function: Function) -> Any:
    """numba's own is tied to the place and date of the source, and too large, for a bundle to ship it."""

    class Locator(caching.UserProvidedCacheLocator):
        @classmethod
        def from_function(cls, function: Function, path: str) -> Any:
            return cls(function, path)

        def get_cache_path(self) -> str:
            return str(folder)

        def get_source_stamp(self) -> str:
            return ""  # the folder is named after the sources

    class Contents(caching.CompileResultCacheImpl):
        _locator_classes = (Locator,)

        def reduce(self, result: Any) -> bytes:
            return zlib.compress(serialize.dumps(super().reduce(result)), 3)

        def rebuild(self, context: Any, stored: bytes) -> Any:
            return super().rebuild(context, pickle.loads(zlib.decompress(stored)))

    class Cache(caching.FunctionCache):
        _impl_class = Contents

        def _index_key(self, signature: Any, codegen: Any) -> Any:
            return codegen.magic_tuple()  # the processor; the folder stands for the rest

    return Cache(function)
