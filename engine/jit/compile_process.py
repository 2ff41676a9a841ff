"""Fills the compile cache from a process of its own, so that compiling never holds the window's GIL."""

import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import Array
from engine.compilable import Function
from engine.errors import InputError
from engine.tasks.child_process import ChildProcess, answer_calls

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


def _build(*arguments: Any) -> None:
    import_module("engine.jit.numba_glue").build(*arguments)


class CompileProcess:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._child: ChildProcess | None = None

    def fill(
        self,
        function: Function,
        arguments: tuple[Any, ...],
        folder: Path,
        meanwhile: Callable[[], object],
    ) -> None:
        """Returns once the folder is filled. If that fails, whoever asked compiles, and meets any error."""
        with self._lock, suppress(InputError, OSError):
            if self._child is None or not self._child.is_alive:
                self._child = ChildProcess(answer_calls, IDLE).start()
            self._child.call(_build, function, _hollowed(arguments), folder, meanwhile=meanwhile)

    def close(self) -> None:
        if self._child:
            self._child.kill()
