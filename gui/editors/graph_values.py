"""The exact values of an MDP that is being edited, or what keeps it from having any."""

import math
from typing import NamedTuple

from agents.planning import optimum
from engine.errors import InputError
from engine.tasks.progress import ProgressCallback, ignore_progress
from envs.mdp.csv_text import COLUMNS
from envs.mdp.spec import MDP_ID, Mdp
from envs.spec import EnvConfig
from experiments.config.model_files import model_text
from gui.editors.graph_plan import GraphPlan, number_in


class GraphValues(NamedTuple):
    start: float
    states: dict[str, float]
    actions: dict[tuple[str, str], float]  # by state and action
    best: set[tuple[str, str]]
    settled: bool


def playable(plan: GraphPlan) -> Mdp:
    if not plan.rows:
        raise InputError("there is no transition yet.")
    for number, row in enumerate(plan.rows, 1):
        for column, cell in zip(COLUMNS, row, strict=True):
            if not cell:
                raise InputError(f"row {number} has no {column.replace('_', ' ')} yet.")
            if column in COLUMNS[3:] and math.isnan(number_in(cell)):
                raise InputError(f"row {number}: the {column} “{cell[:20]}” is not a number.")
    mdp = Mdp(EnvConfig(MDP_ID, model=model_text(plan.to_env()["model"]), start=plan.start))
    mdp.check_discount(plan.gamma)
    return mdp


def exact_values(mdp: Mdp, gamma: float, progress: ProgressCallback = ignore_progress) -> GraphValues:
    assert mdp.model is not None
    solution, table = optimum.solve(mdp.model, gamma, progress), mdp.table
    cells = {(table.states[s], table.actions[a]): (s, a) for s, a in zip(*table.legal.nonzero(), strict=True)}
    return GraphValues(
        float(mdp.model.start @ solution.values),
        dict(zip(table.states, solution.values.tolist(), strict=True)),
        {names: float(solution.q[cell]) for names, cell in cells.items()},
        {names for names, cell in cells.items() if solution.best[cell]},
        solution.settled,
    )
