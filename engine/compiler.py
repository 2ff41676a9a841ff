"""Hands out the compiled form of a function, now or when it is ready. numba loads only when needed."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import numpy as np

Function = Callable[..., Any]
_ready: dict[str, Future[Function]] = {}
_claim = threading.Lock()


def _kind(value: Any) -> str:
    """All that compiled code depends on in an argument."""
    if isinstance(value, np.ndarray):
        kind = value.dtype.char if value.dtype.names is None else value.dtype.names
        return f"{kind}{value.ndim}{value.flags.writeable:d}{value.flags.c_contiguous:d}"
    if isinstance(value, tuple):
        return f"{type(value).__name__}({','.join(map(_kind, value))})"
    return type(value).__name__


def _request(function: Function, arguments: tuple[Any, ...], wait: bool) -> Future[Function]:
    signature = f"{function.__module__}.{function.__name__}{_kind(arguments)}"
    with _claim:
        if signature in _ready:
            return _ready[signature]
        future = _ready[signature] = Future()

    def build() -> None:
        try:
            from engine import numba_glue

            future.set_result(numba_glue.build(function, arguments, signature))
        except BaseException as error:
            del _ready[signature]
            future.set_exception(error)

    if wait:
        build()
    else:
        threading.Thread(target=build, name="compiler", daemon=True).start()
    return future


def compiled(function: Function, *arguments: Any) -> Function:
    """The function compiled for arguments of exactly these kinds. It runs without the GIL."""
    return _request(function, arguments, wait=True).result()


def compiled_later(function: Function, *arguments: Any) -> Future[Function]:
    """The same without waiting."""
    return _request(function, arguments, wait=False)


def call_compiled(function: Function, *arguments: Any) -> Any:
    return compiled(function, *arguments)(*arguments)


def is_compiling() -> bool:
    return not all(future.done() for future in list(_ready.values()))
