"""Progress and cancelling for a command that takes a while."""

import time
from collections.abc import Callable
from typing import Protocol

from engine.tasks.progress import Cancelled
from playback.messages import Progress

QUIET = 0.15  # seconds before progress is worth showing
EVERY = 0.05


class Flag(Protocol):
    """A threading or multiprocessing Event."""

    def is_set(self) -> bool: ...
    def set(self) -> None: ...
    def clear(self) -> None: ...


class Task:
    def __init__(self, send: Callable[[Progress], None], cancel: Flag) -> None:
        self._send, self._cancel = send, cancel
        self.begin("Working")

    def begin(self, label: str, measure: Callable[[], float] | None = None) -> None:
        self._label, self._measure, self._due = label, measure, time.perf_counter() + QUIET

    def progress(self, share: float | None = None, /) -> None:
        if share is not None:
            self._measure = lambda: share
        if self._cancel.is_set():
            raise Cancelled
        if time.perf_counter() > self._due:
            self._due = time.perf_counter() + EVERY
            self._send(Progress(self._label, self._measure() if self._measure else None))
