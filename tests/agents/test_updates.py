"""Updates worked by hand in the corridor of conftest.py, where going right is greedy everywhere."""

import math

import numpy as np
import pytest

from agents.registry import TABULAR
from engine import record

LEFT, DOWN, RIGHT, UP = range(4)
# Q(·, right) starts as 4, 8, 6. The one-step targets are −1 + ½·8, −1 + ½·6 and 10.
ONE_STEP = [3.5, 5, 8], [3.5, 5, 6]
# The errors are −1, −6 and 4, and each reaches one step back at γλ = ¼.
TRACED = [3.5 - 0.75 + 0.125, 5 + 0.5, 8], [3.5 - 0.75, 5, 6]
WORKED = {  # after reaching the goal, and after a time limit of two steps
    "q-learning": ONE_STEP,
    "sarsa": ONE_STEP,
    "expected-sarsa": ONE_STEP,
    "dyna-q": ONE_STEP,
    "prioritized-sweeping": ONE_STEP,  # the newest step is the most urgent each time
    "double-q": ([3.75, 6.5, 7], [3.75, 6.5, 6]),  # one of the two tables moves
    "n-step-sarsa": ([2, 6, 8], [2, 5, 6]),  # targets −1 − ½ + ¼·6, then −1 + ½·10 or −1 + ½·6
    "sarsa-lambda": TRACED,
    "q-lambda": TRACED,
    "monte-carlo": ([2.5, 6, 8], [1.25, 3.5, 6]),  # returns 1, 4, 10, or −1.5, −1
}


def drive(run, *actions):
    for action in actions:
        run.drive(action)
    return run.trainer.last_step()


@pytest.mark.parametrize(("limit", "case"), [(100, 0), (3, 0), (2, 1)], ids=["ending", "both", "time limit"])
@pytest.mark.parametrize("algorithm", TABULAR)
def test_an_episode_gives_the_values_worked_by_hand(corridor, algorithm, limit, case):
    own = "agent.n=2", "agent.lambda=0.5", "agent.planning_steps=0"
    run = corridor(f"agent.algorithm={algorithm}", f"env.max_steps={limit}", *own)
    expected = run.q.copy()
    expected[:3, RIGHT] = WORKED[algorithm][case]
    run.advance(episodes=1)
    assert run.q.tolist() == expected.tolist()
    assert run.trainer.last_step().terminated == (case == 0)


@pytest.mark.parametrize("algorithm", ["sarsa", "n-step-sarsa", "sarsa-lambda"])
def test_sarsa_learns_from_the_action_that_it_then_takes(corridor, algorithm):
    taken = set()
    for seed in range(12):
        run = corridor(f"agent.algorithm={algorithm}", "agent.n=1", "exploration.epsilon=1", f"seed={seed}")
        drive(run, RIGHT)
        learned = run.q[0, RIGHT]
        run.advance(steps=1)
        step = run.trainer.last_step()
        assert step.committed
        assert learned == {LEFT: 2, DOWN: 1.5, RIGHT: 3.5, UP: 3}[step.action]
        taken.add(step.action)
    assert len(taken) >= 3


@pytest.mark.parametrize(("algorithm", "future"), [("q-learning", 8), ("expected-sarsa", 0.5 * 8 + 0.5 * 4)])
def test_exploring_counts_for_expected_sarsa_but_not_for_q_learning(corridor, algorithm, future):
    run = corridor(f"agent.algorithm={algorithm}", "exploration.epsilon=0.5")
    drive(run, RIGHT)
    assert run.q[0, RIGHT] == 4 + 0.5 * (-1 + 0.5 * future - 4)


def test_q_learning_chooses_after_its_update_and_sarsa_before(corridor):
    table = np.tile([1.0, 0, 0.9, 0], (4, 1))  # bumping left makes left the second best
    actions = {}
    for algorithm in "q-learning", "sarsa":
        run = corridor(f"agent.algorithm={algorithm}", table=table)
        run.advance(steps=2)
        actions[algorithm] = run.trainer.last_step().action
    assert actions == {"q-learning": RIGHT, "sarsa": LEFT}


def test_driving_overrides_sarsas_commitment(corridor):
    assert drive(corridor("agent.algorithm=sarsa"), RIGHT, RIGHT).why == record.DRIVEN
    step = drive(corridor("agent.algorithm=sarsa"), RIGHT, LEFT)
    assert (step.why, step.action, step.next_state) == (record.OVERRIDDEN, LEFT, 0)


