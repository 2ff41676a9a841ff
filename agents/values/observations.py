"""The raw observations behind the states that a rule speaks of, when its values are not a table.

A rule's `state` is then a row of this ring, which the next observations overwrite in turn.
"""

from typing import NamedTuple

import numpy as np

from engine.arrays import INDEX, Floats, Ints, constant, within
from engine.compilable import compilable
from engine.saved_state import Bounds, Saved

NEWEST, IN_EPISODE = range(2)


class InputSpace(NamedTuple):
    """What an approximator is told of an environment."""

    low: Floats  # of each variable: the range to cover
    high: Floats
    centres: Floats  # [state, variable]: an observation that stands for each of the environment's states
    actions: int
    continuous: bool  # if not, a state's centre is all there is to observe
    features: Floats | None = None  # [state, feature], where the environment brings its own
    first_weights: Floats | None = None  # of those
    usual: Floats | None = None  # [variable, low or high]: where it mostly is, if not all over its range


@compilable
class Observations(NamedTuple):
    inputs: Floats  # [row, variable]
    env_states: Ints  # each row's state or bin, by which visits, masks and the record go
    ring: Ints
    live_observation: Floats  # the environment's
    centres: Floats
    continuous: bool

    def saved(self) -> Saved:
        return {"inputs": self.inputs, "states": self.env_states, "ring": self.ring}

    def is_valid(self, bounds: Bounds) -> bool:
        in_ring = within(self.ring, 0, np.array([len(self.inputs) - 1, 1]))
        return in_ring and within(self.env_states, 0, len(self.centres) - 1)

    def newest_row(self) -> int:
        return int(self.ring[NEWEST]) & INDEX

    def add_row(self, state: int) -> int:
        """Keep what the environment shows now, rounded to the float32 that Gymnasium would report."""
        row = self.newest_row() + 1
        self.ring[NEWEST] = row = row if row < len(self.inputs) else 0
        self.env_states[row] = state
        for i in range(self.inputs.shape[1]):
            seen = self.live_observation[i] if self.continuous else self.centres[state, i]
            self.inputs[row, i] = np.float32(seen)
        return row


def make_observations(space: InputSpace, observation: Floats, rows: int) -> Observations:
    inputs, states = np.zeros((rows, len(space.low))), np.zeros(rows, np.int64)
    centres = constant(space.centres)
    return Observations(inputs, states, np.zeros(2, np.int64), observation, centres, space.continuous)
