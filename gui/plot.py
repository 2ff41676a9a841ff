"""A pyqtgraph plot in the window's theme, set up to stay quick."""

import html
from typing import Any

import pyqtgraph as pg
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QGridLayout, QLabel, QWidget

from gui.theme import theme

SOLID, DASHED, DOTTED = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine
_SWATCHES = {SOLID: "━", DASHED: "╍", DOTTED: "┉"}


def pen(colour: str, width: float = 2, style: Qt.PenStyle = SOLID) -> Any:
    return pg.mkPen(colour, width=width * theme.zoom, style=style)


class Plot(QWidget):
    """The title and key stand above the plot, where they hide no curve. Update items in place."""

    def __init__(self, title: str = "", bottom: Any = None) -> None:
        super().__init__()
        self.title = QLabel(title)
        self.title.setTextFormat(Qt.TextFormat.PlainText)
        self.title.setProperty("tone", "heading")
        self.key = QLabel()
        self.key.setTextFormat(Qt.TextFormat.RichText)
        self.key.setWordWrap(True)
        self.key.hide()
        self.view = pg.PlotWidget(enableMenu=False, axisItems={"bottom": bottom} if bottom else None)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setMinimumSize(120, 60)
        self.item = self.view.getPlotItem()
        self.item.setMouseEnabled(False, False)
        self.item.hideButtons()
        self.item.layout.setContentsMargins(0, 6, 14, 0)
        layout = QGridLayout(self)
        layout.setContentsMargins(8, 6, 4, 2)
        layout.setSpacing(1)
        for row, widget in enumerate((self.title, self.key, self.view)):
            layout.addWidget(widget, row, 0)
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
            axis.setStyle(tickFont=theme.font(12), maxTickLevel=0, tickLength=4)
            axis.enableAutoSIPrefix(False)
        self.item.getAxis("left").setWidth(theme.pixels(44))
        self.item.getAxis("left").setGrid(140)

    def add_curve(self) -> Any:
        curve = pg.PlotCurveItem(antialias=True, connect="finite")
        curve.setSegmentedLineMode("on")  # a wide antialiased path takes ten times as long
        self.item.addItem(curve)
        return curve

    def set_key(self, entries: list[tuple[str, str, Qt.PenStyle]]) -> None:
        """Each entry is a label, which stays plain text, with its curve's colour and line style."""
        spans = [
            f'<span style="color:{colour}">{_SWATCHES.get(style, "━") * 2}</span> {html.escape(label)}'
            for label, colour, style in entries
        ]
        text = " &nbsp; ".join(f'<span style="white-space:pre">{span}</span>' for span in spans)
        if text != self.key.text():
            self.key.setText(text)
            self.key.setVisible(bool(entries))
