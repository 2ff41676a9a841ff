"""Keeps a file that is about to be replaced, in a folder for each file's name."""

import filecmp
import hashlib
import os
import re
import shutil
import time
import tomllib
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import tomli_w

from engine.errors import InputError
from experiments.files.access import read_text, replacing
from experiments.files.archive import is_archive, read_archive
from experiments.files.home import home

FOLDER = "replaced-files"
NEWEST, OTHERS = 3, 6  # versions of one file, beside its first
MOST_FILES = 200  # of each worth
MOST_BYTES = 2_000_000_000
WORTHS = ("version", "first", "study", "hand-made")  # the hardest to make again comes last
_TIME = "%Y%m%d-%H%M%S-%f"
_NAME = re.compile(rf"(\d{{8}}-\d{{6}}-\d{{6}})-({'|'.join(WORTHS)})\b.*")


class _Backup(NamedTuple):
    worth: int
    replaced: float
    written: float
    size: int
    path: Path


def back_up(path: Path) -> Path | None:
    """Call it before `path` is replaced. Returns the copy, or None if there is nothing to lose."""
    if not path.is_file() or not path.stat().st_size:
        return None
    with suppress(OSError, InputError):
        return _keep(path, home() / FOLDER)
    try:  # a container or a lab's account may have no home to write in
        return _keep(path, path.absolute().parent / f"tdlab-{FOLDER}")
    except (OSError, InputError) as error:
        raise InputError(f"cannot keep a copy of {path}, so it was left as it is: {error}") from None


def backup_note(kept: Path | None) -> str:
    return f"The file that it replaced is kept as {kept}" if kept else ""


Stamp = tuple[int, int, int]


def stamp_of(path: Path) -> Stamp | None:
    """It changes whenever the file is written."""
    with suppress(OSError):
        facts = path.stat()
        return facts.st_mtime_ns, facts.st_size, facts.st_ino
    return None


class Saved(NamedTuple):
    stamp: Stamp | None
    kept: Path | None


def save_over(path: Path, known: Stamp | None, save: Callable[[Path], None]) -> Saved:
    """Keeps the file that is there, unless it is the `known` one that the saver itself read or wrote."""
    kept = None if stamp_of(path) == known else back_up(path)
    save(path)
    return Saved(stamp_of(path), kept)


def _keep(path: Path, store: Path) -> Path:
    store.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = store / f"{path.stem[:40]}-{hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:8]}"
    folder.mkdir(exist_ok=True)
    earlier = _backups(folder)
    same = next((old for old in earlier if filecmp.cmp(old.path, path, shallow=False)), None)
    worth = WORTHS[same.worth] if same else _worth(path) or ("version" if earlier else "first")
    kept = folder / f"{datetime.fromtimestamp(time.time(), UTC):{_TIME}}-{worth}{path.suffix}"
    if same and same is earlier[0]:
        kept = same.path
    elif same:
        same.path.replace(kept)
    else:
        with replacing(kept) as draft:
            shutil.copyfile(path, draft)
            os.utime(draft, (time.time(), path.stat().st_mtime))
    with suppress(OSError):  # another command may be tidying up too
        _thin(folder)
        _bound(store, kept)
    return kept


def _worth(path: Path) -> str | None:
    """Whether it holds more than a command would write again."""
    try:
        if is_archive(path):
            with read_archive(path) as archive:
                if archive.kind == "study":
                    return "study"
                by_hand = any(b["bookmarks"] or b["events"] for b in archive.manifest["branches"])
        elif path.suffix.lower() == ".toml":
            text = read_text(path).replace("\r\n", "\n")
            settings = tomllib.loads(text)
            by_hand = tomli_w.dumps(settings) != text or settings.keys() == {"env"}  # as the map editor saves
        else:
            by_hand = path.suffix.lower() in (".py", ".txt")
    except InputError, ValueError, RecursionError:  # tdlab did not write it
        by_hand = True
    return "hand-made" if by_hand else None


def _backups(folder: Path) -> list[_Backup]:
    """Oldest first. Files that a user has put there are none of ours."""
    found = []
    for path in sorted(folder.iterdir()):
        if named := _NAME.fullmatch(path.name):
            replaced, facts = datetime.strptime(named[1], _TIME).replace(tzinfo=UTC).timestamp(), path.stat()
            found.append(_Backup(WORTHS.index(named[2]), replaced, facts.st_mtime, facts.st_size, path))
    return found


def _thin(folder: Path) -> None:
    """What a loop wrote stood only for moments, so it goes before what a person left standing."""
    between = _backups(folder)[1:-NEWEST]
    for backup in sorted(between, key=lambda b: (b.worth, b.replaced - b.written))[:-OTHERS]:
        backup.path.unlink()


def _bound(store: Path, kept: Path) -> None:
    """A copy makes way only for those that are worth more, or as much and are newer."""
    backups = [backup for folder in store.iterdir() if folder.is_dir() for backup in _backups(folder)]
    counts, size = Counter[int](), 0
    for backup in sorted(backups, reverse=True):
        if backup.path == kept or (counts[backup.worth] < MOST_FILES and size + backup.size <= MOST_BYTES):
            counts[backup.worth] += 1
            size += backup.size
        else:
            backup.path.unlink()
            with suppress(OSError):  # unless it is empty
                backup.path.parent.rmdir()
