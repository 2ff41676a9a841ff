"""Keeps a recent copy of a run, for the next start."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.tasks.job import Job
from experiments.files.archive import write_archive
from experiments.runs.run import Run
from experiments.storage.kept_work import SUMMARY, Origin
from experiments.storage.run_file import pack_run

AUTOSAVE_GAP = 2.0  # seconds at least between copies of a run that is moving
AUTOSAVE_SHARE = 0.02  # of the time that they may take


class Autosaver:
    """Another thread writes the copy, so that Pause never waits for the disk."""

    def __init__(self, run: Run, path: Path | None, complain: Callable[[InputError], None]) -> None:
        self.run, self.path, self._complain = run, path, complain
        self._origin = Origin.of(path) if path else Origin.RUN
        self._writer: Job[None] | None = None
        self._has_failed, self._table = False, ""
        self._saved: tuple[object, object] | None = self._state()
        self._seen, self._changed = self._saved, time.perf_counter()
        self._next = self._changed + AUTOSAVE_GAP
        if self._origin is Origin.TABLE:
            self._saved, self._table = None, hashlib.sha256(run.q.tobytes()).hexdigest()

    def _state(self) -> tuple[object, object]:
        """What is worth a copy at once, and what changes all the time."""
        run = self.run
        marks = [(dict(b.bookmarks), run.is_complete(b)) for b in run.branches]
        moves = [(b.steps, len(b.events), b.events[-3:]) for b in run.branches]
        return (run.experiment.title, run.experiment.length, marks), (
            run.steps,
            run.branches.index(run.branch),
            moves,
        )

    @property
    def pending(self) -> bool:
        if self.path is None or self._state() == self._saved:
            return False
        # A lesson can set its page up again, but not what the user did there.
        touched = any(branch.bookmarks or branch.events for branch in self.run.branches)
        return self._origin is not Origin.LESSON or touched or self.path.exists()

    @property
    def due(self) -> float:
        """A huge run is copied seldom while it moves, but soon after it has stopped."""
        if self._saved is None or self._seen[0] != self._saved[0]:
            return 0.0
        return min(self._next, self._changed + AUTOSAVE_GAP)

    def consider(self, closing: bool = False) -> None:
        if (state := self._state()) != self._seen:
            self._seen, self._changed = state, time.perf_counter()
        if self._writer and (closing or self._writer.done):
            writer, self._writer = self._writer, None
            writer.result()
        if (closing or time.perf_counter() > self.due) and self.pending and not self._writer:
            began, self._saved = time.perf_counter(), state
            manifest, arrays = pack_run(self.run)
            branch = self.run.branch
            manifest[SUMMARY] = {"episodes": branch.episodes, "steps": branch.steps, "table": self._table}
            self._writer = Job(lambda _: self._write(manifest, arrays, began), "autosave")
            if closing:
                self._writer.result()

    def _write(self, manifest: Any, arrays: Any, began: float) -> None:
        assert self.path is not None
        try:
            write_archive(self.path, "run", manifest, arrays)
        except InputError as error:  # a full disk must not stop the lesson
            if not self._has_failed:
                self._complain(InputError(f"No copy of this run can be kept, so save it yourself: {error}"))
            self._has_failed = True
        self._next = time.perf_counter() + max(AUTOSAVE_GAP, (time.perf_counter() - began) / AUTOSAVE_SHARE)
