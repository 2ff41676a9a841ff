"""Calls the interpreted loop for a user's agent, whose steps may turn slow at any time."""

import math
from time import perf_counter
from typing import Any

import numpy as np

from engine.log import History, Log
from engine.loop import train
from engine.loop_runner import LoopRunner

LONGEST = 0.1  # seconds, after which a call ends as soon as it can
RECORDED = 2  # the loop records a call's last so many steps


class _LastStep:
    """Stands in for the number at which the loop stops, and comes nearer once the time is up."""

    def __init__(self, step: int) -> None:
        self._step, self._deadline = step, perf_counter() + LONGEST

    def __gt__(self, steps: int) -> bool:
        if perf_counter() > self._deadline:
            self._step, self._deadline = min(self._step, steps + RECORDED), math.inf
        return self._step > steps

    def __sub__(self, steps: int) -> _Before:
        return _Before(self, steps)


class _Before:
    def __init__(self, last: _LastStep, steps: int) -> None:
        self._last, self._steps = last, steps

    def __le__(self, steps: int) -> bool:
        return self._last._step - self._steps <= steps


class TimedRunner(LoopRunner):
    """A call may end short of both counts."""

    def __call__(
        self, log: Log, history: History, until_step: int, until_episode: int, known: int = 0
    ) -> bool:
        counts: Any = _LastStep(until_step), min(until_episode, len(log.reward)), known
        with np.errstate(all="ignore"):
            return train(*self.parts, log, history, *counts)  # type: ignore[call-arg]
