"""The colour and shape by which a variant is known in every chart. Colour is never the only cue."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from experiments.studies.lines import SweepLine, lines_of
from experiments.studies.ranking import Ranking
from experiments.studies.study import Study, SweepAxis
from gui.widgets.theme import theme

MOST_MARKS = 12
PICKS = 4  # of the user's latest selections, which keep their marks
_SHAPES = (
    ("●", "o"),
    ("■", "s"),
    ("▲", "t1"),
    ("◆", "d"),
    ("▼", "t"),
    ("★", "star"),
    ("✚", "+"),
    ("◀", "t3"),
)


class VariantStyle(NamedTuple):
    colour: str
    sign: str  # in text
    symbol: str  # the same in pyqtgraph


def style_of(slot: int) -> VariantStyle:
    """When the colours come round again, each meets another shape."""
    colours = theme.palette.series
    return VariantStyle(colours[slot % len(colours)], *_SHAPES[(slot + slot // len(colours)) % len(_SHAPES)])


def _styles_of_lines(
    ranking: Ranking, lines: list[SweepLine], picked: Sequence[int]
) -> dict[int, VariantStyle]:
    """In their lines' colours. Of many, only one a line: its best, unless the user selected another."""
    if len(ranking.order) <= len(_SHAPES):
        return {
            variant: style_of(slot + place)._replace(colour=style_of(slot).colour)
            for slot, line in enumerate(lines)
            for place, variant in enumerate(line.variants)
        }
    wanted = *picked, *ranking.order
    return {
        next(variant for variant in wanted if variant in line.variants): style_of(slot)
        for slot, line in enumerate(lines)
    }


def _sweep_ends(axes: tuple[SweepAxis, ...]) -> list[int]:
    """The variants at the corners of the sweep: a number's least and most, or else its first and last."""
    ends = []
    for axis in axes:
        values = [float(text) for text in axis.labels] if axis.is_numeric else range(len(axis.labels))
        ends.append(sorted({int(np.argmin(values)), int(np.argmax(values))}))
    shape = [len(axis.labels) for axis in axes]
    return [int(np.ravel_multi_index(corner, shape)) for corner in product(*ends)] if axes else []


def styles_for(ranking: Ranking, study: Study, picked: Sequence[int] = ()) -> dict[int, VariantStyle]:
    """By variant. `picked` are the user's selections, the newest first.

    With more variants than marks, those go to what a study is asked about: the selected, the best, the
    worst and the ends of the sweep. The rest are spread over the ranking.
    """
    if len(lines := lines_of(study)) > 1:
        return _styles_of_lines(ranking, lines, picked)
    scored = ranking.scored
    spread = scored[:: max(1, len(scored) // 4)]
    wanted = (
        *[*picked, 0][:PICKS],
        *scored[:1],
        *scored[-1:],
        *_sweep_ends(study.axes),
        *spread,
        *ranking.order,
    )
    drawn = sorted(list(dict.fromkeys(wanted))[:MOST_MARKS])
    return {variant: style_of(slot) for slot, variant in enumerate(drawn)}
