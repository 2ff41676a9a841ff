"""A pyqtgraph plot in the window's theme, set up to stay quick."""

import html
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyqtgraph as pg
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from gui.widgets.theme import theme

SOLID, DASHED, DOTTED = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine
_SWATCHES = {SOLID: "━", DASHED: "╍", DOTTED: "•"}


def pen(colour: str, width: float = 2, style: Qt.PenStyle = SOLID) -> Any:
    return pg.mkPen(colour, width=width * theme.zoom, style=style)


def _unbroken(label: str) -> str:
    return html.escape(label).replace(" ", "&nbsp;") if len(label) < 34 else html.escape(label)


@contextmanager
def _widened(stroke: Any, painter: Any) -> Iterator[None]:
    """pyqtgraph's pens count device pixels, so at double density its lines would be half as wide."""
    width = stroke.widthF()
    stroke.setWidthF(width * painter.device().devicePixelRatioF())
    try:
        yield
    finally:
        stroke.setWidthF(width)


class _Curve(pg.PlotCurveItem):
    def paint(self, painter: Any, *others: Any) -> None:
        with _widened(self.opts["pen"] or pg.mkPen(None), painter):
            super().paint(painter, *others)


class Rule(pg.InfiniteLine):
    """A vertical line across a plot."""

    def paint(self, painter: Any, *others: Any) -> None:
        with _widened(self.currentPen, painter):
            super().paint(painter, *others)


class Axis(pg.AxisItem):
    """Round ticks, as many as have room for their labels."""

    def boundingRect(self) -> Any:
        """With room for the labels at its ends, which pyqtgraph would leave out."""
        return super().boundingRect().adjusted(0, -theme.pixels(10), theme.pixels(24), theme.pixels(10))

    def resizeEvent(self, event: Any = None) -> None:
        """A name that is longer than the axis shrinks."""
        super().resizeEvent(event)
        if self.orientation == "bottom" and self.label is not None:
            name, room = self.label.boundingRect(), self.size().width() + theme.pixels(44)
            self.label.setScale(scale := min(1.0, room / max(1.0, name.width())))
            self.label.setX((self.size().width() - scale * name.width()) / 2)

    def generateDrawSpecs(self, painter: Any) -> Any:
        """Without any label that would touch the one before it."""
        if (specs := super().generateDrawSpecs(painter)) is None:
            return None
        kept: list[Any] = []
        gap = theme.pixels(5) * (self.orientation == "bottom")
        for text in specs[2]:
            if not any(text[0].adjusted(-gap, 1, gap, -1).intersects(other[0]) for other in kept):
                kept.append(text)
        return specs[0], specs[1], kept

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        room = theme.pixels(26 if self.orientation == "left" else 62)
        least = abs(high - low) / max(2.0, min(7.0, size / room))
        if not 0 < least < math.inf:
            return []
        unit = 10.0 ** math.floor(math.log10(least))
        return [(next(step * unit for step in (1, 2, 5, 10) if step * unit >= least), 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.logMode:
            return list(super().tickStrings(values, scale, spacing))
        top = max(map(abs, values), default=0.0)
        cramped = self.orientation == "left" and top >= 1000 and spacing >= 100
        unit, mark = (1e6, "M") if top >= 1e6 else (1e3, "k") if spacing >= 5000 or cramped else (1.0, "")
        texts = [f"{round(value / unit, 12):,.8g}{mark}" if value else "0" for value in values]
        return [text.replace("-", "−") for text in texts]


class Plot(QWidget):
    """The title and key stand above the plot, where they hide no curve. Update items in place."""

    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.title = QLabel(title)
        self.title.setTextFormat(Qt.TextFormat.PlainText)
        self.title.setProperty("tone", "heading")
        self.key = QLabel()
        self.key.setTextFormat(Qt.TextFormat.RichText)
        self.key.setWordWrap(True)
        self.key.hide()
        self.view = pg.PlotWidget(
            enableMenu=False, axisItems={side: Axis(side) for side in ("left", "bottom")}
        )
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setMinimumSize(120, 60)
        self.view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.item = self.view.getPlotItem()
        self.item.ctrlMenu.setParent(self, Qt.WindowType.Popup)  # never shown, but it would outlive the plot
        self.item.setMouseEnabled(False, False)
        self.item.hideButtons()
        layout = QGridLayout(self)
        layout.setContentsMargins(8, 6, 4, 2)
        layout.setSpacing(1)
        for row, widget in enumerate((self.title, self.key, self.view)):
            layout.addWidget(widget, row, 0, 1, 2 if row else 1)
        layout.setColumnStretch(0, 1)
        self._grid = layout
        layout.setRowStretch(2, 1)
        self.setAccessibleName(title)
        self._dress()
        theme.changed.connect(self._dress)

    def _dress(self) -> None:
        self.view.setBackground(theme.palette.panel)
        self.key.setFont(theme.font(12))
        for side in "left", "bottom":
            axis = self.item.getAxis(side)
            axis.setPen(pg.mkPen(theme.palette.line))
            axis.setTextPen(pg.mkPen(theme.palette.muted))
            axis.setStyle(tickFont=theme.font(12), maxTickLevel=0, tickLength=4, hideOverlappingLabels=False)
            axis.enableAutoSIPrefix(False)
        self.item.getAxis("left").setWidth(theme.pixels(44))
        self.item.layout.setContentsMargins(0, theme.pixels(8), theme.pixels(24), 0)
        bottom = self.item.getAxis("bottom")
        bottom.setHeight(theme.pixels(40 if bottom.label.isVisible() else 22))
        self.item.getAxis("left").setGrid(140)

    def add_beside_title(self, widget: QWidget) -> None:
        self._grid.addWidget(widget, 0, 1)

    def add_curve(self) -> Any:
        curve = _Curve(antialias=True, connect="finite")
        curve.setSegmentedLineMode("on")  # a wide antialiased path takes ten times as long
        self.item.addItem(curve)
        return curve

    def set_key(self, entries: list[tuple[str, str, Qt.PenStyle]]) -> None:
        """Each entry is a label, which stays plain text, with its curve's colour and line style."""
        spans = [
            f'<span style="color:{colour}">{_SWATCHES.get(style, "━") * 2}</span> {_unbroken(label)}'
            for label, colour, style in entries
        ]
        text = " &nbsp; ".join(span.replace("> ", ">&nbsp;") for span in spans)
        if text != self.key.text():
            self.key.setText(text)
            self.key.setVisible(bool(entries))


def name_axis(plot: Plot, text: str) -> None:
    style = {"color": theme.palette.muted, "font-size": f"{theme.pixels(12)}px"}
    axis = plot.item.getAxis("bottom")
    if (axis.labelText, axis.labelStyle) != (html.escape(text), style) and (text or axis.labelText):
        axis.setLabel(html.escape(text), **style)
        axis.showLabel(bool(text))
        axis.label.setFont(theme.font(12))
        axis.setHeight(theme.pixels(38 if text else 22))
        axis.resizeEvent()  # the only thing that places the label
