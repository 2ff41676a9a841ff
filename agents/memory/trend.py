"""Curves that an agent keeps of its own learning. They lie in its arrays, so they rewind with it."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints, within
from engine.compilable import compilable
from engine.protocols import Transition
from engine.saved_state import Bounds, Saved

POINTS = 128
ENTRIES, TO_A_POINT = range(2)
PREDICTED, EARNED, DISCOUNT, BEGUN = range(4)


@compilable
class Trend(NamedTuple):
    """Any number of entries in a fixed room: when it is full, neighbouring points are joined."""

    sums: Floats
    tally: Ints

    def saved(self) -> Saved:
        return {"sums": self.sums, "tally": self.tally}

    def is_valid(self, bounds: Bounds) -> bool:
        return within(self.tally[TO_A_POINT], 1, 2**50) and within(
            self.tally, 0, POINTS * self.tally[TO_A_POINT]
        )

    def add_entry(self, entry: float) -> None:
        if self.tally[ENTRIES] == POINTS * self.tally[TO_A_POINT]:
            for i in range(len(self.sums)):
                self.sums[i] = self.sums[2 * i] + self.sums[2 * i + 1] if 2 * i < POINTS else 0.0
            self.tally[TO_A_POINT] *= 2
        self.sums[self.tally[ENTRIES] // self.tally[TO_A_POINT]] += entry
        self.tally[ENTRIES] += 1

    @property
    def entry_count(self) -> int:
        return int(self.tally[ENTRIES])

    @property
    def point_means(self) -> Floats:
        entries, each = self.tally
        counts = np.minimum(each, entries - np.arange(0, entries, each))
        return self.sums[: len(counts)] / counts


@compilable
class Forecasts(NamedTuple):
    """What the agent expected at each episode's start, beside the discounted return that followed."""

    predicted: Trend
    returned: Trend
    under_way: Floats

    def saved(self) -> Saved:
        return {"predicted": self.predicted, "returned": self.returned, "under_way": self.under_way}

    def note_step(self, step: Transition, value: float) -> None:
        """`value` is what it expects of this step and all that follows."""
        now = self.under_way
        if not now[BEGUN]:
            now[PREDICTED], now[EARNED], now[DISCOUNT], now[BEGUN] = value, 0.0, 1.0, 1.0
        now[EARNED] += now[DISCOUNT] * step.reward
        now[DISCOUNT] *= step.gamma
        if step.terminated or step.truncated:
            self.predicted.add_entry(now[PREDICTED])
            self.returned.add_entry(now[EARNED])
            now[BEGUN] = 0.0


def make_trend() -> Trend:
    return Trend(np.zeros(POINTS), np.array([0, 1], np.int64))


def make_forecasts() -> Forecasts:
    return Forecasts(make_trend(), make_trend(), np.zeros(4))
