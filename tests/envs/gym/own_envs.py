"""Gymnasium environments as a user would write them. Tests name them as `own_envs:Name-v0`."""

import random

import gymnasium
import numpy as np
from gymnasium import spaces

# Each is a space, and how it shows a place from 0 to 4.
VIEWS = {
    "offset": (spaces.Discrete(5, start=-2), lambda at: at - 2),
    "multi": (spaces.MultiDiscrete([3, 2], start=[1, -1]), lambda at: np.array([1 + at // 2, at % 2 - 1])),
    "tuple": (
        spaces.Tuple([spaces.Discrete(3, start=10), spaces.Tuple([spaces.Discrete(2)])]),
        lambda at: (10 + at // 2, (at % 2,)),
    ),
    "box": (spaces.Box(0, 4, (1,)), lambda at: np.array([at], np.float32)),
    "whole box": (spaces.Box(3, 7, (1,), np.int64), lambda at: np.array([at + 3])),
    "binary": (spaces.MultiBinary(3), lambda at: np.array([at >> 2, at >> 1 & 1, at & 1], np.int8)),
    "unbounded": (spaces.Box(-np.inf, np.inf, (1,)), lambda at: np.array([at], np.float32)),
    "image": (spaces.Box(0, 255, (84, 84, 3), np.uint8), None),
    "dict": (spaces.Dict(at=spaces.Discrete(5)), None),
    "lying": (spaces.Discrete(3), lambda at: at),
}


class Line(gymnasium.Env):
    """Five places in a row. The actions −1, 0 and 1 move along it, and the last place ends the episode."""

    def __init__(self, view="offset", slip=0.0, unseeded=False, patience=None):
        self.observation_space, self.show = VIEWS[view]
        self.action_space = spaces.Discrete(3, start=-1)
        self.slip, self.patience = slip, patience
        self.own_chance = random.SystemRandom() if unseeded else None

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at = self.episode_step = 0
        return self.show(0), {}

    def step(self, action):
        assert self.action_space.contains(action)
        slipped = self.np_random.random() < self.slip
        self.at, self.episode_step = max(0, self.at + (0 if slipped else action)), self.episode_step + 1
        reward = -self.own_chance.random() if self.own_chance else -1
        return self.show(self.at), reward, self.at == 4, self.episode_step == self.patience, {}


gymnasium.register("Line-v0", Line, max_episode_steps=30, reward_threshold=-4)
gymnasium.register("Needy-v0", "a_package_that_is_missing:Env")
