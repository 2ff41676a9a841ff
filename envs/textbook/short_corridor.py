"""Sutton and Barto's Example 13.1: three cells that look alike. In the second, left and right are swapped."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats
from engine.compilable import compilable
from engine.protocols import FIRST_ENDING, GOING_ON
from engine.rng import Rng
from engine.step import Step
from envs.spec import EnvConfig, EnvSpec
from envs.variables import Variable

RIGHT, LEFT = range(2)
SWAPPED, GOAL = 1, 3


@compilable
class CorridorEnv(NamedTuple):
    observation: Floats  # the cell, which the agent is not told

    def reset(self) -> int:
        self.observation[0] = 0
        return 0

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        cell = int(self.observation[0])
        cell = cell + 1 if (action == RIGHT) != (cell == SWAPPED) else max(0, cell - 1)
        self.observation[0] = cell
        return 0, -1.0, FIRST_ENDING if cell == GOAL else GOING_ON


def start_value(right: Floats) -> Floats:
    """Of going right with this probability, at γ = 1 and with no step limit."""
    return (2 * right - 4) / (right * (1 - right))


class ShortCorridor(EnvSpec):
    """It has one state, and so no model: what follows an action depends on more than the agent sees."""

    scene = "short_corridor"
    in_gymnasium = False
    variables = (Variable("view", "view", 1),)
    actions = ("right", "left")
    true_endings = ("Reached the goal",)

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        self.keys = {"left": LEFT, "right": RIGHT}

    def own_env(self, rng: Rng) -> CorridorEnv:
        return CorridorEnv(np.zeros(1))

    def is_possible(self, observation: Floats, episode_step: int) -> bool:
        return observation[0] in range(GOAL + (episode_step == 0))

    def state_name(self, state: int) -> str:
        return "any cell"

    def surprise(self, step: Step) -> str:
        return "but this cell swaps the two" if step.before[0] == SWAPPED else ""

    def ending_remark(self, ending: int) -> str:
        return "It reached the goal."

    def as_text(self, state: int, observation: Array) -> str:
        return "".join(f"[{mark}]" if i == observation[0] else f" {mark} " for i, mark in enumerate("S⇄·G"))
