"""One state's Bellman backup with all its numbers: as a tree to draw, and as the lines of its equation."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.planning.dynamic_programming import Sweep, SweepKind
from engine.arrays import Floats
from engine.protocols import GOING_ON
from envs.grids.grid import probability_text
from envs.spec import EnvSpec
from experiments.runs.explanation import Line, Role, Term, term_of
from experiments.wording import number

MOST_ACTIONS, MOST_BRANCHES = 4, 3  # of more, the weightiest are told and the rest summed up
DIGITS = 4


class BackupBranch(NamedTuple):
    probability: float
    reward: float
    future: float  # the next state's value; 0 after an ending
    name: str  # of that state, or of several outcomes that are told by their means
    ends: bool = False


class BackupAction(NamedTuple):
    name: str
    share: float  # the policy's probability of it
    value: float
    branches: tuple[BackupBranch, ...]


@dataclass(frozen=True)
class Backup:
    kind: SweepKind
    state: int
    name: str
    gamma: float
    old: float
    new: float
    actions: tuple[BackupAction, ...]
    left_out: int  # actions
    left_out_part: float  # what those add to a policy's sum
    successors: tuple[int, ...]  # the states whose values the actions that are told read


def _branches(spec: EnvSpec, state: int, action: int, read: Floats) -> tuple[list[BackupBranch], list[int]]:
    """Outcomes that cannot be told apart are one branch."""
    model = spec.model
    assert model is not None
    blocks = np.r_[state, model.more[state] : model.more[state + 1]]
    arrays = model.probability, model.successor, model.reward, model.ending != GOING_ON
    chances: dict[tuple[int, float, bool], float] = {}
    for chance, after, pay, ends in zip(*(a[blocks, action].ravel().tolist() for a in arrays), strict=True):
        if chance > 0:
            key = 0 if ends else after, pay, ends
            chances[key] = chances.get(key, 0.0) + chance
    outcomes = sorted(chances, key=lambda outcome: -round(chances[outcome], 12))
    numbers = np.array([(chances[o], o[1], 0.0 if o[2] else read[o[0]]) for o in outcomes])
    told = outcomes if len(outcomes) <= MOST_BRANCHES else outcomes[: MOST_BRANCHES - 1]
    branches = [
        BackupBranch(chance, pay, future, "end" if ends else spec.state_name(int(model.row[after])), ends)
        for (after, _, ends), (chance, pay, future) in zip(told, numbers.tolist(), strict=False)
    ]
    if len(rest := numbers[len(told) :]):
        pay, future = np.average(rest[:, 1:], 0, rest[:, 0]).tolist()
        branches.append(BackupBranch(float(rest[:, 0].sum()), pay, future, f"mean of {len(rest):,}"))
    return branches, [int(model.row[after]) for after, _, ends in told if not ends]


def backup_of(spec: EnvSpec, gamma: float, sweep: Sweep, state: int, read: Floats, old: float) -> Backup:
    """As `sweep` made it, from the values in `read`."""
    q, shares = sweep.q[state], sweep.shares[state]
    actions = [a for a in spec.actions_in(state) if sweep.kind != "evaluate" or shares[a] > 0]
    actions.sort(key=lambda action: (-shares[action], -q[action]))
    told, rest, successors = [], actions[MOST_ACTIONS:], []
    for action in sorted(actions[:MOST_ACTIONS]):
        branches, reached = _branches(spec, state, action, read)
        name = spec.action_name(state, action)
        told.append(BackupAction(name, float(shares[action]), float(q[action]), tuple(branches)))
        successors += reached
    values = old, float(sweep.values[state])
    left_out = len(rest), float(shares[rest] @ q[rest])
    name, reads = spec.state_name(state), tuple(dict.fromkeys(successors))
    return Backup(sweep.kind, state, name, gamma, *values, tuple(told), *left_out, reads)


def _term(value: float, role: Role = "plain", bracket: bool = True) -> Term:
    return term_of(value, role, DIGITS, bracket)


def _joined(parts: list[Line], sign: str) -> Line:
    return tuple(term for part in parts for term in (Term(sign), *part))[1:]


def action_line(backup: Backup) -> Line:
    """The sum over the outcomes of the action that weighs most."""
    action = max(backup.actions, key=lambda each: (each.share, each.value))
    parts: list[Line] = []
    for branch in action.branches:
        ahead = (
            () if branch.ends else (Term(f" + {number(backup.gamma, 6)} · "), _term(branch.future, "future"))
        )
        pay = _term(branch.reward, "reward", False)
        parts.append((Term(f"{probability_text(branch.probability)} · ("), pay, *ahead, Term(")")))
    return Term(f"{action.name}: "), *_joined(parts, " + "), Term(" = "), _term(action.value, "strong", False)


def result_line(backup: Backup) -> Line:
    """The sum or the maximum over the actions."""
    if backup.kind == "evaluate":
        parts: list[Line] = [
            (Term(f"{probability_text(a.share)} · "), _term(a.value)) for a in backup.actions
        ]
        parts += [(_term(backup.left_out_part),)] * bool(backup.left_out)
        return *_joined(parts, " + "), Term(" = "), _term(backup.new, "old", False)
    parts = [(_term(action.value, bracket=False),) for action in backup.actions]
    listed = _joined(parts + [(Term("…"),)] * bool(backup.left_out), ", ")
    if backup.kind == "maximise":
        return Term("max("), *listed, Term(") = "), _term(backup.new, "old", False)
    chosen = " or ".join(action.name for action in backup.actions if action.share)
    return Term("argmax("), *listed, Term(") → "), Term(chosen, "old")
