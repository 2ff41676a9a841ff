"""The latest so many transitions, from which batches are drawn to learn from."""

from typing import NamedTuple

import numpy as np

from agents.values.observations import Observations
from engine import limits
from engine.arrays import Array, Ints, within
from engine.compilable import compilable
from engine.dense import prefetch
from engine.errors import InputError
from engine.protocols import Transition
from engine.rng import Rng
from engine.saved_state import Bounds, Saved

STATE, NEXT_STATE, ACTION, TERMINATED = range(4)


@compilable
class ReplayBuffer(NamedTuple):
    observed: Array  # [slot, STATE or NEXT_STATE, variable]
    cells: Array  # [slot, column]. The states are the environment's
    rewards: Array
    added: Ints  # transitions ever stored
    drawn: Ints  # the slots of the latest batch
    state_count: int

    def saved(self) -> Saved:
        ring = {"observed": self.observed, "cells": self.cells, "rewards": self.rewards}
        return ring | {"added": self.added, "drawn": self.drawn}

    def is_valid(self, bounds: Bounds) -> bool:
        last = self.state_count - 1
        fits = within(self.cells, 0, np.array([last, last, bounds.legal.shape[1] - 1, 1]))
        return fits and within(self.added, 0, 2**61) and within(self.drawn, 0, len(self.cells) - 1)

    def add_transition(self, step: Transition, seen: Observations) -> int:
        """Over the oldest, once it is full. Returns how many were ever added."""
        slot = self.added[0] % len(self.cells)
        for i in range(self.observed.shape[2]):
            self.observed[slot, STATE, i] = seen.inputs[step.state, i]
            self.observed[slot, NEXT_STATE, i] = seen.inputs[step.next_state, i]
        self.cells[slot, STATE] = seen.env_states[step.state]
        self.cells[slot, NEXT_STATE] = seen.env_states[step.next_state]
        self.cells[slot, ACTION], self.cells[slot, TERMINATED] = step.action, step.terminated
        self.rewards[slot] = step.reward
        self.added[0] += 1
        return int(self.added[0])

    def draw_at_random(self, rng: Rng) -> None:
        """With replacement."""
        filled = min(int(self.added[0]), len(self.cells))
        for i in range(len(self.drawn)):
            self.drawn[i] = slot = int(rng.random() * filled)
            prefetch(self.observed, slot)
            prefetch(self.cells, slot)
            prefetch(self.rewards, slot)

    def draw_latest(self) -> None:
        """The newest first."""
        for i in range(len(self.drawn)):
            self.drawn[i] = (self.added[0] - 1 - i) % len(self.cells)


def make_replay_buffer(observations: Observations, capacity: int, batch: int) -> ReplayBuffer:
    variables = observations.inputs.shape[1] if observations.continuous else 0
    if (size := capacity * (8 * variables + 20)) > limits.BUFFER_BYTES:
        taken = f"with {variables:,} variables this takes {size // 10**6:,} MB"
        raise InputError(
            f"{taken}, past the limit of {limits.BUFFER_BYTES // 10**6} MB.", "agent.buffer_size"
        )
    return ReplayBuffer(
        np.zeros((capacity, 2, variables), np.float32),
        np.zeros((capacity, 4), np.int32),
        np.zeros(capacity, np.float32),
        np.zeros(1, np.int64),
        np.zeros(batch, np.int64),
        len(observations.centres),
    )
