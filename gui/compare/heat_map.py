"""A score over two varied settings. The top cells are framed, and those within noise are dotted."""

import math

from PyQt6.QtCore import QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QLinearGradient, QMouseEvent, QPainter, QPaintEvent, QPen
from PyQt6.QtWidgets import QWidget

from experiments.studies.intervals import Estimate
from experiments.studies.ranking import Ranking, Standing, spell_estimate
from experiments.studies.study import SweepAxis
from experiments.wording import number
from gui.compare.bar_chart import LEFT, RIGHT, write
from gui.scenes.drawing.palette import mix
from gui.widgets.theme import theme

CENTRE = Qt.AlignmentFlag.AlignCenter
FRAMES = {"leads": Qt.PenStyle.SolidLine, "tied": Qt.PenStyle.SolidLine, "within noise": Qt.PenStyle.DotLine}


def _shade(merit: float) -> QColor:
    return QColor(mix(theme.palette.panel, theme.palette.accent, 0.08 + 0.92 * merit))


class HeatMap(QWidget):
    clicked = pyqtSignal(int)  # a variant

    def __init__(self) -> None:
        super().__init__()
        self._axes: tuple[SweepAxis, ...] = (SweepAxis("", ("",)), SweepAxis("", ("",)))
        self._ranking = Ranking("mean_reward", (), ())

    def show_scores(self, ranking: Ranking, axes: tuple[SweepAxis, ...]) -> None:
        self._ranking, self._axes = ranking, axes
        self.update()

    def cell(self, variant: int) -> QRectF:
        down, across = self._axes
        line = theme.pixels(17)
        widest = max(map(self.fontMetrics().horizontalAdvance, down.labels))
        grid = QRectF(self.rect()).adjusted(14 + min(widest, self.width() / 3), line + 2, -10, -4 * line - 6)
        width, height = grid.width() / len(across.labels), grid.height() / len(down.labels)
        row, column = divmod(variant, len(across.labels))
        return QRectF(grid.left() + column * width, grid.top() + row * height, width, height)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        for variant in range(len(self._ranking.standings)):
            if event and self.cell(variant).contains(event.position()):
                self.clicked.emit(variant)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        standings = self._ranking.standings
        means = [standing.value.mean for standing in standings if math.isfinite(standing.value.mean)]
        low, high = min(means, default=0.0), max(means, default=0.0)
        with QPainter(self) as painter:
            painter.setFont(theme.font(11))
            for variant, standing in enumerate(standings):
                if math.isfinite(standing.value.mean):
                    share = (standing.value.mean - low) / (high - low or 1.0)
                    merit = 1 - share if self._ranking.lower_is_better else share
                    self._paint_cell(painter, self.cell(variant).adjusted(0, 0, -1, -1), standing, merit)
            self._paint_axes(painter)
            if means:
                self._paint_scale(painter, low, high)

    def _paint_cell(self, painter: QPainter, cell: QRectF, standing: Standing, merit: float) -> None:
        fill = _shade(merit)
        ink = "#000000" if 0.3 * fill.redF() + 0.59 * fill.greenF() + 0.11 * fill.blueF() > 0.5 else "#ffffff"
        painter.fillRect(cell, fill)
        full = spell_estimate(standing.value, self._ranking.score, False)
        short = (
            full
            if "%" in full
            else number(standing.value.mean, 2).replace("0.", ".", abs(standing.value.mean) < 1)
        )
        for text, size in (full, 13), (full, 11), (short, 11), (short, 9), (short, 8):
            painter.setFont(theme.font(size))
            if (
                painter.fontMetrics().horizontalAdvance(text) + 2 < cell.width()
                and theme.pixels(size) < cell.height()
            ):
                write(painter, cell, CENTRE, text, ink)
                break
        if standing.place in FRAMES:
            painter.setPen(QPen(QColor(ink), 2 if standing.place == "leads" else 1, FRAMES[standing.place]))
            painter.drawRect(cell.adjusted(2, 2, -2, -2))

    def _paint_scale(self, painter: QPainter, low: float, high: float) -> None:
        line = theme.pixels(17)
        place = QRectF(10, self.height() - 2 * line - 2, self.width() - 20, line)
        texts = [spell_estimate(Estimate(end, math.nan), self._ranking.score, False) for end in (low, high)]
        left, right = (painter.fontMetrics().horizontalAdvance(text) + 6 for text in texts)
        for align, text in zip((LEFT, RIGHT), texts, strict=True):
            write(painter, place, align, text, theme.palette.ink)
        strip = place.adjusted(left, line / 4, -right, -line / 4)
        ramp = QLinearGradient(strip.topLeft(), strip.topRight())
        for end in 0, 1:
            ramp.setColorAt(end, _shade((1 - end if self._ranking.lower_is_better else end) * (high > low)))
        painter.fillRect(strip, ramp)

    def _paint_axes(self, painter: QPainter) -> None:
        painter.setFont(theme.font(11))
        (down, across), muted, line = self._axes, theme.palette.muted, theme.pixels(17)
        first, last = self.cell(0), self.cell(len(down.labels) * len(across.labels) - 1)
        write(painter, QRectF(10, 0, self.width() - 20, line), LEFT, down.title, theme.palette.ink)
        for row in range(0, len(down.labels), math.ceil(line / max(1, first.height()))):
            place = QRectF(4, first.top() + row * first.height(), first.left() - 8, first.height())
            write(painter, place, RIGHT, down.labels[row], muted)
        widest = max(map(painter.fontMetrics().horizontalAdvance, across.labels))
        every = math.ceil(min(widest + 6, theme.pixels(48)) / max(1, first.width()))
        for column in range(0, len(across.labels), every):
            left = first.left() + (column - (every - 1) / 2) * first.width()
            write(
                painter,
                QRectF(left, last.bottom(), first.width() * every, line),
                CENTRE,
                across.labels[column],
                muted,
            )
        below = QRectF(first.left(), last.bottom() + line, last.right() - first.left(), line)
        write(painter, below, CENTRE, across.title, theme.palette.ink)
        key = QRectF(4, self.height() - line - 2, self.width() - 8, line)
        write(painter, key, CENTRE, "Framed: top. Dotted: within noise.", muted)
