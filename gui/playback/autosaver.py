"""Keeps a recent copy of a run, for recovery."""

import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from engine.errors import InputError
from experiments.archive import write_archive
from experiments.run import Run
from experiments.run_file import pack_run

AUTOSAVE_GAP = 2.0  # seconds at least between copies
AUTOSAVE_SHARE = 0.02  # of the time that they may take


class Autosaver:
    """Another thread writes the copy, so that Pause never waits for the disk."""

    def __init__(self, run: Run, path: Path | None) -> None:
        self.run, self.path, self.due = run, path, time.perf_counter() + AUTOSAVE_GAP
        self._saved, self._writer = self._state(), threading.Thread()

    def _state(self) -> object:
        return self.run.steps, [(b.steps, len(b.events), tuple(b.bookmarks)) for b in self.run.branches]

    @property
    def pending(self) -> bool:
        return self.path is not None and self._state() != self._saved

    def consider(self, closing: bool = False) -> None:
        if closing and self._writer.is_alive():
            self._writer.join()
        if self.pending and (closing or time.perf_counter() > self.due) and not self._writer.is_alive():
            began, self._saved = time.perf_counter(), self._state()
            self._writer = threading.Thread(
                target=self._write, args=(pack_run(self.run), began), name="autosave"
            )
            self._writer.start()
            if closing:
                self._writer.join()

    def _write(self, packed: Any, began: float) -> None:
        assert self.path is not None
        with suppress(InputError, OSError):  # a full disk must not stop the lesson
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_archive(self.path, "run", *packed)
        self.due = time.perf_counter() + max(AUTOSAVE_GAP, (time.perf_counter() - began) / AUTOSAVE_SHARE)
