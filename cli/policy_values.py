"""`tdlab solve --policy`"""

from pathlib import Path

import numpy as np

from agents.planning.bellman import action_values, make_backup
from agents.planning.optimum import solve
from agents.planning.policy_values import policy_values, under_policy
from engine.arrays import Floats
from engine.errors import InputError
from engine.model import Model
from envs.spec import EnvSpec
from experiments.config.settings import Experiment
from experiments.runs.given_policy import given_policy


def policy_for(experiment: Experiment, spec: EnvSpec, name: str | None) -> Floats:
    """Without a name, the one that the experiment predicts."""
    if name is None:
        return given_policy(experiment, spec)
    is_file = name not in ("random", "optimal", *spec.policies) and Path(name).is_file()
    agent = experiment.agent.model_copy(update={"policy": str(Path(name).absolute()) if is_file else name})
    try:
        return given_policy(experiment.model_copy(update={"agent": agent}), spec)
    except InputError as error:
        raise InputError(error.message, "--policy") from None


def exact_values(model: Model, policy: Floats, gamma: float) -> tuple[Floats, Floats, bool]:
    """V, Q and whether they settle. Q is NaN in a state that stands for several."""
    solution, rows = policy_values(model, policy, gamma), len(policy)
    values = solution.values
    if len(model.start) > rows:
        values = solve(under_policy(model, policy)._replace(row=np.arange(len(model.start))), gamma).values
    q = action_values(make_backup(model, gamma), values)[:rows]
    q[np.bincount(model.row) > 1] = np.nan
    return solution.values, q, solution.settled
