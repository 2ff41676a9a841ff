"""Two ways to follow a gradient: at once, for a table or features, and in batches, for a network."""

from typing import Any, NamedTuple

from agents.values.network import Network
from engine.arrays import Floats
from engine.compilable import compilable
from engine.schedules import Schedules


@compilable
class PlainAscent(NamedTuple):
    now: Floats  # the schedules' values
    row: int  # where the step size is among them

    def ascend(self, function: Any, state: int, action: int, amount: float) -> None:
        """Move an estimate along its gradient."""
        function.adjust(state, action, self.now[self.row] * amount)

    def complete(self, function: Any) -> None:
        """Carry out the moves that are still waiting."""


@compilable
class AdamAscent(NamedTuple):
    now: Floats
    row: int

    def ascend(self, function: Any, state: int, action: int, amount: float) -> None:
        function.push(state, action, amount)

    def complete(self, function: Any) -> None:
        function.empty_queue()
        function.take_step(self.now[self.row])


Learner = PlainAscent | AdamAscent


def learner_of(function: Any, schedules: Schedules, row: int) -> Learner:
    return (AdamAscent if isinstance(function, Network) else PlainAscent)(schedules.now, row)
