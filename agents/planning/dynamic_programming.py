"""Value iteration and policy iteration, one sweep at a time, to be watched."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from agents.planning.bellman import action_values, make_backup
from agents.planning.optimum import TIED, best_actions
from engine.arrays import Array, Floats
from engine.model import Model

VISIBLE = 1e-6  # smaller changes cannot be seen
MOST_SWEEPS = 5000
MOST_EVALUATIONS = 200  # a policy that never ends has no finite value without discount


@dataclass(frozen=True, eq=False)
class Sweep:
    number: int
    q: Floats
    policy: Array  # whether the policy takes each action
    change: float  # the largest of any state's value
    rule: str
    remark: str
    last: bool = False


def _ending(change: float) -> str:
    return "the policy is optimal." if change < VISIBLE else "these values never settle without a discount."


def value_iteration(model: Model, gamma: float) -> Iterator[Sweep]:
    backup = make_backup(model, gamma)
    rule, values = "V(s) ← max over a of Σ p · (r + γ · V(s′))", np.zeros(len(model.start))
    for number in range(1, MOST_SWEEPS + 1):
        q = action_values(backup, values)
        policy = best_actions(q, model.legal, TIED)
        values, old = np.where(policy, q, -np.inf).max(axis=1), values
        change = float(np.abs(values - old).max())
        last = change < VISIBLE or number == MOST_SWEEPS
        remark = f"Done: {_ending(change)}" if last else f"Each value now looks {number} steps ahead."
        yield Sweep(number, q, policy, change, rule, remark.replace(" 1 steps", " one step"), last)
        if last:
            return


def policy_iteration(model: Model, gamma: float) -> Iterator[Sweep]:
    backup = make_backup(model, gamma)
    values, evaluations, round_ = np.zeros(len(model.start)), 0, 1
    policy = model.legal  # every action alike
    change = np.inf
    for number in range(1, MOST_SWEEPS + 1):
        q, last = action_values(backup, values), number == MOST_SWEEPS
        if change >= VISIBLE and evaluations < MOST_EVALUATIONS:
            values, old = (q * policy).sum(axis=1) / policy.sum(axis=1), values
            change, evaluations = float(np.abs(values - old).max()), evaluations + 1
            rule, remark = "V(s) ← Σ π(a|s) Σ p · (r + γ · V(s′))", f"Evaluating policy {round_}."
            yield Sweep(number, q, policy, change, rule, f"Done: {_ending(change)}" if last else remark, last)
            continue
        best = best_actions(q, model.legal, TIED)
        # Keeping a policy that is already as good is what ends the search.
        improvable = (policy & ~best).any(axis=1, keepdims=True)
        policy = np.where(improvable, best, policy)
        last = last or (not improvable.any() and change < VISIBLE)
        remark = f"Done: {_ending(change)}" if last else f"Improved the policy in {improvable.sum()} states."
        yield Sweep(number, q, policy, change, "π(s) ← argmax over a of Σ p · (r + γ · V(s′))", remark, last)
        if last:
            return
        change, evaluations, round_ = np.inf, 0, round_ + 1


METHODS = {"value-iteration": value_iteration, "policy-iteration": policy_iteration}
