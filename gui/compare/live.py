"""Brings a running study's newest results to the window, by a timer and never by a signal for each run."""

import time

from PyQt6.QtCore import QObject, QTimer, pyqtSignal

from engine.errors import InputError
from experiments.studies.results import Results
from experiments.studies.runner import StudyRunner
from experiments.studies.study import Study

GLANCE = 15  # milliseconds between looks at whether it has ended
REST = 0.2  # seconds between pictures, at least: drawing takes the GIL from the workers
REST_FACTOR = 12  # or so many times what the last one took, since a huge study is slow to rank


class LiveStudy(QObject):
    progressed = pyqtSignal(object)  # Results
    ended = pyqtSignal(str)  # why the study could not go on; empty if it finished or was cancelled

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._runner: StudyRunner | None = None
        self._shown: Results | None = None
        self._due = 0.0
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._look)

    @property
    def running(self) -> bool:
        return self._runner is not None

    def start(self, study: Study) -> None:
        """In place of any that is running."""
        self.stop()
        self._runner, self._due = StudyRunner(study), 0.0
        self._timer.start(GLANCE)

    def cancel(self) -> None:
        if self._runner:
            self._runner.cancel()

    def stop(self) -> None:
        """Cancel, and hand over what was finished."""
        if self._runner:
            self._runner.cancel()
            self._runner.wait()
            self._look()

    def _look(self) -> None:
        assert self._runner is not None
        runner, began = self._runner, time.perf_counter()
        over, results = runner.wait(0), runner.results
        has_news = results and results is not self._shown and results.finished + results.failed
        if has_news and (over or began >= self._due):
            self._shown = results
            self.progressed.emit(results)
            self._due = began + max(REST, REST_FACTOR * (time.perf_counter() - began))
        if over:
            self._timer.stop()
            self._runner = self._shown = None
            self.ended.emit(str(runner.error or ""))
            if runner.error and not isinstance(runner.error, InputError):
                raise runner.error
