"""The chart of a study's scores: bars, or for a sweep the score against the setting, or a heat map."""

import numpy as np
import pyqtgraph as pg
from PyQt6.QtWidgets import QStackedWidget

from experiments.studies.measures import SCORES
from experiments.studies.ranking import Ranking
from experiments.studies.study import SweepAxis
from gui.compare.bar_chart import BarChart
from gui.compare.curves_plot import name_axis, spell_ticks
from gui.compare.heat_map import HeatMap
from gui.compare.variant_styles import VariantStyle
from gui.widgets.plot import Plot, pen
from gui.widgets.theme import theme

MOST_TICKS = 6


class SweepPlot(Plot):
    """The values stand evenly apart, since people try them on any scale."""

    def __init__(self) -> None:
        super().__init__()
        self.title.hide()
        self.item.disableAutoRange()
        self.line, self._whiskers = self.add_curve(), self.add_curve()
        self._points = pg.ScatterPlotItem(useCache=False, antialias=True)
        self.item.addItem(self._points)

    def show_scores(self, ranking: Ranking, axis: SweepAxis, marks: dict[int, VariantStyle]) -> None:
        order = np.argsort([float(text) for text in axis.labels]).tolist()
        mean, margin = np.array([ranking.standings[variant].value for variant in order]).T
        x, margin, known = np.arange(len(order), dtype=np.float64), np.nan_to_num(margin), np.isfinite(mean)
        ends = np.stack([mean - margin, mean + margin], axis=1)[known].ravel()
        self.line.setData(x, mean, pen=pen(theme.palette.muted, 1.2), connect="finite")
        self._whiskers.setData(np.repeat(x[known], 2), ends, pen=pen(theme.palette.ink, 1.4), connect="pairs")
        plain = VariantStyle(theme.palette.muted, "", "o")
        signs = [marks.get(variant, plain) for variant, has in zip(order, known, strict=True) if has]
        self._points.setData(
            [
                {
                    "pos": place,
                    "symbol": m.symbol,
                    "brush": m.colour,
                    "size": theme.pixels(5 if m is plain else 11),
                }
                for place, m in zip(zip(x[known], mean[known], strict=True), signs, strict=True)
            ],
            pen=None,
        )
        ticks = [(place, axis.labels[variant]) for place, variant in enumerate(order)]
        self.item.getAxis("bottom").setTicks([ticks[:: -(-len(ticks) // MOST_TICKS)]])
        low, high = (ends.min(), ends.max()) if len(ends) else (0.0, 1.0)
        room = 0.1 * (high - low) or 0.5
        self.item.vb.setRange(xRange=(-0.5, len(order) - 0.5), yRange=(low - room, high + room), padding=0)
        spell_ticks(self, "left", SCORES[ranking.score].is_share)
        name_axis(self, axis.title)


class ScoreChart(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bars, self.sweep, self.heat_map = BarChart(), SweepPlot(), HeatMap()
        for chart in self.bars, self.sweep, self.heat_map:
            self.addWidget(chart)
        self.setAccessibleName("Chart of the scores")

    def show_scores(
        self, ranking: Ranking, axes: tuple[SweepAxis, ...], marks: dict[int, VariantStyle]
    ) -> None:
        axes = tuple(axis for axis in axes if len(axis.labels) > 1)
        if len(axes) == 2:
            self.heat_map.show_scores(ranking, axes)
            self.setCurrentWidget(self.heat_map)
        elif len(axes) == 1 and axes[0].is_numeric:
            self.sweep.show_scores(ranking, axes[0], marks)
            self.setCurrentWidget(self.sweep)
        else:
            self.bars.show_scores(ranking, marks)
            self.setCurrentWidget(self.bars)
        self.setAccessibleDescription(ranking.verdict)
