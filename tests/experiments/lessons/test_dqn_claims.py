"""What the DQN lesson says. These share one compiled loop, which is also held to the interpreted one."""

import numpy as np
import pytest

from experiments.config.reading import apply_settings, check
from experiments.lessons.reading import read_lesson
from experiments.runs.run import Run


def run_of(*settings, engine="auto"):
    return Run(check(apply_settings(read_lesson("21-dqn").pages[-1].draft, settings)), engine)


@pytest.mark.parametrize(
    ("alpha", "target", "low", "high"),
    [(0.001, True, 50, 100), (0.001, False, 200, 1000), (0.01, True, 50, 100), (0.01, False, 1000, np.inf)],
)
def test_only_a_target_network_keeps_the_prediction_within_what_is_possible(alpha, target, low, high):
    run = run_of(f"agent.alpha.start={alpha}", f"agent.target_network={target}")
    run.advance()
    assert low < run.trainer.rule.forecasts.predicted.point_means.max() < high


def test_a_compiled_network_has_the_bits_of_an_interpreted_one():
    runs = [run_of("agent.learning_starts=150", engine=engine) for engine in ("auto", "python")]
    for run in runs:
        run.advance(steps=250)
    compiled, interpreted = (run.trainer.arrays for run in runs)
    assert [name for name in compiled if not np.array_equal(compiled[name], interpreted[name])] == []
