"""The parameters that can change during a run: their values now, and the schedules that move them."""

import math
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, within
from engine.compilable import compilable
from engine.saved_state import Bounds, Saved

ALPHA, GAMMA, EXPLORATION = range(3)  # the last is ε or the temperature. An algorithm's own come after
ONE_OVER_N = -1.0  # α's value when each cell uses one over its number of updates

CONSTANT, LINEAR, GEOMETRIC, EXPONENTIAL = range(4)
SHAPES = {"linear": LINEAR, "geometric": GEOMETRIC, "exponential": EXPONENTIAL}
SHAPE, START, END, RATE, PER_STEP = range(5)


class ScheduleRow(NamedTuple):
    """One parameter's schedule, as a row of numbers."""

    shape: float
    start: float
    end: float = 0.0
    rate: float = 0.0
    per_step: float = 0.0


@compilable
class Schedules(NamedTuple):
    now: Floats
    rows: Floats  # a ScheduleRow for each parameter

    def saved(self) -> Saved:
        return {"now": self.now, "rows": self.rows}

    def is_valid(self, bounds: Bounds) -> bool:
        least = np.where(np.arange(len(self.now)) == ALPHA, ONE_OVER_N, 0)
        numbers = within(self.now, least, 1e300) and within(self.rows, least[:, None], 1e300)
        return numbers and within(self.rows[:, SHAPE], CONSTANT, EXPONENTIAL)

    def scheduled(self, parameter: int, t: int) -> float:
        """A parameter's value after t episodes, or steps."""
        shape, start = self.rows[parameter, SHAPE], self.rows[parameter, START]
        end, rate = self.rows[parameter, END], self.rows[parameter, RATE]
        if shape == CONSTANT:
            return float(start)
        if shape == LINEAR:
            return float(max(end, start - rate * t))
        if shape == GEOMETRIC:
            return float(max(end, start * math.pow(rate, float(t))))
        return float(end + (start - end) * math.exp(-rate * t))

    def update(self, t: int, per_step: bool) -> None:
        """Move the schedules that count steps, or those that count episodes."""
        for parameter in range(len(self.now)):
            moving = (
                self.rows[parameter, SHAPE] != CONSTANT and self.now[parameter] != self.rows[parameter, END]
            )
            if moving and self.rows[parameter, PER_STEP] == per_step:
                self.now[parameter] = self.scheduled(parameter, t)

    def counts_steps(self) -> bool:
        counting = 0.0
        for parameter in range(len(self.now)):
            counting += self.rows[parameter, PER_STEP]
        return counting > 0

    def hold(self, parameter: int, value: float) -> None:
        """Replace a parameter's schedule by a constant."""
        self.rows[parameter] = ScheduleRow(CONSTANT, value)
        self.now[parameter] = value


def make_schedules(*schedules: ScheduleRow) -> Schedules:
    rows = np.array(schedules, np.float64)
    return Schedules(rows[:, START].copy(), rows)
