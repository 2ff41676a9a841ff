"""The plots of one run: reward per episode, and exploration."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QVBoxLayout, QWidget

from engine.arrays import Array
from experiments.curves import Curves
from experiments.wording import number
from gui.plot import DASHED, DOTTED, SOLID, Plot, Rule, pen
from gui.theme import theme

FIGURE_SIZE = 900, 560  # of an export, whatever the panel's is
MARKED_CHANGES = 8  # the latest so many
LABELLED_CHANGES = 3


def episodes_shown(curves: Curves) -> int:
    """The whole run, except at its very start, when that would show nothing."""
    done = max((int(branch.episodes[-1]) for branch in curves.branches if len(branch.episodes)), default=0)
    if done == 0 or done * 20 > curves.total:
        return curves.total
    return min(curves.total, next(10**power for power in range(1, 9) if 10**power >= done))


class EpisodePlot(Plot):
    """A plot over the run's episodes, with a line where the run stands. A click asks to go there."""

    episode_clicked = pyqtSignal(int)

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.item.disableAutoRange()
        self._lines: list[Any] = []
        self._range: tuple[float, ...] = ()
        self._cursor = Rule()
        self._cursor.hide()
        self.item.addItem(self._cursor)
        self.view.scene().sigMouseClicked.connect(self._clicked)
        self.view.setToolTip("Click to go to that episode.")

    def _clicked(self, event: Any) -> None:
        self.episode_clicked.emit(max(1, round(self.item.vb.mapSceneToView(event.scenePos()).x())))

    def set_range(self, episodes: int, low: float, high: float) -> None:
        if not (np.isfinite(low) and np.isfinite(high)) or max(-low, high) > 1e100:
            low, high = 0.0, 1.0
        if low == high:
            low, high = (0.0, 1.0) if low == 0 else (low - 1, high + 1)
        if self._range != (episodes, low, high):
            self._range, margin = (episodes, low, high), 0.05 * (high - low)
            self.item.vb.setRange(xRange=(0, episodes), yRange=(low - margin, high + margin), padding=0)

    def set_lines(self, lines: list[tuple[Array, Array, Any, str]]) -> None:
        """Each is x, y, its pen, and "finite" for a curve or "pairs" for separate strokes."""
        self._lines += [self.add_curve() for _ in lines[len(self._lines) :]]
        for index, item in enumerate(self._lines):
            item.setVisible(index < len(lines))
            if index < len(lines):
                x, y, style, connect = lines[index]
                item.setData(np.asarray(x, float), np.clip(y, -1e100, 1e100), pen=style, connect=connect)

    def set_position(self, episode: float | None) -> None:
        self._cursor.setVisible(episode is not None)
        if episode is not None and episode != self._cursor.value():
            self._cursor.setPen(pen(theme.palette.agent, 1.5))
            self._cursor.setValue(episode)


def _dots(x: Array, y: Array, width: int) -> tuple[Array, Array, Any, str]:
    """Very short strokes, which draw much faster than a scatter plot."""
    colour = QColor(theme.palette.accent)
    colour.setAlpha(70 if len(x) > 100 else 150)
    style = pg.mkPen(colour, width=3 * theme.zoom)
    return (x[:, None] + np.array([0, width / 2000])).ravel(), np.repeat(y, 2), style, "pairs"


