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
    choices: Ints  # a state has only its first so many actions
    row: Ints


def make_model(
    start: Floats,
    probability: Floats,
    successor: Array,
    reward: Array,
    ending: Array,
    choices: Array | None = None,
    row: Array | None = None,
) -> Model:
    states, actions, _ = probability.shape
    choices = np.full(states, actions) if choices is None else choices
    row = np.arange(states) if row is None else row
    kinds = np.float64, np.float64, np.int64, np.float64, np.uint8, np.int64, np.int64
    arrays = start, probability, successor, reward, ending, choices, row
    return Model(*(constant(np.array(a, kind, order="C")) for a, kind in zip(arrays, kinds, strict=True)))
