import numpy as np
import pytest

from agents.registry import ALGORITHMS
from experiments.analysis.curves import curves_of
from experiments.analysis.evaluation import Evaluator
from experiments.analysis.td_errors import has_td_errors
from experiments.config.reading import check
from experiments.runs.run import Run

CORRIDOR = {"id": "FrozenLake-v1", "map": ["SFG"], "options": {"is_slippery": False}}
RIGHT = 2


def td_errors(run):
    return [b.td_error for b in curves_of(run, Evaluator(run.experiment, "python"), td_errors=True).branches]


def test_the_errors_are_those_of_the_updates_on_each_branch_and_the_run_is_left_alone():
    run = Run(check({"env": CORRIDOR, "episodes": 3, "agent": {"alpha": 0.5, "gamma": 0.9}}), "python")
    for _ in range(6):
        run.drive(RIGHT)
    run.seek(2)
    run.change("alpha", 1.0)
    for _ in range(4):
        run.drive(RIGHT)
    q = run.q.copy()
    first, second = td_errors(run)
    # The two cells hold 0 and 0, then 0 and 0.5, then 0.225 and 0.75; with α = 1, 0.45 and 1.
    assert first[1:] == pytest.approx([(0 + 1) / 2, (0.45 + 0.5) / 2, (0.45 + 0.25) / 2])
    assert second[1:] == pytest.approx([(0 + 1) / 2, (0.45 + 0.5) / 2, (0.45 + 0) / 2])
    assert run.steps == 6 and np.array_equal(run.q, q)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_rule_that_bootstraps_has_them(algorithm):
    env = {"id": "tdlab/Bandit-v0"} if algorithm == "gradient-bandit" else CORRIDOR
    agent = {"algorithm": algorithm, "alpha": 0.01} | ({"learning_starts": 4} if algorithm == "dqn" else {})
    run = Run(check({"env": env, "episodes": 6, "agent": agent}), "python")
    waits_for_the_return = ("monte-carlo", "off-policy-m", "off-policy-p", "reinforce", "gradient-bandit")
    assert has_td_errors(run) != algorithm.startswith(waits_for_the_return)
    if has_td_errors(run):
        run.advance()
        assert 0 < np.nanmax(td_errors(run)[0]) < 5
