"""The colour and shape by which a variant is known in every chart. Colour is never the only cue."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from experiments.studies.ranking import Ranking
from experiments.studies.study import SweepAxis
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


def _sweep_ends(axes: tuple[SweepAxis, ...]) -> list[int]:
    """The variants at the corners of the sweep: a number's least and most, or else its first and last."""
    ends = []
    for axis in axes:
        values = [float(text) for text in axis.labels] if axis.is_numeric else range(len(axis.labels))
        ends.append(sorted({int(np.argmin(values)), int(np.argmax(values))}))
    shape = [len(axis.labels) for axis in axes]
    return [int(np.ravel_multi_index(corner, shape)) for corner in product(*ends)] if axes else []


def styles_for(
    ranking: Ranking, axes: tuple[SweepAxis, ...], picked: Sequence[int] = ()
) -> dict[int, VariantStyle]:
    """By variant. `picked` are the user's selections, the newest first.

    With more variants than marks, those go to what a study is asked about: the selected, the best, the
    worst and the ends of the sweep. The rest are spread over the ranking.
    """
    scored = ranking.scored
    spread = scored[:: max(1, len(scored) // 4)]
    wanted = *picked[:PICKS], *scored[:1], *scored[-1:], *_sweep_ends(axes), *spread, *ranking.order
    drawn = sorted(list(dict.fromkeys(wanted))[:MOST_MARKS])
    colours = theme.palette.series
    # When the colours come round again, each meets another shape.
    return {
        variant: VariantStyle(
            colours[slot % len(colours)], *_SHAPES[(slot + slot // len(colours)) % len(_SHAPES)]
        )
        for slot, variant in enumerate(drawn)
    }
