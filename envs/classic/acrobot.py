"""Gymnasium's Acrobot: two hanging links, with a motor only at the joint between them."""

import math
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, within
from engine.compilable import compilable, compilable_function
from engine.protocols import FIRST_ENDING, GOING_ON
from engine.rng import Rng
from engine.saved_state import Bounds, Saved
from envs.spec import EnvConfig, EnvSpec
from envs.variables import Bins, Variable, cut, make_bins

TICK, GRAVITY, GOAL_HEIGHT = 0.2, 9.8, 1.0  # each link is 1 m long, and weighs 1 kg
TOP_SPEEDS = 4 * math.pi, 9 * math.pi
LABELS = "cos θ₁", "sin θ₁", "cos θ₂", "sin θ₂", "θ₁ speed", "θ₂ speed"
# The way that each link points and swings is enough for a table.
QUADRANTS = {f"obs_{i}": [0.0] for i in range(4)} | {"obs_4": [-2.0, 0.0, 2.0], "obs_5": [-4.0, 0.0, 4.0]}


@compilable_function
def accelerations(
    upper: float, lower: float, upper_speed: float, lower_speed: float, torque: float, two: float
) -> tuple[float, float]:
    """Keep Gymnasium's order of arithmetic: the motion is chaotic, so any other soon drifts from it."""
    cos, sin = math.cos(lower), math.sin(lower)
    inertia, coupling = 0.25 + (1.25 + cos) + 1.0 + 1.0, 0.25 + 0.5 * cos + 1.0
    lower_pull = 0.5 * GRAVITY * math.cos(upper + lower - math.pi / 2)
    upper_pull = (
        -0.5 * math.pow(lower_speed, two) * sin
        - lower_speed * upper_speed * sin
        + 1.5 * GRAVITY * math.cos(upper - math.pi / 2)
        + lower_pull
    )
    drive = torque + coupling / inertia * upper_pull - 0.5 * math.pow(upper_speed, two) * sin - lower_pull
    lower_change = drive / (1.25 - math.pow(coupling, two) / inertia)
    return -(coupling * lower_change + upper_pull) / inertia, lower_change


@compilable_function
def wrapped(angle: float) -> float:
    while angle > math.pi:
        angle -= 2 * math.pi
    while angle < -math.pi:
        angle += 2 * math.pi
    return angle


@compilable
class AcrobotEnv(NamedTuple):
    observation: Floats  # see LABELS
    angles: Floats  # of the upper link from straight down, and of the lower link from the upper
    bins: Bins
    rng: Rng
    two: float = 2.0  # as data, or the compiler would turn pow(x, 2) into x · x, which rounds otherwise

    def saved(self) -> Saved:
        return {"angles": self.angles}

    def is_valid(self, bounds: Bounds) -> bool:
        return within(self.angles, -math.pi, math.pi)

    def put_links(self, upper: float, lower: float, upper_speed: float, lower_speed: float) -> int:
        seen, state = self.observation, 0
        self.angles[0], self.angles[1], seen[4], seen[5] = upper, lower, upper_speed, lower_speed
        seen[0], seen[1], seen[2], seen[3] = (
            math.cos(upper),
            math.sin(upper),
            math.cos(lower),
            math.sin(lower),
        )
        for axis in range(6):
            state = self.bins.narrow(state, axis, seen[axis])
        return state

    def reset(self) -> int:
        for i in range(4):  # Gymnasium rounds its start to float32
            self.observation[i] = np.float32(self.rng.uniform(-0.1, 0.1))
        return self.put_links(
            self.observation[0], self.observation[1], self.observation[2], self.observation[3]
        )

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        """One step of Runge and Kutta's method: angles a and b, their speeds u and v, and their changes."""
        a, b, u, v = self.angles[0], self.angles[1], self.observation[4], self.observation[5]
        torque, half, sixth = action - 1.0, TICK / 2, TICK / 6
        du1, dv1 = accelerations(a, b, u, v, torque, self.two)
        u2, v2 = u + half * du1, v + half * dv1
        du2, dv2 = accelerations(a + half * u, b + half * v, u2, v2, torque, self.two)
        u3, v3 = u + half * du2, v + half * dv2
        du3, dv3 = accelerations(a + half * u2, b + half * v2, u3, v3, torque, self.two)
        u4, v4 = u + TICK * du3, v + TICK * dv3
        du4, dv4 = accelerations(a + TICK * u3, b + TICK * v3, u4, v4, torque, self.two)
        a, b = (
            wrapped(a + sixth * (u + 2 * u2 + 2 * u3 + u4)),
            wrapped(b + sixth * (v + 2 * v2 + 2 * v3 + v4)),
        )
        u = min(max(u + sixth * (du1 + 2 * du2 + 2 * du3 + du4), -TOP_SPEEDS[0]), TOP_SPEEDS[0])
        v = min(max(v + sixth * (dv1 + 2 * dv2 + 2 * dv3 + dv4), -TOP_SPEEDS[1]), TOP_SPEEDS[1])
        state = self.put_links(a, b, u, v)
        if -self.observation[0] - math.cos(b + a) > GOAL_HEIGHT:
            return state, 0.0, FIRST_ENDING
        return state, -1.0, GOING_ON


def joints(observation: Array) -> Floats:
    """The elbow and the tip, in metres to the right of the pivot and above it."""
    upper = math.atan2(observation[1], observation[0])
    angles = np.array([upper, upper + math.atan2(observation[3], observation[2])])
    return np.stack([np.sin(angles), -np.cos(angles)], axis=1).cumsum(axis=0)


class Acrobot(EnvSpec):
    scene = "acrobot"
    binned = True
    actions = ("torque −1", "no torque", "torque +1")
    true_endings = ("Swung up",)
    goal, threshold = FIRST_ENDING, -100.0
    default_limit = 500
    observed = 6

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        self.keys = {"left": 0, "down": 1, "up": 1, "right": 2}
        variables = tuple(
            Variable(f"obs_{i}", label, edges=(), low=-top, high=top, usual=(-2, 2) if top > 1 else None)
            for i, (label, top) in enumerate(zip(LABELS, (1.0, 1.0, 1.0, 1.0, *TOP_SPEEDS), strict=True))
        )
        self.variables, self.bins = cut(variables, config.bins, QUADRANTS)

    def own_env(self, rng: Rng) -> AcrobotEnv:
        return AcrobotEnv(np.zeros(6), np.zeros(2), make_bins(self.variables), rng)

    def is_possible(self, observation: Floats, episode_step: int) -> bool:
        return within(np.abs(observation), 0, np.array([variable.high for variable in self.variables]))

    def ending_remark(self, ending: int) -> str:
        return "The tip is above the line."

    def as_text(self, state: int, observation: Array) -> str:
        picture = np.full((9, 17), " ")
        picture[2] = "-"
        for mark, (x, y) in zip("+o@", ((0, 0), *joints(observation)), strict=True):
            picture[round(4 - 2 * y), round(8 + 4 * x)] = mark
        return "\n".join([*map("".join, picture), f"speeds {observation[4]:.2f} and {observation[5]:.2f}"])
