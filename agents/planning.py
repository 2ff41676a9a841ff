"""Exact answers from a known model: the best values, the best score, and any table's greedy score."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints
from engine.compilable import compilable
from engine.compiler import call_compiled, compiled
from engine.model import Model
from engine.protocols import GOING_ON
from engine.record import copy_into

SETTLED = 1e-13  # a sweep that changes no value by more than this share of it is the last
MOST_SWEEPS = 200_000  # without discount, values can grow for ever
TIED = 1e-9  # exact values that agree this closely differ only by rounding
NEGLIGIBLE = 1e-18  # a chance that cannot show in a score
SLICE = 2_000_000  # outcomes to visit between looks at `tick`
Tick = Callable[[], None]  # called now and then in long work, which it may cancel by raising


def no_tick() -> None:
    pass


@compilable
class Lookahead(NamedTuple):
    """A model cut down to what a sweep reads, since a large one is bound by memory."""

    expected: Floats  # each action's reward
    weight: Floats  # of each outcome's future: γ times its chance, or 0 at an ending
    successor: Array
    choices: Ints

    def worth(self, values: Floats, state: int, action: int) -> float:
        weight, successor = self.weight[state, action], self.successor[state, action]
        total = self.expected[state, action] + weight[0] * values[successor[0]]
        if len(weight) == 3:  # ice, without a loop
            return float(total + (weight[1] * values[successor[1]] + weight[2] * values[successor[2]]))
        for k in range(1, len(weight)):
            total += weight[k] * values[successor[k]]
        return float(total)


def make_lookahead(model: Model, gamma: float) -> Lookahead:
    weight = gamma * model.chance * (model.ending == GOING_ON)
    expected = (model.chance * model.reward).sum(axis=2)
    return Lookahead(expected, weight, model.successor.astype(np.uint32), model.choices)


def sweep(model: Lookahead, values: Floats, new: Floats, sweeps: int) -> bool:
    """Value iteration, until it settles (True) or the sweeps are done. With `new` as `values`, in place."""
    for _ in range(sweeps):
        settled = True
        for state in range(len(values) - 1, -1, -1):  # goals tend to come last
            best = -np.inf
            for action in range(model.choices[state]):
                worth = model.worth(values, state, action)
                best = worth if worth > best else best
            settled &= abs(best - values[state]) <= SETTLED * abs(best)
            new[state] = best
        copy_into(values, new)
        if settled:
            return True
    return False


def action_values(model: Lookahead, values: Floats) -> Floats:
    """What each action is worth, if these are the values of what follows it."""
    q: Floats = model.expected + (model.weight * values[model.successor]).sum(axis=2)
    return np.where(np.arange(q.shape[1]) < model.choices[:, None], q, 0.0)


def _iterate(model: Lookahead, sweeps: int, in_place: bool, tick: Tick) -> tuple[Floats, bool]:
    values = np.zeros(len(model.choices))
    arguments = model, values, values if in_place else values.copy()
    kernel, batch = compiled(sweep, *arguments, 1), max(1, SLICE // model.weight.size)
    for done in range(0, sweeps, batch):
        tick()
        if kernel(*arguments, min(batch, sweeps - done)):
            return values, True
    return values, False


def best_score(model: Model, max_steps: int, tick: Tick = no_tick) -> float:
    """The most undiscounted reward that any policy can expect within the limit."""
    return float(model.start @ _iterate(make_lookahead(model, 1.0), max_steps, False, tick)[0])


def best_chance(
    model: Model, ending: int, max_steps: int, best: Callable[[], float], tick: Tick = no_tick
) -> float:
    """Of this ending within the limit. Where it alone pays, and pays 1, that is the `best` score."""
    pays = (model.ending == ending).astype(np.float64)
    acted_in = reachable(model)
    if np.array_equal(pays[acted_in], model.reward[acted_in]):
        return best()
    return best_score(model._replace(reward=pays), max_steps, tick)


@dataclass(frozen=True)
class Solution:
    """The optimal discounted values, without a step limit."""

    values: Floats
    q: Floats
    best: Array  # whether each action is optimal
    settled: bool  # False if some value has no limit, which takes γ = 1


def solve(model: Model, gamma: float, tick: Tick = no_tick) -> Solution:
    sweeps = min(MOST_SWEEPS, max(20_000, 2_000_000_000 // model.chance.size))
    lookahead = make_lookahead(model, gamma)
    values, settled = _iterate(lookahead, sweeps, True, tick)
    q, rows = action_values(lookahead, values), int(model.row.max()) + 1
    return Solution(values[:rows], q[:rows], best_actions(q, model.choices, TIED)[:rows], settled)


def best_actions(q: Floats, choices: Array, tolerance: float = 0.0) -> Array:
    """Whether each action exists and has its state's highest value, to within a share of it."""
    exists = np.arange(q.shape[1]) < choices[:, None]
    best = np.where(exists, q, -np.inf).max(axis=1, keepdims=True)
    return exists & (q >= best - tolerance * np.abs(best) if tolerance else q == best)


def follow(model: Model, q: Floats, here: Floats, ahead: Floats, steps: int) -> float:
    """Move the chances in `here` on by so many greedy steps. Returns the reward expected on the way."""
    earned = 0.0
    for _ in range(steps):
        for state in range(len(here)):
            if here[state] < NEGLIGIBLE:
                continue
            row, best, ties = model.row[state], -np.inf, 0
            for action in range(model.choices[state]):
                if q[row, action] > best:
                    best, ties = q[row, action], 0
                ties += q[row, action] == best
            for action in range(model.choices[state]):
                if q[row, action] == best:
                    share = here[state] / ties
                    for k in range(model.chance.shape[2]):
                        chance = share * model.chance[state, action, k]
                        earned += chance * model.reward[state, action, k]
                        if model.ending[state, action, k] == GOING_ON:
                            ahead[model.successor[state, action, k]] += chance
        alive = 0.0
        for state in range(len(here)):
            alive += ahead[state]
            here[state], ahead[state] = ahead[state], 0.0
        if alive == 0.0:
            break
    return earned


def greedy_outlook(model: Model, q: Floats, max_steps: int, tick: Tick = no_tick) -> tuple[float, float]:
    """A greedy episode's expected reward, with ties split evenly, and its chance of timing out."""
    here, earned = model.start.copy(), 0.0
    arguments = model, np.array(q, np.float64, order="C"), here, np.zeros_like(here)
    batch = max(1, SLICE // model.chance.size)
    for done in range(0, max_steps, batch):
        tick()
        earned += call_compiled(follow, *arguments, min(batch, max_steps - done))
        if not here.any():
            break
    return earned, float(here.sum())


def reachable(model: Model) -> Array:
    """Whether the agent can ever have to act in each state."""
    seen, frontier = model.start > 0, np.flatnonzero(model.start)
    exists = np.arange(model.chance.shape[1]) < model.choices[:, None]
    leads_on = (model.chance > 0) & (model.ending == GOING_ON) & exists[..., None]
    while len(frontier):
        ahead = np.unique(model.successor[frontier][leads_on[frontier]])
        frontier = ahead[~seen[ahead]]
        seen[frontier] = True
    return seen
