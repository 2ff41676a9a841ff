"""The top row: the tabs, and the buttons that move a run."""

from pathlib import Path

import qtawesome
from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QAction, QResizeEvent
from PyQt6.QtWidgets import QHBoxLayout, QSizePolicy, QTabBar, QToolButton, QWidget

from gui.scenes.drawing.palette import mix
from gui.widgets.theme import theme
from gui.window.controls import Controls
from gui.window.tabs import TABS

WIDEST = {"play": "Replay", "step": "Step: choose"}  # so that buttons stay put when their words change
ICONS = {
    "reset": "restart",
    "back": "step-backward",
    "play": "play",
    "step": "step-forward",
    "episode": "skip-next",
    "finish": "fast-forward",
    "test": "flag-checkered",
    "drive": "gamepad",
    "time_lapse": "timelapse",
}
# As room runs out, buttons lose their words in this order.
SHEDDING = ("time_lapse", "drive", "reset", "back", "test", "finish", "episode", "play", "step")


def _icon_font() -> qtawesome.IconicFont:
    """Only this one, and from where it lies: left to itself, QtAwesome installs its fonts into Windows."""
    folder = Path(qtawesome.get_fonts_info()[0])
    font, names = (next(folder.glob(f"materialdesignicons6-*.{kind}")).name for kind in ("ttf", "json"))
    return qtawesome.IconicFont(("mdi6", font, names, str(folder)))


class Toolbar(QWidget):
    def __init__(self, controls: Controls) -> None:
        super().__init__()
        self.controls, self._icons = controls, _icon_font()
        self.tabs = QTabBar()
        self.tabs.setAccessibleName("Tabs")
        self.tabs.setDrawBase(False)
        self.tabs.setUsesScrollButtons(False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for name in TABS:
            self.tabs.addTab(name)
        self.run_controls = QWidget()
        self._row = QHBoxLayout(self.run_controls)
        self._row.setContentsMargins(10, 0, 0, 0)
        self._row.setSpacing(2)
        self.buttons: dict[str, QToolButton] = {}
        for name in ICONS:
            self.buttons[name] = button = QToolButton()
            button.setDefaultAction(self._action(name))
            button.setAccessibleName(name.replace("_", "-").capitalize())
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            if name == "time_lapse":
                self._row.addStretch()
            self._row.addWidget(button)
        self._row.addSpacing(6)
        self._row.addWidget(controls.speed)
        self._row.addSpacing(4)
        self._row.addWidget(controls.speed_label)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 0, 8, 4)
        layout.addWidget(self.tabs)
        layout.addWidget(self.run_controls, 1)
        layout.addStretch()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        controls.restyled.connect(self._set_icons)
        theme.changed.connect(self._dress)
        self._dress()

    def _action(self, name: str) -> QAction:
        action: QAction = getattr(self.controls, name)
        return action

    def _set_icons(self) -> None:
        p = theme.palette
        for name, icon in ICONS.items():
            icon = "pause" if name == "play" and self.controls.playing else icon
            colours = {
                "color": p.accent if name == "play" else p.ink,
                "color_disabled": mix(p.muted, p.window, 0.55),
            }
            self._action(name).setIcon(self._icons.icon(f"mdi6.{icon}", **colours))
            self._action(name).setIconVisibleInMenu(False)

    def _dress(self) -> None:
        self._set_icons()
        for button in self.buttons.values():
            button.setIconSize(QSize(theme.pixels(20), theme.pixels(20)))
        self.controls.speed.setFixedWidth(min(130, theme.pixels(105)))
        self.controls.speed_label.setFixedWidth(theme.pixels(104))
        self._fit()

    def _fit(self) -> None:
        for shed in range(len(SHEDDING) + 1):
            for name, button in self.buttons.items():
                worded = name not in SHEDDING[:shed]
                style = Qt.ToolButtonStyle
                button.setToolButtonStyle(
                    style.ToolButtonTextBesideIcon if worded else style.ToolButtonIconOnly
                )
                widest = (
                    self.fontMetrics().horizontalAdvance(WIDEST[name]) if worded and name in WIDEST else 0
                )
                button.setMinimumWidth(widest and widest + theme.pixels(20) + 28)
            self._row.invalidate()
            if self.tabs.sizeHint().width() + self._row.sizeHint().width() + 24 <= self.width():
                break

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._fit()
