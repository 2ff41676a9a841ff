"""Exact answers from a known model: the best values, and the best score within a step limit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from agents.planning.bellman import BellmanBackup, action_values, make_backup, make_stencil, no_stencil, sweep
from engine.arrays import Array, Floats
from engine.jit.compiler import compiled
from engine.model import Model, owners
from engine.protocols import GOING_ON
from engine.tasks.progress import ProgressCallback, ignore_progress

MOST_SWEEPS = 200_000  # without discount, values can grow for ever
TIED = 1e-9  # exact values that agree this closely differ only by rounding
SLICE = 2_000_000  # outcomes to visit between looks at `progress`


def _iterate(
    model: BellmanBackup, sweeps: int, in_place: bool, progress: ProgressCallback
) -> tuple[Floats, bool]:
    values, new = np.zeros((2, len(model.expected)))
    stencil, read = (no_stencil(model), new) if in_place else (make_stencil(model), values)
    arguments = model, stencil, values, new, read
    kernel, batch = compiled(sweep, *arguments, 1), max(1, SLICE // model.weight.size)
    for done in range(0, sweeps, batch):
        progress()
        if kernel(*arguments, min(batch, sweeps - done)):
            return values, True
    return values, False


def best_score(model: Model, max_steps: int, progress: ProgressCallback = ignore_progress) -> float:
    """The most undiscounted reward that any policy can expect within the limit."""
    return float(model.start @ _iterate(make_backup(model, 1.0), max_steps, False, progress)[0])


def best_probability(
    model: Model,
    ending: int,
    max_steps: int,
    best: Callable[[], float],
    progress: ProgressCallback = ignore_progress,
) -> float:
    """Of this ending within the limit. Where it alone pays, and pays 1, that is the `best` score."""
    pays = (model.ending == ending).astype(np.float64)
    acted_in = reachable(model)[owners(model.more)]
    if np.array_equal(pays[acted_in], model.reward[acted_in]):
        return best()
    return best_score(model._replace(reward=pays), max_steps, progress)


@dataclass(frozen=True)
class Solution:
    """The optimal discounted values, without a step limit."""

    values: Floats
    q: Floats
    best: Array  # whether each action is optimal
    settled: bool  # False if some value has no limit, which takes γ = 1


def solve(model: Model, gamma: float, progress: ProgressCallback = ignore_progress) -> Solution:
    sweeps = min(MOST_SWEEPS, max(20_000, 2_000_000_000 // model.probability.size))
    backup = make_backup(model, gamma)
    values, settled = _iterate(backup, sweeps, True, progress)
    q, rows = action_values(backup, values), int(model.row.max()) + 1
    return Solution(values[:rows], q[:rows], best_actions(q, model.legal, TIED)[:rows], settled)


def quickest(
    model: Model, allowed: Array, max_steps: int, progress: ProgressCallback = ignore_progress
) -> Array:
    """The `allowed` actions that end an episode soonest. Without discount, the optimal ones may wander."""
    backup = make_backup(model, 1.0)._replace(expected=np.where(allowed[model.row], -1.0, -np.inf))
    q = action_values(backup, _iterate(backup, max_steps, True, progress)[0])
    return best_actions(q, allowed[model.row], TIED)[: len(allowed)]


def best_actions(q: Floats, legal: Array, tolerance: float = 0.0) -> Array:
    """Whether each action is legal and has its state's highest value, to within a share of it."""
    best = np.where(legal, q, -np.inf).max(axis=1, keepdims=True)
    return legal & (q >= best - tolerance * np.abs(best) if tolerance else q == best)


def reachable(model: Model) -> Array:
    """Whether the agent can ever have to act in each state."""
    seen, frontier = model.start > 0, np.flatnonzero(model.start)
    leads_on = (model.probability > 0) & (model.ending == GOING_ON) & model.legal[owners(model.more), :, None]
    while len(frontier):
        long = frontier[model.more[frontier] < model.more[frontier + 1]]
        blocks = np.concatenate([frontier, *(np.arange(*model.more[s : s + 2]) for s in long)])
        ahead = np.unique(model.successor[blocks][leads_on[blocks]])
        frontier = ahead[~seen[ahead]]
        seen[frontier] = True
    return seen


def can_happen(model: Model) -> Array:
    """Whether each outcome of each action can ever come about."""
    return (model.probability > 0) & (model.legal & reachable(model)[:, None])[owners(model.more), :, None]


def can_end(model: Model, ending: int) -> bool:
    return bool((model.ending[can_happen(model)] == ending).any())
