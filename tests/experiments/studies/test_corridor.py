"""The short corridor's studies and lesson, against exact values and the figures of independent code."""

import numpy as np
import pytest

from envs.textbook.short_corridor import start_value
from experiments.config.reading import apply_settings, check
from experiments.lessons.reading import read_lesson
from experiments.runs.run import Run
from experiments.studies.reading import load_study
from experiments.studies.runner import run_study


def estimates(name, score):
    return np.array([outcome.estimate(score) for outcome in run_study(load_study(name)).outcomes]).T


def test_fixed_policies_earn_their_exact_values():
    means, margins = estimates("corridor-policies", "mean_reward")
    exact = start_value(np.array([0.05, 0.2, 0.4, 2 - np.sqrt(2), 0.8, 0.95]))
    assert np.all(np.abs(means - exact) < 2 * margins) and exact.max() == pytest.approx(-11.657, abs=0.001)


def test_reinforce_nears_the_best_with_and_without_a_baseline():
    means, margins = estimates("reinforce-baseline", "final_reward")
    assert np.all(np.abs(means - [-12.4, -11.9]) < 2 * margins + 0.05)


@pytest.mark.parametrize(
    ("settings", "freezes"), [((), False), (("agent.baseline=false", "agent.alpha=0.1"), True)]
)
def test_the_lessons_large_step_without_a_baseline_freezes_the_policy(settings, freezes):
    run = Run(check(apply_settings(read_lesson("22-policy-gradients").pages[-1].draft, settings)))
    run.advance()
    assert (run.q.max() > 0.99) == freezes
    assert (run.branch.log.reward[-100:].mean() > -14) != freezes
