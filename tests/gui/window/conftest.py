import gc
import os
import threading

import pytest
from PyQt6.QtCore import QEvent, Qt
from PyQt6.QtGui import QKeySequence
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QFileDialog

from gui.launch import make_window
from gui.scenes.drawing.palette import LIGHT
from gui.widgets.theme import theme
from playback.messages import Mode

# In ms. Only a cold compile on a busy machine nears it.
PATIENCE = int(os.environ.get("TDLAB_TEST_PATIENCE", 120_000))


class User:
    """Uses a window by its keys and widgets, and waits for the worker after each."""

    def __init__(self, qtbot, monkeypatch, *arguments):
        self.qtbot, self.monkeypatch, self.faults = qtbot, monkeypatch, []
        self.window = make_window(*arguments)
        self.watch = self.window.tabs.watch
        self.watch.runs.crashed.connect(self.faults.append)
        self.window.activateWindow()
        qtbot.waitUntil(self.window.isActiveWindow)
        self.settle()

    @property
    def frame(self):
        return self.watch.runs.frame

    @property
    def experiment(self):
        return self.watch.opened.experiment

    @property
    def told(self):
        return self.watch.stage.explanation.text()

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(self.faults or condition()), timeout=PATIENCE)
        assert not self.faults, self.faults[0]

    def settle(self):
        QApplication.processEvents()
        runs = self.watch.runs
        self.until(lambda: runs.is_idle or not (runs.current or runs.pending))

    def until_paused(self):
        self.until(lambda: self.watch.runs.is_idle and self.frame.mode is Mode.PAUSED)

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))
            self.settle()

    def click(self, widget, at=None):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at or widget.rect().center())
        self.settle()

    def tick(self, box):
        box.click()
        self.settle()

    def type(self, entry, text):
        assert entry.isVisible() and entry.isEnabled()
        entry.setFocus()
        entry.selectAll()
        QTest.keyClick(entry, Qt.Key.Key_Delete)
        entry.insert(str(text))
        QTest.keyClick(entry, Qt.Key.Key_Return)
        self.settle()

    def pick(self, choice, data):
        assert choice.findData(data) >= 0
        choice.setCurrentIndex(choice.findData(data))
        choice.activated.emit(choice.currentIndex())
        self.settle()

    def field(self, key):
        return self.watch.form.fields[key]

    def menu(self, *path):
        """Choose an entry by the beginnings of its menus' names and its own."""
        menu = self.window.menuBar()
        for name in path:
            action = next(a for a in menu.actions() if a.text().replace("&", "").startswith(name))
            if menu := action.menu():
                menu.aboutToShow.emit()
        assert action.isEnabled()
        action.trigger()
        self.settle()

    def answer_with(self, path):
        for dialog in "getOpenFileName", "getSaveFileName":
            self.monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(path), ""))

    def agree(self, agreed):
        asked = []
        self.monkeypatch.setattr(self.window.ask, "confirm", lambda *a: asked.append(a[1]) or agreed)
        return asked

    def open(self, source, **options):
        self.window.documents.open(source, **options)
        self.settle()

    def finish(self):
        self.press("F")
        self.until(lambda: self.frame.at_end)
        self.until_paused()

    def notice_button(self, text):
        self.click(next(button for button in self.watch.notice.buttons if button.text().startswith(text)))

    def leave(self):
        if self.window is not None:
            self.window.close()
            self.window.deleteLater()
            self.window = None
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def new_user(qtbot, monkeypatch):
    users = []
    gc.freeze()  # so that the collection below visits only what this test has made
    yield lambda *arguments: users.append(User(qtbot, monkeypatch, *arguments)) or users[-1]
    for user in users:
        user.leave()
    gc.collect()
    gc.unfreeze()
    theme.apply(LIGHT, 1.0)
    ours = ("worker", "evaluator", "autosave")
    qtbot.waitUntil(lambda: not any(t.name in ours for t in threading.enumerate()), timeout=PATIENCE)
    assert not [fault for user in users for fault in user.faults]


@pytest.fixture
def user(new_user):
    return new_user()
