"""Presses random controls of the real window, and fails on any exception, hang, leaked thread or lost work.

    .venv/bin/python benchmarks/monkey.py [PRESSES [SEED]]

Now and then it quits and starts again, and looks for every map, bookmark and study that it made.
The presses follow from the seed. How far the worker has got at each of them is up to the machine.
"""

import faulthandler
import gc
import itertools
import os
import random
import sys
import tempfile
import threading
import traceback
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from unittest import mock

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from driver import Driver
from made_by_hand import MadeByHand
from PyQt6.QtCore import QEvent, QPoint, QPointF, Qt
from PyQt6.QtGui import QAction, QDesktopServices, QWheelEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QInputDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPushButton,
    QToolButton,
    QWidget,
)

from engine import packages
from engine.jit.compiler import is_compiling
from gui.editors.grid_editor import GridEditor
from gui.watch.scene_view import ARROWS
from gui.widgets.canvas import Canvas
from gui.widgets.plot import Plot
from gui.widgets.zoom_canvas import ZoomCanvas
from gui.window.main_window import MainWindow
from gui.window.plots_menu import PlotsMenu
from gui.window.questions import Questions
from gui.window.tabs import WATCH

INPUTS = Path(__file__).parents[1] / "tests/inputs"
TEXTS = (
    "0",
    "1",
    "2",
    "7",
    "40",
    "300",
    "0.5",
    "0,05",
    "0.99",
    "-3",
    "1/n",
    "",
    "many",
    "1e400",
    "[1, 2]",
    "<b>",
)
RESTART = 1 / 120  # the chance of it after a press
HANG = 120  # seconds


