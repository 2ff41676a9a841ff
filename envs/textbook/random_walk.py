"""Sutton and Barto's Example 6.2: a walk by coin toss, which pays 1 for leaving on the right."""

import numpy as np
from pydantic import Field

from engine.arrays import Array
from engine.model import make_model
from engine.protocols import GOING_ON
from engine.step import Step
from envs.spec import EnvConfig, Options
from envs.textbook.walk import LEFT_END, RIGHT_END, Walk
from envs.variables import Variable


class WalkOptions(Options):
    states: int = Field(5, ge=1, le=25, title="States", description="How many lie between the two ends.")
    left_reward: float = Field(0.0, title="Left reward", description="For leaving on the left.")


class RandomWalk(Walk):
    """States 0 and n + 1 are the ends."""

    options_model = WalkOptions
    scene = "random_walk"
    actions = ("walk",)

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        last = self.options.states + 1
        self.variables = (Variable("place", "place", last + 1),)
        successor = np.arange(last + 1)[:, None, None] + [-1, 1]
        successor[[0, last]] = 0
        ending = np.select([successor == last, successor == 0], [RIGHT_END, LEFT_END], GOING_ON)
        reward = np.select([successor == last, successor == 0], [1.0, self.options.left_reward])
        reward[[0, last]] = 0.0
        start = np.eye(last + 1)[last // 2]
        self.model = make_model(start, np.full(successor.shape, 0.5), successor, reward, ending)

    def state_name(self, state: int) -> str:
        return chr(ord("A") + state - 1) if 0 < state <= self.options.states else "the end"

    def surprise(self, step: Step) -> str:
        return f"the coin said {'right' if step.next_state > step.state else 'left'} (chance 0.5)"

    def as_text(self, state: int, observation: Array) -> str:
        marks = [
            f"{self.options.left_reward:g}",
            *map(self.state_name, range(1, self.options.states + 1)),
            "1",
        ]
        return "".join(f"[{mark}]" if i == state else f" {mark} " for i, mark in enumerate(marks))
