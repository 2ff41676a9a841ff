"""The right of a study page: a cover until the student has predicted, and then the results as they come."""

from functools import partial

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QProgressBar, QStackedWidget, QWidget

from experiments.studies.results import Results
from experiments.studies.study import Study
from experiments.wording import plural
from gui.compare.live import LiveStudy
from gui.compare.results_view import ResultsView
from gui.lessons.prose import set_size
from gui.widgets.basic import button, column, label, panel, row, scrolling
from gui.widgets.theme import theme


class StudyPanel(QWidget):
    finished = pyqtSignal(object)  # Results, with every run done
    stopped = pyqtSignal()  # before that
    again_asked = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self._study: Study | None = None
        self._live: LiveStudy | None = None
        self._latest: Results | None = None
        self.title, self.cover, self.view = label(wrap=True), label(tone="muted", wrap=True), ResultsView()
        for line in self.title, self.cover:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._sides = QStackedWidget()
        self._sides.addWidget(panel(column(None, self.title, self.cover, None, margin=20, spacing=14)))
        self._sides.addWidget(scrolling(self.view))
        self.status, self.bar = label(tone="muted", wrap=True), QProgressBar()
        self.bar.setAccessibleName("Progress of the study")
        self.bar.setTextVisible(False)
        self.bar.setFixedSize(160, 10)
        self.stop = button("Cancel", "Stop the study (Esc).", self.cancel)
        self.again = button("Run again", "Run the study from its beginning.", self.again_asked.emit)
        foot = row((self.status, 1), self.bar, self.stop, self.again, margin=2)
        self.setLayout(column((self._sides, 1), foot, spacing=2))
        self._dress()
        theme.changed.connect(self._dress)

    def _dress(self) -> None:
        set_size(self.title, 20, bold=True)
        set_size(self.cover, 15)

    @property
    def is_running(self) -> bool:
        return self._live is not None

    def _set_status(self, text: str, can_retry: bool = False) -> None:
        self.status.setText(text)
        self.bar.setVisible(self.is_running)
        self.stop.setVisible(self.is_running)
        self.again.setVisible(can_retry)

    def present(self, study: Study) -> None:
        """Say what will be run, and show none of it."""
        self.leave()
        self._study = study
        self.title.setText(study.title)
        self._cover("The curves are drawn once you have made your prediction.")
        self._set_status("")

    def _cover(self, remark: str) -> None:
        assert self._study is not None
        variants, seeds = self._study.variants, plural(len(self._study.seeds), "seed")
        names = "\n".join(variant.name[:80] for variant in variants[:8])
        self.cover.setText(f"{names}\n\n{plural(len(variants), 'variant')} × {seeds}\n{remark}")
        self._sides.setCurrentIndex(0)

    def run(self) -> None:
        """A study that has just been run to its end is only shown again."""
        assert self._study is not None
        if self._latest and self._latest.is_complete and self._latest.study.draft == self._study.draft:
            self._show(self._latest)
            self._conclude("")
            return
        self._latest, self._live = None, LiveStudy(self)
        self._live.progressed.connect(partial(self._progressed, self._live))
        self._live.ended.connect(partial(self._ended, self._live))
        self._live.start(self._study)
        self.bar.setRange(0, 0)
        self._cover("Starting…")
        self._set_status("Starting…")

    def cancel(self) -> None:
        if self._live:
            self._live.cancel()

    def leave(self) -> None:
        """Its workers end in their own time, and nobody listens to them."""
        self.cancel()
        self._live = None

    def shutdown(self) -> None:
        self.leave()
        for live in self.findChildren(LiveStudy):
            live.stop()

    def _show(self, results: Results) -> None:
        self._latest = results
        self.view.show_results(results)
        self._sides.setCurrentIndex(1)

    def _progressed(self, live: LiveStudy, results: Results) -> None:
        if live is self._live:
            self._show(results)
            self.bar.setRange(0, results.study.runs)
            self.bar.setValue(results.finished + results.failed)
            self._set_status(results.progress)

    def _ended(self, live: LiveStudy, problem: str) -> None:
        live.deleteLater()
        if live is self._live:
            self._live = None
            self._conclude(problem)

    def _conclude(self, problem: str) -> None:
        results = self._latest
        if results and results.is_complete and results.finished:
            self._set_status(results.study.title if theme.presenting else results.progress)
            self.finished.emit(results)
            return
        self._latest = None
        if results is None:
            self._cover("No run has finished.")
        self._set_status(problem or "The study stopped before its end.", can_retry=True)
        self.stopped.emit()
