import json

import gymnasium
import numpy as np
import pytest

from agents.registry import TABULAR
from engine.errors import InputError
from experiments.analysis.evaluation import Evaluator

TAXI = "Taxi-v4", "env.mask=true"
LEGAL = np.array([*map(gymnasium.make("Taxi-v4").unwrapped.action_mask, range(500))]) > 0
POISON = np.where(LEGAL, 0.0, 1e6)  # which any choice or target that looked at it would take


@pytest.mark.parametrize("strategy", ["epsilon-greedy", "softmax", "ucb"])
@pytest.mark.parametrize("algorithm", TABULAR)
def test_no_choice_and_no_target_reads_an_action_that_is_not_legal(make_run, algorithm, strategy):
    settings = (
        f"agent.algorithm={algorithm}",
        f"exploration.strategy={strategy}",
        "agent.bonus=0.01",
        "episodes=3",
    )
    plain, poisoned = (make_run(*TAXI, *settings, engine="python", table=table) for table in (None, POISON))
    for run in plain, poisoned:
        run.advance()
        assert run.visits.any() and not run.visits[~LEGAL].any()
    assert np.array_equal(poisoned.q, np.where(LEGAL, plain.q, POISON))


def test_every_engine_keeps_to_the_same_mask(make_run):
    runs = [make_run(*TAXI, "episodes=30", engine=engine) for engine in ("auto", "python", "gymnasium")]
    for run in runs:
        run.advance()
    assert all(np.array_equal(run.q, runs[0].q) for run in runs)
    assert make_run("Taxi-v4").spec.legal.all()


def test_exact_scores_and_tests_keep_to_the_mask(make_experiment):
    evaluator = Evaluator(make_experiment(*TAXI))
    best = evaluator.solution(0.99)
    assert evaluator.best_reward() == pytest.approx(7.93) and not best.best[~LEGAL].any()
    assert evaluator.performance(best.q + POISON).reward == pytest.approx(7.93)
    untrained = evaluator.play(POISON, 50)
    assert np.all(untrained.rewards >= -untrained.lengths)  # a wrong pick-up would cost 10


def test_an_action_that_is_not_legal_cannot_be_driven(make_run):
    run = make_run(*TAXI, engine="python")
    with pytest.raises(InputError, match="not legal"):
        run.drive(5)  # nobody is aboard at the start


@pytest.fixture
def masked_table(make_experiment, tmp_path):
    def save(blank):
        q = Evaluator(make_experiment(*TAXI)).solution(0.99).q
        np.save(tmp_path / "q.npy", np.where(LEGAL, q - 30, blank))
        return tmp_path / "q.npy"

    return save


def test_minus_infinity_in_a_table_means_forbidden(tdlab, masked_table):
    status, printed, notes = tdlab("test", "taxi", "--table", masked_table(-np.inf), "--json")
    assert status == 0 and json.loads(printed)["greedy_reward"] == pytest.approx(7.93) and "env.mask" in notes
    printed = tdlab("train", "taxi", "--table", masked_table(-np.inf), "--set", "episodes=20000", "--json")[1]
    assert json.loads(printed)["greedy_reward"] > 7.5


def test_a_table_that_needs_the_mask_is_told_so(tdlab, masked_table):
    status, printed, _ = tdlab("test", "taxi", "--table", masked_table(0.0))
    assert status == 1 and "it scores 7.93" in printed and "--set env.mask=true" in printed
