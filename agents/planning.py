"""Exact answers from a known model: the best values, the best score, and any table's greedy score."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from agents.lookahead import Lookahead, action_values, make_lookahead, make_stencil, no_stencil, sweep
from engine.arrays import Array, Floats
from engine.compiler import call_compiled, compiled
from engine.model import Model
from engine.protocols import GOING_ON

MOST_SWEEPS = 200_000  # without discount, values can grow for ever
TIED = 1e-9  # exact values that agree this closely differ only by rounding
NEGLIGIBLE = 1e-18  # a chance that cannot show in a score
SLICE = 2_000_000  # outcomes to visit between looks at `tick`
Tick = Callable[[], None]  # called now and then in long work, which it may cancel by raising


def no_tick() -> None:
    pass


def _iterate(model: Lookahead, sweeps: int, in_place: bool, tick: Tick) -> tuple[Floats, bool]:
    values, new = np.zeros(len(model.choices)), np.zeros(len(model.choices))
    stencil, read = (no_stencil(model), new) if in_place else (make_stencil(model), values)
    arguments = model, stencil, values, new, read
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
