"""Hands out the compiled form of a function, now or when it is ready. numba loads only when needed."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from engine.jit import cache
from engine.jit.compile_process import CompileProcess

Function = Callable[..., Any]
_ready: dict[str, Future[Function]] = {}
_compile_processes: list[CompileProcess] = []
_claim = threading.Lock()


def _kind(value: Any) -> str:
    """All that compiled code depends on in an argument."""
    if isinstance(value, np.ndarray):
        kind = value.dtype.char if value.dtype.names is None else value.dtype.names
        return f"{kind}{value.ndim}{value.flags.writeable:d}{value.flags.c_contiguous:d}"
    if isinstance(value, tuple):
        return f"{type(value).__name__}({','.join(map(_kind, value))})"
    return type(value).__name__


def _modules_behind(value: Any) -> Iterator[str]:
    if isinstance(value, tuple):
        if hasattr(value, "_fields"):
            yield type(value).__module__
        for part in value:
            yield from _modules_behind(part)


def _build(function: Function, arguments: tuple[Any, ...], signature: str) -> Function:
    folder = cache.folder_for(signature, [function.__module__, *_modules_behind(arguments)])
    load_numba = partial(import_module, "engine.jit.numba_glue")
    if _compile_processes and not cache.is_sound(folder):
        _compile_processes[0].fill(function, arguments, folder, meanwhile=load_numba)
    built: Function = load_numba().build(function, arguments, folder)
    return built


def compile_apart() -> CompileProcess:
    """From now on, compile in another process. Close the compile process before exiting."""
    _compile_processes[:] = [CompileProcess()]
    return _compile_processes[0]


def _request(function: Function, arguments: tuple[Any, ...], wait: bool) -> Future[Function]:
    signature = f"{function.__module__}.{function.__name__}{_kind(arguments)}"
    with _claim:
        if signature in _ready:
            return _ready[signature]
        future = _ready[signature] = Future()

    def build() -> None:
        try:
            future.set_result(_build(function, arguments, signature))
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


def is_compiling() -> bool:
    return not all(future.done() for future in list(_ready.values()))
