"""Keeps a window's work as it is made, so that neither a crash nor closing the window loses any."""

import itertools
import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import tomli_w
from PyQt6.QtCore import QLockFile

from experiments.config.drafts import Draft
from experiments.files.access import replacing
from experiments.files.home import home
from experiments.storage.kept_work import Kept, Origin, list_kept, surplus
from gui.persistence.file_writer import FileWriter

if TYPE_CHECKING:
    from experiments.studies.results import Results
    from experiments.studies.study import Study

STUDY_GAP = 3.0  # seconds between copies of a running study
ABANDONED = 24 * 3600  # seconds, after which a half-written file is a crash's


def _lock(folder: Path) -> QLockFile:
    lock = QLockFile(str(folder / "lock"))
    lock.setStaleLockTime(0)  # stale only when its process is gone
    return lock


def _window_of(path: Path) -> str:
    return path.name.partition("-")[0]


class Recovery:
    """Each window holds a lock, and names its files after it. A lock that nobody holds tells of a crash."""

    def __init__(self) -> None:
        self.folder, self._own = home() / "kept-work", home() / "open-runs" / secrets.token_hex(6)
        self._folders = self.folder, home() / "earlier-runs"  # the second is an older release's
        self.writer = FileWriter()
        self.in_use: set[Path] = set()  # never tidied away
        self._numbers = itertools.count()
        self._study: tuple[Study, Path] | None = None
        self._study_due = 0.0
        self._lock, self._crashed = _lock(self._own), set[str]()
        with suppress(OSError):
            self._own.mkdir(parents=True)
            self.folder.mkdir(mode=0o700, exist_ok=True)
            self._lock.tryLock(0)
            for folder in self._own.parent.iterdir():
                if (folder / "lock").exists() and folder != self._own and (lock := _lock(folder)).tryLock(0):
                    self._crashed.add(folder.name)
                    for copy in folder.glob("run-*.tdlab"):  # where an older release kept them
                        copy.rename(self.folder / f"{folder.name}-{copy.name}")
                    lock.unlock()
                    shutil.rmtree(folder, ignore_errors=True)

    def listed(self) -> list[Kept]:
        """Newest first."""
        return list_kept(self._folders)

    def left_by_crash(self) -> list[Kept]:
        return (
            [kept for kept in self.listed() if _window_of(kept.path) in self._crashed]
            if self._crashed
            else []
        )

    def new_copy(self, origin: Origin) -> Path:
        self.writer.write("tidy", self._tidy)
        return self.folder / f"{self._own.name}-{next(self._numbers)}-{origin}{origin.suffix}"

    def keep_draft(self, draft: Draft, path: Path) -> None:
        draft = deepcopy(draft)

        def write(path: Path) -> None:
            with replacing(path) as file:
                file.write_text(tomli_w.dumps(draft), encoding="utf-8")

        self._keep(write, path)

    def keep_study(self, results: Results, ended: bool = True, origin: Origin = Origin.STUDY) -> None:
        from experiments.studies.results_file import save_results

        if not results.finished or not (ended or time.perf_counter() > self._study_due):
            return
        if self._study is None or self._study[0] is not results.study:
            self._study = results.study, self.new_copy(origin)
        self._study_due = time.perf_counter() + STUDY_GAP
        self._keep(partial(save_results, results, keep_paths=True), self._study[1])

    def _keep(self, write: Callable[[Path], None], path: Path) -> None:
        self.writer.write(path, partial(write, path))

    def _tidy(self) -> None:
        with suppress(OSError):  # another window may be tidying up too
            others = {folder.name for folder in self._own.parent.iterdir() if folder != self._own}
            for kept in surplus(self.listed()):
                if kept.path not in self.in_use and _window_of(kept.path) not in others:
                    kept.path.unlink()
            for half in self.folder.glob(".tdlab-*"):
                if half.stat().st_mtime < time.time() - ABANDONED:
                    half.unlink()

    def close(self) -> None:
        self.writer.wait()
        self._lock.unlock()
        shutil.rmtree(self._own, ignore_errors=True)
