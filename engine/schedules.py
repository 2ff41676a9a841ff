"""α, γ and ε: their values now, and the schedules that move them."""

import math
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.compilable import compilable

ALPHA, GAMMA, EPSILON = range(3)  # with softmax, the temperature stands in ε's place
PARAMETERS = {"alpha": ALPHA, "gamma": GAMMA, "epsilon": EPSILON}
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

    def turn(self, t: int, per_step: bool) -> None:
        """Move the schedules that count steps, or those that count episodes."""
        for parameter in range(3):
            moving = (
                self.rows[parameter, SHAPE] != CONSTANT and self.now[parameter] != self.rows[parameter, END]
            )
            if moving and self.rows[parameter, PER_STEP] == per_step:
                self.now[parameter] = self.scheduled(parameter, t)

    def counts_steps(self) -> bool:
        return bool(self.rows[ALPHA, PER_STEP] + self.rows[EPSILON, PER_STEP] > 0)

    def hold(self, parameter: int, value: float) -> None:
        """Replace a parameter's schedule by a constant."""
        self.rows[parameter] = ScheduleRow(CONSTANT, value)
        self.now[parameter] = value


def make_schedules(alpha: ScheduleRow, gamma: float, epsilon: ScheduleRow) -> Schedules:
    rows = np.array([alpha, ScheduleRow(CONSTANT, gamma), epsilon], np.float64)
    return Schedules(rows[:, START].copy(), rows)
