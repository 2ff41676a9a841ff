import numpy as np
import pytest

from agents.registry import TABULAR
from experiments.analysis.evaluation import Evaluator

TD_TABULAR = [name for name in TABULAR if name != "monte-carlo"]


@pytest.mark.parametrize("algorithm", TABULAR)
def test_each_algorithm_finds_the_shortest_path_and_its_value(make_run, algorithm):
    world = 'env.map=["SFF", "FHF", "FFG"]', "agent.gamma=0.9", "episodes=20000"
    epsilon = 'exploration.epsilon={shape="linear", start=1, end=0, over=0.8}'
    run = make_run(
        "tdlab/Grid-v0",
        *world,
        epsilon,
        "agent.alpha=0.1",
        "agent.threshold=0",
        f"agent.algorithm={algorithm}",
    )
    run.advance()
    assert run.q[0].max() == pytest.approx(0.9**3, abs=1e-6)
    assert run.branch.log.end_step[-1] - run.branch.log.end_step[-2] == 4


@pytest.mark.parametrize("algorithm", TABULAR)
def test_each_algorithm_learns_the_random_walks_true_values(make_run, algorithm):
    alpha = 'agent.alpha={shape="geometric", start=0.05, end=0.0002, over=1}'
    run = make_run("tdlab/RandomWalk-v0", "episodes=30000", alpha, f"agent.algorithm={algorithm}")
    run.advance()
    assert run.q[1:6, 0] == pytest.approx(np.arange(1, 6) / 6, abs=0.025)


@pytest.mark.parametrize("algorithm", ["q-learning", "double-q", "q-lambda", "dyna-q"])
def test_off_policy_algorithms_learn_the_optimal_values_from_random_play(make_run, algorithm):
    settings = "env.options.is_slippery=false", "agent.gamma=0.95", "agent.alpha=0.5", "episodes=30000"
    run = make_run("FrozenLake-v1", *settings, "exploration.strategy=random", f"agent.algorithm={algorithm}")
    run.advance()
    assert run.q[0] == pytest.approx([0.735092, 0.773781, 0.773781, 0.735092], abs=1e-6)


@pytest.mark.parametrize("env_id", ["FrozenLake-v1", "Taxi-v4", "CartPole-v1"])
@pytest.mark.parametrize(
    ("special", "setting", "plain"),
    [
        ("n-step-sarsa", "agent.n=1", "sarsa"),
        ("sarsa-lambda", "agent.lambda=0", "sarsa"),
        ("q-lambda", "agent.lambda=0", "q-learning"),
        ("dyna-q", "agent.planning_steps=0", "q-learning"),
    ],
)
def test_special_cases_are_the_plain_algorithms(make_run, env_id, special, setting, plain):
    runs = [
        make_run(env_id, "episodes=1000", setting, f"agent.algorithm={name}") for name in (special, plain)
    ]
    for run in runs:
        run.advance()
    assert runs[0].q.any()
    assert np.array_equal(runs[0].q, runs[1].q)


@pytest.mark.parametrize("algorithm", ["sarsa-lambda", "q-lambda"])
def test_a_step_touches_only_the_traces_that_have_not_faded(make_run, algorithm):
    rows = ["S" + "F" * 99] + ["F" * 100] * 98 + ["F" * 99 + "G"]
    settings = f"env.map={rows}", "agent.gamma=1", "agent.lambda=0.8", "agent.initial_value=0"
    run, counts = make_run("tdlab/Grid-v0", *settings, "episodes=1", f"agent.algorithm={algorithm}"), []
    while not run.finished:
        run.advance(steps=1)
        counts.append(len(run.trainer.last_step().updates))
    assert 35 < max(counts) <= 42  # 0.8⁴² is the first power under 1/10,000


def test_dyna_q_learns_the_maze_in_far_fewer_steps_with_planning(make_run):
    def steps(planning, seed):
        settings = "agent.algorithm=dyna-q", f"agent.planning_steps={planning}", "exploration.epsilon=0.1"
        run = make_run("tdlab/DynaMaze-v0", *settings, "episodes=10", f"seed={seed}")
        run.advance()
        return run.steps - run.branch.start_of(3)

    assert sum(steps(50, seed) for seed in range(5)) < 5 * 7 * 25 < sum(steps(0, seed) for seed in range(5))


@pytest.mark.parametrize("algorithm", TD_TABULAR)
@pytest.mark.parametrize(
    ("env_id", "mark"), [("FrozenLake-v1", 0.9 * 0.74419), ("Taxi-v4", 0.9 * 7.93), ("CliffWalking-v1", -17)]
)
def test_the_defaults_suit_every_td_algorithm(make_run, env_id, mark, algorithm):
    run = make_run(env_id, f"agent.algorithm={algorithm}")
    run.advance()
    assert Evaluator(run.experiment).performance(run.q).reward >= mark
