import gymnasium
import numpy as np
import pytest

from agents.planning import policy_evaluation
from engine.model import make_model
from engine.protocols import FIRST_ENDING
from experiments.analysis.evaluation import TEST, Evaluator


def test_an_exact_score_is_what_the_table_earns_on_plain_gymnasium(make_experiment):
    q = np.array([[0, 1, 1, 0]] * 16, float)  # down or right, by a coin
    env, rng = (
        gymnasium.make("FrozenLake-v1", success_rate=0.8, max_episode_steps=8),
        np.random.default_rng(0),
    )
    env.reset(seed=0)
    total = 0.0
    for _ in range(5000):
        env.reset()
        while not any((result := env.step(int(rng.integers(1, 3))))[2:4]):
            pass
        total += result[1]
    evaluator = Evaluator(make_experiment("FrozenLake-v1", "env.options.success_rate=0.8", "env.max_steps=8"))
    assert evaluator.performance(q).reward == pytest.approx(total / 5000, abs=0.012)
    assert evaluator.performance(q).reward == pytest.approx(
        evaluator.play(q, 200_000).rewards.mean(), abs=0.002
    )


@pytest.mark.parametrize("env_id", ["CartPole-v1", "Taxi-v4", "Blackjack-v1"])
def test_greedy_play_is_the_same_on_every_engine_and_learns_nothing(make_run, env_id):
    run = make_run(env_id, "episodes=2000")
    run.advance()
    table = run.q.copy()
    played = [
        Evaluator(run.experiment, engine).play(run.q, 5, TEST) for engine in ("auto", "python", "gymnasium")
    ]
    assert played[0].rewards.tolist() == played[1].rewards.tolist() == played[2].rewards.tolist()
    assert np.array_equal(run.q, table)


def test_play_depends_on_the_seed_but_not_on_what_was_played_before(make_experiment):
    q, evaluator = np.zeros((162, 2)), Evaluator(make_experiment("CartPole-v1"))
    first = evaluator.play(q, 20, TEST)
    evaluator.play(np.eye(162, 2), 7, TEST)
    again, other = (
        evaluator.play(q, 20, TEST),
        Evaluator(make_experiment("CartPole-v1", "seed=1")).play(q, 20, TEST),
    )
    assert again.rewards.tolist() == first.rewards.tolist() != other.rewards.tolist()
    assert again.extremes == first.extremes


def test_extremes_are_the_lowest_and_highest_of_each_variable(make_experiment):
    rightwards = np.tile([0.0, 0, 1, 0], (8, 1))
    played = Evaluator(make_experiment("tdlab/Grid-v0", 'env.map=["FFFF", "FSFG"]')).play(rightwards, 2)
    assert played.extremes == {"row": (1, 1), "column": (1, 3)}


def test_a_bandit_is_judged_on_its_own_seeds_arms(make_run):
    run = make_run("tdlab/Bandit-v0", "seed=4")
    evaluator, means = Evaluator(run.experiment), run.spec.means
    assert evaluator.best_reward() == means.max()
    assert evaluator.performance(np.eye(1, 10, 3)).reward == means[3]


def test_nothing_exact_is_claimed_without_a_model(make_experiment):
    evaluator = Evaluator(make_experiment("MountainCar-v0"))
    assert (evaluator.best_reward(), evaluator.goal_probability(), evaluator.solution(0.9)) == (
        None,
        None,
        None,
    )


@pytest.mark.parametrize("limit", [3, 101, 5000])
@pytest.mark.parametrize("shape", ["mixing", "leaking", "to and fro", "a ring of seven", "two rooms"])
def test_skipping_the_steps_of_a_settled_chain_changes_no_score(shape, limit, monkeypatch):
    monkeypatch.setattr(policy_evaluation, "SLICE", 1)
    rng, states, gamma, horizon = np.random.default_rng(0), 14, 0.99, 6000
    moves = rng.dirichlet(np.ones(states), states)
    if shape in ("to and fro", "a ring of seven"):
        moves = np.roll(np.eye(states), 7 if shape == "to and fro" else 2, axis=1)
    if shape == "two rooms":  # with a door so narrow that a few steps change nothing visible
        moves = np.kron([[1 - 1e-7, 1e-7], [0, 1]], np.full((7, 7), 1 / 7))
    ends = np.zeros((states, states), bool)
    ends[0, 1] = shape == "leaking"
    pay, start = rng.random((states, states)) + 100 * (np.arange(states) > 6), np.eye(states)[0]
    successor = np.tile(np.arange(states), (states, 1))
    model = make_model(start, *(part[:, None] for part in (moves, successor, pay, ends * FIRST_ENDING)))

    here = [start]
    for _ in range(horizon):
        here.append(here[-1] @ (moves * ~ends))
    earned, alive = np.array(here[:-1]) @ (moves * pay).sum(axis=1), np.sum(here, axis=1)
    wanted = earned[:limit].sum(), alive[limit], alive[:limit].sum(), earned @ gamma ** np.arange(horizon)

    slices = []
    found = policy_evaluation.ExactEvaluator(model).performance(
        model, np.zeros((states, 1)), limit, gamma, lambda: slices.append(1), horizon=horizon
    )
    assert found[:4] == pytest.approx(wanted, rel=1e-8, abs=1e-15)
    assert len(slices) < 30 or shape in ("a ring of seven", "two rooms")
