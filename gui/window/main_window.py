"""The main window: three tabs under one toolbar."""

from functools import partial
from typing import TYPE_CHECKING

from PyQt6.QtCore import QByteArray, QEvent, QObject, QSize, Qt
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PyQt6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QMainWindow,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from engine.errors import InputError
from experiments.config.reading import Draft
from experiments.storage.kept_work import Origin
from gui.persistence.preferences import Preferences
from gui.persistence.recovery import Recovery
from gui.watch.tab import WatchTab
from gui.widgets.notice import Notice
from gui.window.agent_file import AgentFile
from gui.window.appearance import Appearance
from gui.window.controls import Controls
from gui.window.documents import Documents
from gui.window.editing import Editing
from gui.window.exporting import Exporting
from gui.window.faults import FaultDialog
from gui.window.menus import Menus
from gui.window.questions import Questions
from gui.window.status import Status
from gui.window.toolbar import COMPARE, LESSONS, WATCH, Toolbar
from playback.messages import Mode, Subject
from playback.player import Player

if TYPE_CHECKING:
    from gui.compare.tab import CompareTab
    from gui.lessons.tab import LessonsTab

USUAL_SIZE = QSize(1280, 720)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.preferences, self.recovery = Preferences(), Recovery()
        self.ask = Questions(self, self.preferences)
        self.watch = WatchTab(self.recovery)
        self._compare: CompareTab | None = None  # made when first wanted, for a quick start
        self._lessons: LessonsTab | None = None
        self._fault: FaultDialog | None = None
        self.controls, self.status, self.notice = Controls(self), Status(), Notice()
        self.toolbar, self.pages = Toolbar(self.controls), QStackedWidget()
        self.pages.addWidget(self.watch)
        self.setCentralWidget(body := QWidget())
        layout = QVBoxLayout(body)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for widget in self.toolbar, self.pages, self.notice, self.status:
            layout.addWidget(widget, int(widget is self.pages))
        self.documents, self.exporting = Documents(self), Exporting(self)
        self.agent_file, self.editing, self.appearance = AgentFile(self), Editing(self), Appearance(self)
        self.menus = Menus(self)
        self.setAcceptDrops(True)
        self.setWindowTitle("tdlab")
        screen = self.screen()
        self.resize(USUAL_SIZE.boundedTo(screen.availableSize()) if screen else USUAL_SIZE)
        self.restoreGeometry(self.preferences.get("geometry", QByteArray()))
        self.watch.splitter.restoreState(self.preferences.get("panels", QByteArray()))
        self.toolbar.tabs.currentChanged.connect(self._tab_chosen)
        self.status.cancel.clicked.connect(self.escape)
        self.recovery.writer.failed.connect(self.complain)
        self.recovery.writer.crashed.connect(self.watch.runs.crashed)
        self._follow(self.watch)
        self._bind()
        self.watch.stage.scene_view.setFocus()
        if application := QApplication.instance():
            application.focusChanged.connect(self._focus_moved)  # type: ignore[attr-defined]

    @property
    def compare(self) -> "CompareTab":
        if self._compare is None:
            from gui.compare.tab import CompareTab

            self._compare = CompareTab()
            self._compare.open_in_watch.connect(self.watch_draft)
            self._compare.computed.connect(self.recovery.keep_study)
            self._compare.typed.connect(
                partial(self.recovery.keep_draft, path=self.recovery.new_copy(Origin.SETTINGS))
            )
            # The same as Ctrl+S, which keeps what it replaces and writes on another thread.
            self._compare.page.save_button.clicked.disconnect()
            self._compare.page.save_button.clicked.connect(self.menus.save.trigger)
            self.pages.addWidget(self._compare)
        return self._compare

    @property
    def lessons(self) -> "LessonsTab":
        if self._lessons is None:
            from gui.lessons.tab import LessonsTab

            self._lessons = LessonsTab()
            self._lessons.stage_changed.connect(self._bind)
            self._lessons.open_in_watch.connect(self.watch_draft)
            self._lessons.open_in_compare.connect(self.compare_draft)
            self._lessons.study.finished.connect(partial(self.recovery.keep_study, origin=Origin.LESSON))
            self._lessons.watch.runs.recovery = self.recovery
            self._follow(self._lessons.watch)
            self.pages.addWidget(self._lessons)
        return self._lessons

    @property
    def tab(self) -> int:
        return self.toolbar.tabs.currentIndex()

    @property
    def watch_tabs(self) -> list[WatchTab]:
        return [self.watch, *([self._lessons.watch] if self._lessons else [])]

    def show_tab(self, index: int) -> None:
        self.toolbar.tabs.setCurrentIndex(index)

    def _tab_chosen(self, index: int) -> None:
        self.notice.hide()
        if index == COMPARE:
            self.compare.set_base(self.watch.form.draft)
        self.pages.setCurrentWidget(
            self.watch if index == WATCH else self.compare if index == COMPARE else self.lessons
        )
        self._bind()

    def _bind(self) -> None:
        """Point the toolbar, the menus and the status line at the run in view, if there is one."""
        in_lesson = self.tab == LESSONS and self.lessons.shows_run
        tab = self.watch if self.tab == WATCH else self.lessons.watch if in_lesson else None
        self.controls.bind(tab)
        self.toolbar.run_controls.setVisible(tab is not None)
        self.status.setVisible(tab is not None)
        self.status.show_progress(None)
        self._show_status()

    def _follow(self, tab: WatchTab) -> None:
        tab.changed.connect(self._show_status)
        tab.runs.progressed.connect(
            lambda progress: self.status.show_progress(progress) if tab is self.controls.tab else None
        )
        tab.runs.crashed.connect(self.show_fault)

    def _show_status(self) -> None:
        tab = self.controls.tab
        self.status.show_frame(tab.runs.frame if tab and not tab.locked else None)
        session, opened = self.watch.runs.current, self.watch.opened
        if session and opened and self.tab == WATCH:
            name = session.path.name if session.path else opened.experiment.title or opened.experiment.env.id
            self.setWindowTitle(f"{name.replace('[*]', '[*][*]')} — tdlab")
        else:
            self.setWindowTitle("tdlab")

    def watch_draft(self, draft: Draft, by_hand: bool = False) -> None:
        self.show_tab(WATCH)
        self.watch.start(draft, by_hand=by_hand)

    def compare_draft(self, draft: Draft, name: str) -> None:
        self.show_tab(COMPARE)
        self.compare.open_draft(draft, name)

    @property
    def strip(self) -> Notice:
        """Where a message will be seen."""
        return self.controls.tab.notice if self.controls.tab else self.notice

    def complain(self, error: InputError) -> None:
        self.strip.complain(error)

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
        elif tab and frame and frame.subject is not Subject.TRAINING and not tab.locked:
            tab.runs.send(Player.resume_training)
        elif tab and frame and frame.mode is Mode.FINISHING:
            tab.runs.send(Player.pause)
        elif self.appearance.presenting:
            self.menus.presenter.trigger()
        elif self.tab == COMPARE:
            self.compare.cancel()
        elif self.tab == LESSONS and tab is None:
            self.lessons.study.cancel()
        elif tab and not tab.notice.text:
            tab.select(None)
        self.strip.hide()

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
        if self.appearance.presenting:
            self.menus.presenter.trigger()
        self.preferences.set("geometry", self.saveGeometry())
        self.preferences.set("panels", self.watch.splitter.saveState())
        self.hide()
        if left_open := self.watch.shutdown():
            self.preferences.set("left_open", str(left_open))
        for part in self._compare, self._lessons:
            if part is not None:
                part.shutdown()
        self.recovery.close()
        super().closeEvent(event)
