"""Gymnasium's FrozenLake, on any map."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from envs.description import Options, Request
from envs.grid import GridDescription
from envs.maps import GOAL, HOLE, LAKE_LETTERS
from envs.table import gymnasium_model


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Gymnasium's table of a large map is a million tuples. Each collection among them stops every thread."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


class LakeOptions(Options):
    is_slippery: bool = Field(True, title="Slippery ice", description="The agent may slide to either side.")
    success_rate: float = Field(
        1 / 3, ge=0, le=1, title="Grip", description="On slippery ice, the chance of going where it meant to."
    )
    reward_schedule: Annotated[list[float], Field(min_length=3, max_length=3)] = Field(
        [1, 0, 0], title="Rewards", description="For the goal, a hole, and any other step."
    )
    map_name: Literal["4x4", "8x8"] | None = Field(None, description="One of Gymnasium's two maps.")


class FrozenLake(GridDescription):
    options_model = LakeOptions
    letters = LAKE_LETTERS
    icy = True

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.default_limit = 200 if "8x8" in request.id else 100
        with _without_collecting():
            env = self.make_gymnasium()
            self.lay_out([row.tobytes().decode() for row in env.unwrapped.desc])
            self.model = gymnasium_model(env, self.ending_at)
            while env.unwrapped.P:  # freed piecemeal, so that other threads get their turn
                env.unwrapped.P.popitem()
        for letter, reward in zip((GOAL, HOLE), self.options.reward_schedule, strict=False):
            if reward:
                self.prizes |= dict.fromkeys(np.flatnonzero(self.cells == letter).tolist(), reward)

    def make_gymnasium(self, **extra: Any) -> Any:
        rows = self.request.map
        # Gymnasium reads rows of one letter as a single row, unless each is a list.
        return super().make_gymnasium(**extra, **({"desc": [list(row) for row in rows]} if rows else {}))
