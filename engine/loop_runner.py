"""Calls the loop on fixed parts: compiled as far as they allow, and until then interpreted."""

from collections.abc import Callable
from time import perf_counter
from typing import Any, Literal

import numpy as np

from engine.env_callback import EnvCallback
from engine.jit.compiler import compiled, compiled_later
from engine.log import History, Log
from engine.loop import EPISODES, STEPS, train
from engine.protocols import Env, Foreign
from engine.tasks.job import Job
from engine.tasks.progress import ProgressCallback

Engine = Literal["auto", "python", "gymnasium"]
NEVER = 2**62  # a step or episode that no run reaches
SLICE = 0.004  # seconds


class LoopRunner:
    def __init__(self, parts: tuple[Any, ...], engine: Engine, wait_for_compile: bool) -> None:
        """`parts` are the loop's first arguments: the environment, the agent, and so on."""
        self.parts, self.wait_for_compile = parts, wait_for_compile
        own_env = not isinstance(parts[0], Foreign)
        self.compiles = engine == "auto" and own_env  # all of it, so it needs no GIL
        self._callback = EnvCallback(parts[0]) if engine != "python" and not own_env else None
        self._fast_parts = (self._callback.bridge, *parts[1:]) if self._callback else parts
        self.seconds = 0.0  # that the last slice took
        self.idle_until = (
            0  # steps in which the agent learns nothing, and which are far quicker than the rest
        )
        self._cursor = parts[3]
        self._strides = dict.fromkeys(
            (False, True), 16 if self.compiles else 1
        )  # a slice's steps, by if idle
        # Where the environment changes: the one after so many steps, and the step up to which it lasts.
        self.env_at: Callable[[int], tuple[Env, int]] | None = None
        self._compiling: Job[Callable[..., Any]] | None = None
        self._compiled: Callable[..., Any] | None = None

    def swap_env(self, env: Env) -> None:
        """Go on in another compilable environment of the same kind, such as another seed's bandit."""
        self.parts = self._fast_parts = env, *self.parts[1:]

    def prepare(self, log: Log, history: History) -> bool:
        """Start the compiler, and perhaps wait for it. True once calls run at their full speed."""
        if self._compiled is not None or not (self.compiles or self._callback):
            return True
        arguments = *self._fast_parts, log, history, 0, 0, 0
        if self.wait_for_compile:
            self._compiled = compiled(train, *arguments)
        else:
            self._compiling = self._compiling or compiled_later(train, *arguments)
            self._compiled = self._compiling.result() if self._compiling.done else None
        return self._compiled is not None

    def run_slice(
        self, log: Log, history: History, until_step: int, until_episode: int, known: int = 0
    ) -> bool:
        """A call that ends after a few milliseconds, since compiled code cannot be interrupted."""
        self.prepare(log, history)
        start, began = int(self._cursor.place[STEPS]), perf_counter()
        if self.env_at:
            env, lasts = self.env_at(start)
            self.swap_env(env)
            until_step = min(until_step, lasts)
        if idle := start < self.idle_until:
            until_step = min(until_step, self.idle_until)
        stride = self._strides[idle]
        same = self(log, history, min(until_step, start + stride), until_episode, known)
        taken, self.seconds = int(self._cursor.place[STEPS]) - start, perf_counter() - began
        if taken == stride or self.seconds > 2 * SLICE:
            self._strides[idle] = max(1, min(stride * 4, int(taken * SLICE / max(self.seconds, 1e-7))))
        return same

    def fill(self, log: Log, history: History, progress: ProgressCallback) -> None:
        """Go on, slice by slice, until the log is full."""
        while self._cursor.place[EPISODES] < len(log.reward):
            progress()
            self.run_slice(log, history, NEVER, NEVER)

    def __call__(
        self, log: Log, history: History, until_step: int, until_episode: int, known: int = 0
    ) -> bool:
        # Compiled code does not check its indices.
        counts = int(until_step), min(int(until_episode), len(log.reward)), int(known)
        self.prepare(log, history)
        if self._compiled is None:
            with np.errstate(all="ignore"):  # diverging values are reported by the diagnosis
                return train(*self.parts, log, history, *counts)  # type: ignore[call-arg]
        try:
            return bool(self._compiled(*self._fast_parts, log, history, *counts))
        except RuntimeError:
            if self._callback and self._callback.failure:
                failure = self._callback.failure.pop()
                raise failure from failure.__cause__
            raise
