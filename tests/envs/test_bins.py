import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InputError
from engine.rng import seeded_rngs
from envs.variables import Variable, make_bins


@pytest.mark.parametrize(
    ("observation", "box"), [((0, 0, 0, 0), 82), ((0, 0, -0.15, 0), 73), ((9,) * 4, 161)]
)
def test_cart_poles_boxes_count_with_the_last_variable_fastest(describe, observation, box):
    cart_pole = describe("CartPole-v1")
    assert cart_pole.table_shape == (162, 2)
    assert cart_pole.own_env(seeded_rngs(0).env).observe(*observation) == box


numbers = st.floats(-50, 50, width=32)


@given(st.lists(numbers, unique=True, max_size=15).map(sorted), st.lists(numbers, max_size=10))
def test_a_value_on_an_edge_goes_up_and_one_outside_goes_to_the_end(edges, values):
    bins = make_bins((Variable("v", "v", edges=tuple(edges)),))
    for value in [*values, *edges, -1e30, 1e30]:
        assert bins.bin_of(0, value) == sum(value >= edge for edge in edges)


def test_what_is_binned_is_the_float32_that_gymnasium_reports():
    assert make_bins((Variable("v", "v", edges=(0.5,)),)).bin_of(0, 0.5 - 1e-12) == 1


def test_even_bins_and_both_units_of_angle_give_their_edges(describe):
    bins = "env.bins={x={low=-2, high=2, count=4}, theta_rad=[0.1], theta_dot_deg=[90]}"
    x, _, angle, spin = describe("CartPole-v1", bins).variables
    assert (x.edges, angle.edges, spin.edges) == ((-1, 0, 1), (0.1,), (math.pi / 2,))


def test_one_part_of_default_even_bins_can_be_set(describe):
    position, _ = describe("MountainCar-v0", "env.bins.position.count=3").variables
    assert np.allclose(position.edges, [-0.6, 0])


@pytest.mark.parametrize(
    ("bins", "words"),
    [
        ("{theta=[0]}", "an angle needs its unit"),
        ("{theta_deg=[0], theta_rad=[0]}", "not both"),
        ("{xdot=[0]}", "Did you mean x_dot"),
        ("{x=[1, 1]}", "edges must rise"),
        ("{x={low=1, high=1, count=3}}", "high must be above low"),
        ("{x={low=0, high=1, count=4000}, x_dot={low=0, high=1, count=4000}}", "5,000,000"),
        ("{x={low=0, high=1, count=50000}}", "5,000,000"),
    ],
)
def test_bad_bins_are_refused_with_the_cause(describe, bins, words):
    with pytest.raises(InputError, match=words):
        describe("CartPole-v1", f"env.bins={bins}")
