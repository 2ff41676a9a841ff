"""Page Down and Page Up. They step a run, and in presenter mode they go through whatever is in view."""

from functools import partial

from PyQt6.QtCore import QObject
from PyQt6.QtWidgets import QWidget

from gui.widgets.theme import theme
from gui.window.controls import Controls, make_action
from gui.window.tabs import COMPARE, LESSONS, Tabs
from playback.player import Player


class Clicker(QObject):
    def __init__(self, window: QWidget, tabs: Tabs, controls: Controls) -> None:
        super().__init__(window)
        self.tabs, self.controls = tabs, controls
        act = partial(make_action, window)
        tip = "Step. In presenter mode, go on to the next bookmark, answer or page."
        self.down = act("Go On", partial(self._press, True), ("PgDown",), tip)
        tip = "Undo a step. In presenter mode, go back by a bookmark, answer or page."
        self.up = act("Go Back", partial(self._press, False), ("PgUp",), tip)
        for signal in controls.step.enabledChanged, controls.back.enabledChanged, theme.changed:
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self, *_: object) -> None:
        """Otherwise the keys are left to scroll lists."""
        self.down.setEnabled(theme.presenting or self.controls.step.isEnabled())
        self.up.setEnabled(theme.presenting or self.controls.back.isEnabled())

    def _press(self, onwards: bool) -> None:
        tabs = self.tabs
        if not theme.presenting:
            (self.controls.step if onwards else self.controls.back).trigger()
            return
        tabs.strip.withdraw("presenter")
        if tabs.index == LESSONS:
            tabs.lessons.go_on() if onwards else tabs.lessons.go_back()
        elif tabs.index == COMPARE:
            tabs.compare.go_on() if onwards else tabs.compare.go_back()
        else:
            tabs.watch.runs.send(Player.go_on if onwards else Player.go_back)
