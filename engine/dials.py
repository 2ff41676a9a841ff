"""α, γ and ε: their values now, and the schedules that move them."""

import math
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.compilable import compilable

ALPHA, GAMMA, EPSILON = range(3)  # with softmax, the temperature stands in ε's place
DIALS = {"alpha": ALPHA, "gamma": GAMMA, "epsilon": EPSILON}
ONE_OVER_N = -1.0  # α's value when each cell uses one over its number of updates

CONSTANT, LINEAR, GEOMETRIC, EXPONENTIAL = range(4)
SHAPES = {"linear": LINEAR, "geometric": GEOMETRIC, "exponential": EXPONENTIAL}
SHAPE, START, END, RATE, PER_STEP = range(5)


class Course(NamedTuple):
    """One dial's schedule, as a row of numbers."""

    shape: float
    start: float
    end: float = 0.0
    rate: float = 0.0
    per_step: float = 0.0


@compilable
class Dials(NamedTuple):
    now: Floats
    courses: Floats  # a Course for each dial

    def scheduled(self, dial: int, t: int) -> float:
        """A dial's value after t episodes, or steps."""
        shape, start = self.courses[dial, SHAPE], self.courses[dial, START]
        end, rate = self.courses[dial, END], self.courses[dial, RATE]
        if shape == CONSTANT:
            return float(start)
        if shape == LINEAR:
            return float(max(end, start - rate * t))
        if shape == GEOMETRIC:
            return float(max(end, start * math.pow(rate, float(t))))
        return float(end + (start - end) * math.exp(-rate * t))

    def turn(self, t: int, per_step: bool) -> None:
        """Move the dials that count steps, or those that count episodes."""
        for dial in range(3):
            moving = self.courses[dial, SHAPE] != CONSTANT and self.now[dial] != self.courses[dial, END]
            if moving and self.courses[dial, PER_STEP] == per_step:
                self.now[dial] = self.scheduled(dial, t)

    def counts_steps(self) -> bool:
        return bool(self.courses[ALPHA, PER_STEP] + self.courses[EPSILON, PER_STEP] > 0)

    def hold(self, dial: int, value: float) -> None:
        """Replace a dial's schedule by a constant."""
        self.courses[dial] = Course(CONSTANT, value)
        self.now[dial] = value


def make_dials(alpha: Course, gamma: float, epsilon: Course) -> Dials:
    courses = np.array([alpha, Course(CONSTANT, gamma), epsilon], np.float64)
    return Dials(courses[:, START].copy(), courses)
