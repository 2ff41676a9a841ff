"""The shipped studies of chapters 2 to 8 against the book and independent implementations.

As in test_textbook.py, a study may miss a figure by twice its own 95% margin, plus half of the last digit.
"""

import numpy as np
import pytest

from experiments.studies.reading import load_study
from experiments.studies.runner import run_study


def estimates(name, *shape, **how):
    results = run_study(load_study(name, **how))
    means, margins = np.transpose([outcome.estimate(results.score) for outcome in results.outcomes])
    return means.reshape(shape or -1), margins.reshape(shape or -1)


def test_a_baseline_helps_the_gradient_bandit():
    means, margins = estimates("gradient-bandit")
    assert np.all(np.abs(means - [0.85, 0.73, 0.49, 0.30]) < 2 * margins + 0.005)


def test_each_bandit_method_is_best_at_a_middle_setting_and_ucb_best_of_all():
    lines = np.split(estimates("bandit-parameters")[0], [6, 12, 19])
    assert all(0 < line.argmax() < len(line) - 1 for line in lines)
    assert np.argmax([line.max() for line in lines]) == 2


def test_a_constant_step_size_overtakes_sample_averages_on_arms_that_drift():
    averages, constant = run_study(load_study("drifting-arms")).outcomes
    lead = constant.values("final_reward") - averages.values("final_reward")
    assert lead.mean() > 3 * lead.std() / np.sqrt(len(lead))


def test_weighted_importance_sampling_starts_far_nearer_and_both_converge():
    ordinary, weighted = (
        o.curve("start_error").mean for o in run_study(load_study("importance-sampling")).outcomes
    )
    assert weighted.max() < 1 and ordinary[0] > 3 * weighted[0]
    assert max(ordinary[-1], weighted[-1]) < 0.15


def test_on_the_cliff_only_sarsa_suffers_from_a_large_step():
    sarsa, q_learning, expected = estimates("cliff-alpha", 3, -1)[0]
    assert np.all(expected > sarsa) and np.all(sarsa[:6] > q_learning[:6]) and expected.argmax() == 9
    sarsa, q_learning, expected = estimates("cliff-alpha-long", 3, -1)[0]
    assert expected == pytest.approx(-21, abs=2) and q_learning == pytest.approx(-50, abs=5)
    assert sarsa[0] > -25 and sarsa[-1] < -60


def test_a_middle_number_of_steps_is_best_on_the_walk():
    means, margins = estimates("n-step", 5, -1)
    best = range(5), [7, 5, 3, 1, 0]
    assert means.argmin(axis=1).tolist() == best[1]
    assert np.all(np.abs(means[best] - [0.346, 0.277, 0.265, 0.277, 0.368]) < 2 * margins[best] + 0.0005)


def goals_between(name, first, last):
    curves = [outcome.curve("episodes") for outcome in run_study(load_study(name)).outcomes]
    return [np.diff(np.interp([first, last], curve.steps, curve.mean))[0] for curve in curves]


def test_a_bonus_gets_round_a_new_wall_sooner():
    plain, plus = goals_between("blocking-maze", 1000, 2000)
    assert plus > 1.5 * plain


def test_only_a_bonus_finds_the_shortcut():
    assert goals_between("shortcut-maze", 5000, 6000) == pytest.approx([55, 81], abs=2)


def test_prioritized_sweeping_needs_several_times_fewer_updates_on_every_maze():
    dyna, sweeping = estimates("finer-mazes", 2, -1, seeds=4)[0]
    assert np.all(dyna > 5 * sweeping) and np.all(np.diff(sweeping) > 0)
