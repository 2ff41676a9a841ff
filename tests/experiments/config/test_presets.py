import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text.frozen_lake import generate_random_map

from envs.registry import ENVIRONMENTS
from experiments.analysis.evaluation import Evaluator
from experiments.analysis.summary import summarise
from experiments.analysis.verdict import give_verdict
from experiments.config.reading import load
from experiments.runs.run import Run

MARKS = {
    "frozen-lake": 0.72,
    "frozen-lake-8x8": 0.85,
    "cart-pole": 475,
    "mountain-car": -130,
    "taxi": 7.9,
    "cliff": -13,
    "blackjack": -0.045,
}


def trained(experiment):
    run = Run(experiment)
    run.advance()
    return run, Evaluator(experiment)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", MARKS)
def test_a_tuned_preset_passes_and_ends_with_no_diagnosis(name, seed):
    run, evaluator = trained(load(name, [f"seed={seed}"]))
    summary = summarise(run, evaluator)
    assert summary.greedy_reward >= MARKS[name]
    assert summary.diagnosis == []
    assert give_verdict(evaluator, run.q, run.experiment.agent.gamma).passed


@pytest.mark.parametrize("name", ["cart-pole", "mountain-car"])
def test_a_table_of_bins_plays_as_well_on_plain_gymnasium(name):
    run, _ = trained(load(name))
    env, edges = gymnasium.make(run.experiment.env.id), [v.edges for v in run.spec.variables]
    q, total = run.q.reshape(*run.spec.shape, -1), 0
    for seed in range(20):
        seen, terminated, truncated = env.reset(seed=seed)[0], False, False
        while not (terminated or truncated):
            seen, reward, terminated, truncated, _ = env.step(
                int(q[tuple(map(np.digitize, seen, edges, strict=True))].argmax())
            )
            total += reward
        assert terminated or name == "cart-pole"
    assert total / 20 >= MARKS[name]


@pytest.mark.parametrize(
    "settings",
    [
        *(
            [name]
            for name in ENVIRONMENTS
            if name.startswith("tdlab/")
            and "Bandit" not in name
            and "Baird" not in name
            and "Corridor" not in name
            and "Blocking" not in name  # which is there to show that plain Dyna-Q may stay stuck
        ),
        ["CliffWalkingSlippery-v1"],
        ["CartPole-v0"],
        ["Taxi-v4", "env.options.is_rainy=true"],
        ["FrozenLake-v1", "env.options.is_slippery=false"],
        ["FrozenLake-v1", "env.options.map_name=8x8"],
        ["tdlab/Grid-v0", "env.options.slip=0.2"],
        ["tdlab/Grid-v0", f"env.map={generate_random_map(20, 0.8, seed=1)}"],
        *(
            [
                "FrozenLake-v1",
                f"env.map={generate_random_map(side, 0.9, seed=1)}",
                f"env.options.is_slippery={ice}",
            ]
            for side in (5, 8, 16)
            for ice in (True, False)
        ),
    ],
    ids=lambda settings: " ".join(settings)[:50],
)
def test_the_defaults_learn_every_built_in_environment(make_experiment, settings):
    run, evaluator = trained(make_experiment(*settings))
    assert give_verdict(evaluator, run.q, run.experiment.agent.gamma).passed


@pytest.mark.parametrize(
    ("name", "training", "greedy"),
    [("lake-random", 0.014, 0.68), ("lake-fixed", 0.018, 0.70), ("lake-decayed", 0.54, 0.73)],
)
def test_the_exploration_presets_earn_what_other_implementations_do(name, training, greedy):
    summaries = [summarise(*trained(load(name, [f"seed={seed}"]))) for seed in range(30)]
    assert np.mean([summary.mean_reward for summary in summaries]) == pytest.approx(training, rel=0.1)
    assert np.mean([summary.greedy_reward for summary in summaries]) == pytest.approx(greedy, abs=0.05)


def test_the_usual_tutorial_learns_only_about_half():
    summaries = [summarise(*trained(load("lake-tutorial", [f"seed={seed}"]))) for seed in range(100)]
    assert np.mean([summary.greedy_reward for summary in summaries]) == pytest.approx(0.52, abs=0.07)


def test_goals_and_holes_ends_with_a_sure_way_and_epsilon_at_its_floor():
    run, evaluator = trained(load("lake-goals-and-holes"))
    assert evaluator.performance(run.q).reward == pytest.approx(1)
    assert run.branch.log.epsilon[-1] == pytest.approx(0.1)
