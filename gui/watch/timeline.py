"""The row under the scene: where the run stands, how to go elsewhere, and α, γ and ε as they are now."""

from functools import partial

from PyQt6.QtCore import QPointF, QRectF, QSize, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPolygonF
from PyQt6.QtWidgets import QAbstractSlider, QHBoxLayout, QLabel, QMenu, QPushButton, QSizePolicy, QWidget

from engine.errors import InputError
from engine.schedules import ONE_OVER_N
from experiments.config.settings import LIVE_SYMBOLS
from gui.scenes.drawing.palette import mix
from gui.watch.fields import Choice, LineEdit
from gui.widgets.theme import theme
from playback.messages import Frame

INSET = 9


def _brief(value: float) -> str:
    """Short enough for its field, and exact enough to tell 0.999 from 1."""
    digits = 2 if value < 0.001 else 3 if value < 0.99 else 5
    return f"{value:.{digits}g}".replace("e-0", "e-")


class Track(QAbstractSlider):
    """A slider over the episodes, which also shows how far they are known, and the bookmarks."""

    def __init__(self) -> None:
        super().__init__()
        self._known, self._marks = 0, list[int]()
        self.setOrientation(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setAccessibleName("Timeline")
        self.setToolTip("Drag to any episode. Beyond what is known, the agent trains up to there.")

    def minimumSizeHint(self) -> QSize:
        return QSize(80, theme.pixels(24))

    def show_frame(self, frame: Frame, follow: bool) -> None:
        self._known, self._marks = frame.place.computed, [mark.episode for mark in frame.bookmarks]
        self.blockSignals(True)
        self.setRange(1, frame.place.total)
        self.setPageStep(max(1, frame.place.total // 20))
        if follow and not self.isSliderDown():
            self.setValue(frame.place.episode)
        self.blockSignals(False)
        self.update()

    def _x(self, episode: int) -> float:
        return INSET + (self.width() - 2 * INSET) * max(0, episode - 1) / max(1, self.maximum() - 1)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        self.setSliderDown(True)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event:
            share = (event.position().x() - INSET) / max(1, self.width() - 2 * INSET)
            self.setValue(1 + round(min(1, max(0, share)) * (self.maximum() - 1)))

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        self.setSliderDown(False)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        p, middle = theme.palette, self.height() / 2 + 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for episode, colour in (
                (self.maximum(), p.line),
                (self._known, mix(p.line, p.accent, 0.4)),
                (self.value(), p.accent),
            ):
                painter.setBrush(QColor(colour))
                painter.drawRoundedRect(QRectF(INSET - 3, middle - 3, self._x(episode) - INSET + 6, 6), 3, 3)
            painter.setBrush(QColor(p.muted))
            for x in map(self._x, self._marks):
                painter.drawPolygon(
                    QPolygonF(
                        [QPointF(x - 4, middle - 12), QPointF(x + 4, middle - 12), QPointF(x, middle - 5)]
                    )
                )
            for radius, colour in (8, p.ink if self.hasFocus() else p.accent), (5.5, p.panel):
                painter.setBrush(QColor(colour))
                painter.drawEllipse(QPointF(self._x(self.value()), middle), radius, radius)


class Timeline(QWidget):
    place_wanted = pyqtSignal(int, int)  # episode, step
    branch_wanted = pyqtSignal(int, str)  # its place and name
    parameter_changed = pyqtSignal(str, object)
    refused = pyqtSignal(object)  # an InputError

    def __init__(self) -> None:
        super().__init__()
        self.track = Track()
        self.episode = LineEdit("Episode", "Type an episode's number to go there.")
        self.episode_step = LineEdit("Step", "Type a step of this episode to go there.")
        self.go_to = QPushButton("Go to")
        self.go_to.setToolTip("Go to a bookmark, such as the first reward.")
        self.go_to.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.bookmarks = QMenu(self)
        self.go_to.setMenu(self.bookmarks)
        self.branches = Choice("Branch", "Each change in the past has made a branch. Pick one to go to it.")
        self.branches.hide()
        tip = (
            "Type a value to use from this step on. In the past, that starts a branch and keeps the original."
        )
        self.parameters = {name: LineEdit(f"{symbol} now", tip) for name, symbol in LIVE_SYMBOLS.items()}
        self._symbols = {name: QLabel(symbol) for name, symbol in LIVE_SYMBOLS.items()}
        self._word, self._now = QLabel("Episode"), QLabel("Now")
        self._now.setProperty("tone", "heading")
        row = QHBoxLayout(self)
        row.setContentsMargins(2, 0, 0, 0)
        row.setSpacing(5)
        for widget in (
            self._word,
            self.episode,
            QLabel("step"),
            self.episode_step,
            self.track,
            self.go_to,
            self.branches,
        ):
            row.addWidget(widget)
        row.addSpacing(8)
        row.addWidget(self._now)
        for name, entry in self.parameters.items():
            row.addWidget(self._symbols[name])
            row.addWidget(entry)
            entry.entered.connect(partial(self._change, name))
            entry.hide()
            self._symbols[name].hide()
        self.track.valueChanged.connect(lambda episode: self.place_wanted.emit(episode, 1))
        self.episode.entered.connect(lambda: self._go(first_step=True))
        self.episode_step.entered.connect(self._go)
        self.branches.activated.connect(lambda i: self.branch_wanted.emit(i, self.branches.itemText(i)))
        self._size()
        theme.changed.connect(self._size)

    def _size(self) -> None:
        widths: dict[QWidget, int] = {
            self.episode: 84,
            self.episode_step: 50,
            self.branches: 200,
            **dict.fromkeys(self.parameters.values(), 64),
        }
        for widget, width in widths.items():
            widget.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            widget.setMinimumWidth(40)
            widget.setMaximumWidth(theme.pixels(width))

    def _go(self, first_step: bool = False) -> None:
        try:
            episode, episode_step = (
                self.episode.value(whole=True),
                1 if first_step else self.episode_step.value(whole=True),
            )
        except InputError:
            episode = episode_step = None
        if type(episode) is int and type(episode_step) is int:
            self.place_wanted.emit(
                min(max(1, episode), self.track.maximum()), min(max(1, episode_step), 10**7)
            )
        else:
            self.refused.emit(InputError("An episode and a step are whole numbers."))

    def _change(self, name: str) -> None:
        try:
            self.parameter_changed.emit(name, self.parameters[name].value())
        except InputError as error:
            self.refused.emit(error)

    def show_frame(self, frame: Frame, follow: bool) -> None:
        place, curves = frame.place, frame.curves
        self.track.show_frame(frame, follow)
        self._now.setVisible(frame.script is None)
        self._word.setText(curves.word.capitalize())
        self.episode.show_text(f"{place.episode:,}")
        self.episode_step.show_text(f"{place.episode_step:,}")
        for name, entry in self.parameters.items():
            value = place.parameters.get(name)
            entry.setVisible(value is not None)
            self._symbols[name].setVisible(value is not None)
            if value is not None:
                entry.show_text("1/n" if value == ONE_OVER_N else _brief(value))
        names = [branch.name for branch in curves.branches]
        if names != [self.branches.itemText(i) for i in range(self.branches.count())]:
            self.branches.clear()
            self.branches.addItems(names)
            self.branches.setVisible(len(names) > 1)
        self.branches.setCurrentIndex(curves.current)
