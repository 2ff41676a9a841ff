"""Gymnasium's CartPole: push a cart left or right to keep its pole up."""

import math
from typing import NamedTuple

import numpy as np
from pydantic import Field

from engine.arrays import Array, Floats
from engine.compilable import compilable
from engine.protocols import FIRST_ENDING, GOING_ON
from engine.rng import Rng
from envs.spec import EnvConfig, EnvSpec, Options
from envs.variables import Bins, Variable, cut, make_bins

GRAVITY, POLE_MASS, HALF_LENGTH, FORCE, TICK = 9.8, 0.1, 0.5, 10.0, 0.02
TOTAL_MASS, POLE_MOMENT = POLE_MASS + 1.0, POLE_MASS * HALF_LENGTH
TRACK_LIMIT, ANGLE_LIMIT = 2.4, 12 * 2 * math.pi / 360
FELL, OFF_TRACK = FIRST_ENDING, FIRST_ENDING + 1
# Barto, Sutton and Anderson's 162 boxes, but for x: ±0.08 learns better than their ±0.8.
BOXES = {"x": [-0.08, 0.08], "x_dot": [-0.5, 0.5], "theta_deg": [-6, -1, 0, 1, 6], "theta_dot_deg": [-50, 50]}


@compilable
class CartPoleEnv(NamedTuple):
    observation: Floats  # x, its speed, the angle, its spin
    bins: Bins
    rng: Rng
    step_reward: float
    fall_reward: float

    def observe(self, x: float, speed: float, angle: float, spin: float) -> int:
        seen = self.observation
        seen[0], seen[1], seen[2], seen[3] = x, speed, angle, spin
        box = self.bins.narrow(self.bins.bin_of(0, x), 1, speed)
        return self.bins.narrow(self.bins.narrow(box, 2, angle), 3, spin)

    def reset(self) -> int:
        x, speed = self.rng.uniform(-0.05, 0.05), self.rng.uniform(-0.05, 0.05)
        return self.observe(x, speed, self.rng.uniform(-0.05, 0.05), self.rng.uniform(-0.05, 0.05))

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        x, speed, angle, spin = (
            self.observation[0],
            self.observation[1],
            self.observation[2],
            self.observation[3],
        )
        cos, sin = math.cos(angle), math.sin(angle)
        # Keep Gymnasium's order of arithmetic: any other drifts from it within a long episode.
        push = ((FORCE if action == 1 else -FORCE) + POLE_MOMENT * (spin * spin) * sin) / TOTAL_MASS
        inertia = HALF_LENGTH * (4.0 / 3.0 - POLE_MASS * (cos * cos) / TOTAL_MASS)
        spin_change = (GRAVITY * sin - cos * push) / inertia
        speed_change = push - POLE_MOMENT * spin_change * cos / TOTAL_MASS
        x, angle = x + TICK * speed, angle + TICK * spin
        box = self.observe(x, speed + TICK * speed_change, angle, spin + TICK * spin_change)
        if abs(angle) > ANGLE_LIMIT:
            return box, self.fall_reward, FELL
        if abs(x) > TRACK_LIMIT:
            return box, self.fall_reward, OFF_TRACK
        return box, self.step_reward, GOING_ON


class CartPoleOptions(Options):
    sutton_barto_reward: bool = Field(
        False,
        title="Punish only the fall",
        description="Reward −1 for failing and 0 otherwise, not +1 a step.",
    )


class CartPole(EnvSpec):
    options_model = CartPoleOptions
    scene = "cart_pole"
    binned = balances = True
    actions = ("push left", "push right")
    true_endings = ("Pole fell", "Left the track")
    observed = 4

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        self.keys = {"left": 0, "right": 1}
        self.default_limit, mark = (200, 195) if config.id.endswith("v0") else (500, 475)  # Gymnasium's
        self.threshold = mark * self.max_steps / self.default_limit
        self.reward_is_flat = self.options.sutton_barto_reward
        angle = ANGLE_LIMIT
        variables = (
            Variable(
                "x", "position", edges=(), low=-TRACK_LIMIT, high=TRACK_LIMIT, limit=TRACK_LIMIT, unit=" m"
            ),
            Variable("x_dot", "speed", edges=(), low=-2, high=2, unit=" m/s"),
            Variable(
                "theta", "angle", edges=(), low=-angle, high=angle, limit=angle, is_angle=True, unit="°"
            ),
            Variable("theta_dot", "spin", edges=(), low=-2.6, high=2.6, is_angle=True, unit="°/s"),
        )
        self.variables, self.bins = cut(variables, config.bins, BOXES)

    def own_env(self, rng: Rng) -> CartPoleEnv:
        rewards = (0.0, -1.0) if self.options.sutton_barto_reward else (1.0, 1.0)
        return CartPoleEnv(np.zeros(4), make_bins(self.variables), rng, *rewards)

    def ending_of(self, next_state: int, reward: float, observation: Floats) -> int:
        return (
            FELL
            if abs(observation[2]) / ANGLE_LIMIT > min(1, abs(observation[0]) / TRACK_LIMIT)
            else OFF_TRACK
        )

    def ending_remark(self, ending: int) -> str:
        return "The pole leaned past 12°." if ending == FELL else "The cart left the track."

    def as_text(self, state: int, observation: Array) -> str:
        at = int(np.clip(round(20 + 20 * observation[0] / TRACK_LIMIT), 0, 40))
        pole = "|" if abs(observation[2]) < math.radians(1) else "/" if observation[2] > 0 else "\\"
        values = "  ".join(
            f"{v.label} {v.shown(x)}" for v, x in zip(self.variables, observation, strict=True)
        )
        return f"  {' ' * at}{pole}\n|{'_' * at}[#]{'_' * (40 - at)}|\n{values}"
