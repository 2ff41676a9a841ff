"""Theme, text size, folding panels and presenter mode."""

from PyQt6.QtCore import QByteArray, Qt
from PyQt6.QtGui import QGuiApplication
from PyQt6.QtWidgets import QMainWindow, QWidget

from gui.persistence.preferences import Preferences
from gui.scenes.drawing.palette import PALETTES
from gui.watch.panels import SIDE_WIDTH
from gui.widgets.theme import ZOOMS, theme
from gui.window.tabs import LESSONS, WATCH, Tabs

PRESENTER_ZOOM = 1.45  # on a screen of 1280 × 720, and in proportion on others


def apply_remembered(preferences: Preferences) -> None:
    hints = QGuiApplication.styleHints()
    usual = "dark" if hints and hints.colorScheme() == Qt.ColorScheme.Dark else "light"
    zoom = preferences.get("zoom", 1.0)
    theme.apply(
        PALETTES.get(preferences.get("theme", usual), PALETTES[usual]), zoom if zoom in ZOOMS else 1.0
    )


class Appearance:
    def __init__(self, window: QMainWindow, tabs: Tabs, preferences: Preferences, toolbar: QWidget) -> None:
        self.window, self.tabs, self.preferences, self.toolbar = window, tabs, preferences, toolbar
        self.presenting = False
        self._before = 1.0, Qt.WindowState.WindowNoState, 0, True
        self.panels = tabs.watch.panels

    def restore(self) -> None:
        """The window and its panels, as they were left."""
        get = self.preferences.get
        self.window.restoreGeometry(get("geometry", QByteArray()))
        self.panels.splitter.restoreState(get("panels", QByteArray()))
        self.panels.shows_plots = get("plots", True)
        shares = get("shares", {}).items()
        self.panels.dragged = {
            shape: share for shape, share in shares if isinstance(share, float) and 0 < share < 1
        }

    def remember(self) -> None:
        self.present(False)
        self.preferences.set("geometry", self.window.saveGeometry())
        self.preferences.set("panels", self.panels.splitter.saveState())
        self.preferences.set("plots", self.panels.shows_plots)
        self.preferences.set("shares", self.panels.dragged)

    def set_theme(self, name: str) -> None:
        self.preferences.set("theme", name)
        theme.apply(PALETTES[name])

    def zoom(self, notches: int) -> None:
        """With no notches, back to the usual size."""
        if self.presenting:
            theme.apply(
                zoom=min(6.0, max(1.0, theme.zoom * 1.12**notches)) if notches else self._presenter_zoom()
            )
            return
        zoom = ZOOMS[min(len(ZOOMS) - 1, max(0, ZOOMS.index(theme.zoom) + notches))] if notches else 1.0
        self.preferences.set("zoom", zoom)
        side = round(self.panels.side_width * zoom / theme.zoom)
        theme.apply(zoom=zoom)
        self.panels.set_side_width(side)

    def is_shown(self, panel: int) -> bool:
        if self.tabs.index == LESSONS:
            return self.tabs.lessons.is_shown(panel)
        return self.panels.shows_plots if panel else self.panels.side_width > 0

    def fold(self, panel: int, *_: object) -> None:
        """Or unfold."""
        if self.tabs.index == LESSONS:
            self.tabs.lessons.fold(panel)
        elif panel:
            self.panels.show_plots(not self.is_shown(panel))
        else:
            self.panels.set_side_width(0 if self.is_shown(panel) else theme.pixels(SIDE_WIDTH))

    def _presenter_zoom(self) -> float:
        size = screen.size() if (screen := self.window.screen()) else self.window.size()
        return max(1.0, PRESENTER_ZOOM * min(size.width() / 1280, size.height() / 720))

    def present(self, presenting: bool) -> None:
        """In large type. Each tab puts away what a class does not need when the theme changes."""
        window, tabs = self.window, self.tabs
        if presenting == self.presenting:
            return
        self.presenting = theme.presenting = presenting
        if presenting:
            self._before = theme.zoom, window.windowState(), self.panels.side_width, self.panels.shows_plots
            window.showFullScreen()
            theme.apply(zoom=self._presenter_zoom())
            self.panels.shows_plots = True
            self.panels.set_side_width(0)
            if tabs.index == WATCH:
                tabs.watch.select(None)
                tabs.watch.stage.scene_view.setFocus()
            keys = "Page Down goes on, Page Up goes back, Esc leaves."
            tabs.strip.say("Space plays, " * (tabs.index == WATCH) + keys, topic="presenter", passing=True)
        for widget in window.menuWidget() or self.toolbar, self.toolbar, tabs.watch.side:
            widget.setVisible(not presenting)
        if not presenting:
            zoom, state, side, self.panels.shows_plots = self._before
            tabs.strip.withdraw("presenter")
            theme.apply(zoom=zoom)
            window.setWindowState(state)
            self.panels.set_side_width(side)
