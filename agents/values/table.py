"""The simplest value function: a number for each action in each state."""

from typing import NamedTuple

from engine.arrays import Floats
from engine.compilable import compilable


@compilable
class Table(NamedTuple):
    parameters: Floats  # [state, action]

    def state_of(self, state: int) -> int:
        return state

    def encode(self, row: int) -> None:
        pass

    def estimate(self, state: int, action: int) -> float:
        return float(self.parameters[state, action])

    def adjust(self, state: int, action: int, amount: float) -> None:
        self.parameters[state, action] += amount

    def tabulate(self, parameters: Floats) -> Floats:
        return parameters
