"""Saves a script's recording, and opens it again without running any code."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter

from engine import limits
from engine.arrays import Array, within
from engine.loop_runner import Engine
from experiments.files.archive import Archive
from experiments.scripts.column import Column
from experiments.scripts.recording import NumbersUsed, Outcome, Recording, ScriptEnv, ScriptNote, ScriptTable
from experiments.scripts.run import ScriptRun

SCRIPT = "script"  # of the manifest
PART = 2**18  # rows of a column in one member, so that neither saving nor opening holds them all
COLUMNS = "steps", "changes", "seen"


class _SavedTable(BaseModel):
    name: str
    kind: str
    shape: tuple[int, ...] | None
    keys: list[Any] | None
    step: int
    first_value: float
    whole: bool
    dtype: str
    rows: int = Field(ge=0, le=4 * limits.TABLE_VALUES)
    changes: int
    fractions: int
    on_action: int


class _SavedScript(BaseModel):
    sources: dict[str, str] = Field(min_length=1)
    files: list[str]
    envs: list[ScriptEnv] = Field(min_length=1)
    tables: list[_SavedTable]
    numbers: dict[str, list[tuple[int, float]]]
    notes: list[ScriptNote]
    uses: list[NumbersUsed] = []
    printed: str
    outcome: Outcome
    error: str
    error_kinds: tuple[str, ...]
    upcoming: tuple[int, list[float]] | None  # the environment and the observation, if it took no step
    stretch: int = Field(ge=0)
    table: int | None = Field(ge=0)
    steps: int = Field(ge=0)  # where the run stood
    bookmarks: dict[int, dict[int, str]]  # by stretch and step


class _Members(Mapping[str, Array]):
    """Reads each part only as it is written. A recording only grows, so another thread may do that."""

    def __init__(self, recording: Recording) -> None:
        self._parts: dict[str, tuple[Column | Array, slice]] = {
            f"{SCRIPT}/tables/{number}": (table.start, slice(None))
            for number, table in enumerate(recording.tables)
        }
        for name in COLUMNS:
            column: Column = getattr(recording, name)
            for start in range(0, len(column), PART):
                self._parts[f"{SCRIPT}/{name}/{start // PART}"] = (
                    column,
                    slice(start, min(start + PART, len(column))),
                )

    def __getitem__(self, name: str) -> Array:
        rows, part = self._parts[name]
        return rows[part]

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else repr(value)


def pack_recording(run: ScriptRun) -> tuple[dict[str, Any], Mapping[str, Array]]:
    recording, stretches = run.recording, run.stretches.all

    def local(file: str) -> str:
        """A folder may bear the user's name."""
        folder = recording.path.parent
        return (
            Path(file).relative_to(folder).as_posix()
            if Path(file).is_relative_to(folder)
            else Path(file).name
        )

    waiting = recording.upcoming
    script = {
        name: getattr(recording, name) for name in ("numbers", "notes", "printed", "error", "error_kinds")
    }
    script |= {
        "sources": {local(file): text for file, text in recording.sources.items()},
        "files": list(map(local, recording.files)),
        "uses": [use._replace(file=local(use.file)) for use in recording.uses],
        "envs": list(map(vars, recording.envs)),
        "tables": [
            {name: getattr(table, name) for name in _SavedTable.model_fields} for table in recording.tables
        ],
        "outcome": "stopped" if recording.outcome == "running" else recording.outcome,
        "upcoming": (waiting["env"], waiting["seen"]) if waiting else None,
        "stretch": stretches.index(run.stretch),
        "table": run.chosen_table,
        "steps": run.steps,
        "bookmarks": {
            stretches.index(each): marks for each, marks in run.bookmarks.items() if each in stretches
        },
    }
    # The list of kept work reads these two of any run.
    listed = {
        "experiment": run.experiment.to_dict(),
        "branches": [{"bookmarks": run.branch.bookmarks, "events": []}],
    }
    return json.loads(json.dumps({SCRIPT: script, **listed}, default=_plain)), _Members(recording)


def _hashable(key: Any) -> Any:
    return tuple(map(_hashable, key)) if isinstance(key, list) else key


def _read_table(archive: Archive, number: int, saved: _SavedTable) -> ScriptTable:
    start = archive.array(f"{SCRIPT}/tables/{number}")
    sized = (
        saved.keys is not None
        if saved.shape is None
        else min(saved.shape) > 0 and np.prod(saved.shape) == saved.rows
    )
    fits = start.ndim == 2 and start.dtype == np.float64 and len(start) <= saved.rows
    if not (sized and fits and start.shape[1] > 0 and saved.rows * start.shape[1] <= 4 * limits.TABLE_VALUES):
        raise ValueError(f"its table {saved.name} has the wrong shape")
    keys = None if saved.keys is None else list(map(_hashable, saved.keys))
    return ScriptTable(**saved.model_dump(exclude={"keys"}), keys=keys, start=start)


def _fill(recording: Recording, archive: Archive) -> None:
    """Compiled code trusts its indices."""
    widths = np.array([env.width for env in recording.envs])
    shapes = np.array([(table.rows, table.actions) for table in recording.tables]).reshape(-1, 2)
    latest = 0
    for name in "seen", "steps", "changes":
        column: Column = getattr(recording, name)
        for part in range(len(archive.names(f"{SCRIPT}/{name}"))):
            rows = archive.array(f"{SCRIPT}/{name}/{part}", column[:0])
            if name == "steps":
                width, after = widths[rows["env"]], rows["seen"].astype(np.int64)
                if not within(after, width, len(recording.seen) - width) or not within(
                    rows["file"], 0, len(recording.files) - 1
                ):
                    raise ValueError("a step's observation or line is missing")
            if name == "changes":
                cells, steps = np.column_stack([rows["row"], rows["action"]]), rows["step"].astype(np.int64)
                in_order = (np.diff(steps, prepend=latest) >= 0).all() and within(steps, 0, len(recording))
                if not in_order or not within(cells, 0, shapes[rows["table"]] - 1):
                    raise ValueError("it lists a change outside its table, or out of order")
                latest = int(steps.max(initial=latest))
            column.append(rows)


def open_recording(archive: Archive, engine: Engine, wait_for_compile: bool) -> ScriptRun:
    saved = TypeAdapter(_SavedScript).validate_python(archive.manifest[SCRIPT])
    if not all(0 <= env.width <= 12 and 0 <= env.actions < 2**16 for env in saved.envs):
        raise ValueError("it lists an environment that no recording can hold")
    named = saved.model_dump(
        include={"sources", "files", "numbers", "printed", "outcome", "error", "error_kinds"}
    )
    recording = Recording(Path(next(iter(saved.sources))), **named, envs=saved.envs, notes=saved.notes)
    recording.uses = saved.uses
    recording.tables = [_read_table(archive, number, table) for number, table in enumerate(saved.tables)]
    _fill(recording, archive)
    if not len(recording) and saved.upcoming:
        recording.upcoming = {"env": saved.upcoming[0], "seen": saved.upcoming[1]}
    run = ScriptRun(recording, None, engine, wait_for_compile, saved.stretch, saved.table)
    for stretch, marks in saved.bookmarks.items():
        if not all(0 <= at < 2**62 for at in marks):
            raise ValueError("it marks a step that cannot exist")
        if marks:
            run.bookmarks.setdefault(run.stretches.all[stretch], {}).update(marks)
    run.catch_up(stand_at=saved.steps)
    return run
