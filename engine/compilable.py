"""Marks the code that runs both interpreted and compiled. Importing this does not import numba.

Compiled code cannot allocate, so `q[s].max()`, slices copied by assignment and new lists are out:
loop over indices, and keep whatever changes in arrays that the tuple holds.
"""

import inspect
import time
from collections.abc import Callable
from typing import Any, TypeVar

C = TypeVar("C", bound=type)
F = TypeVar("F", bound=Callable[..., Any])

LOADED_AT = time.time()  # a source file that is newer than this may not be the code in memory
CLASSES: dict[str, type] = {}
METHODS: dict[str, Callable[..., Any]] = {}
FUNCTIONS: list[Callable[..., Any]] = []
_FIELDS: set[str] = set()


def compilable(cls: C) -> C:
    """Let compiled code call this NamedTuple's methods.

    numba tells tuples apart by name and fields alone, and looks methods up by name across all tuples.
    Each clash that follows from that would run wrong code silently, so it is refused here.
    """
    fields = set(cls._fields)  # type: ignore[attr-defined]
    methods = {n: m for n, m in vars(cls).items() if inspect.isfunction(m) and not n.startswith("_")}
    if cls.__name__ in CLASSES:
        raise TypeError(f"two compilable classes are named {cls.__name__}")
    if hidden := (fields & METHODS.keys()) | (_FIELDS & methods.keys()):
        raise TypeError(f"{cls.__name__}: {min(hidden)} is both a method and a field of compilable classes")
    for name, method in methods.items():
        if _parameters(method) != _parameters(METHODS.get(name, method)):
            raise TypeError(f"{method.__qualname__} needs the parameters of {METHODS[name].__qualname__}")
    CLASSES[cls.__name__] = cls
    METHODS.update(methods)
    _FIELDS.update(fields)
    return cls


def compilable_function(function: F) -> F:
    """Let compiled code call this plain function."""
    FUNCTIONS.append(function)
    return function


def _parameters(method: Callable[..., Any]) -> tuple[str, ...]:
    return method.__code__.co_varnames[: method.__code__.co_argcount]
