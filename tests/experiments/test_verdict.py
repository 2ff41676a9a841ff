import numpy as np
import pytest

from experiments.evaluation import Judge
from experiments.verdict import give_verdict


@pytest.fixture
def verdict(make_experiment):
    def give(q, *settings, gamma=0.99, **how):
        return give_verdict(Judge(make_experiment(*settings)), np.array(q, float), gamma, **how)

    return give


@pytest.mark.parametrize(
    ("means", "passed"),
    [([9.5, 10], True), ([9.49, 10], False), ([-10.5, -10], True), ([-10.51, -10], False), ([0, 0], True)],
)
def test_with_a_model_a_table_passes_within_five_percent_of_the_optimal_policy(verdict, means, passed):
    assert verdict([[1, 0]], "tdlab/Bandit-v0", f"env.options.means={means}").passed is passed


def test_the_lakes_mark_comes_from_the_policy_that_is_greedy_on_the_exact_values(verdict):
    result = verdict(np.zeros((16, 4)), "FrozenLake-v1")
    assert (result.passed, result.episodes) == (False, 100)
    assert result.pass_mark == pytest.approx(0.95 * 0.740165)


@pytest.mark.parametrize(("mark", "passed"), [(0.0139, True), (0.014, False)])
def test_the_experiments_own_pass_mark_comes_first(verdict, mark, passed):
    assert verdict(np.zeros((16, 4)), "FrozenLake-v1", f"pass_mark={mark}").passed is passed


def test_without_a_goal_in_reach_there_is_no_verdict(verdict):
    result = verdict(np.zeros((3, 4)), "FrozenLake-v1", 'env.map=["SHG"]')
    assert (result.passed, result.word) == (None, "No verdict")


def test_cart_pole_needs_a_mean_of_475_and_says_how_many_lasted(verdict, make_run):
    falling = verdict(np.zeros((162, 2)), "CartPole-v1")
    assert (falling.passed, falling.pass_mark) == (False, 475)
    assert falling.details[0].startswith("0 of 100 lasted all 500 steps")
    assert max(np.abs(falling.extremes["theta"])) > np.radians(12)
    run = make_run("CartPole-v1")
    run.advance()
    balancing = verdict(run.q, "CartPole-v1")
    assert balancing.passed
    assert "(limit ±2.4 m)" in balancing.details[1] and "(limit ±12°)" in balancing.details[2]


@pytest.mark.parametrize(("q", "passed"), [([[1, 0, 0], [0, 0, 1]], True), ([[0, 0, 1], [0, 0, 1]], False)])
def test_mountain_car_passes_by_swinging_to_the_flag(verdict, q, passed):
    result = verdict(q, "MountainCar-v0", "env.bins={position=[], velocity=[0]}")
    assert result.passed is passed
    assert (result.extremes["position"][1] >= 0.5) is passed
    assert "Highest position" in result.details[-1]


def test_any_other_environment_is_held_to_its_registered_threshold_or_to_none(verdict):
    nothing = [f"env.bins.obs_{i}=[]" for i in range(6)]
    acrobot = verdict([[0, 1, 0]], "Acrobot-v1", *nothing, "env.max_steps=5", episodes=2)
    assert (acrobot.passed, acrobot.pass_mark, acrobot.mean_reward) == (True, -100, -5)
    assert verdict(np.zeros((162, 2)), "CartPole-v1", "env.options.sutton_barto_reward=true").passed is None
