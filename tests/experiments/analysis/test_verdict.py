import gymnasium
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from agents.planning.optimum import reachable
from experiments.analysis.evaluation import Evaluator
from experiments.analysis.verdict import give_verdict
from experiments.config.reading import check


@pytest.fixture
def verdict(make_experiment):
    def give(q, *settings, gamma=0.99, **how):
        return give_verdict(Evaluator(make_experiment(*settings)), np.array(q, float), gamma, **how)

    return give


@pytest.mark.parametrize(
    ("means", "passed"),
    [
        ([9.5, 10, 0], True),
        ([9.49, 10, 0], False),
        ([-10.5, -10, -30], True),
        ([-10.51, -10, -30], False),
        ([0, 0, 0], True),
        ([9.6, 10, 9.6], False),  # within 5%, but no better than a random pull
    ],
)
def test_with_a_model_a_table_passes_within_five_percent_of_the_optimal_policy(verdict, means, passed):
    assert verdict([[1, 0, 0]], "tdlab/Bandit-v0", f"env.options.means={means}").passed is passed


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
    assert "Highest position" in result.details[1]


def test_any_other_environment_is_held_to_its_registered_threshold_or_to_none(verdict):
    nothing = [f"env.bins.obs_{i}=[]" for i in range(6)]
    acrobot = verdict([[0, 1, 0]], "Acrobot-v1", *nothing, "env.max_steps=5", episodes=2)
    assert (acrobot.passed, acrobot.mean_reward) == (None, -5)  # five steps cannot cost the mark's 100
    acrobot = verdict([[0, 1, 0]], "Acrobot-v1", *nothing, "env.max_steps=120", episodes=2)
    assert (acrobot.passed, acrobot.pass_mark, acrobot.mean_reward) == (False, -100, -120)


@pytest.mark.parametrize("env_id", ["CartPole-v0", "CartPole-v1"])
@pytest.mark.parametrize("textbook", ["false", "true"])
def test_cart_pole_is_held_to_gymnasiums_mark_with_either_reward(verdict, env_id, textbook):
    result = verdict(np.zeros((162, 2)), env_id, f"env.options.sutton_barto_reward={textbook}")
    assert (result.passed, result.pass_mark) == (False, gymnasium.registry[env_id].reward_threshold)


def test_with_the_textbook_reward_a_table_that_balances_passes(verdict, make_run):
    run = make_run("CartPole-v1")
    run.advance()
    result = verdict(run.q, "CartPole-v1", "env.options.sutton_barto_reward=true")
    assert (result.passed, result.measure) == (True, "steps")


def test_a_verdict_says_what_it_was_judged_on(verdict):
    usual, firm = (
        verdict(np.zeros((16, 4)), "FrozenLake-v1", *s) for s in ([], ["env.options.is_slippery=false"])
    )
    assert usual.details[-1] == "Judged on FrozenLake-v1, is_slippery = true, at most 100 steps, γ = 0.99."
    assert "is_slippery = false" in firm.details[-1]


@pytest.mark.parametrize("gamma", [0.9, 1.0])
def test_where_wandering_arrives_too_a_table_is_judged_by_its_steps(verdict, gamma):
    corridor = "tdlab/Grid-v0", 'env.map=["SFG"]'
    wandering = verdict(np.zeros((3, 4)), *corridor, gamma=gamma)
    # From the start it takes 4 steps to go right; from the middle, x = 1 + x/2 + (4 + x)/4, so x = 8.
    assert (wandering.passed, wandering.measure) == (False, "steps")
    assert (wandering.greedy_reward, wandering.greedy_steps) == pytest.approx((1, 12))
    straight = verdict([[0, 0, 1, 0]] * 3, *corridor, gamma=gamma)
    assert (straight.passed, straight.greedy_steps) == (True, 2)


def test_a_quick_fall_into_a_hole_is_no_short_way(verdict):
    rows = ["SFG" + "F" * 20 + "H"]
    assert verdict([[0, 0, 1, 0]] * 24, "tdlab/Grid-v0", f"env.map={rows}").measure == "steps"
    rows = ["HFFFS" + "F" * 20 + "G"]
    assert verdict([[1, 0, 0, 0]] * 26, "tdlab/Grid-v0", f"env.map={rows}").passed is False


def test_where_the_discount_prefers_a_small_near_prize_the_discounted_return_decides(verdict):
    world = "tdlab/Grid-v0", 'env.map=["GSFFG"]', "env.options.rewards=[{row=0, column=4, reward=10}]"
    near, far = (verdict([np.eye(4)[action]] * 5, *world, gamma=0.1) for action in (0, 2))
    assert (near.passed, near.measure, near.greedy_reward) == (True, "discounted", 1)
    assert (far.passed, far.greedy_reward) == (False, 10)  # which is worth 10 · 0.1² at the start


def exact_action_values(model, gamma):
    values = np.zeros(len(model.start))
    for _ in range(4000):
        q = (model.probability * (model.reward + gamma * (model.ending == 0) * values[model.successor])).sum(
            axis=2
        )
        values = q.max(axis=1)
    return q


@st.composite
def worlds(draw):
    height, width = draw(st.integers(1, 5)), draw(st.integers(3, 6))
    cells = draw(st.lists(st.sampled_from("FFFFFFFFWHG"), min_size=height * width, max_size=height * width))
    start, goal = draw(st.lists(st.integers(0, len(cells) - 1), min_size=2, max_size=2, unique=True))
    cells[start], cells[goal] = "S", "G"
    options = {
        "slip": draw(st.sampled_from([0.0, 0.0, 0.2, 0.6])),
        "step_reward": draw(st.sampled_from([0.0, 0.0, -0.001, -1.0, 0.01])),
        "goal_reward": draw(st.sampled_from([1.0, 100.0, -1.0, 0.0])),
        "hole_reward": draw(st.sampled_from([0.0, -1.0, 1.0, 0.5])),
    }
    rows = ["".join(cells[row * width : (row + 1) * width]) for row in range(height)]
    return {"id": "tdlab/Grid-v0", "map": rows, "options": options}


@settings(max_examples=150)
@given(env=worlds(), gamma=st.sampled_from([0.3, 0.9, 0.99, 1.0]), initial=st.sampled_from([0.0, 1.0]))
def test_an_untrained_table_never_passes_where_there_is_anything_to_learn_and_an_optimal_one_does(
    env, gamma, initial
):
    assume(gamma < 1 or env["options"]["step_reward"] <= 0)  # or no value is finite
    evaluator = Evaluator(check({"env": env, "agent": {"gamma": gamma}}))
    assume(evaluator.goal_probability() > 0.001)
    model = evaluator.spec.model
    q = exact_action_values(model, gamma)
    spread = np.ptp(q, axis=1)[reachable(model)].max()
    # Without discount, values alone leave a policy free to wander. The slightest one sets it on its way.
    optimal = (
        q
        if gamma < 1
        else np.where(q >= q.max(axis=1, keepdims=True) - 1e-9, exact_action_values(model, 0.9999), -1e9)
    )
    if spread > 1e-6:
        assert not give_verdict(evaluator, np.full(q.shape, initial), gamma, episodes=1).passed
        assert give_verdict(evaluator, optimal.round(11), gamma, episodes=1).passed
