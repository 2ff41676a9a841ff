"""The plots of one run: reward per episode and exploration, and where reward cannot tell, what can."""

from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QPoint, QSize, Qt, pyqtSignal
from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from engine.arrays import Array
from experiments.analysis.curves import BranchCurves, Curves
from experiments.analysis.td_errors import STRETCH
from experiments.config.description import Description
from experiments.wording import number
from gui.scenes.drawing.palette import mix
from gui.widgets.episode_plot import EpisodePlot, along, length_shown
from gui.widgets.heading import Heading
from gui.widgets.plot import DASHED, DOTTED, SOLID, Rule, name_axis, pen
from gui.widgets.theme import theme

FIGURE_SIZE = 900, 560  # of an export, whatever the panel's is
MARKED_CHANGES = 8  # the latest so many
LABELLED_CHANGES = 3
PLOT_HEIGHT, PLOT_WIDTH = 150, 230  # that each needs, or exploration makes way
SMOOTHED = 9  # samples of the TD error
JUMP, MOST_JUMPS = 0.3, 6  # a share of the axis, and how many such leaps a line may have
Series = Callable[[BranchCurves], tuple[Any, Any, Array]]  # single episodes, their mean, the greedy policy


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


def _smoothed(values: Array) -> Array:
    """Each with those just before it. Gaps stay gaps."""
    known = np.isfinite(values)
    if not known.any():
        return values
    sums, counts = (
        np.convolve(each, np.ones(SMOOTHED))[: len(values)] for each in (np.where(known, values, 0), known)
    )
    return np.where(known, sums / np.maximum(counts, 1), np.nan)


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
        self.error, self.td_error = EpisodePlot("Error of the values"), EpisodePlot("TD error")
        self._all = self.error, self.reward, self.steps, self.returns, self.td_error, self.exploration
        self._room = len(self._all)  # for so many plots
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.axis_name = ""  # for episodes, which on the screen go without saying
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
        for plot, share in zip(self._all, (6, 5, 6, 5, 5, 2), strict=True):
            self.column.addWidget(plot, share)
            plot.episode_clicked.connect(self.episode_clicked)
        for plot in self.steps, self.returns, self.error, self.td_error:
            plot.hide()
        theme.changed.connect(self._redraw)

    @property
    def _is_column(self) -> bool:
        return self.column.direction() == QBoxLayout.Direction.TopToBottom

    def set_in_a_row(self, in_a_row: bool) -> None:
        ways = QBoxLayout.Direction
        self.column.setDirection(ways.LeftToRight if in_a_row else ways.TopToBottom)
        self.column.setStretchFactor(self.exploration, 3 if in_a_row else 2)
        self._redraw()

    def sizeHint(self) -> QSize:
        return QSize(0, theme.pixels(PLOT_HEIGHT + 50))

    def hasHeightForWidth(self) -> bool:
        return False  # or its keys' height would count in place of the hint

    def resizeEvent(self, event: object) -> None:
        room = int(
            (self.height() / PLOT_HEIGHT if self._is_column else self.width() / PLOT_WIDTH) / theme.zoom
        )
        if room != self._room:
            self._room = room
            self._redraw()

    def _ask_for_menu(self, at: QPoint) -> None:
        self.menu_wanted.emit(self.mapToGlobal(at))

    def offers(self, name: str) -> bool:
        if (curves := self._curves) is None:
            return False
        return {
            "error": curves.best is not None and curves.is_scored,  # the model is known
            "td_error": curves.has_td_errors,
            "exploration": not curves.objective.predicts and curves.parameter != "policy",
        }.get(name, True)

    def is_shown(self, name: str) -> bool:
        """The reward stays if nothing else would."""
        if self._curves is None or not self.offers(name):
            return False
        objective = self._curves.objective
        if name == "reward":
            is_tight = self._room < 2 or (theme.presenting and not self._is_column)
            gives_way = is_tight and (objective.predicts or objective.measure == "steps")
            has_others = any(map(self.is_shown, ("steps", "td_error", "error")))
            return self.chosen.get(name, not gives_way) or not has_others
        if name == "exploration":
            others = sum(map(self.is_shown, ("reward", "steps", "td_error", "error")))
            has_room = others + (objective.measure == "discounted") < self._room
            return self.chosen.get(name, has_room and bool(self._curves.parameter) and not theme.presenting)
        usual = {"steps": objective.measure == "steps", "error": objective.predicts, "td_error": False}
        return self.chosen.get(name, usual[name])

    def choose(self, name: str, shown: bool) -> None:
        self.chosen[name] = shown
        self._redraw()

    def show_curves(self, curves: Curves) -> None:
        if curves is not self._curves:
            self._curves = curves
            self._redraw()

    def set_position(self, x: float | None) -> None:
        for plot in self._all:
            plot.set_position(x)

    def _redraw(self) -> None:
        if (curves := self._curves) is None:
            return
        self.setMinimumHeight(0 if self._is_column else theme.pixels(PLOT_HEIGHT + 15))
        self.column.setStretchFactor(self.reward, 5 if curves.objective.measure == "reward" else 4)
        for plot, shown, draw in (
            (self.reward, self.is_shown("reward"), self._draw_reward),
            (self.steps, self.is_shown("steps"), self._draw_steps),
            (self.returns, curves.objective.measure == "discounted", self._draw_returns),
            (self.error, self.is_shown("error"), self._draw_error),
            (self.td_error, self.is_shown("td_error"), self._draw_td_error),
            (self.exploration, self.is_shown("exploration"), self._draw_exploration),
        ):
            plot.setVisible(shown)
            if shown:
                draw(curves)
        self._mark_changes(curves)
        self._name_axes("Steps" if curves.total_steps else self.axis_name)

    def _name_axes(self, name: str) -> None:
        """Once under a column, and under each plot in a row."""
        shown = [plot for plot in self._all if not plot.isHidden()]
        named = shown[-1:] if self._is_column else shown
        for plot in shown:
            name_axis(plot, name * (plot in named))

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
        p, own, width = theme.palette, curves.branches[curves.current], length_shown(curves)
        ends, sampled = along(curves, own.episodes), along(curves, own.sampled)
        (each, mean, greedy), lines, key = series(own), [], []
        seen = [greedy] if each is None else [each, *(series(branch)[1] for branch in curves.branches)]
        sign, tops = 1 if upwards else -1, np.append(greedy, [] if best is None else [best])
        low, high = _round_range(sign * np.concatenate(seen), sign * tops)
        low, high = (low, high) if upwards else (0.0, -low)
        jumpy = is_jumpy(greedy, low, high)
        if each is not None:
            lines.append(_dots(ends, each, width, p.accent, 45 if len(each) > 100 else 150))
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
            lines.append((along(curves, points[0], branch), points[1], pen(colour, 1.6), "finite"))
            key.append((branch.name, colour, SOLID))
        if not jumpy:
            lines.append((sampled, greedy, pen(p.greedy, 1.2), "finite"))
        else:
            margin = 0.04 * (high - low)
            at_edge = np.clip(greedy, low - margin, high + margin)
            off = (at_edge != greedy) & ~np.isnan(greedy)
            lines.append(_dots(sampled[~off], greedy[~off], width, p.greedy, 200))
            if off.any():
                lines.append(_dots(sampled[off], at_edge[off], width, p.bad, 255))
                key.append((f"{curves.objective.subject.lower()}, off the scale", p.bad, DOTTED))
        if mean is not None:
            lines.append((ends, mean, pen(p.accent, 2.4), "finite"))
        plot.set_lines(lines)
        plot.set_key(key)
        plot.set_range(curves, low, high)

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
        self.error.set_lines(
            [(along(curves, b.sampled, b), b.error, pen(colour, 2.0), "finite") for b, colour in shown]
        )
        self.error.set_key([("typical distance from the exact values (RMS)", own[1], SOLID)])
        errors = np.concatenate([branch.error for branch, _ in shown])
        self.error.set_range(curves, 0.0, _round_range(errors, errors)[1])

    def _draw_td_error(self, curves: Curves) -> None:
        p, own = theme.palette, curves.branches[curves.current]
        shown, measured = [*self._others(curves), (own, p.accent)], np.isfinite(own.td_error)
        at = along(curves, own.td_sampled[measured])
        lines = [_dots(at, own.td_error[measured], length_shown(curves), p.accent, 90)]
        lines += [
            (along(curves, b.td_sampled, b), _smoothed(b.td_error), pen(c, 2.0), "finite") for b, c in shown
        ]
        self.td_error.set_lines(lines)
        self.td_error.set_key(
            [
                ("mean size of target − estimate", mix(p.panel, p.accent, 0.6), DOTTED),
                ("recent average", p.accent, SOLID),
            ]
        )
        self.td_error.key.setToolTip(
            f"A dot is of the last {STRETCH} steps at most, each by its first update."
        )
        errors = np.concatenate([line[1] for line in lines])
        self.td_error.set_range(curves, 0.0, _round_range(np.append(errors, 0.0), errors)[1])

    def _draw_exploration(self, curves: Curves) -> None:
        p, own = theme.palette, curves.branches[curves.current]
        lines = [(*curves.planned, pen(p.muted, 1.2, DOTTED), "finite")]
        lines += [
            (along(curves, b.episodes, b), b.epsilon, pen(colour, 1.6), "finite")
            for b, colour in self._others(curves)
        ]
        lines.append((along(curves, own.episodes), own.epsilon, pen(p.accent), "finite"))
        titles = {"ε": "Exploration ε", "τ": "Temperature τ", "": "Exploration ε (none is used here)"}
        titles["policy"] = ""
        titles |= {"share": "Share of actions that were not greedy", "none": "Exploration (no ε was found)"}
        self.exploration.title.setText(titles[curves.parameter])
        self.exploration.set_lines(lines)
        top = max(float(np.nanmax(line[1], initial=0)) for line in lines)
        self.exploration.set_range(curves, 0.0, top if top < 0.5 or top > 1 else 1.0)

    def _mark_changes(self, curves: Curves) -> None:
        latest = curves.branches[curves.current].changes[-MARKED_CHANGES:]
        changes = [(float(along(curves, episode)), text) for episode, text in latest]
        labelled = next(plot for plot in (self.reward, *self._all) if not plot.isHidden())
        if self._marked == (changes, labelled, theme.palette, theme.zoom):
            return
        self._marked = changes, labelled, theme.palette, theme.zoom
        for plot, line in self._marks:
            plot.item.removeItem(line)
        self._marks = []
        for age, (x, text) in enumerate(reversed(changes)):
            for plot in self._all:
                line = Rule(x, pen=pen(theme.palette.muted, 1, Qt.PenStyle.DashDotLine))
                if plot is labelled and age < LABELLED_CHANGES:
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
    plots.axis_name = f"{curves.word.capitalize()}s"
    plots.resize(*FIGURE_SIZE)
    plots.show_curves(curves)
    if description:
        heading = Heading()
        heading.show_description(description)
        plots.column.insertWidget(0, heading)
    return plots
