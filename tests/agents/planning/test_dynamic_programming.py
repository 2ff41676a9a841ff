"""Sutton and Barto's chapters 3 and 4, by their presets."""

from fractions import Fraction
from itertools import islice

import numpy as np
import pytest

from agents.planning.optimum import solve
from engine.errors import InputError
from experiments.analysis.evaluation import Evaluator
from experiments.config.reading import load
from experiments.runs.planning import sweeps_on
from experiments.runs.run import Run


def sweeps(preset, method, *settings, in_place=False):
    run = Run(load(preset, settings), "python")
    return sweeps_on(run, method, run.gamma, in_place)


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize(
    ("preset", "method", "first"),
    [
        ("gridworld", "policy-evaluation", [3.3, 8.8, 4.4, 5.3, 1.5]),
        ("gridworld", "value-iteration", [22.0, 24.4, 22.0, 19.4, 17.5]),
        ("gridworld", "policy-iteration", [22.0, 24.4, 22.0, 19.4, 17.5]),
        ("small-gridworld", "policy-evaluation", [0, -14, -20, -22]),
        ("small-gridworld", "policy-iteration", [0, -1, -2, -3]),
        ("recycling-robot", "policy-evaluation", [20.8, 17.7]),
        ("recycling-robot", "value-iteration", [31.5, 28.3]),
    ],
)
def test_planning_ends_at_the_published_values(preset, method, first, in_place):
    *_, last = sweeps(preset, method, in_place=in_place)
    assert last.remark.startswith("Done") and last.values[: len(first)].round(1).tolist() == first


def test_two_arrays_read_the_last_sweep_and_one_reads_this_one():
    *_, second = islice(sweeps("small-gridworld", "policy-evaluation"), 2)
    assert second.values[:4].tolist() == [0, -1.75, -2, -2]
    first = next(sweeps("small-gridworld", "policy-evaluation", in_place=True))
    assert first.values[:6].tolist() == [0, -1, -1.25, -1.3125, -1, -1.5]


def test_values_without_a_limit_are_not_called_done():
    *_, last = sweeps("gridworld", "value-iteration", "agent.gamma=1")
    assert last.last and last.remark.startswith("Stopped") and "discount" in last.remark


def test_the_car_rental_improves_four_times_from_never_moving():
    stages = [sweep for sweep in sweeps("car-rental", "policy-iteration") if sweep.ends_stage]
    assert [sweep.kind for sweep in stages] == ["evaluate", "improve"] * 5
    assert stages[0].policy[:, 5].all() and stages[0].policy.sum() == 441
    assert stages[1].values is stages[0].values and (stages[-1].policy == stages[-3].policy).all()
    values, moves = stages[-1].values.reshape(21, 21), stages[-1].policy.argmax(axis=1).reshape(21, 21) - 5
    assert values.diagonal()[::10] == pytest.approx([421.414, 574.948, 636.990], abs=1e-3)
    assert (moves[20, 0], moves[0, 20]) == (5, -4)


def test_a_car_rental_needs_a_discount():
    with pytest.raises(InputError, match="Lower γ"):
        load("car-rental", ["agent.gamma=1"])


def test_a_gambler_is_judged_by_winnings_and_not_by_haste():
    assert Evaluator(load("gambler")).objective().measure == "reward"


def bold_play(target, heads):
    """Exactly, by following each capital's stakes until they repeat. It is optimal for an unfair coin."""
    values = {0: Fraction(0), target: Fraction(1)}
    for start in range(1, target):
        capital, won, weight, met = start, Fraction(0), Fraction(1), {}
        while capital not in values and capital not in met:
            met[capital] = won, weight
            if 2 * capital <= target:
                capital, weight = 2 * capital, weight * heads
            else:
                capital, won, weight = 2 * capital - target, won + weight * heads, weight * (1 - heads)
        then = values[capital] if capital in values else (won - met[capital][0]) / (met[capital][1] - weight)
        values[start] = won + weight * then
    return values


def test_the_gambler_is_shown_exactly_the_stakes_that_tie():
    heads = Fraction(2, 5)
    exact = bold_play(100, heads)
    *_, last = sweeps("gambler", "value-iteration")
    assert last.values[[25, 50, 75]] == pytest.approx([0.16, 0.4, 0.64])
    solved = solve(Run(load("gambler"), "python").spec.model, 1.0)
    for n in range(1, 100):
        stakes = range(1, min(n, 100 - n) + 1)
        best = [s for s in stakes if heads * exact[n + s] + (1 - heads) * exact[n - s] == exact[n]]
        for found in last.policy, solved.best:
            assert (np.flatnonzero(found[n]) + 1).tolist() == best
    assert (np.flatnonzero(last.policy[51]) + 1).tolist() == [1, 49]
