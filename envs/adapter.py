"""Runs a real Gymnasium environment in tdlab's loop."""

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
from engine.user_code.child.worlds.memory import TERMINATED
from engine.user_code.errors import UserCodeError
from envs.discovery.absent import Absent
from envs.gym.ids import short_id
from envs.gym.users_env import UsersEnv
from envs.spec import EnvSpec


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
        self.stepper, self.spec, self.rng = spec.make_stepper(), spec, rng
        self.observation = np.zeros(spec.observed)
        self.opening = rng.words.copy()
        self.taken = np.zeros(spec.max_steps, np.int32)
        self.progress = np.full(1, -1, np.int64)  # steps into the episode; -1 before the first
        self.stepper.number_states([(v.size, v.first, v.edges) for v in spec.variables], spec.learns_mask)
        self._episode_step, self._shows_values, self._learns_mask = -1, spec.binned, spec.learns_mask
        self._outcome_of = _outcome_finder(spec.model) if spec.model and spec.is_table else None
        self._generator = np.random.default_rng()  # only to turn words into a state, and back
        self.resume()

    def saved(self) -> Saved:
        legal = {"legal": self.spec.legal} if self.spec.learns_mask else {}
        return {"opening": self.opening, "taken": self.taken, "progress": self.progress, **legal}

    def is_valid(self, bounds: Bounds) -> bool:
        return (
            within(self.taken, 0, bounds.legal.shape[1] - 1)
            and within(self.progress, -1, len(self.taken))
            and within(bounds.legal.view(np.uint8).max(axis=1), 1, 1)
        )

    @property
    def seen(self) -> Any:
        """The last observation, as Gymnasium gave it."""
        return self.stepper.last()[0]

    @property
    def info(self) -> Any:
        return self.stepper.last()[1]

    def _failure(self, cause: Exception) -> InputError:
        if isinstance(cause, Absent):
            return cause
        what = str(cause) if isinstance(cause, UserCodeError) else f"{type(cause).__name__}: {cause}"
        return InputError(f"{short_id(self.spec.config.id)} failed: {what}")

    def _observe(self, state: int) -> None:
        if self._shows_values:
            self.observation[:] = self.stepper.values
        if self._learns_mask:  # where none is legal and the episode goes on, the agent must still act
            self.spec.legal[state] = self.stepper.mask if self.stepper.mask.any() else True

    def reset(self) -> int:
        self._episode_step = 0
        try:
            state: int = self.stepper.reset()
        except Exception as cause:
            raise self._failure(cause) from cause
        self._observe(state)
        return state

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        self.taken[self._episode_step] = action
        self._episode_step += 1
        try:
            next_state, reward, ending = self.stepper.step(action)
        except Exception as cause:
            raise self._failure(cause) from cause
        if self._outcome_of:
            self.observation[0] = self._outcome_of(state, action, next_state, reward)
        if ending == TERMINATED:  # the agent never acts here, so its mask says nothing
            if self._shows_values:
                self.observation[:] = self.stepper.values
            return next_state, reward, self.spec.ending_of(next_state, reward, self.observation)
        self._observe(next_state)
        return next_state, reward, TIMED_OUT if ending else GOING_ON

    @property
    def _has_died(self) -> bool:
        return isinstance(self.stepper, UsersEnv) and not self.stepper.is_alive

    def picture(self) -> Array | None:
        """None if the environment cannot draw here: training needs no picture."""
        self.store()
        try:
            picture: Array | None = self.stepper.picture()
        except Exception:
            picture = None
        if self._has_died:
            self.resume()
        return picture

    def store(self) -> None:
        for state, words in zip(self.stepper.random_states(), (self.opening, self.rng.words), strict=True):
            if state is not None and (words is not self.opening or self._episode_step >= 0):
                self._generator.bit_generator.state = state
                store_generator(self._generator, words)
        self.progress[0] = self._episode_step
        self.taken[max(self._episode_step, 0) :] = 0

    def _draw_from(self, words: Array) -> None:
        load_generator(self._generator, words)
        self.stepper.set_random_state(self._generator.bit_generator.state)

    def resume(self) -> bool:
        if self._has_died:
            self.stepper.make()
        self._episode_step = steps = int(self.progress[0])
        if steps >= 0 and not self.spec.lacking:
            self._draw_from(self.opening)
            state = self.reset()
            for action in self.taken[:steps].tolist():
                state = self.step(state, action)[0]
        self._draw_from(self.rng.words)
        return True
