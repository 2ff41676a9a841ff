"""Array types, and how to find the arrays that make up a run's state."""

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
A = TypeVar("A", bound=Array)


def constant(array: A) -> A:
    """Mark an array as never changing, which keeps it out of checkpoints."""
    array.flags.writeable = False
    return array


def _walk(path: str, part: Any) -> Iterator[tuple[str, Any]]:
    yield path, part
    for field in getattr(part, "_fields", ()):
        yield from _walk(f"{path}.{field}", getattr(part, field))


def changing_arrays(parts: dict[str, Any]) -> dict[str, Array]:
    """Every writeable array inside these nested tuples, once, under the first dotted path to it."""
    found: dict[int, tuple[str, Array]] = {}
    for name, whole in parts.items():
        for path, part in _walk(name, whole):
            if isinstance(part, np.ndarray) and part.flags.writeable:
                found.setdefault(id(part), (path, part))
    return dict(found.values())
