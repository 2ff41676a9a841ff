import numpy as np

from gui.scenes.drawing.numerals import difference, rough, short, signed


def test_numbers_are_short_and_never_rounded_to_nothing():
    values = 0.0, 0.524, 0.004, 3e-5, -0.5, -7.46, 12.34, -13.0, 99.99, -100.0, 1234.0, 5e20, np.nan, -np.inf
    assert " ".join(map(short, values)) == "0 0.52 .004 3e–5 –.50 –7.5 12.3 –13 100 –100 1.2k 5e20 NaN –∞"
    assert [signed(value) for value in (1.0, -100.0, 0.0, 0.25, 1.5)] == ["+1", "–100", "0", "+.25", "+1.50"]


def test_a_cell_tells_a_tiny_value_from_zero_without_an_exponent():
    values = 0.0, 2e-13, -2e-13, 9e-4, 0.001, -0.004, np.nan
    assert " ".join(map(rough, values)) == "0 ≈0 ≈0 ≈0 .001 –.004 NaN"


def test_a_difference_is_as_wide_above_zero_as_below():
    values = 5.68, -5.68, 0.25, -0.25, 12.3, 3e-7, 0.0, np.inf
    assert " ".join(map(difference, values)) == "+5.7 –5.7 +.25 –.25 +12 ≈0 0 +∞"
