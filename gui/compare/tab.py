"""The Compare tab, as the main window sees it."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QApplication, QStackedLayout, QStackedWidget, QWidget

from engine.errors import InputError
from experiments.config.drafts import Draft
from experiments.config.reading import shipped
from experiments.files.archive import is_archive
from experiments.studies.reading import read_study_draft
from experiments.studies.results import Results
from experiments.studies.results_file import open_results
from experiments.studies.study import make_study
from gui.compare.live import LiveStudy
from gui.compare.results_page import ResultsPage
from gui.compare.setup import SetupPanel
from gui.compare.welcome import Welcome
from gui.widgets.basic import holding, row, scrolling
from gui.widgets.theme import theme

if TYPE_CHECKING:
    from gui.compare.side_by_side import SideBySide


class CompareTab(QWidget):
    open_in_watch = pyqtSignal(dict)  # a draft
    finished = pyqtSignal()  # a study that was started has ended, however
    computed = pyqtSignal(object, bool)  # the newest Results of a study, and whether it has ended
    typed = pyqtSignal(dict)  # the study's draft, after a change in the form

    def __init__(self) -> None:
        super().__init__()
        self.setup, self.welcome, self.page = SetupPanel(), Welcome(), ResultsPage()
        self.side_by_side: SideBySide | None = None
        self._live, self._status = LiveStudy(self), ""
        self._newest: Results | None = None  # of the running study
        self._right, self._pages = QStackedWidget(), QStackedLayout(self)
        for page in self.welcome, self.page:
            self._right.addWidget(scrolling(page))
        self._pages.addWidget(holding(row(self.setup, (self._right, 1), spacing=8)))
        self.setContentsMargins(8, 6, 8, 6)
        self.setup.run_asked.connect(self.start)
        self.setup.cancel_asked.connect(self.cancel)
        self.setup.form.changed.connect(self._form_changed)
        self.welcome.study_chosen.connect(self._try)
        self.page.watch_asked.connect(self.open_in_watch)
        self.page.pair_asked.connect(self._open_pair)
        self._live.progressed.connect(self._progressed)
        self._live.ended.connect(self._ended)
        self._awaits_run = True  # whether the form holds another study than the one on show
        theme.changed.connect(self._dress)

    def _dress(self) -> None:
        self.setup.setHidden(theme.presenting and not self._awaits_run)

    def _await_run(self, awaits: bool) -> None:
        self._awaits_run = awaits
        self._dress()

    def go_on(self) -> None:
        """For a clicker: run the study, set two variants side by side, and go through their episodes."""
        if self.side_by_side is not None and self._pages.currentIndex():
            self.side_by_side.skip(onwards=True)
        elif not self.is_running:
            self._open_pair() if self.has_results and not self._awaits_run else self.start()

    def go_back(self) -> None:
        if self.side_by_side is not None and self._pages.currentIndex():
            self.side_by_side.skip(onwards=False)

    @property
    def results(self) -> Results | None:
        return self.page.view.results

    @property
    def has_results(self) -> bool:
        return self.results is not None and self.results.finished > 0

    @property
    def is_running(self) -> bool:
        return self._live.running

    def set_base(self, draft: Draft) -> None:
        """The experiment in Watch. It changes only what the next Run would do."""
        self.setup.set_base(draft)

    def open(self, source: str | Path, trust: bool = False) -> None:
        """Fill in the form, and show a saved study's results. A bad file changes nothing."""
        name = str(source) if str(source) in shipped("studies") else Path(source).name
        if not is_archive(source):
            self.open_draft(read_study_draft(source, trust), name)
            return
        results = open_results(Path(source), trust)
        self._live.stop()
        self._close_pair()
        self.setup.load(results.study.draft, name)
        self._show(results)
        self.setup.show_progress(results.progress, None)

    def open_draft(self, draft: Draft, name: str) -> None:
        """The same for a study that is already read, and trusted."""
        make_study(draft)
        self._close_pair()
        self.setup.load(draft, name)
        self._await_run(True)

    def start(self) -> None:
        """Run what the form says, in place of any study that is running. A mistake is shown at the form."""
        try:
            study = self.setup.study()
        except InputError as error:
            self.setup.complain(error)
            return
        self._close_pair()
        self._live.start(study)
        self._status = "No run finished"
        self.setup.complain(None)
        self.setup.show_progress("Starting…", 0.0)
        self.page.previous.setEnabled(False)

    def cancel(self) -> None:
        self._live.cancel()

    def shutdown(self) -> None:
        self._live.stop()
        self._close_pair()

    def _form_changed(self) -> None:
        """The form also changes when it is filled in for the user, who is then elsewhere."""
        if self.setup.form.isAncestorOf(QApplication.focusWidget()):
            with suppress(InputError):  # half typed
                self.typed.emit(self.setup.form.draft())

    def _try(self, name: str) -> None:
        self.open(name)
        self.start()
        self.setup.run.setFocus()

    def _show(self, results: Results) -> None:
        self._right.setCurrentIndex(1)
        self._await_run(False)
        self.page.show_results(results)

    def _progressed(self, results: Results) -> None:
        self._newest = results
        self.computed.emit(results, False)
        self._show(results)
        self._status = results.progress
        self.setup.show_progress(self._status, (results.finished + results.failed) / results.study.runs)

    def _ended(self, problem: str) -> None:
        if results := self._newest:
            self._newest = None
            self.computed.emit(results, True)
        self.setup.show_progress(self._status, None)
        self.page.previous.setEnabled(True)
        if problem:
            self.setup.complain(InputError(problem))
            self._await_run(True)
        self.finished.emit()

    def _open_pair(self) -> None:
        from gui.compare.side_by_side import SideBySide  # with pygame and every scene

        if self.side_by_side is None:
            self.side_by_side = SideBySide()
            self.side_by_side.closed.connect(self._close_pair)
            self._pages.addWidget(self.side_by_side)
        view = self.page.view
        assert view.results is not None and view.ranking is not None
        rival = next((variant for variant in view.ranking.order if variant != view.chosen), view.chosen)
        self._pages.setCurrentWidget(self.side_by_side)
        self.side_by_side.watch(view.results.study, (view.chosen, rival), self.page.seed.seed)

    def _close_pair(self) -> None:
        if self.side_by_side is not None and self._pages.currentIndex():
            self.side_by_side.leave()
            self._pages.setCurrentIndex(0)
            self.page.pair.setFocus()