class RunPlots(QWidget):
    episode_clicked = pyqtSignal(int)

    def __init__(self) -> None:
        super().__init__()
        self.reward, self.exploration = EpisodePlot("Reward per episode"), EpisodePlot("Exploration ε")
        self.setAutoFillBackground(False)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(0)
        self._curves: Curves | None = None
        self._marks: list[tuple[EpisodePlot, Any]] = []
        self._marked: tuple[object, ...] = ()
        for plot, share in (self.reward, 5), (self.exploration, 2):
            self.column.addWidget(plot, share)
            plot.episode_clicked.connect(self.episode_clicked)
        theme.changed.connect(self._redraw)

    def show_curves(self, curves: Curves) -> None:
        if curves is not self._curves:
            self._curves = curves
            self._redraw()

    def set_position(self, episode: float | None) -> None:
        self.reward.set_position(episode)
        self.exploration.set_position(episode)

    def _redraw(self) -> None:
        if self._curves is not None:
            self._draw_reward(self._curves)
            self._draw_exploration(self._curves)
            self._mark_changes(self._curves)

    @staticmethod
    def _others(curves: Curves) -> list[tuple[Any, str]]:
        colours = theme.palette.series[1:]
        return [(b, colours[i % len(colours)]) for i, b in enumerate(curves.branches) if i != curves.current]

    def _draw_reward(self, curves: Curves) -> None:
        p, own, width = theme.palette, curves.branches[curves.current], episodes_shown(curves)
        lines = [_dots(own.episodes, own.reward, width)]
        key = [
            (curves.word if own.every == 1 else f"1 {curves.word} in {own.every:,}", p.accent, DOTTED),
            (f"mean of {own.span:,}", p.accent, SOLID),
            ("greedy policy" if curves.exact else "greedy policy, sampled", p.greedy, SOLID),
        ]
        if curves.best is not None:
            lines.append((np.array([0, width]), np.full(2, curves.best), pen(p.muted, 1.2, DASHED), "finite"))
            key.append((f"best possible {number(curves.best)}", p.muted, DASHED))
        for branch, colour in self._others(curves):
            lines.append((branch.episodes, branch.mean, pen(colour, 1.6), "finite"))
            key.append((branch.name, colour, SOLID))
        lines.append((own.sampled, own.greedy, pen(p.greedy, 1.2), "finite"))
        lines.append((own.episodes, own.mean, pen(p.accent, 2.4), "finite"))
        self.reward.title.setText(f"Reward per {curves.word}")
        self.reward.set_lines(lines)
        self.reward.set_key(key)
        self.reward.set_range(width, *self._reward_range(curves))

    @staticmethod
    def _reward_range(curves: Curves) -> tuple[float, float]:
        """A few disasters, such as a first walk along the cliff, must not flatten all the rest."""
        own = curves.branches[curves.current]
        seen = np.concatenate([own.reward, *(branch.mean for branch in curves.branches)])
        tops = np.concatenate([seen, own.greedy, [] if curves.best is None else [curves.best]])
        if not len(tops):
            return 0.0, 1.0
        low = float(np.quantile(seen, 0.03, method="lower")) if len(seen) else min(0.0, float(tops.min()))
        high = float(tops.max())
        # Round ends, so that the axis rarely moves.
        unit = 10 ** np.floor(np.log10(high - low)) / 2 if high > low else 1.0
        return float(np.floor(low / unit) * unit), float(np.ceil(high / unit - 1e-9) * unit)

    def _draw_exploration(self, curves: Curves) -> None:
        p, own = theme.palette, curves.branches[curves.current]
        lines = [(*curves.planned, pen(p.muted, 1.2, DOTTED), "finite")]
        lines += [(b.episodes, b.epsilon, pen(colour, 1.6), "finite") for b, colour in self._others(curves)]
        lines.append((own.episodes, own.epsilon, pen(p.accent), "finite"))
        titles = {"ε": "Exploration ε", "τ": "Temperature τ", "": "Exploration ε (upper bounds use none)"}
        self.exploration.title.setText(titles[curves.dial])
        self.exploration.set_lines(lines)
        top = max(float(line[1].max(initial=0)) for line in lines)
        self.exploration.set_range(episodes_shown(curves), 0.0, top if top < 0.5 or top > 1 else 1.0)

    def _mark_changes(self, curves: Curves) -> None:
        changes = curves.branches[curves.current].changes[-MARKED_CHANGES:]
        if self._marked == (changes, theme.palette, theme.zoom):
            return
        self._marked = changes, theme.palette, theme.zoom
        for plot, line in self._marks:
            plot.item.removeItem(line)
        self._marks = []
        for age, (episode, text) in enumerate(reversed(changes)):
            for plot in self.reward, self.exploration:
                line = Rule(episode, pen=pen(theme.palette.muted, 1, Qt.PenStyle.DashDotLine))
                if plot is self.reward and age < LABELLED_CHANGES:
                    look = {
                        "color": theme.palette.ink,
                        "fill": theme.palette.panel,
                        "anchors": [(0, 0), (1, 0)],
                    }
                    pg.InfLineLabel(line, text, position=0.98 - 0.13 * age, **look).setFont(theme.font(12))
                plot.item.addItem(line)
                self._marks.append((plot, line))


def figure_of(curves: Curves) -> RunPlots:
    plots = RunPlots()
    plots.resize(*FIGURE_SIZE)
    plots.show_curves(curves)
    return plots
