"""The expected values were computed on Gymnasium 1.4.0, independently of tdlab."""

import gymnasium
import numpy as np
import pytest

from agents.planning.bellman import make_backup, make_stencil
from agents.planning.dynamic_programming import METHODS
from agents.planning.optimum import best_score, reachable
from envs.registry import describe
from envs.spec import EnvConfig
from experiments.analysis.evaluation import Evaluator


@pytest.fixture
def evaluator(make_experiment):
    return lambda *settings: Evaluator(make_experiment(*settings))


@pytest.mark.parametrize(
    ("settings", "best"),
    [
        (["FrozenLake-v1"], 0.744190),
        (["FrozenLake-v1", "env.max_steps=1000000"], 0.823529),
        (["FrozenLake8x8-v1"], 0.913220),
        (["FrozenLake-v1", "env.options.map_name=8x8"], 0.640719),
        (["CliffWalking-v1"], -13),
        (["Taxi-v4"], 7.93),
        (["Taxi-v4", "env.options.is_rainy=true"], 3.954575),
        (["tdlab/Windy-v0"], -15),
        (["tdlab/RandomWalk-v0"], 0.5),
        (["tdlab/MaximisationBias-v0"], 0),
        (["tdlab/Bandit-v0", "env.options.means=[-1, 2.5, 0]"], 2.5),
    ],
)
def test_the_best_score_within_the_limit_is_exact(evaluator, settings, best):
    assert evaluator(*settings).best_reward() == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize(
    ("settings", "gamma", "state", "q", "tolerance"),
    [
        (["FrozenLake-v1"], 0.99, 0, [0.5420, 0.5278, 0.5278, 0.5223], 5e-5),
        (
            ["FrozenLake-v1", "env.options.is_slippery=false"],
            0.95,
            0,
            [0.735092, *[0.773781] * 2, 0.735092],
            1e-6,
        ),
    ],
)
def test_optimal_action_values_are_exact(evaluator, settings, gamma, state, q, tolerance):
    assert evaluator(*settings).solution(gamma).q[state] == pytest.approx(q, abs=tolerance)


def test_solving_honours_the_ending_flag(evaluator):
    assert evaluator("CliffWalking-v1").solution(0.9).values[36] == pytest.approx(-7.458134, abs=1e-6)


def test_the_mazes_shortest_path_has_fourteen_steps(evaluator):
    assert evaluator("tdlab/DynaMaze-v0").solution(0.95).values[18] == pytest.approx(0.95**13)


def test_greedy_scores_are_exact_and_split_ties_evenly(evaluator):
    lake = evaluator("FrozenLake-v1")
    assert lake.performance(lake.solution(0.99).q).reward == pytest.approx(0.740165, abs=1e-6)
    assert lake.performance(np.zeros((16, 4))).reward == pytest.approx(0.013940, abs=1e-6)


def test_a_policy_that_never_ends_is_scored_up_to_the_limit(evaluator):
    performance = evaluator("CliffWalking-v1", "env.max_steps=700").performance(
        np.tile([1.0, 0, 0, 0], (48, 1))
    )
    assert (performance.reward, performance.timed_out) == (-700, 1)


def test_values_that_grow_for_ever_are_reported_as_unsettled(evaluator):
    endless = evaluator("tdlab/Grid-v0", 'env.map=["SFG"]', "env.options.step_reward=1")
    assert not endless.solution(1.0).settled
    assert endless.solution(0.5).values[0] == pytest.approx(2)


def test_cliff_cells_and_the_goal_are_never_acted_in(evaluator):
    assert np.flatnonzero(reachable(evaluator("CliffWalking-v1").spec.model)).tolist() == list(range(37))


@pytest.mark.parametrize("method", ["value-iteration", "policy-iteration"])
@pytest.mark.parametrize(
    ("env_id", "gamma", "value", "score"),
    [
        ("FrozenLake-v1", 0.99, 0.5420, 0.740165),
        ("CliffWalking-v1", 0.9, -7.458134, -13),
        ("CliffWalking-v1", 1.0, -13, -13),
        ("Taxi-v4", 1.0, 7.93, 7.93),
        ("tdlab/Windy-v0", 1.0, -15, -15),
        ("tdlab/MaximisationBias-v0", 1.0, 0, 0),
    ],
)
def test_sweeps_end_at_the_optimum(evaluator, method, env_id, gamma, value, score):
    judged = evaluator(env_id)
    model = judged.spec.model
    *earlier, last = METHODS[method](model, gamma)
    assert last.last and "optimal" in last.remark
    assert not any(sweep.last for sweep in earlier)
    assert model.start @ np.where(last.policy, last.q, -np.inf).max(axis=1) == pytest.approx(value, abs=2e-4)
    assert judged.performance(last.policy.astype(float)).reward == pytest.approx(score, abs=1e-6)


def test_each_sweep_of_value_iteration_looks_one_step_further(evaluator):
    model = evaluator("tdlab/Grid-v0", 'env.map=["SFFG"]').spec.model
    values = [sweep.q.max(axis=1)[:3].tolist() for sweep in METHODS["value-iteration"](model, 0.5)]
    assert values == [[0, 0, 1], [0, 0.5, 1], [0.25, 0.5, 1], [0.25, 0.5, 1]]


def scattered(height, width, letters):
    cells = np.random.default_rng(height).choice(list("F" * 12 + letters), (height, width))
    cells[0, 0], cells[height // 2, -2] = "S", "G"
    return ["".join(row) for row in cells]


@pytest.mark.parametrize(
    "options",
    [{}, {"is_slippery": False}, {"success_rate": 0.7, "reward_schedule": [40, -30, -0.1]}],
    ids=str,
)
@pytest.mark.parametrize("limit", [45, 300])
def test_a_large_lakes_best_score_is_that_of_backward_induction_on_gymnasiums_table(options, limit):
    rows = scattered(28, 37, "H")
    table = gymnasium.make("FrozenLake-v1", desc=rows, **options).unwrapped.P
    padded = [[(row[a] + [(0, 0, 0, 0)] * 2)[:3] for a in range(4)] for row in table.values()]
    probability, successor, reward, ended = np.moveaxis(np.array(padded, float), 3, 0)
    values = np.zeros(len(table))
    for _ in range(limit):
        values = (
            (probability * (reward + (1 - ended) * values[successor.astype(int)])).sum(axis=2).max(axis=1)
        )
    model = describe(EnvConfig("FrozenLake-v1", options, tuple(rows))).model
    assert make_stencil(make_backup(model, 1.0)).fits.mean() > 0.5
    assert best_score(model, limit) == pytest.approx(values[0], rel=1e-10, abs=0)


def test_walls_wind_and_cliffs_on_a_large_grid_are_planned_around():
    options = {"slip": 0.2, "step_reward": -0.5, "goal_reward": 90, "wind": [0] * 30 + [1, -2] + [0] * 18}
    model = describe(EnvConfig("tdlab/Grid-v0", options, tuple(scattered(41, 50, "WC")))).model
    values = np.zeros(len(model.start))
    for _ in range(200):
        future = np.where(model.ending, 0.0, values[model.successor])
        values = (model.probability * (model.reward + future)).sum(axis=2).max(axis=1)
    assert make_stencil(make_backup(model, 1.0)).fits.any()
    assert best_score(model, 200) == pytest.approx(values[0], rel=1e-10)
