"""The plots of one run: reward per episode and exploration, and where reward cannot tell, what can."""

from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QPoint, Qt, pyqtSignal
from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QBoxLayout, QVBoxLayout, QWidget

from engine.arrays import Array
from experiments.analysis.curves import BranchCurves, Curves
from experiments.config.description import Description
from experiments.wording import number
from gui.scenes.drawing.palette import mix
from gui.widgets.heading import Heading
from gui.widgets.plot import DASHED, DOTTED, SOLID, Plot, Rule, name_axis, pen
from gui.widgets.theme import theme

FIGURE_SIZE = 900, 560  # of an export, whatever the panel's is
MARKED_CHANGES = 8  # the latest so many
LABELLED_CHANGES = 3
JUMP, MOST_JUMPS = 0.3, 6  # a share of the axis, and how many such leaps a line may have
Series = Callable[[BranchCurves], tuple[Any, Any, Array]]  # single episodes, their mean, the greedy policy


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
        self.view.setToolTip("Click to go to that episode. Right-click to choose what is plotted.")

    def _clicked(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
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


def _dots(x: Array, y: Array, width: int, shade: str, alpha: int) -> tuple[Array, Array, Any, str]:
    """Very short strokes, which draw much faster than a scatter plot."""
    colour = QColor(shade)
    colour.setAlpha(alpha)
    style = pg.mkPen(colour, width=3 * theme.zoom)
    return (x[:, None] + np.array([0, width / 2000])).ravel(), np.repeat(y, 2), style, "pairs"


def _round_range(seen: Array, tops: Array) -> tuple[float, float]:
    """A few disasters, such as a first walk along the cliff, must not flatten all the rest."""
    seen = seen[np.isfinite(seen)]
    tops = np.append(seen, tops[np.isfinite(tops)])
    if not len(tops):
        return 0.0, 1.0
    low = float(np.quantile(seen, 0.03, method="lower")) if len(seen) else min(0.0, float(tops.min()))
    high = float(tops.max())
    # Round ends, so that the axis rarely moves.
    unit = 10 ** np.floor(np.log10(high - low)) / 2 if high > low else 1.0
    return float(np.floor(low / unit) * unit), float(np.ceil(high / unit - 1e-9) * unit)


def is_jumpy(values: Array, low: float, high: float) -> bool:
    """Whether a line through them would be a thicket, as when a greedy policy keeps falling into loops."""
    jumps = np.abs(np.diff(np.clip(values, low, high))) > JUMP * (high - low)
    return int(jumps.sum()) > MOST_JUMPS


class RunPlots(QWidget):
    episode_clicked = pyqtSignal(int)
    menu_wanted = pyqtSignal(QPoint)  # on the screen

    def __init__(self) -> None:
        super().__init__()
        self.reward, self.exploration = EpisodePlot("Reward per episode"), EpisodePlot("Exploration ε")
        self.steps, self.returns = EpisodePlot("Steps per episode"), EpisodePlot("Discounted return")
        self.error = EpisodePlot("Error of the values")
        self._all = self.error, self.reward, self.steps, self.returns, self.exploration
        self.chosen: dict[str, bool] = {}  # by a plot's name; the rest follow the objective
        self.setAutoFillBackground(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._ask_for_menu)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(0)
        self._curves: Curves | None = None
        self._marks: list[tuple[EpisodePlot, Any]] = []
        self._marked: tuple[object, ...] = ()
        for plot, share in zip(self._all, (6, 5, 6, 5, 2), strict=True):
            self.column.addWidget(plot, share)
            plot.episode_clicked.connect(self.episode_clicked)
        self.steps.hide()
        self.returns.hide()
        self.error.hide()
        theme.changed.connect(self._redraw)

    def set_in_a_row(self, in_a_row: bool) -> None:
        ways = QBoxLayout.Direction
        self.column.setDirection(ways.LeftToRight if in_a_row else ways.TopToBottom)
        self.column.setStretchFactor(self.exploration, 3 if in_a_row else 2)

    def _ask_for_menu(self, at: QPoint) -> None:
        self.menu_wanted.emit(self.mapToGlobal(at))

    def offers(self, name: str) -> bool:
        if (curves := self._curves) is None:
            return False
        return {
            "error": curves.best is not None and curves.is_scored,  # the model is known
            "exploration": not curves.objective.predicts and curves.parameter != "policy",
        }.get(name, True)

    def is_shown(self, name: str) -> bool:
        """The reward stays if nothing else would."""
        if self._curves is None or not self.offers(name):
            return False
        if name == "reward":
            return self.chosen.get(name, True) or not (self.is_shown("steps") or self.is_shown("error"))
        objective = self._curves.objective
        usual = {
            "steps": objective.measure == "steps",
            "error": objective.predicts,
            "exploration": not theme.presenting,
        }
        return self.chosen.get(name, usual[name])

    def choose(self, name: str, shown: bool) -> None:
        self.chosen[name] = shown
        self._redraw()

    def show_curves(self, curves: Curves) -> None:
        if curves is not self._curves:
            self._curves = curves
            self._redraw()

    def set_position(self, episode: float | None) -> None:
        for plot in self._all:
            plot.set_position(episode)

    def _redraw(self) -> None:
        if (curves := self._curves) is None:
            return
        self.column.setStretchFactor(self.reward, 5 if curves.objective.measure == "reward" else 4)
        for plot, shown, draw in (
            (self.reward, self.is_shown("reward"), self._draw_reward),
            (self.steps, self.is_shown("steps"), self._draw_steps),
            (self.returns, curves.objective.measure == "discounted", self._draw_returns),
            (self.error, self.is_shown("error"), self._draw_error),
            (self.exploration, self.is_shown("exploration"), self._draw_exploration),
        ):
            plot.setVisible(shown)
            if shown:
                draw(curves)
        self._mark_changes(curves)

    @staticmethod
    def _others(curves: Curves) -> list[tuple[Any, str]]:
        colours = theme.palette.series[1:]
        return [(b, colours[i % len(colours)]) for i, b in enumerate(curves.branches) if i != curves.current]

    def _draw_episodes(
        self,
        plot: EpisodePlot,
        curves: Curves,
        series: Series,
        best: float | None,
        best_name: str,
        upwards: bool,
    ) -> None:
        """`upwards` says whether more is better."""
        p, own, width = theme.palette, curves.branches[curves.current], episodes_shown(curves)
        (each, mean, greedy), lines, key = series(own), [], []
        seen = [greedy] if each is None else [each, *(series(branch)[1] for branch in curves.branches)]
        sign, tops = 1 if upwards else -1, np.append(greedy, [] if best is None else [best])
        low, high = _round_range(sign * np.concatenate(seen), sign * tops)
        low, high = (low, high) if upwards else (0.0, -low)
        jumpy = is_jumpy(greedy, low, high)
        if each is not None:
            lines.append(_dots(own.episodes, each, width, p.accent, 45 if len(each) > 100 else 150))
            key.append((f"single {curves.word}s", mix(p.panel, p.accent, 0.6), DOTTED))
            key.append(("recent average", p.accent, SOLID))
            every = f"each {curves.word}" if own.every == 1 else f"one {curves.word} in {own.every:,}"
            plot.key.setToolTip(f"A dot marks {every}. The average is of the last {own.span:,}.")
        if curves.is_scored:
            name = curves.objective.subject.lower() + ("" if curves.exact else " (estimate)")
            key.append((name, p.greedy, DOTTED if jumpy else SOLID))
        if best is not None:
            lines.append((np.array([0, width]), np.full(2, best), pen(p.muted, 1.2, DASHED), "finite"))
            key.append((f"{best_name} {number(best)}", p.muted, DASHED))
        for branch, colour in self._others(curves):
            _, theirs, their_greedy = series(branch)
            points = (branch.sampled, their_greedy) if theirs is None else (branch.episodes, theirs)
            lines.append((points[0], points[1], pen(colour, 1.6), "finite"))
            key.append((branch.name, colour, SOLID))
        if not jumpy:
            lines.append((own.sampled, greedy, pen(p.greedy, 1.2), "finite"))
        else:
            margin = 0.04 * (high - low)
            at_edge = np.clip(greedy, low - margin, high + margin)
            off = (at_edge != greedy) & ~np.isnan(greedy)
            lines.append(_dots(own.sampled[~off], greedy[~off], width, p.greedy, 200))
            if off.any():
                lines.append(_dots(own.sampled[off], at_edge[off], width, p.bad, 255))
                key.append((f"{curves.objective.subject.lower()}, off the scale", p.bad, DOTTED))
        if mean is not None:
            lines.append((own.episodes, mean, pen(p.accent, 2.4), "finite"))
        plot.set_lines(lines)
        plot.set_key(key)
        plot.set_range(width, low, high)

    def _draw_reward(self, curves: Curves) -> None:
        self.reward.title.setText(f"Reward per {curves.word}")
        series = attrgetter("reward", "mean", "greedy")
        self._draw_episodes(self.reward, curves, series, curves.best, "best possible", True)

    def _draw_steps(self, curves: Curves) -> None:
        objective, series = curves.objective, attrgetter("steps", "mean_steps", "greedy_steps")
        best = objective.optimal.steps if objective.optimal else None
        self._draw_episodes(self.steps, curves, series, best, "optimal policy", objective.longer_is_better)

    def _draw_returns(self, curves: Curves) -> None:
        best = curves.objective.optimal.discounted if curves.objective.optimal else None
        self._draw_episodes(
            self.returns, curves, lambda b: (None, None, b.greedy_return), best, "optimal policy", True
        )

    def _draw_error(self, curves: Curves) -> None:
        own = curves.branches[curves.current], theme.palette.accent
        shown = [*self._others(curves), own]
        self.error.set_lines([(b.sampled, b.error, pen(colour, 2.0), "finite") for b, colour in shown])
        self.error.set_key([("typical distance from the exact values (RMS)", own[1], SOLID)])
        errors = np.concatenate([branch.error for branch, _ in shown])
        self.error.set_range(episodes_shown(curves), 0.0, _round_range(errors, errors)[1])

    def _draw_exploration(self, curves: Curves) -> None:
        p, own = theme.palette, curves.branches[curves.current]
        lines = [(*curves.planned, pen(p.muted, 1.2, DOTTED), "finite")]
        lines += [(b.episodes, b.epsilon, pen(colour, 1.6), "finite") for b, colour in self._others(curves)]
        lines.append((own.episodes, own.epsilon, pen(p.accent), "finite"))
        titles = {"ε": "Exploration ε", "τ": "Temperature τ", "": "Exploration ε (none is used here)"}
        titles["policy"] = ""
        titles |= {"share": "Share of actions that were not greedy", "none": "Exploration (no ε was found)"}
        self.exploration.title.setText(titles[curves.parameter])
        self.exploration.set_lines(lines)
        top = max(float(np.nanmax(line[1], initial=0)) for line in lines)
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
            for plot in self._all:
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


def figure_of(
    curves: Curves, description: Description | None = None, chosen: Mapping[str, bool] | None = None
) -> RunPlots:
    plots = RunPlots()
    plots.chosen = dict(chosen or {})
    plots.resize(*FIGURE_SIZE)
    plots.show_curves(curves)
    if description:
        heading = Heading()
        heading.show_description(description)
        plots.column.insertWidget(0, heading)
    name_axis(
        [plot for plot in plots.findChildren(EpisodePlot) if not plot.isHidden()][-1],
        f"{curves.word.capitalize()}s",
    )
    return plots
