import pickle

import numpy as np
import pytest

from agents.registry import TABULAR
from envs.registry import ENVIRONMENTS
from experiments.runs.explanation import plain_text
from experiments.runs.snapshot import recorder_for, travel
from experiments.wording import figure, number

WORLD = 'env.map=["SFF", "FFG"]', "env.options={slip=0.2, step_reward=-0.3}", "env.max_steps=7"


def snapshots(run, count):
    """Each step's moment, and the table as it really was before the step."""
    recorder = recorder_for(run)
    for _ in range(count):
        before = run.q.copy()
        run.advance(steps=1)
        yield recorder.take(), before


def worked_out(line):
    """The two sides of the equation, from its numbers and signs as they stand."""
    source = "".join(term.text if term.value is None else f"({term.value!r})" for term in line)
    return [eval(side) for side in source.replace("·", "*").replace("−", "-").split("=")]


@pytest.mark.parametrize("engine", ["auto", "python"])
@pytest.mark.parametrize("alpha", ["0.3", "1/n"])
@pytest.mark.parametrize("algorithm", TABULAR)
def test_the_numbers_in_the_equation_give_the_value_then_in_the_table(make_run, algorithm, alpha, engine):
    settings = f"agent.algorithm={algorithm}", f"agent.alpha={alpha}", "agent.first_visit=false"
    run, endings = make_run("tdlab/Grid-v0", *WORLD, *settings, engine=engine), set()
    for snapshot, before in snapshots(run, 150):
        told = snapshot.explanation
        assert np.array_equal(snapshot.q_before, before)
        if not told.numbers:
            assert np.array_equal(snapshot.q, before) and "No update" in told.remark
            continue
        left, right = worked_out(told.numbers)
        assert left == right
        endings.add(snapshot.step.ending)
        in_table = snapshot.q[told.updated]
        if algorithm == "double-q":
            tables = {
                "A": run.trainer.rule.first.function.parameters,
                "B": run.trainer.rule.second.function.parameters,
            }
            assert right == tables[plain_text(told.rule)[0]][told.updated]
            assert f"mean of A and B, now {number(in_table)}." in told.remark
        else:
            assert told.numbers[0].value == before[told.updated]
            assert right == in_table or f"took this cell on to {number(in_table)}." in told.remark
    assert endings >= {1, 2}


@pytest.mark.parametrize(
    "algorithm", ["q-learning", "sarsa", "n-step-sarsa", "sarsa-lambda", "q-lambda", "dyna-q"]
)
def test_the_future_term_is_the_value_of_the_cells_that_it_points_to(make_run, algorithm):
    for snapshot, before in snapshots(make_run("tdlab/Grid-v0", *WORLD, f"agent.algorithm={algorithm}"), 100):
        told = snapshot.explanation
        assert {before[cell] for cell in told.sources} == {
            t.value for t in told.numbers if t.role == "future"
        }


def test_a_step_is_told_in_full(make_run):
    schedules = "agent.alpha=0.5", "agent.gamma=0.9", "exploration.epsilon=0.2"
    table = np.array([[0, 0, 1, 0], [0, 0, 2, 0], [0] * 4], float)
    run = make_run("tdlab/Grid-v0", 'env.map=["SFG"]', "env.options.step_reward=-1", *schedules, table=table)
    ((snapshot, _),) = snapshots(run, 1)
    run.drive(2)
    first, last = snapshot.explanation, recorder_for(run).take().explanation
    assert [
        plain_text(line)
        for line in (first.choose, first.probabilities, first.move, first.rule, first.numbers)
    ] == [
        "Exploited: right has the best value (ε = 0.2).",
        "left 5% · down 5% · right 85% · up 5%",
        "Right. Reward −1.",
        "Q(s,a) ← Q(s,a) + α · (r + γ · max Q(s′,·) − Q(s,a))",
        "1 + 0.5 · (−1 + 0.9 · 2 − 1) = 0.9",
    ]
    assert (plain_text(last.numbers), last.remark) == (
        "2 + 0.5 · (1 − 2) = 1.5",
        "A true ending has no future.",
    )


def test_a_time_limit_is_told_apart_from_a_true_ending(make_run):
    ((snapshot, _),) = snapshots(make_run("CliffWalking-v1", "env.max_steps=1"), 1)
    assert plain_text(snapshot.explanation.move).endswith("Time ran out.")
    assert "the future still counts" in snapshot.explanation.remark


@pytest.mark.parametrize("engine", ["auto", "gymnasium"])
@pytest.mark.parametrize("env_id", ENVIRONMENTS)
def test_every_environments_steps_can_be_told_and_sent_to_another_process(make_run, env_id, engine):
    strategy = ["epsilon-greedy", "softmax", "ucb"][list(ENVIRONMENTS).index(env_id) % 3]
    run = make_run(env_id, f"exploration.strategy={strategy}", "env.max_steps=20", engine=engine)
    for snapshot, _ in snapshots(run, 45):
        step, told = snapshot.step, pickle.loads(pickle.dumps(snapshot)).explanation
        assert run.spec.action_name(step.state, step.action) in plain_text(told.choose)
        assert f"Reward {number(step.reward)}." in plain_text(told.move)
        assert step.probabilities.sum() == pytest.approx(1) and step.probabilities[step.action] > 0


def test_travelling_back_shows_the_moment_as_it_was(make_run):
    run = make_run("FrozenLake-v1", "agent.algorithm=sarsa", "agent.initial_value=1")
    seen, recorder = [snapshot for snapshot, _ in snapshots(run, 60)], recorder_for(run)
    for steps in range(60, 0, -1):
        travel(run, recorder, steps)
        snapshot, then = recorder.take(), seen[steps - 1]
        assert (snapshot.explanation, snapshot.trail) == (then.explanation, then.trail)


def test_a_figure_has_no_exponent_to_read_out():
    values = 9.05e-13, -3e-7, 9.55e-5, -2e-6, 0.0, 0.5, -1234.5, 1.25e12
    assert " ".join(map(figure, values)) == "≈0 ≈0 0.000096 −0.000002 0 0.5 −1,234 1.25×10¹²"


def test_a_vanishing_value_is_told_as_almost_zero(make_run):
    table = np.array([[0, 0, 9e-13, 0], [0, 0, 2e-12, 0], [0] * 4])
    run = make_run("tdlab/Grid-v0", 'env.map=["SFG"]', "agent.alpha=0.5", "agent.gamma=0.9", table=table)
    run.drive(2)
    told = recorder_for(run).take().explanation
    assert plain_text(told.numbers) == "≈0 + 0.5 · (0 + 0.9 · ≈0 − ≈0) = ≈0" and "millionth" in told.remark


@pytest.mark.parametrize(("pay", "role"), [(-1, "penalty"), (1, "reward")])
def test_a_reward_has_one_role_by_its_sign_in_every_line(make_run, pay, role):
    ((snapshot, _),) = snapshots(
        make_run("tdlab/Grid-v0", 'env.map=["SFG"]', f"env.options.step_reward={pay}"), 1
    )
    told = snapshot.explanation
    for line in told.move, told.rule, told.numbers:
        assert {term.role for term in line} & {"reward", "penalty"} == {role}
