"""Runs a real Gymnasium environment in tdlab's loop."""

import math
import os
import warnings
from bisect import bisect_right
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.arrays import Array
from engine.errors import InputError, suggest
from engine.model import Model
from engine.protocols import GOING_ON, TIMED_OUT
from engine.stream import Stream, load_generator, store_generator
from envs.variables import Variable

if TYPE_CHECKING:
    from envs.description import Description


def make_gymnasium(env_id: str, options: Mapping[str, Any]) -> Any:
    """Without Gymnasium's time limit and checks: the loop counts the steps."""
    import gymnasium
    from gymnasium import error

    try:
        with warnings.catch_warnings(action="ignore"):
            return gymnasium.make(env_id, max_episode_steps=-1, disable_env_checker=True, **options)
    except (error.DeprecatedEnv, error.VersionNotFound):
        name = env_id.rpartition(":")[2].rpartition("-v")[0]
        successor = max(
            (s for s in gymnasium.registry.values() if s.name == name), key=lambda s: s.version or 0
        )
        raise InputError(f"Gymnasium has no {env_id} now. Use {successor.id}.", "env.id") from None
    except error.UnregisteredEnv:
        from envs.registry import ENVIRONMENTS

        advice = suggest(env_id, [*ENVIRONMENTS, *gymnasium.registry])
        advice = advice if advice.startswith("Did") else "`tdlab list` shows the built-in ones."
        raise InputError(f"there is no environment {env_id}. {advice}", "env.id") from None
    except (error.DependencyNotInstalled, ImportError) as cause:
        advice = "Install it where tdlab runs; a module of your own goes beside the experiment file."
        raise InputError(f"{env_id} needs a package that is missing: {cause} {advice}", "env.id") from None
    except Exception as cause:
        raise InputError(
            f"{env_id} could not be made: {cause}", "env.options" if options else "env.id"
        ) from cause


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
        return int(np.argmax(model.chance[state, action] * fits))

    return find


class GymnasiumEnv:
    """It keeps the episode's actions and first random state, from which it can get back to any step."""

    _fields = ("rng", "observation", "opening", "taken", "progress")

    def __init__(self, env: Any, description: "Description", rng: Stream) -> None:
        self.env, self.description, self.rng = env, description, rng
        self.observation = np.zeros(description.observed)
        self.opening = rng.words.copy()
        self.taken = np.zeros(description.max_steps, np.int32)
        self.progress = np.full(1, -1, np.int64)  # steps into the episode; -1 before the first
        self._age, self._first_action = -1, int(env.action_space.start)
        variables, space = description.variables, env.observation_space
        self._outcome_of = None
        if type(space).__name__ == "Discrete":  # already one number, however many variables it stands for
            variables = (Variable("state", "state", int(space.n), int(space.start)),)
            self._outcome_of = description.model and _outcome_finder(description.model)
        plain = len(variables) == 1 and variables[0].edges is None and variables[0].first == 0
        self._plain_states = range(variables[0].size if plain and not description.binned else 0)
        self._locators = [(variable.size, _locator(variable)) for variable in variables]
        self._shows_values = description.binned
        self._generator = np.random.default_rng()
        self.resume()

    def _encode(self, observation: Any) -> int:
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
        return InputError(f"{self.description.request.id} failed: {type(cause).__name__}: {cause}")

    def reset(self) -> int:
        store_generator(self._generator, self.opening)
        self._age = 0
        try:
            self.env.unwrapped.np_random = self._generator
            return self._encode(self.env.reset()[0])
        except Exception as cause:
            raise self._failure(cause) from cause

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        self.taken[self._age] = action
        self._age += 1
        try:
            observation, reward, terminated, truncated, _ = self.env.step(self._first_action + action)
            next_state, reward = self._encode(observation), float(reward)
            if not math.isfinite(reward):
                raise ValueError(f"it gave a reward of {reward}")
        except Exception as cause:
            raise self._failure(cause) from cause
        if self._outcome_of:
            self.observation[0] = self._outcome_of(state, action, next_state, reward)
        if terminated:
            return next_state, reward, self.description.ending_of(next_state, reward, self.observation)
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
            load_generator(self._generator, words)  # in case drawing draws numbers

    def store(self) -> None:
        store_generator(self._generator, self.rng.words)
        self.progress[0] = self._age
        self.taken[max(self._age, 0) :] = 0

    def resume(self) -> bool:
        self._age = steps = int(self.progress[0])
        if steps >= 0:
            load_generator(self._generator, self.opening)
            state = self.reset()
            for action in self.taken[:steps].tolist():
                state = self.step(state, action)[0]
        load_generator(self._generator, self.rng.words)
        return True
