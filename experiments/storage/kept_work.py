"""What a window has kept without being asked: the name of each piece, and which pieces make way."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from enum import IntEnum, StrEnum, auto
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from agents.registry import ALGORITHMS
from engine.errors import InputError
from experiments.files.access import read_toml
from experiments.files.archive import SUFFIX, is_archive, read_archive
from experiments.wording import plural

MOST_BYTES = 4_000_000_000
SUMMARY = "summary"  # in a kept run's manifest: its episodes, its steps, and a digest of an imported table


class Origin(StrEnum):
    """The last word of a kept file's name."""

    RUN = auto()
    TABLE = auto()  # a run from an imported table
    LESSON = auto()  # a lesson's run or study
    STUDY = auto()
    MAP = auto()
    GRAPH = auto()
    BINS = auto()
    SETTINGS = auto()

    @property
    def suffix(self) -> str:
        return ".toml" if self in (Origin.MAP, Origin.GRAPH, Origin.BINS, Origin.SETTINGS) else SUFFIX

    @staticmethod
    def of(path: Path) -> Origin:
        word = path.stem.rpartition("-")[2]
        return Origin(word) if word in list(Origin) else Origin.RUN


class Worth(IntEnum):
    """The hardest to make again comes last."""

    TYPED = auto()
    PLAYED = auto()
    STEERED = auto()
    STUDY = auto()
    HAND_MADE = auto()


MOST = {Worth.PLAYED: 30, Worth.TYPED: 10, Worth.STEERED: 30, Worth.STUDY: 30, Worth.HAND_MADE: 200}


class Kept(NamedTuple):
    path: Path
    written: float
    size: int
    name: str
    worth: Worth
    made: str  # a digest of what a person made of it, which several copies may share


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def _short(text: object, most: int = 32) -> str:
    words = " ".join(str(text).split())
    return words if len(words) <= most else f"{words[: most - 1]}…"


def _subject(draft: dict[str, Any]) -> str:
    env = draft.get("env", {})
    size = f" {len(rows)}×{len(rows[0])}" if isinstance(rows := env.get("map"), list) else ""
    return _short(draft.get("title") or f"{env.get('id', 'FrozenLake-v1')}{size}")


def _of_run(manifest: dict[str, Any]) -> tuple[str, Worth, str]:
    experiment, branches, summary = manifest["experiment"], manifest["branches"], manifest.get(SUMMARY, {})
    agent, table = experiment["agent"], summary.get("table")
    rule = Path(agent["file"]).name if agent.get("file") else ALGORITHMS[agent["algorithm"]].title
    parts = [_subject(experiment), "imported table" if table else _short(rule)]
    if "script" in manifest:
        parts[1] = "a recording"
    if summary.get("episodes") or summary.get("steps"):
        unit = "episode" if summary["episodes"] else "step"
        parts.append(plural(summary[f"{unit}s"], unit))
    marks = [(branch["bookmarks"], branch["events"]) for branch in branches]
    names = list(dict.fromkeys(name for bookmarks, _ in marks for name in bookmarks.values()))
    if names:
        parts.append(f"bookmark “{_short(names[-1], 24)}”" + f" and {len(names) - 1} more" * (len(names) > 1))
        return ", ".join(parts), Worth.HAND_MADE, _digest(experiment, marks, table)
    steered = len(branches) > 1 or any(events for _, events in marks)
    if table:
        return ", ".join(parts), Worth.HAND_MADE, _digest(table, steered and marks)
    return ", ".join(parts), Worth.STEERED if steered else Worth.PLAYED, ""


@lru_cache(maxsize=1024)
def _read(path: Path, written: float, size: int) -> Kept:
    origin = Origin.of(path)
    if is_archive(path):
        with read_archive(path) as archive:
            manifest = archive.manifest
            if archive.kind == "run":
                return Kept(path, written, size, *_of_run(manifest))
            name = f"Study: {_short(manifest['title'], 48)}, {plural(len(manifest['variants']), 'variant')}"
        return Kept(path, written, size, name, Worth.PLAYED if origin is Origin.LESSON else Worth.STUDY, "")
    draft = read_toml(path)
    if origin is Origin.SETTINGS:
        what = "A study's settings" if "seeds" in draft else "Settings"
        return Kept(path, written, size, f"{what}: {_subject(draft)}", Worth.TYPED, "")
    name = f"{origin.capitalize()}: {_subject(draft)}"
    return Kept(path, written, size, name, Worth.HAND_MADE, _digest(draft["env"]))


def list_kept(folders: Iterable[Path]) -> list[Kept]:
    """Newest first. Of the copies that hold the same hand-made work, only the newest counts as that."""
    found = []
    for path in (path for folder in folders for path in folder.glob("[!.]*")):
        # Another window may be tidying up. A file that cannot be read is neither listed nor deleted.
        with suppress(OSError, InputError, LookupError, TypeError, AttributeError):
            facts = path.stat()
            found.append(_read(path, facts.st_mtime, facts.st_size))
    listed, seen = [], {""}
    for kept in sorted(found, key=lambda kept: kept.written, reverse=True):
        listed.append(kept._replace(worth=Worth.PLAYED) if kept.made and kept.made in seen else kept)
        seen.add(kept.made)
    return listed


def surplus(listed: list[Kept]) -> list[Kept]:
    """What is past the limits. The newest of each worth stays, however large."""
    counts, size, extra = Counter[Worth](), 0, []
    for kept in sorted(listed, key=lambda kept: (kept.worth, kept.written), reverse=True):
        if counts[kept.worth] and (counts[kept.worth] >= MOST[kept.worth] or size + kept.size > MOST_BYTES):
            extra.append(kept)
        else:
            counts[kept.worth] += 1
            size += kept.size
    return extra
