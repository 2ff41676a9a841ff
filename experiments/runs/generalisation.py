"""What a snapshot holds of a linear value function, and how its updates are told."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from agents.algorithm import Algorithm
from agents.values.linear import Basis
from agents.values.tiles import Tilings
from engine.arrays import Floats
from engine.record import TRACE
from engine.step import Step
from experiments.runs.explanation import Explanation, Term
from experiments.runs.trainer import Trainer
from experiments.wording import figure, plural

FEW_WEIGHTS = 64  # up to here they are worth showing one by one


@dataclass(frozen=True, eq=False)
class Generalisation:
    """Pairs are of a step's s and s′, as they were really observed. Without a step, both are the present."""

    basis: Basis | None  # None for a network, or a table of preferences
    inputs: Floats  # [2, variable]
    weights: Floats | None
    values: Floats | None = None  # [2, action], after the step
    values_before: Floats | None = None
    q_before: Floats | None = None  # unknown after a jump in time
    change: float | None = None  # that the step made at s, if that is the state which it updates


def generalisation_at(trainer: Trainer, state: int, observation: Floats) -> Generalisation:
    seen, weights = trainer.observations, trainer.agent.parameters
    assert trainer.basis is not None and seen is not None
    here = observation[: seen.inputs.shape[1]] if seen.continuous else seen.centres[state]
    return Generalisation(
        trainer.basis, np.array([here, here]), weights.copy() if weights.size <= FEW_WEIGHTS else None
    )


@np.errstate(all="ignore")  # diverging values are reported by the diagnosis
def generalisation_of(trainer: Trainer, step: Step, earlier: Floats | None) -> Generalisation:
    """`earlier` is the parameters before the step, if they are known."""
    seen, actions = trainer.observations, len(trainer.spec.actions)
    function: Any = trainer.rule.q.function
    assert seen is not None
    rows = [(seen.newest_row() - 1) % len(seen.inputs), seen.newest_row()]

    def values(weights: Floats) -> Floats:
        held = function._replace(parameters=weights)
        found = [[held.estimate(row, action) for action in range(weights.shape[1])] for row in rows]
        return np.array(np.broadcast_to(found, (2, actions)))  # in prediction there is one column

    at_once = len(seen.inputs) == 2 and len(step.updates)
    return replace(
        generalisation_at(trainer, step.state, step.before),
        inputs=seen.inputs[rows],
        values=values(function.parameters),
        values_before=None if earlier is None else values(earlier),
        q_before=None if earlier is None else trainer.agent.tabulate(earlier),
        change=float(step.updates[0]["new"] - step.updates[0]["old"]) if at_once else None,
    )


@np.errstate(all="ignore")
def with_weights(told: Explanation, step: Step, algorithm: Algorithm, basis: Basis) -> Explanation:
    """`told` is of the step's first update alone, as a table would make it."""
    if not len(step.updates):
        return told
    first, last = step.updates[0], step.updates[-1]
    amount = float(first["alpha"] * (first["target"] - first["old"]))
    share = amount / basis.tilings if isinstance(basis, Tilings) else amount
    rule = basis.update_rule.replace("α", algorithm.rate)
    remarks = [told.remark, rule.format(step=figure(amount), share=figure(share))]
    if last["kind"] == TRACE:
        remarks.append(f"Traces passed the error on to {plural(int(last['source']), 'weight')}.")
    elif more := len(step.updates) - 1:
        remarks.append(f"{plural(more, 'more update')} followed.")
    told = replace(told, remark=" ".join(filter(None, remarks)))
    if isinstance(basis, Tilings):  # the value moves by exactly α · δ, as a table's does
        return told
    cell = "V(s)" if algorithm.predicts else "Q(s,a)"
    old, new = told.numbers[0], told.numbers[-1]
    outcome = Term(figure(amount), value=amount), Term(f"; {cell} "), old, Term(" → "), new
    return replace(
        told,
        rule=(Term("w ← w"), *told.rule[2:], Term(" · x(s)")),
        numbers=(*told.numbers[2:-1], *outcome),
    )
