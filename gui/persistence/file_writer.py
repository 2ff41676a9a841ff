"""Writes files on another thread, so that the window never waits for the disk."""

import threading
import traceback
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from PyQt6.QtCore import QCoreApplication, QObject, pyqtSignal, pyqtSlot

from engine.errors import InputError
from engine.tasks.job import Job

_Write = tuple[Callable[[], Any], Callable[[Any], None] | None]


class FileWriter(QObject):
    failed = pyqtSignal(object)  # an InputError
    crashed = pyqtSignal(str)
    _written = pyqtSignal(object)  # what to call on the window's thread

    def __init__(self) -> None:
        super().__init__()
        self._waiting: dict[Hashable, _Write] = {}
        self._lock = threading.Lock()
        self._job: Job[None] | None = None
        self._written.connect(self._call)

    def write(self, key: Hashable, job: Callable[[], Any], then: Callable[[Any], None] | None = None) -> None:
        """In place of a job with this key that has not begun. `then` gets its result."""
        with self._lock:
            self._waiting[key] = job, then
            if self._job is None:
                self._job = Job(lambda _: self._work(), "autosave")

    def wait(self) -> None:
        if job := self._job:
            job.wait()
        QCoreApplication.sendPostedEvents(self)  # so that no answer arrives after the window is gone

    @pyqtSlot(object)
    def _call(self, action: Callable[[], None]) -> None:
        action()

    def _next(self) -> _Write | None:
        with self._lock:
            if self._waiting:
                return self._waiting.pop(next(iter(self._waiting)))
            self._job = None
            return None

    def _work(self) -> None:
        for job, then in iter(self._next, None):
            try:
                result = job()
                if then:
                    self._written.emit(partial(then, result))
            except InputError as error:
                self.failed.emit(error)
            except Exception:
                self.crashed.emit(traceback.format_exc())
