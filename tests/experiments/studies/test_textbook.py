"""The shipped studies against the figures of independent implementations.

Those figures are means over seeds too, and rounded. So a study may miss one by twice its own 95% margin,
which is about 2.8 standard errors of the difference, plus half of the figure's last digit.
"""

import numpy as np
import pytest

from experiments.config.reading import load, shipped
from experiments.studies.ranking import rank
from experiments.studies.reading import load_study
from experiments.studies.runner import run_study


def agree(results, score, figures, digit):
    for outcome, figure in zip(results.outcomes, figures, strict=True):
        mean, margin = outcome.estimate(score)
        assert mean == pytest.approx(figure, abs=2 * margin + digit / 2)


def test_the_shipped_studies_share_no_name_with_a_preset():
    assert not shipped("studies").keys() & shipped("presets").keys()


def test_the_exploration_study_is_made_of_the_three_lake_presets():
    variants = load_study("exploration").variants
    for variant, preset in zip(variants, ("lake-random", "lake-fixed", "lake-decayed"), strict=True):
        assert variant.experiment.to_dict() | {"title": ""} == load(preset).to_dict() | {"title": ""}


def test_decayed_epsilon_mostly_earns_more_while_learning():
    results = run_study(load_study("exploration"))
    agree(results, "greedy_reward", [0.68, 0.70, 0.73], 0.01)
    means = [outcome.estimate("mean_reward").mean for outcome in results.outcomes]
    assert means[:2] == pytest.approx([0.014, 0.018], abs=0.001)
    assert means[2] == pytest.approx(0.54, abs=0.007)


def test_a_little_exploring_finds_the_best_arm():
    results = run_study(load_study("bandits"))
    agree(results, "final_reward", [1.04, 1.31, 1.36], 0.01)
    agree(results, "final_optimal", [0.38, 0.59, 0.80], 0.01)


def test_td_beats_monte_carlo_on_the_random_walk():
    agree(run_study(load_study("random-walk")), "final_error", [0.035, 0.056, 0.097], 0.001)


def test_sarsa_finishes_160_windy_episodes_in_8000_steps_and_can_find_the_path_of_15():
    (outcome,) = run_study(load_study("windy")).outcomes
    curve = outcome.curve("episodes")
    assert np.interp(8000, curve.steps, curve.mean) == pytest.approx(160, abs=5)
    assert outcome.values("greedy_reward").max() == -15


def test_q_learning_learns_the_best_path_but_earns_least_on_the_cliff():
    results = run_study(load_study("sarsa-vs-q"))
    for outcome, figure in zip(results.outcomes, [-27, -50, -21], strict=True):
        curve = outcome.curve("reward")
        assert curve.mean[curve.episodes > 400].mean() == pytest.approx(figure, abs=1)
    assert results.outcomes[1].estimate("greedy_reward").mean == pytest.approx(-13, abs=0.05)


def test_double_q_avoids_the_maximisation_bias():
    results = run_study(load_study("maximisation-bias"))
    for outcome, peak, end in zip(results.outcomes, [0.94, 0.51], [0.12, 0.07], strict=True):
        left = 1 - outcome.curve("optimal").mean
        assert (left.max(), left[-1]) == pytest.approx((peak, end), abs=0.015)


def test_planning_solves_the_maze_in_fewer_episodes():
    results = run_study(load_study("dyna-maze"))
    assert rank(results).winners == [2]
    curves = [outcome.curve("length") for outcome in results.outcomes]
    for curve, episode in zip(curves, [25, 5, 3], strict=True):
        possibly, surely = (curve.episodes[edge < 25][0] for edge in (curve.low, curve.high))
        assert possibly - (episode > 5) <= episode <= surely + (episode > 5)


def test_the_162_boxes_beat_both_coarser_and_much_finer_bins():
    results = run_study(load_study("bins", seeds=3))
    coarse, boxes, fine = (outcome.estimate("final_reward").mean for outcome in results.outcomes)
    assert boxes > 2 * max(coarse, fine)
