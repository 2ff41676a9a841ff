"""How the parts of a run name the arrays that change, and check them when they come from a file.

A part's `saved()` maps the names that files use to its arrays and to its own parts, so renaming a field
changes no file; a part named "" adds no name of its own. Compiled code trusts its indices, so a part that
saves integers has `is_valid(bounds)` too.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array, within

Saved = dict[str, Any]


class Bounds(NamedTuple):
    legal: Array  # whether each state has each action
    episodes: int
    state: int  # where the run stands
    episode_step: int

    def hold_cells(self, cells: Array) -> bool:
        """Whether each row is a state and an action."""
        return within(cells, 0, np.array(self.legal.shape) - 1)


def _walk(saved: Saved, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, part in saved.items():
        yield prefix + name, part
        if hasattr(part, "saved"):
            yield from _walk(part.saved(), f"{prefix}{name}." if name else prefix)


def _fields(part: Any) -> Iterator[Any]:
    yield part
    for field in () if hasattr(part, "is_scratch") else getattr(part, "_fields", ()):
        yield from _fields(getattr(part, field))


def saved_arrays(parts: Saved, scratch: Array) -> dict[str, Array]:
    """By dotted name. An array that can change must be among them, or be the `scratch`, or lie in
    a part that says `is_scratch`, since nothing in it outlasts a step.
    """
    named = dict(_walk(parts))
    known = {id(scratch), *map(id, named.values())}
    for name, part in named.items():
        changing = [a for a in _fields(part) if isinstance(a, np.ndarray) and a.flags.writeable]
        if any(id(array) not in known for array in changing):
            raise TypeError(f"{name} holds an array that saved() does not name, and that is not constant")
        own = part.saved().values() if hasattr(part, "saved") and not hasattr(part, "is_valid") else ()
        if any(isinstance(array, np.ndarray) and array.dtype.kind in "iV" for array in own):
            raise TypeError(f"{name} saves integers, so it needs is_valid(bounds)")
    return {name: part for name, part in named.items() if isinstance(part, np.ndarray)}


def are_valid(parts: Saved, bounds: Bounds) -> bool:
    """In order, so that a part may rely on those before it. One may give its parts `narrowed` bounds."""
    for part in parts.values():
        if hasattr(part, "is_valid") and not part.is_valid(bounds):
            return False
        inner = part.narrowed(bounds) if hasattr(part, "narrowed") else bounds
        if hasattr(part, "saved") and not are_valid(part.saved(), inner):
            return False
    return True
