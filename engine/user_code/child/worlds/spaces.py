"""Turns any observation into a row of numbers, and a few numbered actions into an action space's own."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from .memory import MOST_ACTIONS, MOST_VARIABLES

LARGEST = 1e38  # stands for infinity, which JSON cannot hold


class Unsupported(Exception):
    """The environment works, but is of a kind that tdlab cannot learn."""


def _parts(space: Any) -> list[tuple[Any, Any]] | None:
    if isinstance(space, spaces.Dict):
        return list(space.spaces.items())
    return list(enumerate(space.spaces)) if isinstance(space, spaces.Tuple) else None


def _ranges(space: Any) -> list[tuple[float, float, bool]]:
    if isinstance(space, spaces.Discrete):
        return [(space.start, space.start + space.n - 1, True)]
    if not isinstance(space, (spaces.Box, spaces.MultiBinary, spaces.MultiDiscrete)):
        advice = "Wrap it to give Discrete, MultiDiscrete, Box, Tuple or Dict observations."
        raise Unsupported(f"has {type(space).__name__} observations. {advice}")
    count = math.prod(space.shape)
    if count > MOST_VARIABLES:
        what, size = "an image" if len(space.shape) > 2 else "an array", " × ".join(map(str, space.shape))
        advice = f"tdlab takes up to {MOST_VARIABLES}: wrap it to give a few that matter."
        raise Unsupported(f"observes {what} of {size} numbers. {advice}")
    if isinstance(space, spaces.MultiBinary):
        return [(0, 1, True)] * count
    if isinstance(space, spaces.MultiDiscrete):
        return [
            (first, first + n - 1, True) for n, first in zip(space.nvec.flat, space.start.flat, strict=False)
        ]
    return [
        (low, high, space.dtype.kind in "iub")
        for low, high in zip(space.low.flat, space.high.flat, strict=False)
    ]


def variables_of(space: Any, group: str = "") -> list[dict[str, Any]]:
    """Each number that is observed: the keys of the Dicts that hold it, and the range that it declares."""
    parts = _parts(space)
    if parts is None:
        return [
            {"group": group, "whole": whole, "counted": not isinstance(space, spaces.Box)}
            | {"low": max(float(low), -LARGEST), "high": min(float(high), LARGEST)}
            for low, high, whole in _ranges(space)
        ]
    keyed = isinstance(space, spaces.Dict)
    found = [
        v for key, part in parts for v in variables_of(part, f"{group} {key}".strip() if keyed else group)
    ]
    if not 0 < len(found) <= MOST_VARIABLES:
        raise Unsupported(f"observes {len(found)} numbers, and tdlab takes from 1 to {MOST_VARIABLES}.")
    return found


def _numbers(value: Any) -> list[Any]:
    if type(value) is int:
        return [value]
    return list((value if type(value) is np.ndarray else np.asarray(value)).ravel().tolist())


def flattener(space: Any) -> Callable[[Any], list[Any]]:
    """It gives an observation's numbers in the order of `variables_of`."""
    parts = _parts(space)
    if parts is None:
        return _numbers
    inner = [(key, flattener(part)) for key, part in parts]
    return lambda observation: [number for key, flatten in inner for number in flatten(observation[key])]


def actions_of(space: Any, levels: int | None) -> tuple[list[Any], list[str]]:
    """What `step` is given for each action, and a name for it. A continuous number takes so many `levels`."""
    choices: list[Any]
    if isinstance(space, spaces.Discrete):
        choices = [range(int(space.start), int(space.start + space.n))]
    elif isinstance(space, spaces.Box) and space.dtype.kind == "f":
        if not space.is_bounded():
            raise Unsupported(
                "has continuous actions without bounds. Give its action space a low and a high."
            )
        count = levels or (5 if space.low.size == 1 else 3)
        choices = [
            np.linspace(low, high, count).tolist()
            for low, high in zip(space.low.flat, space.high.flat, strict=False)
        ]
    elif isinstance(space, (spaces.Box, spaces.MultiBinary, spaces.MultiDiscrete)):
        choices = [range(int(low), int(high) + 1) for low, high, _ in _ranges(space)]
    else:
        raise Unsupported(f"has {type(space).__name__} actions. Wrap it to take Discrete or Box ones.")
    if math.prod(map(len, choices)) > MOST_ACTIONS:
        raise Unsupported(f"has more than {MOST_ACTIONS:,} actions.")
    if isinstance(space, spaces.Discrete):
        return list(choices[0]), [f"action {action}" for action in choices[0]]
    rows = list(itertools.product(*choices))
    names = [", ".join(f"{number:.3g}".replace("-", "−") for number in row) for row in rows]
    return [np.array(row, space.dtype).reshape(space.shape) for row in rows], names
