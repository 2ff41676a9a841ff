"""An environment's exact dynamics, where they are known."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints, constant
from engine.compilable import compilable


@compilable
class Model(NamedTuple):
    """`probability`, `successor`, `reward` and `ending` are indexed by state, action and outcome.

    A model may have more states than the table has rows, if the agent cannot tell some apart.
    Those come last, and `row` says which row each state uses.
    """

    start: Floats
    probability: Floats
    successor: Ints
    reward: Floats  # its mean, where it is noisy
    ending: Array
    legal: Array  # whether each state has each action. Every state has one
    row: Ints


def make_model(
    start: Floats,
    probability: Floats,
    successor: Array,
    reward: Array,
    ending: Array,
    legal: Array | None = None,
    row: Array | None = None,
) -> Model:
    states, actions, _ = probability.shape
    legal = np.ones((states, actions)) if legal is None else legal
    row = np.arange(states) if row is None else row
    kinds = np.float64, np.float64, np.int64, np.float64, np.uint8, np.bool_, np.int64
    arrays = start, probability, successor, reward, ending, legal, row
    return Model(*(constant(np.array(a, kind, order="C")) for a, kind in zip(arrays, kinds, strict=True)))
