"""Prediction, importance sampling and exploring starts, worked by hand in a corridor of four cells."""

import numpy as np
import pytest

from engine import record
from engine.errors import InputError
from experiments.analysis.evaluation import Evaluator
from experiments.analysis.summary import summarise
from experiments.config.reading import load
from experiments.runs.explanation import plain_text
from experiments.runs.given_policy import turned
from experiments.runs.run import Run
from experiments.runs.snapshot import recorder_for
from experiments.storage.run_file import open_run, save_run

LEFT, DOWN, RIGHT, UP = range(4)
CORRIDOR = 'env.map=["SFFG"]', "env.options={step_reward=-1, goal_reward=10}", "agent.gamma=0.5"
RIGHTWARDS = 'agent.policy=[">>>."]'


@pytest.fixture
def walk(make_run):
    def make(algorithm, *settings):
        usual = f"agent.algorithm={algorithm}", "agent.alpha=0.5", "episodes=100"
        return make_run("tdlab/Grid-v0", *CORRIDOR, *usual, *settings, engine="python")

    return make


@pytest.mark.parametrize(
    ("algorithm", "values"),
    [
        ("td", [2.5, 2.5, 7]),  # from 4: the targets are −1 + ½·4 twice, and 10
        ("n-step-td", [1.75, 4, 7]),  # −1 − ½ + ¼·4, −1 + ½·10, and 10
        ("td-lambda", [2.5 - 0.375 + 0.1875, 2.5 + 0.75, 7]),  # errors −3, −3 and 6, reaching back at ¼
        ("monte-carlo-prediction", [2.5, 4, 7]),  # returns 1, 4 and 10
    ],
)
def test_an_episode_gives_the_values_worked_by_hand(walk, algorithm, values):
    run = walk(algorithm, RIGHTWARDS, "agent.initial_value=4", "agent.n=2", "agent.lambda=0.5")
    run.advance(episodes=1)
    assert run.learned[:3].tolist() == [[value] for value in values]
    assert run.visits[:3, RIGHT].tolist() == [1, 1, 1]


def test_a_states_first_visit_counts_once_whatever_action_follows(walk):
    run = walk("monte-carlo-prediction", "agent.alpha=1/n")
    for action in UP, RIGHT, RIGHT, RIGHT:
        run.drive(action)
    assert run.q[0].tolist() == [-1 + 0.5 * 1] * 4


def test_the_equation_is_of_state_values(walk):
    run = walk("td", RIGHTWARDS, "agent.initial_value=4")
    run.advance(steps=1)
    snapshot = recorder_for(run).take()
    assert plain_text(snapshot.explanation.rule) == "V(s) ← V(s) + α · (r + γ · V(s′) − V(s))"
    assert plain_text(snapshot.explanation.numbers) == "4 + 0.5 · (−1 + 0.5 · 4 − 4) = 2.5"
    assert snapshot.predicted and snapshot.q_before[0].tolist() == [4] * 4


@pytest.mark.parametrize(
    ("accumulate", "value", "trace"), [("false", 2.5 - 1.125, "1"), ("true", 2.5 - 1.40625, "1.25")]
)
def test_a_trace_is_replaced_or_grows(walk, accumulate, value, trace):
    """Two steps into the wall have the errors −3 and −2.25. By the second, the trace has faded to ¼."""
    run = walk("td-lambda", "agent.initial_value=4", "agent.lambda=0.5", f"agent.accumulate={accumulate}")
    run.drive(UP)
    run.drive(LEFT)
    told = recorder_for(run).take().explanation
    assert run.q[0, 0] == value and f") · {trace} = " in plain_text(told.numbers)
    assert "α · δ · z" in plain_text(told.rule) and "δ = −2.25." in told.remark


def test_the_random_policys_exact_values_are_those_of_figure_4_1(make_experiment):
    world = 'env.map=["GFFF", "FSFF", "FFFF", "FFFG"]', "env.options={step_reward=-1, goal_reward=-1}"
    evaluator = Evaluator(make_experiment("tdlab/Grid-v0", *world, "agent.algorithm=td", "agent.gamma=1"))
    assert evaluator.solution(1.0).values[:4] == pytest.approx([0, -14, -20, -22])
    squares = 4 * 14**2 + 4 * 20**2 + 2 * 22**2 + 2 * 18**2 + 2 * 20**2
    assert evaluator.performance(np.zeros((16, 1))).error == pytest.approx((squares / 14) ** 0.5)


@pytest.mark.parametrize(("weighted", "values"), [("true", [1, 4, 10]), ("false", [64 / 2, 16 * 4, 4 * 10])])
def test_a_return_counts_as_much_as_the_policy_is_likelier_to_give_it(walk, weighted, values):
    """Each step right is four times as likely as at random. After the first, up, the weight is 0."""
    run = walk("off-policy-prediction", RIGHTWARDS, f"agent.weighted={weighted}")
    for action in UP, RIGHT, RIGHT, RIGHT:
        run.trainer.agent.force(action)
        run.trainer.record.choice[record.LATEST, record.PROBABILITIES :] = 0.25  # as if chance had chosen it
        run.advance(steps=1)
    assert run.q[:3, 0].tolist() == values


