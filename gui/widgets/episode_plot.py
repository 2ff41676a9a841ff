"""A plot along a run: over its episodes, or over its steps if those are its length."""

from typing import Any

import numpy as np
from PyQt6.QtCore import Qt, pyqtSignal

from engine.arrays import Array
from experiments.analysis.curves import BranchCurves, Curves
from gui.widgets.plot import Plot, Rule, pen
from gui.widgets.theme import theme


def along(curves: Curves, episodes: Any, branch: BranchCurves | None = None) -> Array:
    """Where the ends of these episodes lie on the axis. They are the current branch's, unless told."""
    if curves.total_steps is None:
        return np.asarray(episodes)
    branch = branch or curves.branches[curves.current]
    return np.asarray(np.interp(episodes, np.append(0, branch.episodes), np.append(0, branch.end_steps)))


def episode_at(curves: Curves, x: float) -> int:
    """Beyond what is computed, episodes are taken to be as long as the latest."""
    own = curves.branches[curves.current]
    if curves.total_steps is None:
        return max(1, round(x))
    if not len(own.episodes):
        return 1
    beyond = max(0.0, x - own.end_steps[-1]) / own.mean_steps[-1]
    return max(
        1, int(np.ceil(np.interp(x, np.append(0, own.end_steps), np.append(0, own.episodes)) + beyond))
    )


def length_shown(curves: Curves) -> int:
    """The whole run, except at its very start, when that would show nothing."""
    ends = (branch.end_steps if curves.total_steps else branch.episodes for branch in curves.branches)
    done, total = (
        max((int(end[-1]) for end in ends if len(end)), default=0),
        curves.total_steps or curves.total,
    )
    if done == 0 or done * 20 > total:
        return total
    return min(total, next(10**power for power in range(1, 19) if 10**power >= done))


class EpisodePlot(Plot):
    """With a line where the run stands. A click asks to go there."""

    episode_clicked = pyqtSignal(int)

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.item.disableAutoRange()
        self._lines: list[Any] = []
        self._range: tuple[float, ...] = ()
        self._curves: Curves | None = None
        self._cursor = Rule()
        self._cursor.hide()
        self.item.addItem(self._cursor)
        self.view.scene().sigMouseClicked.connect(self._clicked)
        self.view.setToolTip("Click to go to that episode. Right-click to choose what is plotted.")

    def _clicked(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._curves:
            self.episode_clicked.emit(
                episode_at(self._curves, self.item.vb.mapSceneToView(event.scenePos()).x())
            )

    def set_range(self, curves: Curves, low: float, high: float) -> None:
        self._curves, length = curves, length_shown(curves)
        if not (np.isfinite(low) and np.isfinite(high)) or max(-low, high) > 1e100:
            low, high = 0.0, 1.0
        if low == high:
            low, high = (0.0, 1.0) if low == 0 else (low - 1, high + 1)
        if self._range != (length, low, high):
            self._range, margin = (length, low, high), 0.05 * (high - low)
            self.item.vb.setRange(xRange=(0, length), yRange=(low - margin, high + margin), padding=0)

    def set_lines(self, lines: list[tuple[Array, Array, Any, str]]) -> None:
        """Each is x, y, its pen, and "finite" for a curve or "pairs" for separate strokes."""
        self._lines += [self.add_curve() for _ in lines[len(self._lines) :]]
        for index, item in enumerate(self._lines):
            item.setVisible(index < len(lines))
            if index < len(lines):
                x, y, style, connect = lines[index]
                item.setData(np.asarray(x, float), np.clip(y, -1e100, 1e100), pen=style, connect=connect)

    def set_position(self, x: float | None) -> None:
        self._cursor.setVisible(x is not None)
        if x is not None and x != self._cursor.value():
            self._cursor.setPen(pen(theme.palette.agent, 1.5))
            self._cursor.setValue(x)
