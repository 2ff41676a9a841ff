"""Steps an environment by the numbers of its actions, and answers with the numbers of its states."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from ..old_gym import OldGenerator, new_reset, new_step
from . import chance
from .drawing import picture_of
from .memory import GOING_ON, TERMINATED, TRUNCATED
from .spaces import actions_of, flattener, variables_of

Cut = tuple[int, int, "Sequence[float] | None"]  # a variable's size, first value, and edges if it has bins


def _locator(size: int, first: int, edges: Sequence[float] | None) -> Callable[[float], int]:
    def in_bins(value: float) -> int:
        if value != value:
            raise ValueError("its observation is not a number")
        return bisect_right(edges or (), value)

    def in_space(value: float) -> int:
        if not first <= value < first + size:
            raise ValueError(f"the observation {value} is outside the space that it declares")
        return int(value) - first

    return in_space if edges is None else in_bins


class Stepper:
    """After each call, `values` holds the observation's numbers, and `mask` the legal actions."""

    def __init__(self, env: Any, levels: int | None = None, seeds_all: bool = False) -> None:
        self.env, self._seeds_all = env, seeds_all
        self._inner, space = getattr(env, "unwrapped", env), env.observation_space
        self.variables = variables_of(space)
        self._actions, self.action_names = actions_of(env.action_space, levels)
        self._copies_actions = isinstance(self._actions[0], np.ndarray)
        self.values, self.mask = np.zeros(len(self.variables)), np.ones(len(self._actions), np.bool_)
        self.is_discrete, self._has_given_mask = isinstance(space, spaces.Discrete), False
        self._flatten, self._reads_mask = flattener(space), True
        self._locators: list[tuple[int, Callable[[float], int]]] = []
        self._plain = range(space.n if self.is_discrete and space.start == 0 else 0)
        if self.is_discrete:
            self._locators = [(int(space.n), _locator(int(space.n), int(space.start), None))]
        self._generator = OldGenerator(np.random.PCG64(0))
        self._opening: Any = None  # the generator's state as the episode began
        self._generators = chance.generators_in(self._inner) if seeds_all else []
        self._last: tuple[Any, Any] = None, {}

    def number_states(self, cuts: Sequence[Cut], reads_mask: bool) -> None:
        """Until this is called, every state is 0, unless the observation is already one number."""
        self._reads_mask = reads_mask
        if not self.is_discrete:
            self._locators = [(cut[0], _locator(*cut)) for cut in cuts]

    def _state_of(self, observation: Any, info: Any) -> int:
        self._last = observation, info
        if self._reads_mask:
            self._read_mask(info.get("action_mask") if isinstance(info, dict) else None)
        if type(observation) is int and observation in self._plain:
            return observation
        try:
            values = self._flatten(observation)
            if len(values) != len(self.values):
                raise ValueError
            self.values[:] = values
        except (ValueError, TypeError, LookupError):
            declared = f"{self.env.observation_space!s:.200}"
            raise ValueError(
                f"the observation {observation!r:.200} does not fit its space, {declared}"
            ) from None
        state = 0
        for (size, locate), value in zip(self._locators, values, strict=False):
            state = state * size + locate(value)
        return state

    def _read_mask(self, mask: Any) -> None:
        if mask is not None and np.shape(mask) != self.mask.shape:
            raise ValueError(f'info["action_mask"] must be {len(self.mask)} flags, not {mask!r:.100}')
        self.mask[:] = True if mask is None else mask
        self._has_given_mask |= mask is not None

    def reset(self) -> int:
        self._opening = self._generator.bit_generator.state
        if self._seeds_all:
            chance.seed_all(int(self._generator.bit_generator.random_raw()), self._generators)
        self._inner.np_random = self._generator
        return self._state_of(*new_reset(self.env.reset()))

    def step(self, action: int) -> tuple[int, float, int]:
        taken = self._actions[action]
        result = self.env.step(taken.copy() if self._copies_actions else taken)
        observation, reward, terminated, truncated, info = result if len(result) == 5 else new_step(result)
        reward = float(reward.item() if type(reward) is np.ndarray else reward)
        if not math.isfinite(reward):
            raise ValueError(f"it gave a reward of {reward}")
        ending = TERMINATED if terminated else TRUNCATED if truncated else GOING_ON
        return self._state_of(observation, info), reward, ending

    def random_states(self) -> tuple[Any, Any]:
        """Its generator's, as the episode began (None before the first) and now."""
        return self._opening, self._generator.bit_generator.state

    def set_random_state(self, state: Any) -> None:
        self._generator.bit_generator.state = state

    def has_given_mask(self) -> bool:
        return self._has_given_mask

    def published_model(self) -> tuple[Any, list[float] | None] | None:
        """Its `P[state][action] = [(probability, next state, reward, ended)]` as lists, and how it starts."""
        table = getattr(self._inner, "P", None)
        if not self._plain or not isinstance(table, (dict, list)) or type(self._actions[0]) is not int:
            return None

        def entry(rows: Any, key: int) -> Any:
            return rows.get(key, ()) if isinstance(rows, dict) else rows[key] if 0 <= key < len(rows) else ()

        outcomes = [
            [
                [tuple(map(float, row)) for row in entry(entry(table, state), action)]
                for action in self._actions
            ]
            for state in self._plain
        ]
        starts = (getattr(self._inner, name, None) for name in ("initial_state_distrib", "isd"))
        return outcomes, next((list(map(float, start)) for start in starts if start is not None), None)

    def last(self) -> tuple[Any, Any]:
        """The observation and the info, as the environment gave them."""
        return self._last

    def picture(self) -> Any:
        with chance.preserved([self._generator, *self._generators], self._seeds_all):
            return picture_of(self.env)

    def close(self) -> None:
        if hasattr(self.env, "close"):
            self.env.close()
