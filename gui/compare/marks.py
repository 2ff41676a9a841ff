"""The colour and shape by which a variant is known in every chart. Colour is never the only cue."""

from typing import NamedTuple

from experiments.studies.ranking import Ranking
from gui.theme import theme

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


class Mark(NamedTuple):
    colour: str
    sign: str  # in text
    symbol: str  # the same in pyqtgraph


def marks_for(ranking: Ranking, chosen: int | None = None) -> dict[int, Mark]:
    """By variant. If there are more of those than marks, the best get them, and the chosen one."""
    drawn = list(ranking.order[: len(_SHAPES)])
    if chosen is not None and chosen not in drawn:
        drawn[-1] = chosen
    return {
        variant: Mark(colour, *shape)
        for variant, colour, shape in zip(sorted(drawn), theme.palette.series, _SHAPES, strict=False)
    }
