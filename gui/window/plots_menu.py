"""The choice of what is plotted, for the View menu and for a right click on the plots."""

from functools import partial

from PyQt6.QtWidgets import QMenu, QWidget

from gui.window.controls import make_action
from gui.window.tabs import Tabs

CHOICES = {
    "reward": ("&Reward", "Plot the reward of each episode."),
    "steps": ("&Steps", "Plot the steps of each episode."),
    "td_error": ("&TD Error", "Plot how far the updates' targets were from the values that they corrected."),
    "error": ("&Value Error", "Plot how far the values are from the exact ones. It takes a known model."),
    "exploration": ("&Exploration", "Plot ε, or the temperature."),
}


class PlotsMenu(QMenu):
    def __init__(self, window: QWidget, tabs: Tabs) -> None:
        super().__init__("&Choose Plots", window)
        self.tabs = tabs
        self.choices = {
            name: make_action(self, text, partial(self._choose, name), (), tip, True)
            for name, (text, tip) in CHOICES.items()
        }
        self.setToolTipsVisible(True)
        self.aboutToShow.connect(self._refresh)
        tabs.watch.plots.menu_wanted.connect(self.popup)
        tabs.watch_added.connect(lambda tab: tab.plots.menu_wanted.connect(self.popup))

    def _choose(self, name: str, shown: bool) -> None:
        if tab := self.tabs.in_view:
            tab.choose_plot(name, shown)

    def _refresh(self) -> None:
        tab = self.tabs.in_view
        for name, action in self.choices.items():
            action.setEnabled(tab is not None and not tab.locked and tab.plots.offers(name))
            action.setChecked(tab is not None and tab.plots.is_shown(name))
