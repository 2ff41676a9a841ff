"""What the lessons on the Bellman equation and policy iteration say in words."""

import numpy as np
import pytest

from experiments.config.reading import load
from experiments.lessons.format import Position
from experiments.lessons.positions import sweep_at
from experiments.runs.run import Run

A, B = 1, 3


def at(preset, *settings, **position):
    return sweep_at(Run(load(preset, settings), "python"), Position(**position))


def heading_for_b(gamma):
    """The cells from which some way along the arrows meets B before A."""
    policy = at("gridworld", f"agent.gamma={gamma}", at="last sweep").policy
    successor, cells = Run(load("gridworld"), "python").spec.model.successor[..., 0], {B}
    for _ in range(25):
        cells |= {s for s in range(25) if s != A and cells & set(successor[s, policy[s]].tolist())}
    return cells - {B}


def test_a_is_worth_less_than_it_pays_at_random_and_a_geometric_series_at_best():
    values = at("gridworld", at="last sweep", method="policy-evaluation").values
    assert values[A] < 10 and values[B] > 5
    assert at("gridworld", at="last sweep").values[A] == pytest.approx(10 / (1 - 0.9**5), abs=1e-4)


def test_more_cells_go_by_way_of_b_when_the_agent_is_impatient():
    assert heading_for_b(0.9) == {4} and {4, 8} <= heading_for_b(0.5)


def test_one_improvement_solves_the_small_gridworld():
    first, second = (
        at("small-gridworld", at="improvement", nth=n, method="policy-iteration") for n in (1, 2)
    )
    assert second.last and np.array_equal(first.policy, second.policy) and second.values[3] == -3


def test_sweeps_in_place_end_at_the_same_values_sooner():
    two, one = (
        at("small-gridworld", at="last sweep", method="policy-evaluation", in_place=on)
        for on in (False, True)
    )
    assert one.number < two.number and one.values == pytest.approx(two.values, abs=1e-4)