def test_off_policy_control_learns_back_to_the_last_action_that_is_not_greedy(walk):
    run = walk("off-policy-monte-carlo", "exploration.epsilon=1")
    for action in RIGHT, UP, RIGHT, RIGHT:
        run.drive(action)
    updates = run.trainer.last_step().updates
    assert updates[["state", "action", "trace", "new"]].tolist() == [
        (2, RIGHT, 1, 10),
        (1, RIGHT, 4, 4),
        (1, UP, 16, 1),
    ]


def test_exploring_starts_open_anywhere_with_any_action_and_are_greedy_after(walk):
    run, openings = walk("monte-carlo", "exploration.strategy=exploring-starts", "env.max_steps=5"), set()
    while not run.finished:
        run.advance(steps=1)
        step = run.trainer.last_step()
        assert (step.why == record.STARTED) == (step.episode_step == 1) and step.why != record.EXPLORED
        openings |= {(step.state, step.action)} if step.episode_step == 1 else set()
    assert len(openings) == 12
    assert summarise(run, Evaluator(run.experiment)).greedy_steps == 3  # from the real start


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("→ → → G\n", [0, 0, 1, 0]),
        ("1,5,5,2\n" * 4, [0, 0.5, 0.5, 0]),
        ("0.1,0.2,0.7,0\n" * 4, [0.1, 0.2, 0.7, 0]),
    ],
    ids=["arrows", "Q-table", "probabilities"],
)
def test_a_policys_file_is_read_once_and_saved_with_the_run(walk, tmp_path, text, first):
    (file := tmp_path / "policy.txt").write_text(text, "utf-8")
    run = walk("td", f"agent.policy={file}")
    file.unlink()
    run.advance(episodes=3)
    Evaluator(run.experiment).score_samples(run.branch)
    save_run(run, tmp_path / "run.tdlab")
    again = open_run(tmp_path / "run.tdlab", engine="python")
    assert again.trainer.given[0] == pytest.approx(first)
    assert again.branch.scores == run.branch.scores and again.branch.scores[0].error > 0


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("randon", "Did you mean random"),
        ('[">>"]', "1 rows of 4 arrows"),
        ('[">>x>"]', "'x' is no arrow"),
        ("[1, 2]", "lists 2 states"),
        ("[1, 2, 9, 1]", "state 2 needs one of its actions"),
        ("[1, [0.5, 0.6, 0, 0], 1, 1]", "state 1 needs"),
        ("missing.csv", "missing.csv"),
    ],
)
def test_a_wrong_policy_is_named(walk, policy, message):
    with pytest.raises(InputError, match=message):
        walk("td", f"agent.policy={policy}")


def test_an_arrow_turns_clockwise_and_then_is_left_to_chance(walk):
    run, seen = walk("td"), []
    policy = run.trainer.given
    for _ in range(5):
        policy = turned(policy, 1, run.spec)
        seen.append(np.flatnonzero(policy[1]).tolist())
    assert seen == [[UP], [RIGHT], [DOWN], [LEFT], [0, 1, 2, 3]]


def test_the_hand_of_figure_5_3_has_the_books_value(make_experiment):
    settings = "agent.algorithm=td", "agent.policy=stick-from-20", "env.start=soft 13 against 2"
    evaluator = Evaluator(make_experiment("Blackjack-v1", *settings))
    # The book's figure comes from a hundred million games, so its last digit is chance.
    assert evaluator.spec.model.start @ np.append(evaluator.solution(1.0).values, [0] * 10) == pytest.approx(
        -0.27726, abs=2e-4
    )


def test_every_stacked_hand_is_the_state_that_was_asked_for(make_run):
    run = make_run("Blackjack-v1", "exploration.strategy=exploring-starts", engine="python")
    env = run.trainer.env
    assert len(env.starts) == 280  # hard 4 to 21 and soft 12 to 21, against ten cards
    assert all(env.stack_deck(state) == state and not env.has_natural(0) for state in env.starts.tolist())


def test_monte_carlo_finds_the_surfaces_of_figures_5_1_and_5_2():
    run = Run(load("blackjack-prediction"))
    run.advance()
    assert summarise(run, Evaluator(run.experiment)).value_error < 0.04
    run = Run(load("blackjack-exploring-starts"))
    run.advance()
    evaluator, met = Evaluator(run.experiment), run.visits.any(axis=1)
    assert np.abs(run.q.max(axis=1) - evaluator.solution(1.0).values)[met].mean() < 0.015
    assert evaluator.performance(run.q).reward == pytest.approx(evaluator.best_reward(), abs=0.002)
