"""Stands in for PyAV, which writes MP4 and would add half to the bundle's size.

The bundle keeps the real one compressed. The first import unpacks it into the user's cache.
"""

import importlib
import sys
import tarfile
from pathlib import Path

from engine.jit import cache

_packed = next(Path(__file__).parent.glob("av-*.tar.xz"))
_folder = cache.root().with_name("video") / _packed.name.removesuffix(".tar.xz")
if not cache.is_sound(_folder):
    with cache.filling(_folder) as _draft, tarfile.open(_packed, "r|xz") as _archive:
        _archive.extractall(_draft)
    if not cache.is_sound(_folder):
        raise OSError(f"the MP4 encoder could not be unpacked into {_folder}")

sys.path.insert(0, str(_folder))
del sys.modules[__name__]
importlib.import_module(__name__)
