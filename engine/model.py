"""An environment's exact dynamics, where they are known."""

from typing import NamedTuple

import numpy as np

from engine import limits
from engine.arrays import Array, Floats, Ints, constant
from engine.compilable import compilable
from engine.errors import InputError

CHEAP = 100_000  # outcomes, up to which padding does not matter


@compilable
class Model(NamedTuple):
    """`probability`, `successor`, `reward` and `ending` are indexed by state, action and outcome.

    A model may have more states than the table has rows, if the agent cannot tell some apart.
    Those come last, and `row` says which row each state uses.

    Where a few actions have far more outcomes than the others, the four arrays go on past the states. Their
    blocks from `more[s]` up to `more[s + 1]` hold the further outcomes of the actions of state s.
    """

    start: Floats
    probability: Floats
    successor: Ints
    reward: Floats  # its mean, where it is noisy
    ending: Array
    legal: Array  # whether each state has each action. Every state has one
    row: Ints
    more: Ints


def make_model(
    start: Floats,
    probability: Floats,
    successor: Array,
    reward: Array,
    ending: Array,
    legal: Array | None = None,
    row: Array | None = None,
    more: Array | None = None,
) -> Model:
    states, actions = len(start), probability.shape[1]
    more = np.full(states + 1, states) if more is None else more
    legal = np.ones((states, actions)) if legal is None else legal
    row = np.arange(states) if row is None else row
    kinds = np.float64, np.float64, np.int64, np.float64, np.uint8, np.bool_, np.int64, np.int64
    arrays = start, probability, successor, reward, ending, legal, row, more
    return Model(*(constant(np.array(a, kind, order="C")) for a, kind in zip(arrays, kinds, strict=True)))


def owners(more: Ints) -> Ints:
    """The state that each block of outcomes belongs to."""
    states = np.arange(len(more) - 1)
    return np.concatenate([states, np.repeat(states, np.diff(more))])


def by_state(blocks: Floats, more: Ints) -> Floats:
    """Numbers for each block and action, added up for each state and action."""
    states = len(more) - 1
    if len(blocks) == states:
        return blocks
    sums = blocks[:states].copy()
    np.add.at(sums, owners(more)[states:], blocks[states:])
    return sums


def sparse_model(
    start: Floats,
    actions: int,
    cell: Ints,
    probability: Floats,
    successor: Ints,
    reward: Floats,
    ending: Array,
) -> Model:
    """From a list of outcomes in order of `cell`: state × actions + action. Other actions are not legal."""
    states = len(start)
    counts = np.bincount(cell, minlength=states * actions).reshape(states, actions)
    widest = np.maximum(counts.max(axis=1), 1)
    sizes = {
        width: int(np.ceil(widest / width).sum()) * actions * width for width in np.unique(widest).tolist()
    }
    affordable = max(CHEAP, 1.25 * min(sizes.values()))
    width = max(width for width, size in sizes.items() if size <= affordable)
    if sizes[width] > limits.MODEL_OUTCOMES:
        size = f"{actions:,} actions with up to {widest.max():,} outcomes each"
        raise InputError(
            f"{size} need more than the limit of {limits.MODEL_OUTCOMES:,} numbers.", "env.model"
        )
    more = states + np.append(0, np.cumsum((widest - 1) // width))
    state, action = np.divmod(cell, actions)
    extra, slot = np.divmod(np.arange(len(cell)) - (counts.cumsum() - counts.ravel())[cell], width)
    boxes = []
    for column in probability, successor, reward, ending:
        boxes.append(np.zeros((more[-1], actions, width), column.dtype))
        boxes[-1][np.where(extra, more[state] + extra - 1, state), action, slot] = column
    legal = counts > 0
    legal[~legal.any(axis=1), 0] = True
    return make_model(start, boxes[0], boxes[1], boxes[2], boxes[3], legal, more=more)
