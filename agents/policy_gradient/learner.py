"""One way to follow a gradient, for a table, features and a network alike."""

from typing import Any, NamedTuple, Protocol

from agents.values.network import Network
from engine.compilable import compilable


class Learner(Protocol):
    def encode(self, row: int) -> None:
        """Look at a state afresh. Due before its estimates are read, and again after a step."""

    def push(self, state: int, action: int, amount: float, alpha: float) -> None:
        """Move an estimate, along its gradient."""

    def take_step(self, alpha: float) -> None:
        """Carry out the pushes that are still waiting."""


@compilable
class PlainAscent(NamedTuple):
    """Each push is a step of its own, at once."""

    function: Any

    def encode(self, row: int) -> None:
        self.function.encode(row)

    def push(self, state: int, action: int, amount: float, alpha: float) -> None:
        self.function.adjust(state, action, alpha * amount)

    def take_step(self, alpha: float) -> None:
        pass


def learner_of(function: Any) -> Learner:
    return function if isinstance(function, Network) else PlainAscent(function)
