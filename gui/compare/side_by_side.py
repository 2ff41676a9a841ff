"""Two variants on one seed, playing the same episode step for step."""

import math

from PyQt6.QtCore import Qt, QTimer, pyqtSignal
from PyQt6.QtWidgets import QBoxLayout, QSlider, QWidget

from envs.spec import EnvSpec
from experiments.studies.study import Study
from gui.compare.pane import Pane
from gui.compare.seed_box import SeedBox
from gui.widgets.basic import button, column, counter, holding, label, named, offer, row
from gui.widgets.theme import theme

FRAME = 30  # milliseconds
PACE = 6.0  # steps a second, unless the episode would then last longer than
LONGEST = 6.0  # seconds
HOLD = 1.0  # seconds on an episode's last frame


def next_showing(episode: int, last: int) -> int:
    """1, 3, 10, 30 and so on: a time-lapse from blundering to skill."""
    return min(last, next(n for power in range(9) for n in (10**power, 3 * 10**power) if n > episode))


def fits_better_stacked(spec: EnvSpec, width: float, height: float) -> bool:
    """Whether two of its scenes come out larger one above the other, as a cliff's do."""
    rows, columns = spec.shape if spec.scene == "grid" and len(spec.shape) == 2 else (2, 3)
    rows += 1  # for the key
    return min(width / columns, height / 2 / rows) > min(width / 2 / columns, height / rows)


class SideBySide(QWidget):
    closed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.playing, self._position = False, 0.0
        self._study: Study | None = None
        self.back = button("← Results", "Go back to the curves and scores.", self.closed.emit)
        self.panes = Pane("First"), Pane("Second")
        self.play = button("Pause", "Play this episode, then later and later ones.", self._toggle)
        self.step = button("Step", "Take one step on both sides.", self._step)
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Episode slider", "Go to any episode.")
        self.episode, self.seed = counter("Episode", "Which episode both sides show.", 1, 1), SeedBox()
        top = row(
            self.back, label("Same seed, same episode", "heading"), None, label("Seed"), self.seed, spacing=10
        )
        foot = row(self.play, self.step, label("Episode"), (self.slider, 1), self.episode)
        self._both = row(*((pane, 1) for pane in self.panes))
        self._controls = holding(top), holding(foot)
        self.setLayout(column(self._controls[0], (self._both, 1), self._controls[1]))
        self.slider.valueChanged.connect(self.episode.setValue)
        self.episode.valueChanged.connect(self.slider.setValue)
        for box in self.episode, self.seed:
            box.valueChanged.connect(self._request)
        for pane in self.panes:
            pane.variant.currentIndexChanged.connect(self._request)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._frame)
        self._dress()
        theme.changed.connect(self._dress)

    def _dress(self) -> None:
        for controls in self._controls:
            controls.setHidden(theme.presenting)

    def watch(self, study: Study, variants: tuple[int, int], seed: int) -> None:
        self._study = None  # until every control is set
        for pane, chosen in zip(self.panes, variants, strict=True):
            offer(pane.variant, [(variant.name, i) for i, variant in enumerate(study.variants)], chosen)
        last = max(variant.experiment.episodes for variant in study.variants)
        for control in self.episode, self.slider:
            control.setRange(1, last)
        self.slider.setPageStep(max(1, last // 10))
        self.episode.setValue(1)
        self.seed.set_seeds(study.seeds, seed)
        self._study = study
        self._set_playing(True)
        self._request()
        self.play.setFocus()

    def _request(self) -> None:
        if self._study is not None:
            for pane in self.panes:
                pane.want(
                    self._study.variants[pane.variant.currentData()], self.seed.seed, self.episode.value()
                )
            self._position = 0.0
            self._timer.start(FRAME)

    @property
    def _steps(self) -> int:
        return max((len(pane.replay.snapshots) - 1 for pane in self.panes if pane.replay), default=0)

    def _set_playing(self, playing: bool) -> None:
        self.playing = playing
        self.play.setText("Pause" if playing else "Play")
        self.play.setAccessibleName(self.play.text())
        self._timer.start(FRAME)

    def _toggle(self) -> None:
        if not self.playing and self._position >= self._steps:
            self._position = 0.0
        self._set_playing(not self.playing)

    def _step(self) -> None:
        self._set_playing(False)
        if self._position < self._steps:
            self._position = math.floor(self._position) + 1
        else:
            self.episode.stepUp()

    def skip(self, onwards: bool) -> None:
        """To the next episode of the time-lapse, or the one before. Before the first are the results."""
        now, showings = self.episode.value(), [1]
        while showings[-1] < self.episode.maximum():
            showings.append(next_showing(showings[-1], self.episode.maximum()))
        if not onwards and now == 1:
            self.closed.emit()
            return
        later = min((each for each in showings if each > now), default=now)
        self.episode.setValue(later if onwards else max(each for each in showings if each < now))
        self._position = 0.0
        self._set_playing(True)

    def _arrange(self) -> None:
        if replay := self.panes[0].replay:
            chrome = theme.pixels(70 if theme.presenting else 140)  # the height of all but the scenes
            stacked = fits_better_stacked(replay.spec, self.width(), self.height() - chrome)
            ways = QBoxLayout.Direction
            self._both.setDirection(ways.TopToBottom if stacked else ways.LeftToRight)

    def resizeEvent(self, event: object) -> None:
        self._arrange()

    def _frame(self) -> None:
        if not all([pane.is_ready() for pane in self.panes]):  # noqa: C419 - both must get on with their work
            return
        self._arrange()
        pace = max(PACE, self._steps / LONGEST)
        self._position += self.playing * pace * FRAME / 1000
        for pane in self.panes:
            pane.show_position(self._position)
        if not self.playing or not self.isVisible():
            self._set_playing(False)
            self._timer.stop()
        elif theme.presenting:  # the teacher says when to go on
            self._set_playing(self._position < self._steps)
        elif self._position >= self._steps + HOLD * pace:
            self._set_playing(self.episode.value() < self.episode.maximum())
            self.episode.setValue(next_showing(self.episode.value(), self.episode.maximum()))

    def leave(self) -> None:
        self._timer.stop()
        for pane in self.panes:
            pane.leave()
