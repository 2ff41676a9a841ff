"""Gymnasium's FrozenLake, on any map."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from envs.grids.grid import GridSpec
from envs.grids.grid_model import grid_model
from envs.grids.maps import GOAL, HOLE, LAKE_LETTERS
from envs.spec import EnvConfig, Options

MAPS = {
    "4x4": ("SFFF", "FHFH", "FFFH", "HFFG"),
    "8x8": ("SFFFFFFF", "FFFFFFFF", "FFFHFFFF", "FFFFFHFF", "FFFHFFFF", "FHHFFFHF", "FHFFHFHF", "FFFHFFFG"),
}


class LakeOptions(Options):
    is_slippery: bool = Field(True, title="Slippery ice", description="The agent may slide to either side.")
    success_rate: float = Field(
        1 / 3, ge=0, le=1, title="Grip", description="On slippery ice, the chance of going where it meant to."
    )
    reward_schedule: Annotated[list[float], Field(min_length=3, max_length=3)] = Field(
        [1, 0, 0], title="Rewards", description="For the goal, a hole, and any other step."
    )
    map_name: Literal["4x4", "8x8"] | None = Field(None, description="One of Gymnasium's two maps.")


class FrozenLake(GridSpec):
    options_model = LakeOptions
    letters = LAKE_LETTERS
    icy = True

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        options, large = self.options, "8x8" in config.id
        self.default_limit = 200 if large else 100
        self.lay_out(config.map or MAPS[options.map_name or ("8x8" if large else "4x4")])
        pay = np.full(self.shape, float(options.reward_schedule[2]))
        for letter, reward in zip((GOAL, HOLE), options.reward_schedule, strict=False):
            pay[self.cells == letter] = reward
            if reward:
                self.prizes |= dict.fromkeys(np.flatnonzero(self.cells == letter).tolist(), reward)
        # Gymnasium takes seconds over its own table of a large map. Tests hold this one to it.
        aside = (1.0 - options.success_rate) / 2.0
        self.model = grid_model(
            self, pay, [aside, options.success_rate, aside] if options.is_slippery else [1.0]
        )

    def make_gymnasium(self, **extra: Any) -> Any:
        rows = self.config.map
        # Gymnasium reads rows of one letter as a single row, unless each is a list.
        return super().make_gymnasium(**extra, **({"desc": [list(row) for row in rows]} if rows else {}))
