"""The variables that an agent observes, and the bins that turn continuous ones into a state's number."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from engine import limits
from engine.arrays import INDEX, Floats, Ints, constant
from engine.compilable import compilable
from engine.errors import InputError, suggest

FEW_EDGES = 6  # up to here, comparing with every edge beats a search


@dataclass(frozen=True)
class Variable:
    """Numbers here are in the environment's own unit. People see them times `scale`, in `unit`."""

    name: str
    label: str
    size: int = 1  # of its values, or bins
    first: int = 0  # a discrete variable's lowest value
    edges: tuple[float, ...] | None = None  # inner edges; None if it is discrete
    low: float = -math.inf  # the range worth showing
    high: float = math.inf
    limit: float | None = None  # the episode fails beyond ± this
    is_angle: bool = False
    unit: str = ""
    names: tuple[str, ...] = ()  # of a discrete variable's values, if they have any
    usual: tuple[float, float] | None = (
        None  # where it stayed in a trial, if that is a small part of its range
    )

    @property
    def scale(self) -> float:
        return math.degrees(1) if self.is_angle else 1.0

    @property
    def keys(self) -> tuple[str, ...]:
        """Its names under [env.bins]; the first is in the unit that people see."""
        return (f"{self.name}_deg", f"{self.name}_rad") if self.is_angle else (self.name,)

    @property
    def shown_range(self) -> tuple[float, float]:
        """Finite, and wide enough that the outer bins can be seen."""
        edges = self.edges or (0.0,)
        margin = (edges[-1] - edges[0]) / max(1, len(edges) - 1) or 1.0
        low = self.low if -1e30 < self.low < edges[0] else edges[0] - margin
        return low, self.high if edges[-1] < self.high < 1e30 else edges[-1] + margin

    def shown(self, value: float) -> str:
        return f"{value * self.scale:.3g}{self.unit}".replace("-", "−")

    def bin_name(self, index: int) -> str:
        if self.edges is None:
            return self.names[index] if self.names else str(index + self.first)
        if not self.edges:
            return "anything"
        if index == 0:
            return f"below {self.shown(self.edges[0])}"
        if index == len(self.edges):
            return f"from {self.shown(self.edges[-1])}"
        return f"{self.shown(self.edges[index - 1])} to {self.shown(self.edges[index])}"


def cut(
    variables: tuple[Variable, ...], given: Mapping[str, Any], defaults: Mapping[str, Any]
) -> tuple[tuple[Variable, ...], dict[str, Any]]:
    """The variables with their bins, and the [env.bins] section that spells all of those out."""
    known = [key for variable in variables if variable.edges is not None for key in variable.keys]
    for key in given.keys() - known:
        if f"{key}_deg" in known:
            raise InputError(f"an angle needs its unit: write {key}_deg or {key}_rad.", f"env.bins.{key}")
        raise InputError(f"there is no such variable. {suggest(key, known)}", f"env.bins.{key}")
    result, spelled = [], {}
    for variable in variables:
        if variable.edges is not None:
            keys = [key for key in variable.keys if key in given]
            if len(keys) > 1:
                raise InputError(f"give either {keys[0]} or {keys[1]}, not both.", f"env.bins.{keys[1]}")
            key = keys[0] if keys else variable.keys[0]
            spelled[key] = bins = given[key] if keys else defaults[key]
            if isinstance(bins, Mapping):
                bins = np.linspace(bins["low"], bins["high"], bins["count"] + 1)[1:-1]
            edges = (
                np.radians(bins) if key.endswith("_deg") and variable.is_angle else np.asarray(bins, float)
            )
            variable = replace(variable, edges=tuple(edges.tolist()), size=len(edges) + 1)
        result.append(variable)
        if math.prod(v.size for v in result) > limits.TABLE_VALUES:
            raise InputError(f"these make more than {limits.TABLE_VALUES:,} states. Use fewer.", "env.bins")
    return tuple(result), spelled


@compilable
class Bins(NamedTuple):
    edges: Floats  # a row for each variable: its inner edges, then infinity
    counts: Ints  # of inner edges
    density: Floats  # bins to a unit, if they were even

    def bin_of(self, axis: int, value: float) -> int:
        """Bins what Gymnasium would report, a float32. A value on an edge goes to the upper bin."""
        seen, count, index = np.float32(value), int(self.counts[axis]), 0
        if count <= 2:
            return int(seen >= self.edges[axis, 0]) + int(seen >= self.edges[axis, 1])
        if count <= FEW_EDGES:
            for k in range(FEW_EDGES):
                index += int(seen >= self.edges[axis, k])
            return index
        index = int(min(max((seen - self.edges[axis, 0]) * self.density[axis] + 1.0, 0.0), count)) & INDEX
        while index > 0 and seen < self.edges[axis, index - 1]:
            index -= 1
        while index < count and seen >= self.edges[axis, index]:
            index += 1
        return index

    def narrow(self, state: int, axis: int, value: float) -> int:
        """Extend the number of a state by its next variable."""
        return state * (int(self.counts[axis]) + 1) + self.bin_of(axis, value)


def make_bins(variables: tuple[Variable, ...]) -> Bins:
    rows = [variable.edges or () for variable in variables]
    edges = np.full((len(rows), max(FEW_EDGES, *map(len, rows))), np.inf)
    for padded, row in zip(edges, rows, strict=True):
        padded[: len(row)] = row
    density = [(len(row) - 1) / (row[-1] - row[0]) if len(row) > 1 else 0.0 for row in rows]
    return Bins(constant(edges), constant(np.array([*map(len, rows)], np.int64)), constant(np.array(density)))
