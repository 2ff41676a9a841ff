"""Marks the code that runs both interpreted and compiled. Importing this does not import numba.

Compiled code cannot allocate, so `q[s].max()`, slices copied by assignment and new lists are out:
loop over indices, and keep whatever changes in arrays that the tuple holds.
"""

import time
from collections.abc import Callable
from typing import Any

Function = Callable[..., Any]

LOADED_AT = time.time()  # a source file that is newer than this may not be the code in memory
CLASSES: dict[str, type] = {}
FUNCTIONS: list[Function] = []
OUT_OF_LINE: set[Function] = set()


def compilable[C: type](cls: C) -> C:
    """Let compiled code call this NamedTuple's methods.

    numba tells tuples apart by name and fields alone, so a namesake would run the wrong code.
    """
    if cls.__name__ in CLASSES:
        raise TypeError(f"two compilable classes are named {cls.__name__}")
    CLASSES[cls.__name__] = cls
    return cls


def compilable_function[F: Function](function: F) -> F:
    """Let compiled code call this plain function."""
    FUNCTIONS.append(function)
    return function


def out_of_line[F: Function](method: F) -> F:
    """For a long method with several callers. All others are copied into each, which is slow to compile."""
    OUT_OF_LINE.add(method)
    return method
