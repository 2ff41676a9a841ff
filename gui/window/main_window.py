"""The main window: three tabs under one toolbar."""

from typing import TYPE_CHECKING

from PyQt6.QtCore import QEvent, QObject, QSize, Qt
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PyQt6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QMainWindow,
    QVBoxLayout,
    QWidget,
)

from gui.persistence.preferences import Preferences
from gui.persistence.recovery import Recovery
from gui.watch.tab import WatchTab
from gui.window.agent_file import AgentFile
from gui.window.appearance import Appearance
from gui.window.class_files import ClassFiles
from gui.window.clicker import Clicker
from gui.window.controls import Controls, make_action
from gui.window.documents import Documents
from gui.window.editing import Editing
from gui.window.env_file import EnvFile
from gui.window.exporting import Exporting
from gui.window.faults import FaultDialog
from gui.window.menus import Menus
from gui.window.questions import Questions
from gui.window.script_file import ScriptFile
from gui.window.status import Status
from gui.window.tabs import COMPARE, LESSONS, WATCH, Tabs
from gui.window.toolbar import Toolbar
from playback.messages import Mode, Subject
from playback.player import Player

if TYPE_CHECKING:
    from gui.lessons.exercise import Exercise

USUAL_SIZE = QSize(1280, 720)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.preferences, self.recovery = Preferences(), Recovery()
        self.ask = Questions(self, self.preferences)
        self.tabs = tabs = Tabs(self.recovery)
        self._fault: FaultDialog | None = None
        self.exercise: Exercise | None = None
        self.controls, self.status = Controls(self), Status()
        self.toolbar, self.clicker = Toolbar(self.controls), Clicker(self, tabs, self.controls)
        self.setCentralWidget(body := QWidget())
        self._column = layout = QVBoxLayout(body)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for widget in self.toolbar, tabs, tabs.notice, self.status:
            layout.addWidget(widget, int(widget is tabs))
        self.documents = Documents(tabs, self.ask, self.preferences, self.recovery)
        self.exporting, self.agent_file = Exporting(tabs, self.ask, self.documents), AgentFile(tabs, self.ask)
        self.env_file = EnvFile(tabs)
        self.class_files = ClassFiles(self.ask)
        self.script_file = ScriptFile(tabs, self.ask, self.preferences)
        self.editing = Editing(tabs, self.recovery)
        self.appearance = Appearance(self, tabs, self.preferences, self.toolbar)
        parts = self.controls, self.documents, self.exporting, self.agent_file, self.editing, self.appearance
        self.menus = Menus(self, tabs, self.script_file, self.class_files, *parts)
        make_action(self, "Escape", self.escape, ("Esc",))
        self.setAcceptDrops(True)
        self.setWindowTitle("tdlab")
        screen = self.screen()
        self.resize(USUAL_SIZE.boundedTo(screen.availableSize()) if screen else USUAL_SIZE)
        self.appearance.restore()
        self._connect()
        self._bind()
        tabs.watch.stage.scene_view.setFocus()

    def _connect(self) -> None:
        self.toolbar.tabs.currentChanged.connect(self.tabs.show_tab)
        self.tabs.changed.connect(self._bind)
        self.tabs.watch_added.connect(self._follow)
        self.tabs.exercise_set.connect(self._set_exercise)
        self.tabs.save_asked.connect(self.menus.save.trigger)
        self.tabs.export_asked.connect(self.exporting.study)
        self.documents.agent_opened.connect(self.agent_file.use)
        self.documents.class_opened.connect(self.class_files.mark)
        self.class_files.watch_wanted.connect(lambda path: self.documents.open(path, True, is_copy=True))
        self.documents.script_opened.connect(self.script_file.use)
        self.documents.map_resumed.connect(self.editing.resume)
        self.documents.graph_resumed.connect(self.editing.resume_graph)
        self.status.cancel.clicked.connect(self.escape)
        self.recovery.writer.failed.connect(self.tabs.complain)
        self.recovery.writer.crashed.connect(self.tabs.watch.runs.crashed)
        self._follow(self.tabs.watch)
        if application := QApplication.instance():
            application.focusChanged.connect(self._focus_moved)  # type: ignore[attr-defined]

    def _bind(self) -> None:
        """Point the toolbar, the menus and the status line at the run in view, if there is one."""
        tab = self.tabs.in_view
        self.toolbar.tabs.setCurrentIndex(self.tabs.index)
        self.controls.bind(tab)
        if self.exercise:
            self.exercise.setVisible(bool(self.exercise.words.text()) and self.tabs.index != LESSONS)
        self.toolbar.run_controls.setVisible(tab is not None)
        self.status.setVisible(tab is not None)
        self.status.show_progress(None)
        self._show_status()

    def _set_exercise(self, html: str) -> None:
        from gui.lessons.exercise import Exercise  # with all of the lessons' code

        if self.exercise is None:
            self.exercise = Exercise()
            self._column.insertWidget(1, self.exercise)
        self.exercise.show_words(html)

    def _follow(self, tab: WatchTab) -> None:
        tab.changed.connect(self._show_status)
        tab.runs.progressed.connect(
            lambda progress: self.status.show_progress(progress) if tab is self.controls.tab else None
        )
        tab.runs.crashed.connect(self.show_fault)

    def _show_status(self) -> None:
        tab = self.controls.tab
        self.status.show_frame(tab.runs.frame if tab and not tab.locked else None)
        run, opened = self.tabs.watch.runs.current, self.tabs.watch.opened
        if run and opened and self.tabs.index == WATCH:
            name = run.path.name if run.path else opened.experiment.title or opened.experiment.env.id
            self.setWindowTitle(f"{name.replace('[*]', '[*][*]')} — tdlab")
        else:
            self.setWindowTitle("tdlab")

    def show_fault(self, details: str) -> None:
        if self._fault is None:
            self._fault = FaultDialog(self, self.menus.save.trigger)
        self._fault.report(details)

    def escape(self) -> None:
        """Leave the innermost thing that can be left."""
        tab = self.controls.tab
        frame = tab.runs.frame if tab else None
        if tab and self.status.busy:
            tab.runs.cancel(writing_too=True)
        elif tab and tab.stage.scene_view.is_zoomed:
            tab.stage.scene_view.show_all()
        elif tab and frame and frame.subject is not Subject.TRAINING and not tab.locked:
            tab.runs.send(Player.resume_training)
        elif tab and frame and frame.mode is Mode.FINISHING:
            tab.runs.send(Player.pause)
        elif self.appearance.presenting:
            self.menus.presenter.trigger()
        elif self.tabs.index == COMPARE:
            self.tabs.compare.cancel()
        elif self.tabs.index == LESSONS and tab is None:
            self.tabs.lessons.study.cancel()
        elif tab and not tab.notice.text:
            tab.select(None)
        self.tabs.strip.hide()

    def _focus_moved(self, old: QWidget | None, new: QWidget | None) -> None:
        if isinstance(new, QAbstractButton | QComboBox) and new.window() is self:
            new.installEventFilter(self)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        """Space plays, except on a button that was reached by keyboard: there it must press the button."""
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and event.key() == Qt.Key.Key_Space
        ):
            event.accept()
        return False

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:
        if event and (data := event.mimeData()) and (data.hasUrls() or data.hasText()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent | None) -> None:
        if event and (data := event.mimeData()):
            event.acceptProposedAction()
            self.documents.receive(data)

    def closeEvent(self, event: QCloseEvent | None) -> None:
        self.appearance.remember()
        self.hide()
        if left_open := self.tabs.watch.shutdown():
            self.preferences.set("left_open", str(left_open))
        self.tabs.shutdown_others()
        self.class_files.shutdown()
        self.recovery.close()
        super().closeEvent(event)
