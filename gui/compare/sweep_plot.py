"""A score against a varied number: one line, or a line for each variant of a parameter study."""

import html
import math
from typing import Any

import numpy as np
import pyqtgraph as pg

from engine.arrays import Floats
from experiments.studies.lines import SweepLine, places_of
from experiments.studies.measures import SCORES
from experiments.studies.ranking import Ranking
from experiments.wording import number
from gui.compare.curves_plot import HUGE, key_entry, spell_ticks
from gui.compare.variant_styles import VariantStyle, style_of
from gui.widgets.plot import DASHED, SOLID, Plot, name_axis, pen
from gui.widgets.theme import theme

MARGIN = 0.06  # of the axis, at each end
TICK_GAPS = 0.16, 0.085  # the least share of the axis between two labels: in a narrow plot, and a wide one


def _tick(value: float, logarithmic: bool) -> str:
    halved = logarithmic and 0 < value < 1 and math.log2(value).is_integer()
    return f"1/{round(1 / value)}" if halved else number(value)


def _score_range(
    ends: Floats, means: Floats, lower_is_better: bool, whole: bool
) -> tuple[float, float, bool]:
    """Unless `whole`, a few dreadful points may not flatten the rest. Also: whether there are such."""
    if not len(means):
        return 0.0, 1.0, False
    low, high, best = ends.min(), ends.max(), means.min() if lower_is_better else means.max()
    reach = 2 * np.quantile(np.abs(means - best), 0.75)
    wild = bool(len(means) >= 8 and reach > 0 and high - low > 2 * reach)
    if wild and not whole:
        low, high = max(low, best - reach), min(high, best + reach)
    room = 0.1 * (high - low) or 0.5
    return low - room, high + room, wild


class SweepPlot(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.title.hide()
        self.item.disableAutoRange()
        self.has_wild_points = False
        self.lines: list[tuple[Any, Any, Any]] = []  # a curve, its intervals and its marks

    def _line(self, slot: int) -> tuple[Any, Any, Any]:
        if slot == len(self.lines):
            points = pg.ScatterPlotItem(useCache=False, antialias=True)
            points.setZValue(1)
            self.item.addItem(points)
            self.lines.append((self.add_curve(), self.add_curve(), points))
        return self.lines[slot]

    def show_scores(
        self, ranking: Ranking, lines: list[SweepLine], marks: dict[int, VariantStyle], whole: bool = False
    ) -> None:
        """A lone line's points are marked like their variants' curves."""
        values = np.unique(np.concatenate([line.values for line in lines]))
        places, remark = places_of(values)
        alone, all_ends, all_means = len(lines) == 1, [], []
        plain = VariantStyle(theme.palette.muted, "", "o")
        for slot, line in enumerate(lines):
            (curve, whiskers, points), style = self._line(slot), plain if alone else style_of(slot)
            x = places[np.searchsorted(values, line.values)] if line.values else np.array([0.0, 1.0])
            variants = line.variants if line.values else line.variants * 2
            mean, margin = np.array([ranking.standings[variant].value for variant in variants]).T
            known = np.abs(mean) < HUGE
            mean, margin = np.where(known, mean, np.nan), np.where(margin < HUGE, margin, 0.0)
            ends = np.stack([mean - margin, mean + margin], axis=1)[known].ravel()
            stroke = pen(style.colour, 1.2 if alone else 1.8, SOLID if line.values else DASHED)
            curve.setData(x, mean, pen=stroke, connect="finite")
            stroke = pen(theme.palette.ink if alone else style.colour, 1.4)
            whiskers.setData(np.repeat(x[known], 2), ends, pen=stroke, connect="pairs")
            spots = []
            for index in np.flatnonzero(known).tolist():
                sign = marks.get(variants[index], plain) if alone else style
                size = theme.pixels(5 if sign is plain else 11 if alone else 8)
                spots.append(
                    {
                        "pos": (x[index], mean[index]),
                        "symbol": sign.symbol,
                        "brush": sign.colour,
                        "size": size,
                    }
                )
            points.setData(spots, pen=None)
            all_ends.append(ends)
            all_means.append(mean[known])
        for slot, parts in enumerate(self.lines):
            for part in parts:
                part.setVisible(slot < len(lines))
        low, high, self.has_wild_points = _score_range(
            np.concatenate(all_ends), np.concatenate(all_means), ranking.lower_is_better, whole or alone
        )
        self.has_wild_points &= not alone
        self.item.vb.setRange(xRange=(-MARGIN, 1 + MARGIN), yRange=(low, high), padding=0)
        spell_ticks(self, "left", SCORES[ranking.score].is_share)
        self._label(lines, values, places, remark)

    def _label(self, lines: list[SweepLine], values: Floats, places: Floats, remark: str) -> None:
        ticks: list[tuple[float, str]] = []
        for place, value in zip(places.tolist(), values.tolist(), strict=True):
            if not ticks or place - ticks[-1][0] >= TICK_GAPS[len(lines) > 1]:
                ticks.append((place, _tick(value, remark == "logarithmic")))
        self.item.getAxis("bottom").setTicks([ticks])
        titles = list(dict.fromkeys(line.title for line in lines if line.title))
        name_axis(self, ", ".join(titles) + f" ({remark})" * bool(remark))
        entries = [
            key_entry(style_of(slot), line.name) + html.escape(f" ({line.title})") * (len(titles) > 1)
            if line.title
            else key_entry(style_of(slot), line.name)
            for slot, line in enumerate(lines)
        ]
        self.key.setText(" &nbsp; ".join(entries))
        self.key.setVisible(len(lines) > 1)
