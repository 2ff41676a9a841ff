"""Policy evaluation, value iteration and policy iteration, one sweep at a time, to be watched."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from agents.planning.bellman import BellmanBackup, action_values, make_backup
from agents.planning.optimum import TIED, best_actions
from engine.arrays import Array, Floats
from engine.jit.compiler import compiled
from engine.model import Model

VISIBLE = 1e-6  # smaller changes cannot be seen
MOST_SWEEPS = 5000
MOST_EVALUATIONS = 300  # a policy that never ends has no finite value without discount
WORTH_COMPILING = 500_000  # outcomes

SweepKind = Literal["maximise", "evaluate", "improve"]
RULES: dict[SweepKind, str] = {
    "maximise": "V(s) ← max over a of Σ p · (r + γ · V(s′))",
    "evaluate": "V(s) ← Σ π(a|s) Σ p · (r + γ · V(s′))",
    "improve": "π(s) ← argmax over a of Σ p · (r + γ · V(s′))",
}


@dataclass(frozen=True, eq=False)
class Sweep:
    number: int
    kind: SweepKind
    q: Floats  # as each state's backup found it
    values: Floats
    shares: Floats  # the policy's probability of each action
    change: float  # the largest of any state's value
    remark: str
    last: bool = False
    ends_stage: bool = False  # whether it finishes an evaluation or an improvement

    @property
    def policy(self) -> Array:
        """Whether the policy takes each action."""
        return self.shares > 0

    @property
    def rule(self) -> str:
        return RULES[self.kind]


class Sweeping(NamedTuple):
    """How sweeps are made."""

    in_place: bool = False  # whether a backup reads the values that this sweep has already made
    tolerance: float = VISIBLE  # the change below which values have settled
    policy: Floats | None = None  # to evaluate first; by default, every action alike


USUAL = Sweeping()


def back_up_each(
    model: BellmanBackup, read: Floats, new: Floats, q: Floats, shares: Floats, maximise: bool
) -> None:
    """A sweep, state after state. It is in place if `read` is `new`."""
    for state in range(len(new)):
        best, mean = -np.inf, 0.0
        for action in range(q.shape[1]):
            if model.expected[state, action] > -np.inf:
                worth = model.expected[state, action]
                for further in range(model.more[state] - 1, model.more[state + 1]):
                    block = state if further < model.more[state] else further
                    weight, successor = model.weight[block, action], model.successor[block, action]
                    for k in range(len(weight)):
                        worth += weight[k] * read[successor[k]]
                q[state, action] = worth
                best, mean = max(best, worth), mean + shares[state, action] * worth
        new[state] = best if maximise else mean


def _sweep(
    backup: BellmanBackup, old: Floats, shares: Floats | None, in_place: bool
) -> tuple[Floats, Floats]:
    """Q and V: of the policy with these `shares`, or without one of the best action."""
    if in_place or backup.weight.size > WORTH_COMPILING:
        new, q = old.copy(), np.zeros(backup.expected.shape)
        arguments = backup, new if in_place else old, new, q, q if shares is None else shares, shares is None
        compiled(back_up_each, *arguments)(*arguments)
        return q, new
    q = action_values(backup, old)
    best = np.where(backup.expected > -np.inf, q, -np.inf).max(axis=1)
    return q, best if shares is None else (q * shares).sum(axis=1)


def _evenly(actions: Array) -> Floats:
    return np.asarray(actions / np.maximum(actions.sum(axis=1, keepdims=True), 1))


def _first_policy(model: Model, how: Sweeping) -> Floats:
    return _evenly(model.legal) if how.policy is None else how.policy[model.row]


def _done(settled: bool, gamma: float, result: str = "the policy is optimal") -> str:
    if settled:
        return f"Done: {result}."
    cause = " Without a discount, they may never." * (gamma == 1)
    return f"Stopped: the values have not settled in {MOST_SWEEPS:,} sweeps.{cause}"


def value_iteration(model: Model, gamma: float, how: Sweeping = USUAL) -> Iterator[Sweep]:
    backup, values = make_backup(model, gamma), np.zeros(len(model.start))
    for number in range(1, MOST_SWEEPS + 1):
        old = values
        q, values = _sweep(backup, old, None, how.in_place)
        change = float(np.abs(values - old).max())
        last = change < how.tolerance or number == MOST_SWEEPS
        ahead = "at least " * how.in_place + ("one step" if number == 1 else f"{number} steps")
        remark = _done(change < how.tolerance, gamma) if last else f"Each value now looks {ahead} ahead."
        shares = _evenly(best_actions(q, model.legal, TIED))
        yield Sweep(number, "maximise", q, values, shares, change, remark, last, last)
        if last:
            return


def policy_evaluation(model: Model, gamma: float, how: Sweeping = USUAL) -> Iterator[Sweep]:
    backup, values, shares = make_backup(model, gamma), np.zeros(len(model.start)), _first_policy(model, how)
    name = "the random policy" if np.allclose(shares, _evenly(model.legal)) else "the given policy"
    for number in range(1, MOST_SWEEPS + 1):
        old = values
        q, values = _sweep(backup, old, shares, how.in_place)
        change = float(np.abs(values - old).max())
        last = change < how.tolerance or number == MOST_SWEEPS
        done = _done(change < how.tolerance, gamma, f"these are the values of {name}")
        yield Sweep(
            number, "evaluate", q, values, shares, change, done if last else f"Evaluating {name}.", last, last
        )
        if last:
            return


def policy_iteration(model: Model, gamma: float, how: Sweeping = USUAL) -> Iterator[Sweep]:
    backup, values, shares = make_backup(model, gamma), np.zeros(len(model.start)), _first_policy(model, how)
    evaluations, round_, evaluated, change = 0, 1, False, np.inf
    for number in range(1, MOST_SWEEPS + 1):
        last = number == MOST_SWEEPS
        if not evaluated:
            old, evaluations = values, evaluations + 1
            q, values = _sweep(backup, old, shares, how.in_place)
            change = float(np.abs(values - old).max())
            evaluated = change < how.tolerance or evaluations == MOST_EVALUATIONS
            remark = f"Evaluating policy {round_}." + " Improving it comes next." * evaluated
            remark = _done(False, gamma) if last else remark
            yield Sweep(number, "evaluate", q, values, shares, change, remark, last, evaluated or last)
            continue
        q = _sweep(backup, values, None, False)[0]
        best = best_actions(q, model.legal, TIED)
        # Keeping a policy that is already as good is what ends the search.
        improvable = ((shares > 0) & ~best).any(axis=1, keepdims=True)
        shares, count = np.where(improvable, _evenly(best), shares), int(improvable.sum())
        settled = not count and change < how.tolerance
        remark = f"Improved policy {round_} in {count:,} state{'s' * (count != 1)}."
        remark = (
            _done(settled, gamma, "nothing improves, so the policy is optimal") if last or settled else remark
        )
        yield Sweep(number, "improve", q, values, shares, 0.0, remark, last or settled, True)
        if settled:
            return
        evaluations, round_, evaluated = 0, round_ + bool(count), False


METHODS = {
    "policy-evaluation": policy_evaluation,
    "value-iteration": value_iteration,
    "policy-iteration": policy_iteration,
}
