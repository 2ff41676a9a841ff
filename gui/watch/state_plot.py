"""One state's action values and visits, now and over the run."""

import numpy as np
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QComboBox, QSizePolicy

from envs.spec import EnvSpec
from experiments.analysis.curves import Curves
from experiments.runs.state_history import StateHistory
from experiments.wording import number
from gui.widgets.basic import tip
from gui.widgets.episode_plot import EpisodePlot, along
from gui.widgets.plot import DASHED, DOTTED, SOLID, pen
from gui.widgets.theme import theme

MOST_ACTIONS = 6  # of many, those with the highest values are drawn
STYLES = (SOLID, DASHED, DOTTED)


class StatePlot(EpisodePlot):
    def __init__(self) -> None:
        super().__init__("Values of a state")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.title.setWordWrap(True)
        self.measure = QComboBox()
        self.measure.addItems(["Values", "Visits"])
        self.measure.setAccessibleName("What to plot of the state")
        self.measure.setToolTip("Plot each action's value, or how often it has been taken.")
        self.measure.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.add_beside_title(self.measure)
        self._shown: tuple[StateHistory, EnvSpec, Curves, int] | None = None
        self.measure.currentIndexChanged.connect(self._redraw)
        theme.changed.connect(self._redraw)

    def show_history(self, history: StateHistory, spec: EnvSpec, curves: Curves, now: int) -> None:
        self._shown = history, spec, curves, now
        self._redraw()

    def _redraw(self) -> None:
        if self._shown is None:
            return
        history, spec, curves, now = self._shown
        at = int(np.searchsorted(history.episodes, now, "right")) - 1
        values, visits = history.values[at], history.visits[at]
        series = history.visits if self.measure.currentIndex() else history.values
        name = spec.state_name(history.state)
        self.title.setText(name[0].upper() + name[1:])
        self.title.setToolTip(tip(name))
        lines, key = [], []
        for place, action in enumerate(sorted(np.argsort(-values)[:MOST_ACTIONS].tolist())):
            colour, style = theme.palette.series[place], STYLES[place // 2] if len(values) > 2 else SOLID
            lines.append(
                (
                    along(curves, history.episodes),
                    series[:, action].astype(float),
                    pen(colour, 1.6, style),
                    "finite",
                )
            )
            facts = f"{number(values[action])} ({visits[action]:,}×)"
            what = "V" if history.predicted else spec.action_name(history.state, history.actions[action])
            key.append((f"{what} {facts}", colour, style))
        self.set_lines(lines)
        self.set_key(key)
        self.set_range(curves, float(series.min()), float(series.max()))
