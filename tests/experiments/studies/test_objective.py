"""What a study that names no score is ranked and plotted by."""

import pytest

from experiments.studies.ranking import rank
from experiments.studies.summary import notes

MAZE = {"env": {"id": "tdlab/DynaMaze-v0"}, "exploration": {"epsilon": 0.1}, "seeds": 20}
FIRM = {"id": "FrozenLake-v1", "options": {"is_slippery": False}}
FAR_HOLE = FIRM | {"map": ["SFFG", *["FFFF"] * 4, "HFFF"]}  # the goal is three steps away


def test_where_every_way_earns_the_same_fewer_steps_win(results_of):
    results = results_of(**MAZE, agent={"algorithm": "dyna-q"}, vary={"agent.planning_steps": [0, 5, 50]})
    assert (results.score, results.study.measures[0]) == ("later_length", "length")
    assert [standing.place for standing in rank(results).standings] == ["behind", "behind", "leads"]
    assert results.outcomes[2].values("greedy_steps").min() == 14  # the book's shortest path


def test_a_named_score_and_a_chosen_curve_are_kept(results_of):
    named = results_of(**MAZE, agent={"algorithm": "dyna-q"}, score="final_reward")
    assert (named.score, named.study.measures[0]) == ("final_reward", "reward")
    chosen = results_of(**MAZE, agent={"algorithm": "dyna-q"}, measures=["epsilon"])
    assert chosen.study.measures == ("epsilon", "length")


def test_reward_ranks_where_it_can_tell_and_short_episodes_are_not_called_best(results_of):
    results = results_of(env=FIRM, episodes=300, seeds=10, vary={"agent.alpha": [0, 0.5]})
    assert results.score == "mean_reward" and rank(results).winners == [1]
    by_steps = rank(results, "greedy_steps")
    assert "Shorter need not be better" in by_steps.verdict
    assert "best" not in map(by_steps.remark, range(2))


def test_where_a_short_episode_can_be_a_fall_the_return_ranks_under_one_gamma(results_of):
    results = results_of(env=FAR_HOLE, episodes=300, seeds=10, vary={"agent.gamma": [0.5, 0.9]})
    assert (results.score, results.study.measures[0]) == ("greedy_return", "discounted")
    for outcome in results.outcomes:
        assert outcome.values("greedy_return").max() == pytest.approx(0.9**2)
        assert outcome.curve("discounted").mean[-1] == pytest.approx(outcome.estimate("greedy_return").mean)
    assert notes(results) == ["Every variant's return is discounted by γ = 0.9."]


def test_a_lower_step_limit_does_not_win_by_cutting_episodes_short(results_of):
    results = results_of(**MAZE, agent={"algorithm": "dyna-q"}, vary={"env.max_steps": [15, 10_000]})
    assert rank(results).winners == [1]


@pytest.mark.parametrize(("textbook", "score"), [(True, "mean_length"), (False, "mean_reward")])
def test_on_cart_pole_longer_is_better(results_of, textbook, score):
    env = {"id": "CartPole-v1", "options": {"sutton_barto_reward": textbook}}
    results = results_of(env=env, episodes=500, seeds=10, measures=["reward"], vary={"agent.alpha": [0, 0.2]})
    assert results.score == score
    assert rank(results).winners == rank(results, "greedy_steps").winners == [1]
