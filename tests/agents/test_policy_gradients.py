import math

import numpy as np
import pytest

from engine.log import make_log
from envs.textbook.short_corridor import LEFT, RIGHT, start_value
from experiments.analysis.diagnosis import diagnose
from experiments.analysis.evaluation import Evaluator
from experiments.config.applicability import why_unread
from experiments.runs.explanation import plain_text
from experiments.runs.snapshot import recorder_for, travel

SHORTEST = RIGHT, LEFT, RIGHT


@pytest.fixture
def corridor(make_run):
    return lambda *settings: make_run("tdlab/ShortCorridor-v0", *settings, engine="python")


def driven(run, actions):
    for action in actions:
        run.drive(action)
    return run


def logistic(x):
    return 1 / (1 + math.exp(-x))


def test_the_corridor_swaps_the_actions_in_its_second_cell(corridor):
    run, cells = corridor(), []
    for action in LEFT, RIGHT, RIGHT, RIGHT, LEFT, LEFT, LEFT, RIGHT:
        cells.append(driven(run, [action]).trainer.env.observation[0])
    assert cells == [0, 1, 0, 1, 2, 1, 2, 3] and run.branch.log.reward[0] == -8


@pytest.mark.parametrize("right", [0.05, 2 - math.sqrt(2), 0.95])
def test_the_corridors_curve_solves_its_bellman_equations(right):
    left = 1 - right
    moves = np.array([[left, right, 0], [right, 0, left], [0, left, 0]])
    assert start_value(right) == pytest.approx(np.linalg.solve(np.eye(3) - moves, -np.ones(3))[0])


@pytest.mark.parametrize("baseline", [False, True])
def test_reinforce_makes_the_books_updates_in_the_books_order(corridor, baseline):
    run = corridor(
        "agent.alpha=0.1", "agent.critic_alpha=0.5", "agent.gamma=0.5", f"agent.baseline={baseline}"
    )
    lead = expected = 0.0  # h(right) − h(left), and V
    for action, outcome in zip(SHORTEST, (-1.75, -1.5, -1), strict=True):
        assert not run.learned.any()
        run.drive(action)
        lead += 2 * 0.1 * (outcome - expected) * ((action == RIGHT) - logistic(lead))
        expected += baseline * 0.5 * (outcome - expected)
    assert run.q[0, RIGHT] == pytest.approx(logistic(lead))


@pytest.mark.parametrize(("limit", "last_future"), [(3, 0), (2, 1)])
def test_actor_critic_bootstraps_except_at_a_true_ending(corridor, limit, last_future):
    settings = "agent.alpha=0.1", "agent.critic_alpha=0.5", "agent.gamma=0.5", f"env.max_steps={limit}"
    run, lead, value = corridor("agent.algorithm=actor-critic", *settings), 0.0, 0.0
    for count, action in enumerate(SHORTEST[:limit], 1):
        td_error = -1 + 0.5 * value * (count < limit or last_future) - value
        lead, value = lead + 2 * 0.1 * td_error * ((action == RIGHT) - logistic(lead)), value + 0.5 * td_error
        assert driven(run, [action]).q[0, RIGHT] == pytest.approx(logistic(lead))


def test_a_networks_policy_gradient_equals_finite_differences(make_run):
    settings = "agent.approximator=network", "agent.layers=[5]", "agent.baseline=false", "agent.gamma=0.9"
    run = make_run(
        "FrozenLake-v1",
        "agent.algorithm=reinforce",
        *settings,
        'env.map=["SF", "FF", "FG"]',
        "env.options={is_slippery=false, reward_schedule=[1, 0, -1]}",
        engine="python",
    )
    first, steps = run.learned.astype(float), []
    for action in [2, 0] * 40 + [1, 1, 2]:  # more than one batch
        steps.append(driven(run, [action]).trainer.last_step())
    returns = [sum(0.9**k * later.reward for k, later in enumerate(steps[t:])) for t in range(len(steps))]

    def objective(weights):
        chances = run.trainer.agent.tabulate(weights)
        return np.log([chances[step.state, step.action] for step in steps]) @ returns

    gradient = run.trainer.rule.q.function.moments[0] / 0.1  # all that Adam's mean holds after one step
    for cell in np.ndindex(len(first), 5):
        nudge = np.zeros(first.shape)
        nudge[cell] = 1e-6
        slope = (objective(first + nudge) - objective(first - nudge)) / 2e-6
        assert gradient[cell] == pytest.approx(slope, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("approximator", ["table", "aggregation", "tiles", "fourier", "network"])
@pytest.mark.parametrize("algorithm", ["reinforce", "actor-critic"])
def test_each_kind_of_function_learns_the_action_that_pays(make_run, algorithm, approximator):
    settings = f"agent.algorithm={algorithm}", f"agent.approximator={approximator}", "episodes=150"
    rates = f"agent.alpha={0.02 if approximator == 'network' else 0.5}", "agent.critic_alpha=0.02"
    lake = 'env.map=["HSG"]', "env.options.is_slippery=false", "env.max_steps=1"
    run = make_run("FrozenLake-v1", *settings, *rates, *lake, engine="python")
    run.advance()
    assert run.q[1, 2] > 0.9 and run.q.sum(axis=1) == pytest.approx(1)


def test_a_policy_gives_no_chance_to_a_masked_action(make_run):
    run = make_run("Taxi-v4", "env.mask=true", "agent.algorithm=actor-critic", engine="python")
    run.advance(steps=200)
    assert not run.visits[~run.spec.legal].any() and not run.q[~run.spec.legal].any()


def test_an_update_is_told_with_the_probabilities_before_and_after(corridor):
    run = driven(corridor("agent.alpha=0.01", "agent.initial_probability=0.2"), SHORTEST * 2)
    recorder = recorder_for(run)
    travel(run, recorder, 3)
    shown = recorder.take()
    assert shown.q_before[0].tolist() == pytest.approx([0.2, 0.8])
    assert plain_text(shown.explanation.numbers).startswith("−3 − 0 = −3, and right: 20% → 19.")
    assert shown.explanation.numbers[-1].value == pytest.approx(shown.q[0, RIGHT])
    assert shown.explanation.remark.endswith("it went worse than expected, so right becomes less likely.")
    assert why_unread(run.experiment, "exploration.epsilon")


@pytest.mark.parametrize(("alpha", "kind"), [(0.002, "needs-chance"), (1, "frozen")])
def test_the_corridors_two_diagnoses(corridor, alpha, kind):
    run = corridor(f"agent.alpha={alpha}", f"agent.baseline={alpha < 1}", "episodes=40", "env.max_steps=60")
    run.advance()
    evaluator = Evaluator(run.experiment, "python")
    assert [found.kind for found in diagnose(run, evaluator, evaluator.performance(run.learned, 0))] == [kind]


@pytest.mark.parametrize("algorithm", ["reinforce", "actor-critic"])
def test_a_test_takes_the_likeliest_action(make_experiment, algorithm):
    experiment = make_experiment("CartPole-v1", f"agent.algorithm={algorithm}", "env.max_steps=30")
    preferences = np.random.default_rng(0).normal(size=(162, 2))
    trainer = Evaluator(experiment, "python").greedy_trainer(preferences)
    log, history = make_log(30), trainer.new_history()
    for steps in range(1, 30):
        trainer.loop(log, history, steps, 30)
        step = trainer.last_step()
        assert step.action == preferences[step.state].argmax()
