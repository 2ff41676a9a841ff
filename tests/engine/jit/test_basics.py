"""Compiled code must do what Python does with the same source."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.compilable import compilable_function
from engine.jit.compiler import compiled

SMALL = st.integers(-9, 9)


def count(start, stop, step):
    seen = 0
    for outer in range(start, stop, step):
        for inner in range(stop):
            seen = (3 * seen + outer + inner) % 1_000_003
        for inner in range(start, outer):
            seen += inner
    return seen


@given(SMALL, SMALL, SMALL.filter(bool))
def test_loops_count_as_pythons_do(start, stop, step):
    assert compiled(count, 0, 0, 1)(start, stop, step) == count(start, stop, step)


def test_a_step_of_zero_is_refused():
    with pytest.raises(ValueError, match="must not be zero"):
        compiled(count, 0, 0, 1)(1, 2, 0)


def shuffle(box, i, j, k):
    box[i, j, k] += len(box) + box[-1, np.uint32(1), k]
    box[i][j, k] *= 2
    box[:, j][i, k] -= box[0, 0][k] / 4  # not contiguous


@given(st.integers(-2, 1), st.integers(-3, 2), st.integers(-4, 3))
def test_indices_reach_the_cells_that_numpys_do(i, j, k):
    ours, numpys = np.arange(24.0).reshape(2, 3, 4), np.arange(24.0).reshape(2, 3, 4)
    compiled(shuffle, ours, 0, 0, 0)(ours, i, j, k)
    shuffle(numpys, i, j, k)
    assert ours.tolist() == numpys.tolist()


def extremes(x, y, n):
    return min(x, y), max(x, y), max(n, x), min(n, 3), int(n / 2), int(x < y)


@given(st.floats(), st.floats(), SMALL)
def test_min_max_and_int_agree_with_pythons_also_on_nan(x, y, n):
    np.testing.assert_array_equal(compiled(extremes, 0.0, 0.0, 0)(x, y, n), extremes(x, y, n))


@compilable_function
def refuse(x):
    if x < 0:
        raise ValueError("below zero")


@compilable_function
def double(x):
    refuse(x)
    return 2 * x


def write_double(x, out):
    out[0] = double(x)


def test_an_exception_passes_through_every_caller():
    out = np.zeros(1)
    kernel = compiled(write_double, 0, out)
    kernel(4, out)
    with pytest.raises(ValueError, match="below zero"):
        kernel(-1, out)
    assert out[0] == 8


@compilable_function
def unless_negative(x):
    return None if x < 0 else x


def rarer_forms(x):
    try:
        doubled = double(x)
    except Exception:
        doubled = 99
    return doubled, max(x > 1, x > 5), max(0.5, x > 1), min(1, x, 0.5), min((x, 2)), is_missing(x)


@compilable_function
def is_missing(x):
    return unless_negative(x) is None


@given(SMALL)
def test_what_has_no_short_form_is_left_to_numba(x):
    assert compiled(rarer_forms, 0)(x) == rarer_forms(x)
