"""One bar for each variant's score, with its 95% interval, the best first."""

import math

from PyQt6.QtCore import QLineF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PyQt6.QtWidgets import QWidget

from experiments.studies.ranking import Ranking, Standing, spell_estimate
from experiments.wording import number
from gui.compare.variant_styles import VariantStyle
from gui.widgets.theme import theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
SCALE_HEIGHT = 16


def write(painter: QPainter, place: QRectF, align: Qt.AlignmentFlag, text: str, colour: str) -> None:
    """A little smaller if that makes it fit, and otherwise shortened."""
    painter.setPen(QColor(colour))
    usual, font = painter.font(), painter.font()
    while painter.fontMetrics().horizontalAdvance(text) >= place.width() and font.pixelSize() > theme.pixels(
        9
    ):
        font.setPixelSize(font.pixelSize() - 1)
        painter.setFont(font)
    fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, math.ceil(place.width()))
    painter.drawText(place, int(align | Qt.TextFlag.TextDontClip), fitted)
    painter.setFont(usual)


def _ends(standing: Standing) -> tuple[float, float]:
    return standing.value.interval or (standing.value.mean, standing.value.mean)


def bar_range(ends: list[float]) -> tuple[float, float]:
    """Bars grow from its low end, so that a longer one is always a higher score. That is 0 if it can be."""
    low, high = min(ends, default=0.0), max(ends, default=1.0)
    if low >= 0:
        return 0.0, high or 1.0
    span = max(high - low, -low / 2)
    unit = 10.0 ** math.floor(math.log10(span / 2))
    return unit * math.floor((low - span / 4) / unit), max(high, 0.0)


class BarChart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bars: list[tuple[Standing, VariantStyle]] = []
        self._score = "mean_reward"

    def show_scores(self, ranking: Ranking, marks: dict[int, VariantStyle]) -> None:
        bars = (
            (ranking.standings[variant], mark) for variant in ranking.order if (mark := marks.get(variant))
        )
        self.bars = [bar for bar in bars if all(map(math.isfinite, _ends(bar[0])))]
        self._score = ranking.score
        self.setMinimumHeight(len(self.bars) * theme.pixels(24) + theme.pixels(SCALE_HEIGHT))
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        low, high = bar_range([end for standing, _ in self.bars for end in _ends(standing)])
        span, area = high - low, QRectF(self.rect()).adjusted(10, 4, -10, -theme.pixels(SCALE_HEIGHT))
        height = min(theme.pixels(84), area.height() / max(1, len(self.bars)))
        area.setTop(area.center().y() - height * len(self.bars) / 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(12, bold=True))
            advance, bars = painter.fontMetrics().horizontalAdvance, [standing for standing, _ in self.bars]
            # Where the names need their whole line, the scores stand beside the bars.
            crowded = any(advance(f"■  {each.name} {self._value(each)}") > area.width() for each in bars)
            aside = max(advance(f" {self._value(each)}") for each in bars) if crowded else 0
            for slot, (standing, mark) in enumerate(self.bars):
                line = QRectF(area.left(), area.top() + slot * height, area.width(), theme.pixels(15))
                track = line.translated(0, line.height() + height * 0.05)
                track.setHeight((height - line.height()) * 0.55)
                self._caption(painter, line, track if aside else line, standing, mark)
                track.setWidth(track.width() - aside)
                zero, mean, start, end = (
                    track.left() + (value - low) / span * track.width()
                    for value in (low, standing.value.mean, *_ends(standing))
                )
                painter.fillRect(track, QColor(theme.palette.window))
                painter.fillRect(QRectF(zero, track.top(), mean - zero, track.height()), QColor(mark.colour))
                painter.setPen(QPen(QColor(theme.palette.muted), 1))
                painter.drawLine(QLineF(zero, track.top() - 2, zero, track.bottom() + 2))
                painter.setPen(QPen(QColor(theme.palette.ink), 1.4 * theme.zoom))
                middle, cap = track.center().y(), track.height() / 4
                painter.drawLine(QLineF(start, middle, end, middle))
                for x in start, end:
                    painter.drawLine(QLineF(x, middle - cap, x, middle + cap))
            if self.bars and low < 0:
                scale = QRectF(area.left(), track.bottom() + 3, track.width(), theme.pixels(SCALE_HEIGHT))
                painter.setFont(theme.font(11))
                write(painter, scale, LEFT, f"from {number(low)}", theme.palette.muted)
                write(painter, scale, RIGHT, f"to {number(high)}", theme.palette.muted)

    def _value(self, standing: Standing) -> str:
        return spell_estimate(standing.value, self._score, with_margin=False)

    def _caption(
        self, painter: QPainter, line: QRectF, for_value: QRectF, standing: Standing, mark: VariantStyle
    ) -> None:
        painter.setFont(theme.font(12, bold=standing.place == "leads"))
        write(painter, for_value, RIGHT, self._value(standing), theme.palette.ink)
        write(painter, line, LEFT, mark.sign, mark.colour)
        write(painter, line.adjusted(theme.pixels(16), 0, 0, 0), LEFT, standing.name, theme.palette.ink)
