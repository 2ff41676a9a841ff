"""Gymnasium's CliffWalking: a fall costs 100 and leads back to the start."""

from typing import ClassVar

from pydantic import Field

from envs.grids.grid import GridSpec
from envs.spec import EnvConfig, Options
from envs.table import gymnasium_model


class CliffOptions(Options):
    is_slippery: bool = Field(False, title="Slippery", description="The agent may slide to either side.")


class SlipperyCliffOptions(Options):
    is_slippery: bool = Field(True, title="Slippery", description="The agent may slide to either side.")


class Cliff(GridSpec):
    options_model: ClassVar[type[Options]] = CliffOptions
    actions = ("up", "right", "down", "left")

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        self.lay_out(["F" * 12] * 3 + ["S" + "C" * 10 + "G"])
        self.model = gymnasium_model(self.make_gymnasium(), self.ending_at)
        self.prizes = dict.fromkeys(range(37, 47), -100.0)


class SlipperyCliff(Cliff):
    options_model = SlipperyCliffOptions
