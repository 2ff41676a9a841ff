"""The policy whose values a run predicts: from its setting to each action's probability, and back."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from agents.planning import optimum
from engine.arrays import Array, Floats
from engine.errors import InputError, suggest
from envs.spec import EnvSpec
from experiments.config.env_specs import spec_of
from experiments.config.reading import names_file
from experiments.config.settings import Experiment
from experiments.files.access import read_text
from experiments.tables.reader import read_table

KEY = "agent.policy"
ARROWS = {"left": "←<", "down": "↓v", "right": "→>", "up": "↑^"}
UNMARKED = ".*?SFGHWCE#"  # a cell that has one of these is left at random
SUM_ERROR = 1e-6
ARROW_BYTES = 1_000_000


def evenly(actions: Array) -> Floats:
    """Among the actions that are marked in each state."""
    shares: Floats = actions / actions.sum(axis=1, keepdims=True)
    return shares


def greedy_policy(q: Floats, legal: Array) -> Floats:
    best = optimum.best_actions(q, legal)
    return evenly(np.where(best.any(axis=1, keepdims=True), best, legal))


def written(policy: Floats) -> list[Any]:
    """As the setting takes it: for each state its action, or its actions' probabilities."""
    return [row.index(1) if 1 in row else row for row in policy.tolist()]


def turned(policy: Floats, state: int, spec: EnvSpec) -> Floats:
    """With this state's arrow turned clockwise. After a whole turn, it is left at random."""
    ways = [a for a in map(spec.actions.index, ("up", "right", "down", "left")) if spec.legal[state, a]]
    now = [place for place, action in enumerate(ways, 1) if policy[state, action] == 1]
    marked = ways[now[0] : now[0] + 1] or ways if now else ways[:1]
    policy = policy.copy()
    policy[state] = np.isin(np.arange(len(spec.actions)), marked) / len(marked)
    return policy


def _from_arrows(lines: list[str], spec: EnvSpec) -> Floats:
    rows = ["".join(line.split()) for line in lines]
    if len(spec.shape) != 2 or not set(spec.actions) <= ARROWS.keys():
        raise InputError("arrows are for a grid. Give each state's action as a number.", KEY)
    if [*map(len, rows)] != [spec.shape[1]] * spec.shape[0]:
        raise InputError(f"it needs {spec.shape[0]} rows of {spec.shape[1]} arrows, like the map.", KEY)
    if unknown := set("".join(rows)) - set("".join(ARROWS.values()) + UNMARKED):
        raise InputError(f"{min(unknown)!r} is no arrow. Use < > ^ v, or a dot for a random action.", KEY)
    marked = np.array([[sign in ARROWS[way] for way in spec.actions] for sign in "".join(rows)]) & spec.legal
    return evenly(np.where(marked.any(axis=1, keepdims=True), marked, spec.legal))


def _are_probabilities(table: Floats) -> Array:
    return (table >= 0).all(axis=1) & (np.abs(table.sum(axis=1) - 1) < SUM_ERROR)


def _from_list(given: list[Any], spec: EnvSpec) -> Floats:
    states, actions = spec.table_shape
    if len(given) != states:
        raise InputError(f"it lists {len(given):,} states, and the environment has {states:,}.", KEY)
    policy = np.zeros(spec.table_shape)
    for state, entry in enumerate(given):
        if type(entry) is int and 0 <= entry < actions:
            policy[state, entry] = 1.0
        elif isinstance(entry, list) and len(entry) == actions and {*map(type, entry)} <= {int, float}:
            with suppress(OverflowError):
                policy[state] = entry
    if not (right := _are_probabilities(policy) & ~(policy * ~spec.legal).any(axis=1)).all():
        wanted = f"one of its actions, from 0 to {actions - 1}, or {actions} probabilities that add up to 1"
        raise InputError(f"{spec.state_name(int(right.argmin()))} needs {wanted}.", KEY)
    return policy


def _from_file(path: Path, spec: EnvSpec) -> Floats:
    """Rows of arrows, a table of probabilities, or a Q-table to be greedy on."""
    lines: list[str] = []
    with suppress(InputError):  # it may be no text
        lines = [line for line in read_text(path, ARROW_BYTES).splitlines() if line.strip()]
    signs = set("".join(lines))
    if signs & set("←↓→↑<>^v") and not any(map(str.isdigit, signs)):
        return _from_arrows(lines, spec)
    try:
        table = read_table(path, spec).q
    except InputError as error:
        raise InputError(error.message, KEY) from None
    if (_are_probabilities(table * spec.legal) | ~table.any(axis=1)).all():
        return evenly(np.where(table.any(axis=1, keepdims=True), table * spec.legal, spec.legal))
    return greedy_policy(table, spec.legal)


@lru_cache(maxsize=2)
def _optimal(spec: EnvSpec, gamma: float) -> Floats:
    if spec.model is None:
        raise InputError("the optimal policy is known only where the model is.", KEY)
    solution = optimum.solve(spec.model, gamma)
    quickest = gamma == 1 and solution.settled  # or it might wander for ever
    return evenly(optimum.quickest(spec.model, solution.best, spec.max_steps) if quickest else solution.best)


def given_policy(experiment: Experiment, spec: EnvSpec) -> Floats:
    """Each action's probability in each state."""
    given = dict(experiment.agent)["policy"]
    if isinstance(given, list):
        return (_from_arrows if all(isinstance(row, str) for row in given) else _from_list)(given, spec)
    if names_file(given):
        return _from_file(Path(given), spec)
    if given == "random":
        return evenly(spec.legal)
    if given == "optimal":
        return _optimal(spec, experiment.agent.gamma)
    if given not in spec.policies:
        known = "random", "optimal", *spec.policies
        raise InputError(f"there is no policy {given} here. {suggest(given, known)}", KEY)
    return spec.policy_named(given)


def with_policy_read(experiment: Experiment) -> Experiment:
    """With the policy itself in place of its file's name, so that the run no longer depends on that file."""
    if not names_file(dict(experiment.agent)["policy"]):
        return experiment
    policy = written(given_policy(experiment, spec_of(experiment.env))) if experiment.predicts else "random"
    return experiment.model_copy(update={"agent": experiment.agent.model_copy(update={"policy": policy})})
