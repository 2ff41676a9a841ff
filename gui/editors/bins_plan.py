"""An environment's bins as they are being edited, in the units that people see: angles in degrees."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from engine import limits
from engine.arrays import Floats
from engine.errors import InputError
from envs.variables import Variable, cut
from experiments.config.env_specs import spec_of
from experiments.config.reading import check
from experiments.config.settings import EnvSettings
from experiments.config.validation import validate

DIGITS = 10  # enough to keep what was typed, and too few to show the rounding of radians
LARGEST = float(np.finfo(np.float32).max)  # observations are binned as float32


def tidy(value: float) -> float:
    return float(f"{value:.{DIGITS}g}") + 0.0 if abs(value) > 1e-14 else 0.0


def edges_text(edges: Floats) -> str:
    return ", ".join(f"{tidy(edge):.{DIGITS}g}" for edge in edges.tolist())


def read_edges(text: str) -> list[float]:
    edges = []
    for word in re.findall(r"[^\s,;°\[\]]+", text.replace("−", "-").replace("–", "-")):
        try:
            edges.append(float(word))
        except ValueError:
            raise InputError(f"“{word[:20]}” is not a number.") from None
        if LARGEST < abs(edges[-1]) < math.inf:
            raise InputError(f"“{word[:20]}” is too large for an observation to reach.")
    return edges


@dataclass(frozen=True)
class BinsPlan:
    section: Mapping[str, Any]
    variables: tuple[Variable, ...]
    actions: int

    @classmethod
    def from_env(cls, section: Mapping[str, Any]) -> Self:
        spec = spec_of(check({"env": dict(section)}).env)
        return cls({**section, "bins": dict(spec.bins)}, spec.variables, len(spec.actions))

    def to_env(self) -> dict[str, Any]:
        return {**self.section, "bins": dict(self.section["bins"])}

    @property
    def states(self) -> int:
        return math.prod(variable.size for variable in self.variables)

    def edges(self, axis: int) -> Floats:
        return np.array(self.variables[axis].edges or (), float) * self.variables[axis].scale

    def even_range(self, axis: int) -> tuple[float, float]:
        """That of the variable's even bins, or else a round one to offer."""
        variable = self.variables[axis]
        if isinstance(even := self.section["bins"].get(variable.keys[0]), dict):
            return even["low"], even["high"]
        low, high = (float(f"{end * variable.scale:.3g}") for end in variable.shown_range)
        return low, high

    def with_edges(self, axis: int, edges: Sequence[float]) -> Self:
        return self._with(
            axis, [tidy(edge) if math.isfinite(edge) else edge for edge in edges], len(edges) + 1
        )

    def evenly(self, axis: int, low: float, high: float, count: int) -> Self:
        return self._with(axis, {"low": low, "high": high, "count": count}, count)

    def _with(self, axis: int, bins: Any, count: int) -> Self:
        variable, most = self.variables[axis], limits.TABLE_VALUES // self.actions
        if (states := self.states // variable.size * count) > most:
            raise InputError(f"that makes {states:,} states, past the limit of {most:,}. Use fewer bins.")
        given = {variable.keys[0]: bins}
        validate(EnvSettings, {"id": "", "bins": given})
        kept = {key: value for key, value in self.section["bins"].items() if key not in variable.keys}
        variables = (*self.variables[:axis], *cut((variable,), given, {})[0], *self.variables[axis + 1 :])
        return replace(self, section={**self.section, "bins": kept | given}, variables=variables)
