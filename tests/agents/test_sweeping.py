"""Prioritized sweeping, its queue, and the model of the last outcome."""

import numpy as np
import pytest

from agents.memory.learned_model import make_learned_model
from agents.memory.priority_queue import make_queue
from engine.protocols import Transition
from experiments.runs.snapshot import recorder_for

RIGHT = 2
CORRIDOR = 'env.map=["SFFG"]', "env.options.goal_reward=8", "agent.gamma=0.5", "agent.alpha=1"
SWEEPING = "agent.algorithm=prioritized-sweeping"


@pytest.mark.parametrize(
    ("planning", "values", "waiting"), [(5, [2, 4, 8], []), (2, [0, 4, 8], [[0, RIGHT]])]
)
def test_the_goals_value_sweeps_back_as_far_as_the_planning_steps_go(make_run, planning, values, waiting):
    run = make_run("tdlab/Grid-v0", *CORRIDOR, SWEEPING, f"agent.planning_steps={planning}", engine="python")
    for _ in range(3):
        run.drive(RIGHT)
    snapshot = recorder_for(run).take()
    assert run.q[:3, RIGHT].tolist() == values and snapshot.queue.tolist() == waiting
    assert ("Next of 1: state 0" if waiting else "queue is empty") in snapshot.explanation.remark


def test_the_queue_gives_each_cell_once_by_its_highest_priority():
    rng, queue, waiting = np.random.default_rng(0), make_queue(30), {}
    for _ in range(2000):
        if waiting and rng.random() < 0.4:
            first = max(waiting, key=waiting.get)
            assert queue.dequeue() == first
            del waiting[first]
        else:
            cell, priority = int(rng.integers(30)), rng.random()
            queue.enqueue(cell, priority)
            waiting[cell] = max(priority, waiting.get(cell, 0))
        assert queue.is_valid(None)


def test_on_ice_the_lists_of_predecessors_stay_true_and_a_looped_one_is_refused(make_run):
    run = make_run("FrozenLake-v1", SWEEPING, "agent.last_outcome=true", "episodes=50", engine="python")
    run.advance()
    lists = run.trainer.rule.predecessors
    assert lists.is_valid(None)
    lists.next_link[lists.first_link[0]] = lists.first_link[0]
    assert not lists.is_valid(None)


@pytest.mark.parametrize(("last_only", "expected"), [(False, (2, 25)), (True, (5, 40))])
def test_the_model_averages_outcomes_or_keeps_the_last(make_run, last_only, expected):
    q = make_run("tdlab/Grid-v0", *CORRIDOR, engine="python").trainer.rule.q
    q.function.parameters[1:3, 0] = 20, 40
    model = make_learned_model(4, 4, last_only)
    for reward, successor in (1, 1), (1, 1), (1, 1), (5, 2):
        model.remember(Transition(0, RIGHT, reward, successor, False, False, 1.0))
    assert model.expect(q, 0, RIGHT) == pytest.approx(expected)