def test_double_q_picks_with_one_table_and_values_with_the_other(corridor):
    learned = set()
    for seed in range(8):
        run = corridor("agent.algorithm=double-q", f"seed={seed}")
        run.trainer.rule.second.function.parameters[1] = [20, 0, -4, 0]
        drive(run, RIGHT)
        learned.add(
            (
                run.trainer.rule.first.function.parameters[0, RIGHT],
                run.trainer.rule.second.function.parameters[0, RIGHT],
            )
        )
    # The first picks right, worth −4 to the second. The second picks left, worth 2 to the first.
    assert learned == {(4 + 0.5 * (-1 - 2 - 4), 4), (4, 4 + 0.5 * (-1 + 1 - 4))}


@pytest.mark.parametrize(("algorithm", "value"), [("q-lambda", 3.5), ("sarsa-lambda", 3.5 - 0.375)])
def test_only_watkins_cuts_traces_at_an_exploring_step(corridor, algorithm, value):
    run = corridor(f"agent.algorithm={algorithm}", "agent.lambda=0.5")
    drive(run, RIGHT, UP)  # up stays in place, with an error of −1 + ½·8 − 6
    assert (run.q[0, RIGHT], run.q[1, UP]) == (value, 4.5)


@pytest.mark.parametrize("algorithm", ["q-lambda", "sarsa-lambda", "n-step-sarsa"])
def test_nothing_is_carried_over_a_time_limit(corridor, algorithm):
    run = corridor(f"agent.algorithm={algorithm}", "env.max_steps=2", "agent.n=3", "agent.lambda=1")
    drive(run, RIGHT, RIGHT)
    earlier = run.q[1].copy()
    drive(run, UP, UP)
    assert run.q[1].tolist() == earlier.tolist()


def test_a_revisited_cells_trace_is_replaced_not_added_to(corridor):
    run = corridor("agent.algorithm=sarsa-lambda", "agent.lambda=1", "agent.gamma=1")
    step = drive(run, UP, UP, RIGHT)
    assert step.updates[["action", "trace"]].tolist() == [(RIGHT, 1), (UP, 1)]


@pytest.mark.parametrize(("first_visit", "value"), [("true", -1.25), ("false", (-1.25 - 0.5) / 2)])
def test_monte_carlo_averages_the_first_visit_or_every_visit(corridor, first_visit, value):
    run = corridor("agent.algorithm=monte-carlo", "agent.alpha=1/n", f"agent.first_visit={first_visit}")
    assert len(drive(run, UP, UP, RIGHT, RIGHT).updates) == 0
    drive(run, RIGHT)
    assert run.q[0, UP] == value


def test_one_over_n_counts_each_cell_by_itself(corridor):
    run = corridor("agent.alpha=1/n")
    alphas = [drive(run, action).updates[0]["alpha"] for action in (UP, UP, DOWN, UP, DOWN)]
    assert alphas == [1, 1 / 2, 1, 1 / 3, 1 / 2]


def test_dyna_q_rehearses_the_only_step_that_it_knows(corridor):
    run = corridor("agent.algorithm=dyna-q", "agent.planning_steps=2")
    step = drive(run, RIGHT)
    assert step.updates["new"].tolist() == [3.5, 3.25, 3.125]
    assert step.updates["kind"].tolist() == [record.DIRECT, record.PLANNED, record.PLANNED]


def test_dyna_q_imagines_no_future_after_an_ending_but_one_after_a_time_limit(corridor):
    settings = "agent.algorithm=dyna-q", "agent.planning_steps=300"
    ended, cut_off = corridor(*settings), corridor(*settings, "env.max_steps=2")
    drive(ended, RIGHT, RIGHT, RIGHT)
    drive(cut_off, RIGHT, RIGHT)
    assert ended.q[:3, RIGHT] == pytest.approx([-1 + 0.5 * 6, 4, 10])  # the untried 6 stays best in cell 1
    assert cut_off.q[1, RIGHT] == pytest.approx(-1 + 0.5 * 6)


def test_dyna_q_plus_pays_for_time_since_an_action_was_tried(corridor):
    run = corridor("agent.algorithm=dyna-q", "agent.planning_steps=40", "agent.bonus=0.25")
    planned = drive(run, DOWN, UP, UP, UP).updates[1:]
    rewards = {int(update["action"]): update["reward"] for update in planned}
    assert rewards == {UP: -1, DOWN: -1 + 0.25 * math.sqrt(3), LEFT: 0.5, RIGHT: 0.5}
