"""What the linear value functions have in common: Q(s,a) = Σ w(i,a) · xᵢ(s), over the features i of s."""

from typing import Protocol, runtime_checkable

from agents.values.action_values import ValueFunction
from engine.arrays import Array, Floats


@runtime_checkable
class LinearFunction(ValueFunction, Protocol):
    """Its parameters are [feature, action]."""

    @property
    def is_binary(self) -> bool:
        """Whether each feature is 0 or 1."""

    @property
    def last_feature(self) -> int:
        """The highest number that `feature_at` can give."""

    def active_count(self) -> int:
        """How many features a state can have that are not 0."""

    def feature_at(self, state: int, place: int) -> tuple[int, float]:
        """The number and value of one of those."""

    def nudge(self, feature: int, action: int, amount: float) -> None:
        """Change one weight by its share of so much."""


class Basis(Protocol):
    """The features themselves, as plain data for whatever draws or exports them."""

    @property
    def arrays(self) -> dict[str, Array]:
        """All that is needed, beside the weights, to play without tdlab: see docs/linear-methods.md."""

    @property
    def update_rule(self) -> str:
        """What an update does to the weights, with {step} for α · δ."""

    def reach(self, origin: Floats, points: Floats) -> Floats:
        """How far each point's value moves, when an update at the `origin` is given an α · δ of 1."""
