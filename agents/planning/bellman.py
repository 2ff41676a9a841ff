"""The backup of value iteration, on a model that is laid out for speed."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints
from engine.compilable import compilable
from engine.model import Model, by_state
from engine.protocols import GOING_ON

SETTLED = 1e-13  # a sweep that changes no value by more than this share of it is the last
ACTIONS, OUTCOMES = 4, 3  # of a stencil: a grid's
FEW_STATES = 500  # not worth a stencil
CANDIDATES = 5


@compilable
class BellmanBackup(NamedTuple):
    """A model cut down to what a sweep reads, since a large one is bound by memory."""

    expected: Floats  # each action's reward; −inf where it is not legal
    weight: Floats  # of each outcome's future: γ times its probability, or 0 at an ending
    successor: Array
    more: Ints

    def backup(self, values: Floats, state: int) -> float:
        best = -np.inf
        for action in range(self.expected.shape[1]):
            weight, successor = self.weight[state, action], self.successor[state, action]
            worth = self.expected[state, action] + weight[0] * values[successor[0]]
            if len(weight) == 3:  # ice, without a loop
                worth += weight[1] * values[successor[1]] + weight[2] * values[successor[2]]
            else:
                for k in range(1, len(weight)):
                    worth += weight[k] * values[successor[k]]
            if len(self.weight) > len(self.expected):
                for block in range(self.more[state], self.more[state + 1]):
                    for k in range(len(weight)):
                        worth += self.weight[block, action, k] * values[self.successor[block, action, k]]
            best = worth if worth > best else best
        return float(best)


def make_backup(model: Model, gamma: float) -> BellmanBackup:
    weight = gamma * model.probability * (model.ending == GOING_ON)
    expected = np.where(
        model.legal, by_state((model.probability * model.reward).sum(axis=2), model.more), -np.inf
    )
    return BellmanBackup(expected, weight, model.successor.astype(np.uint32), model.more)


def action_values(model: BellmanBackup, values: Floats) -> Floats:
    """What each action is worth, if these are the values of what follows it."""
    q: Floats = model.expected + by_state((model.weight * values[model.successor]).sum(axis=2), model.more)
    return np.where(model.expected > -np.inf, q, 0.0)


@compilable
class Stencil(NamedTuple):
    """Most cells of a large map look ahead alike, and the processor can back up several of those at once."""

    # For each action, its expected reward, and each outcome's weight and distance in states.
    pattern: tuple[tuple[float, tuple[tuple[float, int], ...]], ...]
    reach: tuple[int, int]  # the states whose outcomes all lie in the table
    fits: Array  # whether each state follows the pattern
    others: Ints  # the states that do not, from the last: goals tend to come last

    def back_up_all(self, values: Floats, new: Floats) -> None:
        for state in range(self.reach[0], self.reach[1]):
            best = -np.inf
            for worth, outcomes in self.pattern:
                for weight, distance in outcomes:
                    worth += weight * values[np.uint64(state + distance)]  # unsigned, or it is not vectorised
                best = worth if worth > best else best
            new[np.uint64(state)] = best if self.fits[np.uint64(state)] else 0.0


def no_stencil(model: BellmanBackup) -> Stencil:
    pattern, states = ((0.0, ((0.0, 0),) * OUTCOMES),) * ACTIONS, len(model.expected)
    return Stencil(pattern, (0, 0), np.zeros(states, np.bool_), np.arange(states - 1, -1, -1))


def make_stencil(model: BellmanBackup) -> Stencil:
    """Of the state that most others resemble, among a few."""
    states, actions, outcomes = model.weight.shape
    if states < FEW_STATES or actions != ACTIONS or outcomes > OUTCOMES or states > len(model.expected):
        return no_stencil(model)
    distance = model.successor.astype(np.int64) - np.arange(states)[:, None, None]
    # A hole's value stays 0, so its neighbours fit whatever weight the pattern gives it.
    final = np.asarray(~(model.expected.any(axis=1) | model.weight.any(axis=(1, 2))))
    worthless = final[model.successor]

    def resembling(state: int) -> Array:
        alike = (distance == distance[state]) & ((model.weight == model.weight[state]) | worthless)
        return np.asarray(alike.all(axis=(1, 2)) & (model.expected == model.expected[state]).all(axis=1))

    free = np.flatnonzero(((distance != 0) & ~worthless).all(axis=(1, 2)) & ~final)
    if len(free) < FEW_STATES // 2:
        return no_stencil(model)
    candidates = free[np.linspace(0, len(free) - 1, CANDIDATES + 2).astype(np.int64)[1:-1]].tolist()
    usual, fits = max(((s, resembling(s) & ~final) for s in candidates), key=lambda pair: pair[1].sum())
    padding = ((0.0, 0),) * (OUTCOMES - outcomes)
    rows = model.expected[usual].tolist(), model.weight[usual].tolist(), distance[usual].tolist()
    pattern = tuple((r, (*zip(w, d, strict=True), *padding)) for r, w, d in zip(*rows, strict=True))
    reach = max(0, -int(distance[usual].min())), states - max(0, int(distance[usual].max()))
    return Stencil(pattern, reach, fits, np.flatnonzero(~fits & ~final)[::-1].copy())


def sweep(
    model: BellmanBackup, stencil: Stencil, values: Floats, new: Floats, read: Floats, sweeps: int
) -> bool:
    """Value iteration, until it settles (True) or the sweeps are done.

    Backups `read` either `values`, to look exactly one step further each time, or `new`, to settle sooner.
    """
    for _ in range(sweeps):
        stencil.back_up_all(values, new)
        for state in stencil.others:
            new[state] = model.backup(read, state)
        moved = 0
        for state in range(len(values)):
            moved += not abs(new[state] - values[state]) <= SETTLED * abs(new[state])
            values[state] = new[state]
        if not moved:
            return True
    return False
