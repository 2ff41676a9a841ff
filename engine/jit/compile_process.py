"""Fills the compile cache from a process of its own, so that compiling never holds the window's GIL."""

import multiprocessing
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import Array

IDLE = 20.0  # seconds after which the process ends; until then its later jobs reuse what it has compiled


def _blank(dtype: np.dtype[Any], ndim: int, writeable: bool) -> Array:
    array = np.zeros((2,) * ndim, dtype)
    array.flags.writeable = writeable
    return array


class _Blank:
    """Arrives as a tiny array of the same kind."""

    def __init__(self, array: Array) -> None:
        self.kind = array.dtype, array.ndim, array.flags.writeable

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank, self.kind


def _hollowed(value: Any) -> Any:
    if isinstance(value, tuple):
        parts = map(_hollowed, value)
        return type(value)(*parts) if hasattr(value, "_fields") else tuple(parts)
    return _Blank(value) if isinstance(value, np.ndarray) else value


def _work(pipe: Any) -> None:
    from engine.jit.numba_glue import build

    with suppress(Exception, KeyboardInterrupt):  # whoever asked will then compile, and meet any error
        while pipe.poll(IDLE):
            build(*pipe.recv())
            pipe.send(None)


class CompileProcess:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: Any = None
        self._pipe: Any = None

    def fill(
        self,
        function: Callable[..., Any],
        arguments: tuple[Any, ...],
        folder: Path,
        meanwhile: Callable[[], object],
    ) -> None:
        """Returns once the folder is filled, or the attempt has failed."""
        with self._lock, suppress(OSError, EOFError):
            if self._process is None or not self._process.is_alive():
                context = multiprocessing.get_context("spawn")
                self._pipe, theirs = context.Pipe()
                self._process = context.Process(target=_work, args=(theirs,), daemon=True)
                self._process.start()
                theirs.close()
            self._pipe.send((function, _hollowed(arguments), folder))
            meanwhile()
            self._pipe.recv()

    def close(self) -> None:
        if self._process is not None and self._process.pid:
            self._process.kill()