class Monkey:
    def __init__(self, seed: int) -> None:
        self.rng, self.driver, self.folder = random.Random(seed), Driver(), Path(tempfile.mkdtemp())
        self.tally, self.made, self._names = Counter[str](), MadeByHand(), itertools.count()
        sys.excepthook = lambda *fault: self.driver.faults.append("".join(traceback.format_exception(*fault)))
        threading.excepthook = lambda fault: sys.excepthook(*fault[:3])
        for owner, name, stand_in in (
            (QFileDialog, "getOpenFileName", self._file_to_open),
            (QFileDialog, "getOpenFileNames", lambda *_: ([self._file_to_open()[0]], "")),
            (QFileDialog, "getExistingDirectory", lambda *_: str(self.folder)),
            (QInputDialog, "getItem", lambda *given, **_: (given[3][0], self.rng.random() < 0.5)),
            (packages, "install", lambda _: None),
            (QFileDialog, "getSaveFileName", self._file_to_write),
            (
                QInputDialog,
                "getText",
                lambda *_, **__: (f"{self.rng.choice(TEXTS)}#{next(self._names)}", True),
            ),
            (Questions, "confirm", lambda *_: self.rng.random() < 0.7),
            (QDialog, "exec", lambda _: 0),  # it would wait for a person
            (QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Yes),
            (QDesktopServices, "openUrl", lambda _: True),
        ):
            mock.patch.object(owner, name, stand_in).start()

    @property
    def window(self) -> MainWindow:
        return self.driver.window

    def _file_to_open(self, *_: object, **__: object) -> tuple[str, str]:
        own = sorted(path for path in self.folder.iterdir() if not path.name.startswith("."))
        given = sorted(path for path in INPUTS.glob("*/*") if path.is_file())
        return str(self.rng.choice(own if own and self.rng.random() < 0.7 else given)), ""

    def _file_to_write(self, *arguments: str, **_: object) -> tuple[str, str]:
        suffix = self.rng.choice(
            [part for part in arguments[3].replace("(", " ").replace(")", " ").split() if "*." in part]
        )[1:]
        return str(self.folder / f"{self.rng.randrange(2)}{suffix}"), ""

    def _press_action(self) -> None:
        self.window.menus.refresh()
        actions = [a for a in self.window.actions() if a.isEnabled() and "Quit" not in a.text()]
        menus = self.window.menus
        looks = [*menus.themes.values(), *menus.zooms, menus.presenter]  # slow, and rare in real use
        self._trigger([action for action in actions if action not in looks or self.rng.random() < 0.1])

    def _trigger(self, actions: list[QAction]) -> None:
        if actions:
            action = self.rng.choice(actions)
            self.tally[action.text()] += 1
            action.trigger()

    def _use_widget(self, scope: QWidget) -> None:
        kinds = QAbstractButton, QAbstractSlider, QComboBox, QLineEdit, Canvas, Plot
        widgets = [w for w in scope.findChildren(kinds) if w.isVisible() and w.isEnabled()]
        if not widgets:
            return
        widget = self.rng.choice(widgets)
        self.tally[type(widget).__name__] += 1
        menu: QMenu | None = widget.menu() if isinstance(widget, QPushButton | QToolButton) else None
        if menu:
            menu.aboutToShow.emit()
            self._trigger([action for action in menu.actions() if action.isEnabled() and not action.menu()])
        elif isinstance(widget, QAbstractButton):
            widget.click()
        elif isinstance(widget, QAbstractSlider):
            widget.setValue(self.rng.randint(widget.minimum(), widget.maximum()))
        elif isinstance(widget, QComboBox) and widget.count():
            widget.setCurrentIndex(self.rng.randrange(widget.count()))
            widget.activated.emit(widget.currentIndex())
        elif isinstance(widget, QLineEdit):
            widget.selectAll()
            widget.insert(self.rng.choice(TEXTS))
            widget.editingFinished.emit()
        elif isinstance(widget, ZoomCanvas) and self.rng.random() < 0.5:
            self._zoom_and_pan(widget)
        elif isinstance(widget, Plot) and self.rng.random() < 0.3:
            choices = self.window.findChild(PlotsMenu)
            choices.aboutToShow.emit()
            self._trigger([action for action in choices.actions() if action.isEnabled()])
        elif isinstance(widget, Canvas | Plot):
            self._click(widget.view.viewport() if isinstance(widget, Plot) else widget)

    def _spot(self, target: QWidget) -> QPoint:
        return QPoint(self.rng.randrange(1 + target.width()), self.rng.randrange(1 + target.height()))

    def _click(self, target: QWidget) -> None:
        QTest.mouseClick(target, Qt.MouseButton.LeftButton, pos=self._spot(target))

    def _zoom_and_pan(self, canvas: ZoomCanvas) -> None:
        at, turn = QPointF(self._spot(canvas)), QPoint(0, 120 * self.rng.randint(-8, 20))
        idle = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
        QApplication.sendEvent(canvas, QWheelEvent(at, at, QPoint(), turn, *idle))
        held = self.rng.choice((Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton))
        QTest.mousePress(canvas, held, pos=self._spot(canvas))
        QTest.mouseMove(canvas, end := self._spot(canvas))
        QTest.mouseRelease(canvas, held, pos=end)
        QTest.keyClick(canvas, Qt.Key(self.rng.choice(list(ARROWS))), Qt.KeyboardModifier.ShiftModifier)

    def _paint(self) -> None:
        """Random presses seldom get as far as a stroke, a bookmark or a study."""
        self.window.tabs.show_tab(WATCH)
        self.window.editing.edit()
        self.driver.wait(0.05)  # a map takes no click before it is drawn
        for editor in self.window.findChildren(GridEditor):
            for _ in range(3 * editor.isVisible()):
                self._click(editor.canvas)

    def _study(self) -> None:
        draft = {"env": {"id": "FrozenLake-v1"}, "episodes": 20, "seeds": self.rng.randint(2, 40)}
        self.window.tabs.compare_draft(draft | {"vary": {"agent.alpha": [0.1, 0.5]}}, "small")
        self.window.tabs.compare.start()

    def _reopen(self) -> None:
        self.window.menus.recent.aboutToShow.emit()
        self._trigger(
            [entry for entry in self.window.menus.recent.actions() if entry.text() and not entry.menu()]
        )

    def make_something(self) -> None:
        """Which presses follow depends on timing, and a short run of them may leave nothing to find."""
        self.window.controls.bookmark.trigger()
        self.driver.settle()
        self._paint()
        self.restart()

    def restart(self) -> None:
        self.window.close()
        for dialog in self.window.findChildren(QDialog):
            dialog.reject()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self.driver.start()
        self.made.find_in(self.window)

    def press(self) -> None:
        dialogs = [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]
        moves: list[Callable[[], object]] = [self._press_action, lambda: self._use_widget(self.window)] * 10
        if choosers := [dialog for dialog in dialogs if isinstance(dialog, QFileDialog)]:
            moves = [choosers[0].reject]  # it shows real folders, and its questions wait for a person
        elif dialogs:
            moves = [lambda: self._use_widget(dialogs[0])] * 10 + [dialogs[0].reject]
        else:
            moves += [
                self.window.escape,
                lambda: self.window.tabs.show_tab(WATCH),
                self.window.controls.bookmark.trigger,
            ]
            moves += [self.rng.choice((self._paint, self._study, self._reopen))]
        self.rng.choice(moves)()
        self.driver.wait(self.rng.choice((0, 0, 0, 0.01, 0.03)))
        self.driver.beats.clear()

    def check_it_answers(self) -> None:
        for tab in self.window.tabs.watch_tabs:
            tab.runs.cancel(writing_too=True)
            self.driver.until(lambda runs=tab.runs: runs.is_idle or not (runs.current or runs.pending), HANG)


def main(presses: int = 20_000, seed: int = 0) -> None:
    faulthandler.enable()
    monkey = Monkey(seed)
    monkey.make_something()
    for number in range(presses):
        faulthandler.dump_traceback_later(2 * HANG, exit=True)
        monkey.press()
        if monkey.rng.random() < RESTART or number == presses - 1:
            monkey.restart()
        if number % 100 == 99:
            monkey.check_it_answers()
            print(f"{number + 1:,} presses", end="\r", file=sys.stderr)
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    monkey.window.close()
    gc.collect()
    monkey.driver.until(lambda: not is_compiling() and threading.active_count() == 1, HANG)
    faulthandler.cancel_dump_traceback_later()
    print(f"{presses:,} presses of {len(monkey.tally)} kinds: no exception, hang or leaked thread")
    print(monkey.made.summary())


if __name__ == "__main__":
    try:
        main(*map(int, sys.argv[1:]))
    finally:
        sys.excepthook = sys.__excepthook__
