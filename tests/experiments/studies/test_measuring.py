"""A study's numbers against whole single runs, and against sums done by hand."""

import numpy as np
import pytest

from experiments.analysis.evaluation import Evaluator
from experiments.analysis.summary import summarise
from experiments.config.reading import check
from experiments.runs.run import Run
from experiments.studies.episode_replay import replay_episode
from experiments.studies.measures import MEASURES


def finished_run(variant, seed):
    run = Run(check(variant.draft(seed)))
    run.advance()
    return run


@pytest.mark.parametrize(
    ("env", "algorithm"),
    [
        ("FrozenLake-v1", "dyna-q"),
        ("FrozenLake-v1", "sarsa-lambda"),
        ("tdlab/Bandit-v0", "q-learning"),
        ("CartPole-v1", "q-learning"),
    ],
)
def test_each_seed_is_exactly_the_run_that_its_draft_gives(results_of, env, algorithm):
    results = results_of(env={"id": env}, agent={"algorithm": algorithm}, seed=7, seeds=48)
    outcome = results.outcomes[0]
    for row in 0, 1, 47:  # a batch's first seed gets a new machine, and the others a used one
        run = finished_run(results.study.variants[0], 7 + row)
        summary = summarise(run, Evaluator(run.experiment))
        assert outcome.values("mean_length")[row] == run.steps / 40
        later = np.diff(run.branch.log.end_step[:40]).mean()
        assert outcome.values("later_length")[row] == pytest.approx(later)
        assert outcome.values("greedy_steps")[row] == pytest.approx(
            Evaluator(run.experiment).performance(run.q).steps
        )
        for score in "mean_reward", "final_reward", "greedy_reward":
            assert outcome.values(score)[row] == pytest.approx(getattr(summary, score), rel=1e-12)


def test_curves_are_the_means_of_the_runs_with_students_band(results_of):
    results = results_of(env={"id": "CliffWalking-v1"}, episodes=100, seeds=3, measures=list(MEASURES))
    runs = [finished_run(results.study.variants[0], seed) for seed in range(3)]
    logs = [run.branch.log for run in runs]
    per_episode = {
        "reward": [log.reward for log in logs],
        "epsilon": [log.epsilon for log in logs],
        "length": [np.diff(log.end_step, prepend=0) for log in logs],
    }
    for measure, rows in per_episode.items():
        pairs, curve = (
            np.array(rows, float).reshape(3, 50, 2).mean(axis=2),
            results.outcomes[0].curve(measure),
        )
        assert curve.episodes.tolist() == list(range(2, 101, 2))
        assert curve.mean == pytest.approx(pairs.mean(axis=0))
        assert curve.high - curve.mean == pytest.approx(
            4.302653 * pairs.std(axis=0, ddof=1) / 3**0.5, abs=1e-9
        )
        assert curve.steps == pytest.approx(np.mean([log.end_step[1::2] for log in logs], axis=0))
    evaluator = Evaluator(runs[0].experiment)
    halfway = np.mean([evaluator.performance(run.branch.history.parameters[50]).reward for run in runs])
    assert results.outcomes[0].curve("greedy").mean[24] == pytest.approx(halfway)


def test_value_error_is_the_distance_from_the_walks_known_values(results_of):
    results = results_of(env={"id": "tdlab/RandomWalk-v0"}, agent={"alpha": 0.0}, seeds=2, measures=["error"])
    untaught = np.sqrt(np.mean((np.arange(1, 6) / 6 - 0.5) ** 2))
    assert results.outcomes[0].curve("error").mean == pytest.approx(untaught)


def test_the_optimal_share_counts_pulls_of_each_seeds_own_best_arm(results_of):
    results = results_of(env={"id": "tdlab/Bandit-v0"}, seeds=40, measures=["optimal"])
    runs = [finished_run(results.study.variants[0], seed) for seed in range(40)]
    shares = [run.trainer.agent.visits[0, run.spec.means.argmax()] / 40 for run in runs]
    assert results.outcomes[0].curve("optimal").mean.mean() == pytest.approx(np.mean(shares))


@pytest.mark.parametrize("env", ["CartPole-v1", "tdlab/RandomWalk-v0"])
def test_a_measure_that_cannot_be_known_is_left_out(results_of, env):
    results = results_of(env={"id": env}, seeds=2, measures=["reward"], score="final_optimal")
    assert results.outcomes[0].curve("optimal") is None
    assert "final_optimal" not in results.scores and results.score == "mean_reward"


def test_only_the_measures_asked_for_are_kept_and_they_do_not_change_each_other(results_of):
    alone, together = (results_of(seeds=4, measures=m).outcomes[0] for m in (["error"], list(MEASURES)))
    assert alone.moments.keys() == {"error", "steps"}
    assert np.array_equal(alone.curve("error"), together.curve("error"))


@pytest.mark.parametrize(("episodes", "points"), [(1, 1), (7, 7), (300_000, 250)])
def test_a_curve_has_few_points_however_many_episodes(results_of, episodes, points):
    results = results_of(
        env={"id": "tdlab/Bandit-v0"}, episodes=episodes, seeds=2, measures=["reward", "optimal"]
    )
    for measure in "reward", "optimal":
        curve = results.outcomes[0].curve(measure)
        assert (len(curve.mean), curve.episodes[-1]) == (points, episodes)


def test_a_film_is_that_episode_of_the_run_in_whatever_order_it_is_asked_for(study):
    variant = study(env={"id": "CliffWalking-v1"}).variants[0]
    log = finished_run(variant, 3).branch.log
    for episode in 30, 40, 35, 35:
        replay = replay_episode(variant, 3, episode)
        assert len(replay.snapshots) - 1 == log.end_step[episode - 1] - log.end_step[episode - 2]
        assert replay.earned[-1] == log.reward[episode - 1]
    assert replay_episode(variant, 3, 99).episode == 40
