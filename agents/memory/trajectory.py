"""The steps of this episode that an agent has not learned from yet, oldest first."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints, within
from engine.compilable import compilable
from engine.protocols import Transition
from engine.saved_state import Bounds, Saved

FIRST, LENGTH = range(2)


@compilable
class TrajectoryBuffer(NamedTuple):
    cells: Ints  # a ring of states and actions
    rewards: Floats
    span: Ints

    def saved(self) -> Saved:
        return {"cells": self.cells, "rewards": self.rewards, "span": self.span}

    def is_valid(self, bounds: Bounds) -> bool:
        fits = within(self.span, 0, len(self.cells) - 1) and self.length() <= bounds.episode_step
        return fits and bounds.hold_cells(self.cells)

    def length(self) -> int:
        return int(self.span[LENGTH])

    def slot(self, i: int) -> int:
        place = int(self.span[FIRST]) + i
        return place if place < len(self.rewards) else place - len(self.rewards)

    def remember(self, step: Transition) -> None:
        slot = self.slot(self.length())
        self.cells[slot, 0], self.cells[slot, 1], self.rewards[slot] = step.state, step.action, step.reward
        self.span[LENGTH] += 1

    def recall(self, i: int) -> tuple[int, int, float]:
        """The state, action and reward of the i-th oldest step."""
        slot = self.slot(i)
        return int(self.cells[slot, 0]), int(self.cells[slot, 1]), float(self.rewards[slot])

    def forget(self, oldest: int) -> None:
        self.span[FIRST] = self.slot(oldest) if oldest < self.length() else 0
        self.span[LENGTH] -= oldest


def make_trajectory(capacity: int) -> TrajectoryBuffer:
    return TrajectoryBuffer(np.zeros((capacity, 2), np.int64), np.zeros(capacity), np.zeros(2, np.int64))
