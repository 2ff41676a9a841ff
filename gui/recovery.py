"""Copies of runs, kept so that neither a crash nor closing the window loses one."""

import itertools
import secrets
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PyQt6.QtCore import QLockFile

from engine.errors import InputError
from experiments.home import home

KEPT = 5  # runs from earlier windows


def _lock(folder: Path) -> QLockFile:
    lock = QLockFile(str(folder / "lock"))
    lock.setStaleLockTime(0)  # stale only when its process is gone
    return lock


def _newest_first(paths: list[Path]) -> list[Path]:
    with suppress(OSError):  # another window may be tidying up too
        return sorted(paths, key=lambda path: path.stat().st_mtime, reverse=True)
    return paths


class Recovery:
    """Each window has a locked folder of its own. One that nobody holds was left by a crash."""

    def __init__(self) -> None:
        self._kept, self._folder = home() / "earlier-runs", home() / "open-runs" / secrets.token_hex(6)
        self._numbers = itertools.count()
        self.crashed: Path | None = None  # the newest run that a crash left behind
        self._lock = _lock(self._folder)
        with suppress(OSError):
            self._folder.mkdir(parents=True)
            self._lock.tryLock(0)
            for folder in self._folder.parent.iterdir():
                if (
                    (folder / "lock").exists()
                    and folder != self._folder
                    and (lock := _lock(folder)).tryLock(0)
                ):
                    for copy in _newest_first(list(folder.glob("run-*.tdlab")))[:1]:
                        self.crashed = self.keep_as_last(copy)
                    lock.unlock()
                    shutil.rmtree(folder, ignore_errors=True)

    def new_copy(self) -> Path:
        return self._folder / f"run-{next(self._numbers)}.tdlab"

    def earlier_runs(self) -> list[Path]:
        return _newest_first(list(self._kept.glob("*.tdlab")))

    def keep_as_last(self, copy: Path) -> Path | None:
        with suppress(OSError):
            self._kept.mkdir(parents=True, exist_ok=True)
            kept = copy.rename(self._kept / f"{copy.parent.name}.tdlab")
            for old in self.earlier_runs()[KEPT:]:
                if old != kept:
                    old.unlink()
            return kept
        return None

    def keep_study(self, save: Callable[[Path], None]) -> None:
        with suppress(OSError, InputError):
            self._kept.mkdir(parents=True, exist_ok=True)
            save(self._kept / f"{self._folder.name}-study.tdlab")

    def close(self) -> None:
        self._lock.unlock()
        shutil.rmtree(self._folder, ignore_errors=True)
