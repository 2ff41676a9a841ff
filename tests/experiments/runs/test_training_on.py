import numpy as np
import pytest

from experiments.analysis.evaluation import Evaluator
from experiments.runs.snapshot import recorder_for, travel
from experiments.storage.run_file import open_run, save_run

LAKE = "FrozenLake-v1"
LINEAR = "exploration.epsilon={shape='linear', start=1.0, end=0.0, over=1.0}"


def test_an_imported_table_outlasts_training_on_with_one_over_n(make_run, make_experiment):
    evaluator = Evaluator(make_experiment("Blackjack-v1"))
    run = make_run("Blackjack-v1", "episodes=10000", table=evaluator.solution(1.0).q)
    run.advance()
    assert evaluator.performance(run.q).reward == pytest.approx(-0.0431, abs=0.002)


def test_a_trial_run_that_is_continued_at_length_has_its_schedules_stretched(make_run, tmp_path):
    run = make_run(LAKE, "episodes=10", LINEAR)
    run.advance()
    assert "stretched" in run.extend(1000)
    run.advance()
    expected = 1 - np.append(np.arange(10) / 10, np.arange(10, 1000) / 1000)
    assert run.branch.log.epsilon == pytest.approx(expected, abs=1e-6)
    final = run.q.copy()
    save_run(run, tmp_path / "run.tdlab")
    again = open_run(tmp_path / "run.tdlab")
    again.seek(3)
    again.advance(steps=run.steps - 4)
    assert again.trainer.schedules.now[2] == pytest.approx(0.001)
    again.advance()
    assert np.array_equal(again.q, final) and not again.drifts


def test_ten_episodes_continued_to_twenty_thousand_learn_the_lake(make_run):
    run = make_run(LAKE, "episodes=10")
    run.advance()
    run.extend(20000)
    run.advance()
    assert Evaluator(run.experiment).performance(run.q).reward > 0.7


def test_a_run_that_is_only_doubled_keeps_its_pace_and_says_so(make_run):
    run = make_run(LAKE, "episodes=10", LINEAR)
    run.advance()
    assert "keep the pace" in run.extend(20)
    run.advance()
    assert not run.branch.log.epsilon[10:].any()


@pytest.fixture
def stored(make_run):
    """A CartPole run with a checkpoint every 500 steps."""
    run = make_run("CartPole-v1", "episodes=200")
    run.branch.gap = np.inf
    while not run.finished:
        run.advance(steps=500)
        run.branch.keep(run.trainer.checkpoint(with_updates=False), 10**9)
    run.branch.checkpoints.pop()
    run.settle()
    return run


def test_another_systems_rounding_is_no_drift(stored):
    stored.branch.tip.arrays["agent.q.values"] *= 1 + 1e-15
    stored.branch.log.reward[:] *= 1 + 1e-15
    end = stored.branch.tip.arrays["agent.q.values"].copy()
    stored.seek(stored.steps - 1)
    stored.branch.tip.arrays["agent.q.values"][:] = end  # which leaving the tip has just written anew
    stored.advance()
    assert not stored.drifts and np.array_equal(stored.q, end)


def test_where_a_replay_drifts_it_goes_on_from_the_next_checkpoint_and_keeps_the_timeline(stored):
    end, steps, rewards = stored.q.copy(), stored.steps, stored.branch.log.reward.copy()
    stored.branch.checkpoints[2].arrays["env.rng.words"][0] += np.uint64(1)  # so steps 1,000 to 1,500 differ
    stored.seek(1400)
    assert (stored.steps, stored.drifts) == (1501, 1)
    travel(stored, recorder_for(stored), 1500)
    assert stored.steps < 1500  # Back must not lead forward
    for place in 700, 2222, 0:
        stored.seek(place)
        assert stored.steps == place
    stored.advance()
    assert stored.steps == steps and np.array_equal(stored.q, end)
    assert np.array_equal(stored.branch.log.reward, rewards)


def test_a_step_of_thousands_of_updates_is_told_and_undone_whole(make_run):
    run = make_run(
        "tdlab/DynaMaze-v0", "agent.algorithm=dyna-q", "agent.planning_steps=10000", "agent.initial_value=1"
    )
    run.advance(steps=30)
    before = run.q.copy()
    run.advance(steps=1)
    snapshot = recorder_for(run).take()
    assert len(snapshot.step.updates) == 10001 and np.array_equal(snapshot.q_before, before)
    assert f"on to {run.q[snapshot.step.state, snapshot.step.action]:.3g}." in snapshot.explanation.remark
