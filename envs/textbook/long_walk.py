"""Sutton and Barto's Example 9.1: a walk by long jumps, over more states than are worth learning singly."""

import numpy as np
from pydantic import Field

from engine.model import make_model
from engine.protocols import GOING_ON
from engine.step import Step
from envs.spec import EnvConfig, Options
from envs.textbook.walk import LEFT_END, RIGHT_END, Walk
from envs.variables import Variable


class LongWalkOptions(Options):
    states: int = Field(1000, ge=2, le=2000, title="States", description="How many lie between the two ends.")
    jump: int = Field(
        100, ge=1, le=200, title="Longest jump", description="Every length up to it is as likely."
    )


class LongWalk(Walk):
    """Leaving on the left pays −1, and on the right 1."""

    options_model = LongWalkOptions
    scene = "long_walk"
    actions = ("jump",)

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        count, longest = self.options.states, self.options.jump
        self.variables = (Variable("place", "place", count),)
        landing = np.arange(count)[:, None, None] + np.r_[-longest:0, 1 : longest + 1]
        right, left = landing >= count, landing < 0
        self.model = make_model(
            (np.arange(count) == (count - 1) // 2) * 1.0,
            np.full(landing.shape, 0.5 / longest),
            landing.clip(0, count - 1),
            1.0 * right - left,
            np.select([right, left], [RIGHT_END, LEFT_END], GOING_ON),
        )

    def surprise(self, step: Step) -> str:
        way = step.next_state - step.state
        return "" if step.terminated else f"{abs(way)} to the {'right' if way > 0 else 'left'}"
