"""The presets, studies and lessons of linear methods, against exact solving and independent figures."""

import re
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from experiments.analysis.evaluation import Evaluator
from experiments.config.reading import apply_settings, check, load
from experiments.lessons.reading import read_lesson
from experiments.runs.run import Diverged, Run
from experiments.studies.ranking import rank
from experiments.studies.reading import load_study
from experiments.studies.runner import run_study
from experiments.studies.study import make_study
from gui.exports.weights import export_weights

MANUAL = Path(__file__).parents[3] / "docs" / "linear-methods.md"


def trained(experiment, engine="auto"):
    run = Run(experiment, engine)
    run.advance()
    return run


def exercise(lesson, *settings, engine="auto"):
    return trained(check(apply_settings(read_lesson(lesson).pages[-1].draft, settings)), engine)


@pytest.mark.parametrize(("preset", "mark"), [("mountain-car-tiles", -110), ("acrobot-tiles", -100)])
def test_exported_tiles_pass_on_plain_gymnasium_by_the_manuals_code(tmp_path, preset, mark):
    export_weights(run := trained(load(preset)), tmp_path / "weights.npz")
    exec(re.search(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[1], manual := {})
    saved, env, total = dict(np.load(tmp_path / "weights.npz")), gymnasium.make(run.experiment.env.id), 0
    for seed in range(30):
        seen, over = env.reset(seed=seed)[0], False
        while not over:
            seen, reward, terminated, truncated, _ = env.step(int(manual["values"](saved, seen).argmax()))
            total, over = total + reward, terminated or truncated
    assert total / 30 >= mark


def test_compiled_acrobot_learns_the_weights_that_real_gymnasium_gives():
    experiment = load("acrobot-tiles", ["episodes=2"])
    real = Run(experiment, "gymnasium")
    real.advance()
    assert np.array_equal(trained(experiment).learned, real.learned)


def test_each_staircase_is_its_methods_exact_fixed_point():
    gaps = np.abs(np.subtract.outer(range(1000), range(1000)))
    moves = ((gaps > 0) & (gaps <= 100)) / 200
    leaving = np.maximum(np.arange(1000) - 899, 0) / 200
    rewards, passing = leaving - leaving[::-1], np.eye(1000) - moves
    truth, visits = np.linalg.solve(passing, rewards), np.linalg.solve(passing.T, np.eye(1000)[499])
    groups = np.repeat(np.eye(10), 100, axis=0)
    weighted = groups.T * visits
    fixed_points = (
        np.linalg.solve(weighted @ groups, weighted @ truth),
        np.linalg.solve(weighted @ passing @ groups, weighted @ rewards),
    )
    errors = []
    for variant, exact in zip(load_study("state-aggregation").variants, fixed_points, strict=True):
        run = trained(variant.experiment)
        assert run.learned[:, 0] == pytest.approx(exact, abs=0.04)
        errors.append(np.sqrt(np.mean((run.q[:, 0] - truth) ** 2)))
    assert errors[1] > 1.5 * errors[0]


def test_a_larger_step_size_ends_with_shorter_episodes_on_mountain_car():
    for variant, steps in zip(load_study("tile-coding").variants, [138, 126, 117], strict=True):
        late = [-trained(variant.on(seed)).branch.log.reward[400:].mean() for seed in range(20)]
        assert np.mean(late) == pytest.approx(steps, abs=4)


def test_a_lambda_near_nine_tenths_is_best():
    by_lambda = {}
    for variant in load_study("tiles-lambda").variants:
        steps = np.mean([trained(variant.on(seed)).steps for seed in range(5)])
        by_lambda.setdefault(variant.experiment.agent.lambda_, []).append(steps)
    assert min(by_lambda, key=lambda decay: min(by_lambda[decay])) in (0.84, 0.92)


def test_values_diverge_only_with_all_three_of_the_triad():
    growth = []
    for variant in load_study("deadly-triad").variants:
        run = trained(variant.experiment, "python")
        growth.append(np.abs(run.q).max() / np.abs(run.first_q).max())
    assert growth[0] > 10 and max(growth[1:]) < 1


def test_a_small_step_only_delays_divergence_and_a_low_discount_prevents_it():
    lesson = "20-deadly-triad"
    assert exercise(lesson, "agent.alpha=0.001", "episodes=200", engine="python").q[6].max() > 120
    with pytest.raises(Diverged):
        exercise(lesson, "agent.alpha=1", "episodes=200", engine="python")
    assert np.abs(exercise(lesson, "agent.gamma=0.5", "episodes=200", engine="python").q).max() < 1


@pytest.mark.parametrize(
    ("lesson", "page", "winner"),
    [("18-generalising", 1, 1), ("18-generalising", 2, 0), ("19-tile-coding", 2, 1)],
)
def test_a_lessons_study_has_the_winner_that_it_explains(lesson, page, winner):
    assert rank(run_study(make_study(read_lesson(lesson).pages[page].draft), 1)).winners == [winner]


def test_real_returns_or_more_groups_bring_the_stairs_closer():
    def error(*settings):
        run = exercise("18-generalising", *settings)
        return Evaluator(run.experiment).performance(run.learned).error

    carlo = "agent.algorithm=monte-carlo-prediction", "agent.first_visit=false", "agent.alpha=0.0001"
    assert max(error(*carlo), error("agent.tiles=50", "agent.alpha=0.01")) < error()


def test_one_coarse_grid_does_not_reach_the_flag():
    coarse = read_lesson("19-tile-coding").pages[2].study.variants[0]
    assert trained(coarse.experiment).steps == 200 * 1000


def test_small_tiles_reach_the_flag_later_and_traces_sooner():
    def steps(*settings):
        return exercise("19-tile-coding", "episodes=20", *settings).steps

    assert steps("agent.algorithm=sarsa-lambda", "agent.lambda=0.9") < steps() < steps("agent.tiles=32")


def test_off_policy_td_moves_bairds_weights_as_a_plain_loop_does_and_they_diverge():
    run, weights = Run(load("baird"), "python"), np.array([1.0] * 6 + [10, 1])
    features, solid = np.column_stack([np.diag([2.0] * 6 + [1]), [1] * 6 + [2]]), 0
    for _ in range(1000):
        run.advance(steps=1)
        step = run.trainer.last_step()
        if step.action == 1:
            here, solid = features[step.state], solid + 1
            weights += 0.01 * 7 * (0.99 * features[6] @ weights - here @ weights) * here
    assert run.learned[:, 0] == pytest.approx(weights) and solid == pytest.approx(1000 / 7, abs=35)
    assert weights[7] > 150 and weights[:6].min() > 50 and weights[6] < 10
