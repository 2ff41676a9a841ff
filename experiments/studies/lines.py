"""A parameter study's variants as lines: a score against one varied number, on an axis that suits it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from experiments.studies.study import Study, SweepAxis, own_sweeps

MOST_LINES = 12
CROWDED = 1 / 60  # of an axis: values closer than this cannot be told apart


class SweepLine(NamedTuple):
    name: str  # empty for a study's only line
    title: str  # of the number that it varies
    values: tuple[float, ...]  # rising; empty for a variant that varies nothing, which is a level
    variants: tuple[int, ...]  # at those values


def _line(name: str, axis: SweepAxis, variants: Sequence[int]) -> SweepLine:
    values, ordered = zip(*sorted(zip(map(float, axis.labels), variants, strict=True)), strict=True)
    return SweepLine(name, axis.title, values, ordered)


def _has_fractions(axis: SweepAxis) -> bool:
    return axis.is_numeric and not all(float(label).is_integer() for label in axis.labels)


def _of_variants(study: Study) -> list[SweepLine]:
    lines, first = [], 0
    for name, axis in own_sweeps(study.draft):
        variants = range(first, first := first + (len(axis.labels) if axis else 1))
        lines.append(_line(name, axis, variants) if axis else SweepLine(name, "", (), tuple(variants)))
    fits = first == len(study.variants) and any(line.values for line in lines)
    return lines if fits else []


def lines_of(study: Study) -> list[SweepLine]:
    """None unless a number is varied, alone or under a few variants, words or counts."""
    if not study.axes:
        return _of_variants(study)
    axes = [axis for axis in study.axes if len(axis.labels) > 1]
    numeric = [axis for axis in axes if axis.is_numeric]
    fractional = list(filter(_has_fractions, numeric))
    if not numeric or len(axes) > 2 or len(fractional) == 2:
        return []
    across = (fractional or numeric)[-1]
    if len(axes) == 1:
        return [_line("", across, range(len(across.labels)))]
    grid = np.arange(len(study.variants)).reshape([len(axis.labels) for axis in axes])
    other, rows = (axes[0], grid) if across is axes[1] else (axes[1], grid.T)
    names = [f"{other.title} = {label}" if other.is_numeric else label for label in other.labels]
    lines = [_line(name, across, row) for name, row in zip(names, rows.tolist(), strict=True)]
    return lines if len(lines) <= MOST_LINES else []


def places_of(values: Floats) -> tuple[Floats, str]:
    """Where rising values stand from 0 to 1, and a remark on the axis unless it is linear."""
    if len(values) < 2:
        return np.full(len(values), 0.5), ""

    def shares(numbers: Floats) -> Floats:
        return np.asarray((numbers - numbers[0]) / (numbers[-1] - numbers[0]))

    linear = shares(values)
    if values[0] > 0 and values[-1] >= 8 * values[0]:
        logarithmic = shares(np.log(values))
        if np.diff(logarithmic).max() < np.diff(linear).max():
            return logarithmic, "logarithmic"
    if values[0] <= 0 and np.diff(linear).max() > 0.5 and np.diff(linear).min() < CROWDED:
        return np.linspace(0, 1, len(values)), "not to scale"  # 0 has no logarithm
    return linear, ""
