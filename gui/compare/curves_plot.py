"""One measure over the run: a mean curve with its 95% band for each variant."""

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPolygonF

from engine.arrays import Floats
from experiments.studies.measures import MEASURES
from experiments.studies.results import Curve, Results
from experiments.wording import number
from gui.compare.variant_styles import VariantStyle
from gui.widgets.plot import Axis, Plot, name_axis, pen
from gui.widgets.theme import theme

HUGE = 1e100  # beyond this, painting overflows
NAME_LETTERS = 36
NAMED_HIDDEN = 2  # of the variants without a curve; the rest are counted


def _usual_band(curve: Curve) -> tuple[Floats, Floats]:
    """Without the widest points: where only two seeds have an episode, a margin is a dozen times the rest."""
    known = np.isfinite(curve.high)
    margins = curve.high[known] - curve.mean[known]
    most = np.quantile(margins, 0.97, method="higher") if len(margins) else 0.0
    return np.maximum(curve.low, curve.mean - most), np.minimum(curve.high, curve.mean + most)


def value_range(curves: list[Curve], whole: bool) -> tuple[float, float, bool]:
    """Unless `whole`, a blundering start may not flatten all that follows. Also: whether there is one."""

    def extent(skipped: float) -> Floats:
        parts = [edge[int(len(edge) * skipped) :] for c in curves for edge in (c.mean, *_usual_band(c))]
        values = np.concatenate([np.zeros(0), *parts])
        values = values[np.abs(values) < HUGE]
        return np.array([values.min(), values.max()] if len(values) else [0.0, 1.0])

    (low, high), (late_low, late_high) = extent(0), extent(0.1)
    room = 1.5 * max(late_high - late_low, abs(late_low), abs(late_high))
    wild = bool(room > 0 and high - low > 2 * room)
    if wild and not whole:
        low, high = max(low, late_low - room / 2), min(high, late_high + room)
    return (low, high, wild) if high > low else (low - 0.5, high + 0.5, wild)


def spell_ticks(plot: Plot, side: str, is_share: bool = False) -> None:
    def spell(values: list[float], *others: float) -> list[str]:
        rounded = [round(value, 12) for value in values]
        if side == "left" and 1e5 <= max(map(abs, rounded), default=0) < 1e9:  # too long for its margin
            return Axis.tickStrings(axis, values, *others)
        return [
            f"{100 * value:g}%" if is_share else number(value, 4 if abs(value) < 1000 else 3)
            for value in rounded
        ]

    axis = plot.item.getAxis(side)
    axis.tickStrings, axis.picture = spell, None
    if side == "left":
        axis.setWidth(theme.pixels(54))


def key_entry(mark: VariantStyle, name: str) -> str:
    name = html.escape(name if len(name) <= NAME_LETTERS else f"{name[: NAME_LETTERS - 1]}…")
    unbroken = name.replace(" ", "&nbsp;").replace("-", "-&#8288;")  # the word joiner
    return f'<span style="color:{mark.colour}">{mark.sign}</span>&nbsp;{unbroken}'


class _Band(pg.GraphicsObject):
    """Filled in short strips and without antialiasing: one jagged polygon takes a hundred times as long."""

    STRIP = 16

    def __init__(self) -> None:
        super().__init__()
        self._strips: list[QPolygonF] = []
        self._colour, self._bounds = QColor(), QRectF()

    def fill(self, x: Floats, low: Floats, high: Floats, colour: str) -> None:
        self.prepareGeometryChange()
        known = np.isfinite(low) & np.isfinite(high)
        x, low, high = x[known], low[known].clip(-HUGE, HUGE), high[known].clip(-HUGE, HUGE)
        parts = [slice(first, first + self.STRIP + 1) for first in range(0, len(x) - 1, self.STRIP)]
        outlines = [
            (np.concatenate([x[p], x[p][::-1]]), np.concatenate([low[p], high[p][::-1]])) for p in parts
        ]
        self._strips = [pg.functions.arrayToQPolygonF(*outline) for outline in outlines]
        self._bounds = QRectF(QPointF(x[0], low.min()), QPointF(x[-1], high.max())) if parts else QRectF()
        self._colour = QColor(colour)
        self._colour.setAlpha(80 if theme.palette.dark else 50)
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self._colour)
        for strip in self._strips:
            painter.drawPolygon(strip)


class CurvesPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Learning curves")
        self.item.disableAutoRange()
        self.has_wild_start = False
        self.lines: list[tuple[_Band, Any, Any]] = []  # a band, a curve and its marks

    def _line(self, slot: int) -> tuple[_Band, Any, Any]:
        if slot == len(self.lines):
            band = _Band()
            signs = pg.ScatterPlotItem(useCache=False, antialias=True)  # cached ones blur in SVG
            band.setZValue(-1)
            signs.setZValue(1)
            self.item.addItem(band)
            self.item.addItem(signs)
            self.lines.append((band, self.add_curve(), signs))
        return self.lines[slot]

    def show_curves(
        self,
        results: Results,
        measure: str,
        against: str,
        marks: dict[int, VariantStyle],
        whole: bool = False,
    ) -> None:
        curves = {variant: curve for variant in marks if (curve := results.outcomes[variant].curve(measure))}
        for slot, (variant, curve) in enumerate(curves.items()):
            (band, line, signs), mark = self._line(slot), marks[variant]
            x, y = curve.along(against), np.where(np.abs(curve.mean) < HUGE, curve.mean, np.nan)
            band.fill(x, curve.low, curve.high, mark.colour)
            line.setData(x, y, pen=pen(mark.colour, 1.8), connect="finite")
            at = ((np.arange(4) + (slot + 1) / (len(curves) + 1)) * len(x) / 4).astype(np.int64)
            at = at[np.isfinite(y[at])]
            outline = pen(theme.palette.panel, 1)
            signs.setData(
                x[at], y[at], symbol=mark.symbol, size=theme.pixels(10), brush=mark.colour, pen=outline
            )
        for slot, parts in enumerate(self.lines):
            for part in parts:
                part.setVisible(slot < len(curves))
        low, high, self.has_wild_start = value_range(list(curves.values()), whole)
        end, margin = max((c.along(against)[-1] for c in curves.values()), default=1), 0.05 * (high - low)
        self.item.vb.setRange(xRange=(0, end), yRange=(low - margin, high + margin), padding=0)
        spell_ticks(self, "left", MEASURES[measure].is_share)
        spell_ticks(self, "bottom")
        name_axis(self, "Episodes" if against == "episodes" else "Steps, on average")
        self.title.setText(MEASURES[measure].title)
        self._show_key(results, measure, {variant: marks[variant] for variant in curves})

    def _show_key(self, results: Results, measure: str, marks: dict[int, VariantStyle]) -> None:
        entries, variants = [], results.study.variants
        for variant, mark in marks.items():
            entries.append(key_entry(mark, variants[variant].name))
        if len(variants) > len(marks) > 0:
            hidden = [variant.name for index, variant in enumerate(variants) if index not in marks]
            which = "; ".join(name[:NAME_LETTERS] for name in hidden[:NAMED_HIDDEN])
            more = f" and {len(hidden) - NAMED_HIDDEN:,} more" if len(hidden) > NAMED_HIDDEN else ""
            entries.append("<br>" + html.escape(f"Not drawn: {which}{more}."))
        if results.finished and not marks:
            needed = ", and a choice that matters." if measure == "optimal" else "."
            entries.append("This cannot be measured here: it takes a known model" + needed)
        self.key.setText(" &nbsp; ".join(entries))
        self.key.show()
