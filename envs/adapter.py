"""Runs a real Gymnasium environment in tdlab's loop."""

import math
import os
from bisect import bisect_right
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from engine.arrays import Array, within
from engine.errors import InputError
from engine.model import Model
from engine.protocols import GOING_ON, TIMED_OUT
from engine.rng import Rng, load_generator, store_generator
from engine.saved_state import Bounds, Saved
from engine.user_code.errors import UserCodeError
from envs.gym.making import facts_of
from envs.gym.users_env import UsersEnv
from envs.spec import EnvSpec
from envs.variables import Variable


def _flatten(observation: Any) -> list[float]:
    if isinstance(observation, tuple):
        return [value for part in observation for value in _flatten(part)]
    return [observation] if type(observation) is int else list(np.ravel(observation).tolist())


def _locator(variable: Variable) -> Callable[[float], int]:
    edges, first, size = variable.edges, variable.first, variable.size

    def in_bins(value: float) -> int:
        if value != value:
            raise ValueError(f"{variable.name} is not a number")
        return bisect_right(edges or (), value)

    def in_space(value: float) -> int:
        if not first <= value < first + size:
            raise ValueError(f"the observation {value} is outside the space that it declares")
        return int(value) - first

    return in_space if edges is None else in_bins


def _outcome_finder(model: Model) -> Callable[[int, int, int, float], int]:
    """Gymnasium does not say whether the agent slipped. The likeliest outcome that fits the step does."""

    @cache
    def find(state: int, action: int, next_state: int, reward: float) -> int:
        fits = (model.successor[state, action] == next_state) & (model.reward[state, action] == reward)
        return int(np.argmax(model.probability[state, action] * fits))

    return find


class GymnasiumEnv:
    """It keeps the episode's actions and first random state, from which it can get back to any step."""

    def __init__(self, spec: EnvSpec, rng: Rng) -> None:
        env = spec.make_gymnasium(**({"render_mode": "rgb_array"} if spec.renders else {}))
        self.env, self.spec, self.rng = env, spec, rng
        self.observation = np.zeros(spec.observed)
        self.opening = rng.words.copy()
        self.taken = np.zeros(spec.max_steps, np.int32)
        self.progress = np.full(1, -1, np.int64)  # steps into the episode; -1 before the first
        self.seen: Any = None  # the last observation and info, as Gymnasium gave them
        self.info: dict[str, Any] = {}
        facts = facts_of(env)
        self._episode_step, self._first_action = -1, int(facts["actions"]["start"])
        variables, space = spec.variables, facts["observations"]
        self._outcome_of = None
        if space["kind"] == "Discrete":  # already one number, however many variables it stands for
            variables = (Variable("state", "state", int(space["n"]), int(space["start"])),)
            self._outcome_of = spec.model and _outcome_finder(spec.model)
        plain = len(variables) == 1 and variables[0].edges is None and variables[0].first == 0
        self._plain_states = range(variables[0].size if plain and not spec.binned else 0)
        self._locators = [(variable.size, _locator(variable)) for variable in variables]
        self._shows_values = spec.binned
        self._generator = env.generator if isinstance(env, UsersEnv) else np.random.default_rng()
        self.resume()

    def saved(self) -> Saved:
        return {"opening": self.opening, "taken": self.taken, "progress": self.progress}

    def is_valid(self, bounds: Bounds) -> bool:
        return within(self.taken, 0, bounds.legal.shape[1] - 1) and within(self.progress, -1, len(self.taken))

    def _encode(self, observation: Any) -> int:
        self.seen = observation
        if type(observation) is int and observation in self._plain_states:
            return observation
        values = _flatten(observation)
        if self._shows_values:
            self.observation[:] = values
        state = 0
        for (size, locate), value in zip(self._locators, values, strict=True):
            state = state * size + locate(value)
        return state

    def _failure(self, cause: Exception) -> InputError:
        what = str(cause) if isinstance(cause, UserCodeError) else f"{type(cause).__name__}: {cause}"
        return InputError(f"{self.spec.config.id} failed: {what}")

    def want_info(self) -> None:
        """A user's environment sends it only if asked, since it may be large."""
        if isinstance(self.env, UsersEnv):
            self.env.with_info = True

    def reset(self) -> int:
        store_generator(self._generator, self.opening)
        self._episode_step = 0
        try:
            if not isinstance(self.env, UsersEnv):
                self.env.unwrapped.np_random = self._generator
            return self._encode(self.env.reset()[0])
        except Exception as cause:
            raise self._failure(cause) from cause

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        self.taken[self._episode_step] = action
        self._episode_step += 1
        try:
            observation, reward, terminated, truncated, self.info = self.env.step(self._first_action + action)
            next_state, reward = self._encode(observation), float(reward)
            if not math.isfinite(reward):
                raise ValueError(f"it gave a reward of {reward}")
        except Exception as cause:
            raise self._failure(cause) from cause
        if self._outcome_of:
            self.observation[0] = self._outcome_of(state, action, next_state, reward)
        if terminated:
            return next_state, reward, self.spec.ending_of(next_state, reward, self.observation)
        return next_state, reward, TIMED_OUT if truncated else GOING_ON

    def picture(self) -> Array | None:
        """None if the environment cannot draw here: training needs no picture."""
        os.environ.setdefault("SDL_VIDEODRIVER", "dummy")  # it draws into memory, and needs no screen
        store_generator(self._generator, words := self.rng.words.copy())
        try:
            return np.array(self.env.render(), np.uint8)[:, :, :3]
        except Exception:
            return None
        finally:
            if isinstance(self.env, UsersEnv) and not self.env.is_alive:
                self.rng.words[:], self.progress[0] = words, self._episode_step
                self.resume()
            load_generator(self._generator, words)  # in case drawing draws numbers

    def store(self) -> None:
        store_generator(self._generator, self.rng.words)
        self.progress[0] = self._episode_step
        self.taken[max(self._episode_step, 0) :] = 0

    def resume(self) -> bool:
        if isinstance(self.env, UsersEnv) and not self.env.is_alive:
            self.env.make(self.env.options)
        self._episode_step = steps = int(self.progress[0])
        if steps >= 0:
            load_generator(self._generator, self.opening)
            state = self.reset()
            for action in self.taken[:steps].tolist():
                state = self.step(state, action)[0]
        load_generator(self._generator, self.rng.words)
        return True
