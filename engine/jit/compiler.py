"""Hands out the compiled form of a function, now or when it is ready. numba loads only when needed."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from engine.compilable import Function
from engine.jit import cache
from engine.jit.compile_process import CompileProcess
from engine.tasks.child_process import ChildProcess, when_idle
from engine.tasks.job import Job

_jobs: dict[str, Job[Function]] = {}
_compile_processes: list[CompileProcess] = []
_companions: list[Callable[[], object]] = []  # to start with the next compile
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
    while _companions and not cache.is_sound(folder):
        _companions.pop()()
    if _compile_processes and not cache.is_sound(folder):
        _compile_processes[0].fill(function, arguments, folder, meanwhile=load_numba)
    built: Function = load_numba().build(function, arguments, folder)
    return built


def compile_apart() -> CompileProcess:
    """From now on, compile in another process. Close the compile process before exiting."""
    _compile_processes[:] = [CompileProcess()]
    return _compile_processes[0]


@contextmanager
def compiling_alongside(work: Callable[..., None], *arguments: Any) -> Iterator[None]:
    """If something here has to be compiled, another core does this work, to compile what comes after it."""
    children: list[ChildProcess] = []

    def start() -> None:
        with suppress(OSError):
            children.append(ChildProcess(when_idle).start())
            children[0].connection.send((work, arguments))

    _companions[:] = [start]
    try:
        yield
    finally:
        _companions.clear()
        for child in children:
            child.close()


def compiled_later(function: Function, *arguments: Any) -> Job[Function]:
    """The function compiled for arguments of exactly these kinds. It runs without the GIL."""
    signature = f"{function.__module__}.{function.__name__}{_kind(arguments)}"
    with _claim:
        if signature not in _jobs or _jobs[signature].failed:
            _jobs[signature] = Job(lambda _: _build(function, arguments, signature), "compiler")
        return _jobs[signature]


def compiled(function: Function, *arguments: Any) -> Function:
    """The same, waited for. Cancelling the caller's job ends the wait, and the compiler goes on."""
    return compiled_later(function, *arguments).result()


def is_compiling() -> bool:
    return not all(job.done for job in list(_jobs.values()))
