"""Gymnasium's MountainCar: too weak to climb the hill, the car must swing."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from pydantic import Field

from engine.arrays import Array, Floats
from engine.compilable import compilable
from engine.protocols import FIRST_ENDING, GOING_ON
from engine.rng import Rng
from envs.spec import EnvConfig, EnvSpec, Options
from envs.variables import Bins, Variable, cut, make_bins

LEFT_END, RIGHT_END, FLAG, TOP_SPEED, FORCE, GRAVITY = -1.2, 0.6, 0.5, 0.07, 0.001, 0.0025
EVEN_BINS = {
    "position": {"low": LEFT_END, "high": RIGHT_END, "count": 40},
    "velocity": {"low": -TOP_SPEED, "high": TOP_SPEED, "count": 40},
}


@compilable
class MountainCarEnv(NamedTuple):
    observation: Floats  # position, velocity
    bins: Bins
    rng: Rng
    goal_velocity: float

    def put_car(self, position: float, velocity: float) -> int:
        self.observation[0], self.observation[1] = position, velocity
        return self.bins.narrow(self.bins.bin_of(0, position), 1, velocity)

    def reset(self) -> int:
        return self.put_car(self.rng.uniform(-0.6, -0.4), 0.0)

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        position, velocity = self.observation[0], self.observation[1]
        velocity += (action - 1) * FORCE + math.cos(3 * position) * -GRAVITY
        if abs(velocity) < TOP_SPEED and LEFT_END < position + velocity < FLAG:  # most steps meet no limit
            return self.put_car(position + velocity, velocity), -1.0, GOING_ON
        velocity = min(max(velocity, -TOP_SPEED), TOP_SPEED)
        position = min(max(position + velocity, LEFT_END), RIGHT_END)
        if position == LEFT_END and velocity < 0:
            velocity = 0.0
        arrived = position >= FLAG and velocity >= self.goal_velocity
        return self.put_car(position, velocity), -1.0, FIRST_ENDING if arrived else GOING_ON


class MountainCarOptions(Options):
    goal_velocity: float = Field(0.0, description="The least velocity at which passing the flag counts.")


class MountainCar(EnvSpec):
    options_model = MountainCarOptions
    scene = "mountain_car"
    binned = True
    actions = ("push left", "coast", "push right")
    true_endings = ("Reached the flag",)
    goal, goal_share = FIRST_ENDING, 0.95
    default_limit = 200
    observed = 2

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        self.keys = {"left": 0, "down": 1, "up": 1, "right": 2}
        variables = (
            Variable("position", "position", edges=(), low=LEFT_END, high=RIGHT_END),
            Variable("velocity", "velocity", edges=(), low=-TOP_SPEED, high=TOP_SPEED),
        )
        self.variables, self.bins = cut(variables, config.bins, EVEN_BINS)

    def own_env(self, rng: Rng) -> MountainCarEnv:
        return MountainCarEnv(np.zeros(2), make_bins(self.variables), rng, float(self.options.goal_velocity))

    def test_remarks(self, extremes: Mapping[str, tuple[float, float]]) -> list[str]:
        return [f"Highest position {extremes['position'][1]:.3g} (the flag is at {FLAG}).".replace("-", "−")]

    def ending_remark(self, ending: int) -> str:
        return "Reached the flag."

    def as_text(self, state: int, observation: Array) -> str:
        positions = np.linspace(LEFT_END, RIGHT_END, 46)
        picture = np.full((8, len(positions)), " ")
        rows = np.round(3.5 - 3.5 * np.sin(3 * positions)).astype(int)
        picture[rows, np.arange(len(positions))] = "."
        for mark, position in ("F", FLAG), ("@", observation[0]):
            column = np.abs(positions - position).argmin()
            picture[rows[column], column] = mark
        return "\n".join(
            [*map("".join, picture), f"position {observation[0]:.3f}  velocity {observation[1]:.4f}"]
        )
