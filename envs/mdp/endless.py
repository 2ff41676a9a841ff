"""Finds a reward that adds up for ever without discount, so that some value is infinite."""

from functools import lru_cache

import numpy as np

from engine.arrays import Array, Floats, Ints
from envs.mdp.transitions import Transitions

MOST_SWEEPS, MOST_BACKUPS = 2000, 50_000_000
NOISE = 1e-9  # of the largest reward


def _closed(inside: Array, source: Ints, successor: Ints) -> Array:
    """The states `inside` from which these links never lead out."""
    order = np.argsort(successor)
    bounds = np.searchsorted(successor[order], np.arange(len(inside) + 1)).tolist()
    sources, kept, left = source[order].tolist(), inside.tolist(), np.flatnonzero(~inside).tolist()
    for state in left:
        for earlier in sources[bounds[state] : bounds[state + 1]]:
            if kept[earlier]:
                kept[earlier] = False
                left.append(earlier)
    return np.array(kept)


def _action_values(table: Transitions, values: Floats) -> Floats:
    worth = table.probability * (table.reward + values[table.successor])
    q = np.bincount(table.cell, worth, table.legal.size).reshape(table.legal.shape)
    return np.where(table.legal, q, -np.inf)


@lru_cache(maxsize=4)
def endless_reward(table: Transitions) -> str:
    """In words, or empty if none is found.

    What is found is certain. If a backup raises every value in a set that the greedy policy never leaves,
    that policy gains for ever. If it lowers every value in a set that no action leaves, every policy loses.
    """
    values, noise = np.zeros(len(table.states)), NOISE * np.abs(table.reward).max()
    for _ in range(max(1, min(MOST_SWEEPS, MOST_BACKUPS // (len(table.cell) + table.legal.size)))):
        q = _action_values(table, values)
        rise = np.where(table.terminal, 0.0, q.max(axis=1) - values)
        if np.abs(rise).max() <= noise:
            return ""
        values += rise / 2  # whole steps would swing for ever around a cycle
    state, action = np.divmod(table.cell, len(table.actions))
    greedy = action == q.argmax(axis=1)[state]
    for sign, links, fault in (
        (1, greedy, "pays again and again without end"),
        (-1, np.ones_like(greedy), "costs again and again, and no way from there ends"),
    ):
        trapped = _closed(sign * rise > noise, state[links], table.successor[links])
        reached = np.isin(state, table.successor[greedy & trapped[state]])
        if len(rows := np.flatnonzero(greedy & reached & trapped[state])):
            return f"{table.cell_name(table.cell[rows[(sign * table.reward[rows]).argmax()]])} {fault}"
    return ""
