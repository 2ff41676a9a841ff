import json

import pytest


def test_json_has_the_optimum_and_the_discounted_values(tdlab):
    status, out, _ = tdlab("solve", "frozen-lake", "--json")
    result = json.loads(out)
    assert (status, len(result["values"])) == (0, 16)
    assert result["optimal_reward"] == pytest.approx(0.744190)
    assert result["q"][0] == pytest.approx([0.5420, 0.5278, 0.5278, 0.5223], abs=5e-5)


def test_the_values_use_the_experiments_discount(tdlab):
    result = json.loads(tdlab("solve", "cliff", "--set", "agent.gamma=0.9", "--json")[1])
    assert (result["optimal_reward"], result["values"][36]) == pytest.approx((-13, -7.458134))


def test_the_text_says_why_a_table_stays_below_the_best(tdlab):
    out = tdlab("solve", "frozen-lake")[1]
    assert all(words in out for words in ("0.74419", "0.740165", "counts the steps that are left"))


def test_an_action_that_a_state_lacks_has_no_value(tdlab):
    out = tdlab("solve", "cliff", "--set", "env.id=tdlab/MaximisationBias-v0", "--json")[1]
    assert json.loads(out)["q"][0] == [-0.1, 0, *[None] * 8]


def test_an_unreachable_goal_is_noted(tdlab):
    status, out, _ = tdlab("solve", "frozen-lake", "--set", 'env.map=["SHG"]')
    assert status == 0 and "cannot be reached" in out


@pytest.mark.parametrize("arguments", [["cart-pole"], ["taxi", "--set", "env.options.fickle_passenger=true"]])
def test_without_a_model_there_is_nothing_to_solve(tdlab, arguments):
    status, out, err = tdlab("solve", *arguments)
    assert (status, out) == (2, "") and "no known model" in err


def test_the_random_policy_has_the_published_values(tdlab):
    result = json.loads(tdlab("solve", "gridworld", "--policy", "random", "--json")[1])
    assert result["values"][:5] == pytest.approx([3.3, 8.8, 4.4, 5.3, 1.5], abs=0.05)
    assert result["q"][0][2] == pytest.approx(0.9 * result["values"][1])
    out = tdlab("solve", "recycling-robot", "--policy", "random")[1]
    assert "20.7832" in out and "17.6597" in out


def test_a_policy_comes_from_a_file_and_one_that_never_ends_is_noted(tdlab, tmp_path):
    (arrows := tmp_path / "arrows.txt").write_text("<<<<\n^<<<\n^<<<\n^<<<\n")
    result = json.loads(tdlab("solve", "small-gridworld", "--policy", arrows, "--json")[1])
    assert (result["values"][8:12], result["policy_reward"], result["notes"]) == ([-2, -3, -4, -5], -3, [])
    arrows.write_text("^^^^\n" * 4)
    assert "never settle" in tdlab("solve", "small-gridworld", "--policy", arrows)[1]


@pytest.mark.parametrize(
    ("policy", "cause"), [("randm", "Did you mean random"), ("absent.csv", "absent.csv")]
)
def test_a_policy_that_cannot_be_found_is_named(tdlab, policy, cause):
    status, _, error = tdlab("solve", "gridworld", "--policy", policy)
    assert status == 2 and "--policy" in error and cause in error


def test_an_experiment_that_predicts_is_solved_for_its_own_policy(tdlab):
    result = json.loads(tdlab("solve", "small-gridworld", "--set", "agent.algorithm=td", "--json")[1])
    assert result["values"][:4] == pytest.approx([0, -14, -20, -22])
