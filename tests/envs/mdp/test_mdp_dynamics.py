import numpy as np
import pytest

from agents.planning import optimum
from agents.planning.dynamic_programming import METHODS
from engine import model as models
from engine.rng import seeded_rngs
from envs.mdp.transitions import make_transitions
from envs.table import make_table_env
from experiments.analysis.evaluation import Evaluator
from experiments.analysis.summary import summarise
from experiments.analysis.verdict import give_verdict
from experiments.config.reading import check, load
from experiments.runs.run import Run


def with_a_hub(states, seed=0):
    """Every action has two outcomes, but state 3's `a` can lead anywhere. The last state ends."""
    rng, rows = np.random.default_rng(seed), []
    for state in range(states - 1):
        for action in "ab"[: 1 + state % 2]:
            ahead = range(states) if (state, action) == (3, "a") else [min(state + 1, 3), rng.integers(4)]
            for to, share in zip(ahead, rng.dirichlet(np.ones(len(ahead))), strict=True):
                rows.append([str(state), action, str(to), float(share), float(rng.integers(-3, 9))])
    return rows


def test_a_state_with_very_many_outcomes_costs_only_its_own_room():
    rows = with_a_hub(4000)
    assert make_transitions(*zip(*rows, strict=True)).model().probability.size < 3 * len(rows)


def test_such_a_model_is_solved_evaluated_and_sampled_as_its_rows_say(monkeypatch):
    monkeypatch.setattr(models, "CHEAP", 0)
    rows = with_a_hub(30)
    evaluator = Evaluator(check({"env": {"model": rows}}))
    model = evaluator.spec.model
    assert len(model.probability) > 30 and optimum.reachable(model)[:29].all()
    p, r = np.zeros((30, 2, 30)), np.zeros((30, 2))
    for state, action, to, share, reward in rows:
        p[int(state), "ab".index(action), int(to)] += share
        r[int(state), "ab".index(action)] += share * reward
    values = np.zeros(30)
    for _ in range(400):
        values = np.where(model.legal, r + 0.9 * p @ values, -np.inf).max(axis=1)
    assert evaluator.solution(0.9).values == pytest.approx(values)
    for method in METHODS["value-iteration"], METHODS["policy-iteration"]:
        *_, last = method(model, 0.9)
        assert np.where(model.legal, last.q, -np.inf).max(axis=1) == pytest.approx(values, abs=1e-4)
    always_a = np.linalg.solve(np.eye(30) - 0.9 * p[:, 0], r[:, 0])
    assert evaluator.performance(np.tile([1.0, 0], (30, 1))).discounted == pytest.approx(always_a[0])
    env = make_table_env(model, seeded_rngs(0).env)
    reached = np.bincount([env.step(3, 0)[0] for _ in range(6000)], minlength=30)
    assert reached / 6000 == pytest.approx(p[3, 0], abs=0.015)
    assert {env.step(3, 1)[0] for _ in range(300)} == set(np.flatnonzero(p[3, 1]))


def test_an_untrained_robot_is_worth_what_random_play_is_and_fails():
    evaluator = Evaluator(load("recycling-robot"), "python")
    assert evaluator.performance(np.zeros((2, 3))).discounted == pytest.approx(20.7832, abs=1e-4)
    verdict = give_verdict(evaluator, np.zeros((2, 3)), 0.9)
    assert (verdict.passed, verdict.measure) == (False, "discounted") and "wandering" not in verdict.reason


def test_the_robot_learns_and_never_takes_an_action_that_it_lacks():
    run = Run(load("recycling-robot"))
    run.advance()
    evaluator = Evaluator(run.experiment)
    summary = summarise(run, evaluator)
    assert run.trainer.engine == "compiled" and run.visits[0, 2] == 0
    assert summary.greedy.startswith("has a discounted return of 31.5") and summary.diagnosis == []
    assert give_verdict(evaluator, run.q, 0.9).passed


def test_a_task_with_no_ending_is_judged_by_its_value_whatever_the_step_limit():
    rows = [
        ["a", "now", "a", 1, 1],
        ["a", "later", "b", 1, 0],
        ["b", "now", "c", 1, 0],
        ["c", "now", "c", 1, 2],
    ]
    evaluator = Evaluator(check({"env": {"model": rows, "max_steps": 2}}), "python")
    greedy, patient = np.tile([1.0, 0], (3, 1)), np.tile([0.0, 1], (3, 1))
    assert evaluator.performance(greedy).discounted == pytest.approx(10)
    assert evaluator.performance(patient).discounted == pytest.approx(0.81 * 20)
    assert [give_verdict(evaluator, q, 0.9).passed for q in (greedy, patient)] == [False, True]
