"""The gradient bandit, drifting arms and hidden values."""

import math

import numpy as np
import pytest

from experiments.analysis.evaluation import Evaluator
from experiments.analysis.summary import summarise
from experiments.runs.explanation import plain_text
from experiments.runs.snapshot import recorder_for

TWO_ARMS = "env.options={means=[1, 5], noise=0}", "agent.algorithm=gradient-bandit", "agent.alpha=0.5"


def test_preferences_move_by_the_reward_over_the_baseline(make_run):
    run = make_run("tdlab/Bandit-v0", *TWO_ARMS, engine="python")
    run.drive(0)  # the first reward is the baseline, so nothing moves
    run.drive(1)  # ½ · (5 − 3) · (1 − ½)
    assert run.learned.tolist() == [[-0.5, 0.5]]
    assert run.q[0, 1] == pytest.approx(1 / (1 + math.exp(-1)))
    told = recorder_for(run).take().explanation
    assert plain_text(told.numbers) == "0.5 · (5 − 3) · (1 − 0.5) = 0.5" and "73" in told.remark


def test_without_a_baseline_even_the_worse_arm_gains(make_run):
    run = make_run("tdlab/Bandit-v0", *TWO_ARMS, "agent.baseline=false", engine="python")
    run.drive(0)
    assert run.learned.tolist() == [[0.25, -0.25]]


def test_arms_drift_as_a_random_walk_and_are_rewound(make_run):
    options = "env.options={arms=400, drift=0.1, noise=0}"
    run = make_run("tdlab/Bandit-v0", options, "episodes=100", engine="python")
    run.advance(steps=25)
    early = run.trainer.upcoming()[1]
    run.advance()
    step = run.trainer.last_step()
    assert step.reward == step.before[step.action]
    assert (early.std(), step.after.std()) == pytest.approx((0.5, 1), rel=0.1)
    assert summarise(run, Evaluator(run.experiment)).greedy == ""
    run.seek(25)
    assert np.array_equal(run.trainer.env.observation, early)


def test_hidden_values_are_not_told(make_run):
    run = make_run("tdlab/Bandit-v0", "env.options={means=[1.25, 5], hidden=true}", engine="python")
    run.drive(0)
    snapshot = recorder_for(run).take()
    assert "1.25" not in plain_text(snapshot.explanation.move) + run.spec.as_text(0, snapshot.observation)
