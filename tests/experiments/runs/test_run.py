import numpy as np
import pytest

from engine.errors import InputError
from engine.protocols import TIMED_OUT
from experiments.analysis.evaluation import Evaluator
from experiments.analysis.summary import summarise


def test_advancing_stops_at_the_first_count_reached(make_run):
    run = make_run("MountainCar-v0", "episodes=3")
    places = []
    for counts in (
        {"steps": 7},
        {"episodes": 1},
        {"steps": 5, "episodes": 1},
        {"steps": 900, "episodes": 1},
        {},
        {},
    ):
        run.advance(**counts)
        places.append((run.steps, run.episodes))
    assert places == [(7, 0), (200, 1), (205, 1), (400, 2), (600, 3), (600, 3)]


def test_the_log_and_summary_add_up_the_steps_that_were_taken(make_run):
    run = make_run(
        "tdlab/Grid-v0", 'env.map=["HSFG"]', "env.options.step_reward=-0.25", "env.max_steps=3", "episodes=3"
    )
    for action in 2, 2, 0, 1, 1, 1:
        run.drive(action)
    log, summary = run.branch.log, summarise(run, Evaluator(run.experiment))
    assert (log.reward.tolist(), log.end_step.tolist(), log.ending[2]) == (
        [0.75, 0, -0.75],
        [2, 3, 6],
        TIMED_OUT,
    )
    assert summary.outcomes == {"Goals": 1, "Holes": 1, "Timed out": 1}
    assert (summary.mean_reward, summary.final_reward, summary.optimal_reward) == (0, -0.75, 0.75)


def test_another_seed_gives_another_run(make_run):
    runs = [make_run("FrozenLake-v1", "episodes=500", f"seed={seed}") for seed in (1, 1, 2)]
    for run in runs:
        run.advance()
    assert np.array_equal(runs[0].q, runs[1].q)
    assert not np.array_equal(runs[0].q, runs[2].q)


def test_sampled_scores_do_not_depend_on_how_the_run_was_played(make_run):
    whole, paused = make_run("CartPole-v1", "episodes=400"), make_run("CartPole-v1", "episodes=400")
    whole.advance()
    Evaluator(whole.experiment).score_samples(whole.branch)
    while not paused.finished:
        paused.advance(steps=3000)
        Evaluator(paused.experiment).score_samples(paused.branch)
    assert paused.branch.scores == whole.branch.scores
    assert len(set(whole.branch.scores)) > 50


def test_exact_scores_keep_their_order_however_many_cores_share_them(make_run, monkeypatch):
    monkeypatch.setattr("experiments.analysis.evaluation.cores", lambda: 3)
    run = make_run("FrozenLake-v1", "episodes=2000")
    run.advance()
    evaluator, tables = Evaluator(run.experiment), run.branch.history.parameters
    evaluator.score_samples(run.branch)
    assert run.branch.scores == [evaluator.performance(table) for table in tables]
    assert len(set(run.branch.scores)) > 10


def test_extending_keeps_the_scores_with_their_episodes(make_run):
    run = make_run("FrozenLake-v1", "episodes=1000")
    run.advance()
    Evaluator(run.experiment).score_samples(run.branch)
    scores = dict(zip(run.branch.history.after.tolist(), run.branch.scores, strict=True))
    run.extend(3700)
    assert run.branch.scores == [scores[after] for after in run.branch.history.after[: run.branch.samples]]
    assert run.branch.history.after[-1] == 3700


@pytest.mark.parametrize(
    ("setting", "act", "words"),
    [
        ("seed=0", lambda run: run.change("alpha", 1.5), "agent.alpha: must be from 0 to 1"),
        ("seed=0", lambda run: run.change("gamma", float("nan")), "agent.gamma"),
        (
            "exploration.strategy=softmax",
            lambda run: run.change("temperature", 0.0),
            "temperature: must be above 0",
        ),
        ("exploration.strategy=ucb", lambda run: run.change("epsilon", 0.1), "no epsilon to change"),
        ("seed=0", lambda run: run.drive(2), "not legal in this state"),
        ("seed=0", lambda run: run.extend(5), "can only get more"),
        ("seed=0", lambda run: run.extend(10**9), "at most 20,000,000"),
        ("seed=0", lambda run: run.delete_branch(0), "only branch"),
    ],
)
def test_a_refused_request_leaves_no_trace(make_run, fingerprint, setting, act, words):
    run = make_run("tdlab/MaximisationBias-v0", setting)
    run.advance(episodes=5)
    run.seek(run.branch.start_of(2))
    before = fingerprint(run)
    with pytest.raises(InputError, match=words):
        act(run)
    assert (fingerprint(run), len(run.branches), run.branch.events) == (before, 1, [])


def test_a_finished_run_cannot_be_driven(make_run):
    run = make_run("FrozenLake-v1", "episodes=2")
    run.advance()
    with pytest.raises(InputError, match="Training is finished"):
        run.drive(0)
