"""Calls the loop on fixed parts: compiled as far as they allow, and until then interpreted."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Literal

import numpy as np

from engine.env_callback import EnvCallback
from engine.jit.compiler import compiled, compiled_later
from engine.log import History, Log
from engine.loop import train
from engine.protocols import Env, Foreign

Engine = Literal["auto", "python", "gymnasium"]


class LoopRunner:
    def __init__(self, parts: tuple[Any, ...], engine: Engine, wait_for_compile: bool) -> None:
        """`parts` are the loop's first arguments: the environment, the agent, and so on."""
        self.parts, self.wait_for_compile = parts, wait_for_compile
        own_env, own_agent = (not isinstance(part, Foreign) for part in parts[:2])
        self.compiles = engine == "auto" and own_env and own_agent  # all of it, so it needs no GIL
        self._callback = EnvCallback(parts[0]) if engine != "python" and own_agent and not own_env else None
        self._fast_parts = (self._callback.bridge, *parts[1:]) if self._callback else parts
        self._compiling: Future[Callable[..., Any]] | None = None
        self._compiled: Callable[..., Any] | None = None

    def swap_env(self, env: Env) -> None:
        """Go on in another compilable environment of the same kind, such as another seed's bandit."""
        self.parts = self._fast_parts = env, *self.parts[1:]

    def prepare(self, log: Log, history: History) -> bool:
        """Start the compiler, and if `wait_for_compile` wait for it. True once calls run at their full speed."""
        if self._compiled is not None or not (self.compiles or self._callback):
            return True
        arguments = *self._fast_parts, log, history, 0, 0, 0
        if self.wait_for_compile:
            self._compiled = compiled(train, *arguments)
        else:
            self._compiling = self._compiling or compiled_later(train, *arguments)
            self._compiled = self._compiling.result() if self._compiling.done() else None
        return self._compiled is not None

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
