"""Works out an editor's exact answers on a thread while the user edits on."""

from collections.abc import Callable
from typing import Any

from PyQt6.QtCore import QObject, QTimer, pyqtSignal

from engine.tasks.job import Job
from engine.tasks.progress import ProgressCallback

PAUSE = 60  # milliseconds without an edit before work starts, and between looks at it
Work = Callable[[ProgressCallback], Any]


class Scorer(QObject):
    """Only the work that was asked for last is ever reported."""

    scored = pyqtSignal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._wanted: Work | None = None
        self._job: Job[Any] | None = None
        self._timer = QTimer(self)
        self._timer.setInterval(PAUSE)
        self._timer.timeout.connect(self._look)

    def ask(self, work: Work) -> None:
        self.stop()
        self._wanted = work
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()
        if self._job:
            self._job.cancel()
        self._job = None

    def _look(self) -> None:
        assert self._wanted is not None
        if self._job is None:
            self._job = Job(self._wanted, "editor-score")
        elif (job := self._job).done:
            self.stop()
            self.scored.emit(job.result())
