"""All that was seen of a script: its steps, and how its tables changed between them.

Steps are counted from 0 here. The window and the commands call step `i` "step `i + 1`".

`Recording.steps[a:b]` is an array with these fields:

    action      its number; -1 if it is continuous
    reward      as the script got it, after any wrappers
    flags       TERMINATED and TRUNCATED as the environment said, also where the script got one `done`;
                FIRST and LAST of an episode (LAST alone: the script left it); NO_RESET
    epsilon     the script's own variable as the step began; NaN if it has none
    file, line  of the script's call of `step`; `file` indexes `Recording.files`
    env         indexes `Recording.envs`
    row         the row of table `row_table` that the script's own state variable named; -1 if unknown

`Recording.changes[a:b]` has a row for each changed cell, in the order of the steps:

    step        the change was made after this step and before the next
    table       indexes `Recording.tables`
    row, action, old, new
    flags       BORN: the row was new to a dict, so `old` is assumed. LATE: made at this step or earlier,
                perhaps in several updates. REPLACED: the variable was given another table

An update that leaves a value as it was is not seen, and two updates of a cell between steps are seen as one.
`experiments.scripts.session.record` makes a recording.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints
from engine.user_code.child.script_buffer import (
    BORN,
    CHANGE_ROW,
    FIRST,
    LAST,
    LATE,
    NO_RESET,
    REPLACED,
    STEP_ROW,
    TERMINATED,
    TRUNCATED,
)
from experiments.scripts.column import Column

__all__ = ["BORN", "FIRST", "LAST", "LATE", "NO_RESET", "REPLACED", "TERMINATED", "TRUNCATED"]

Outcome = Literal["running", "finished", "stopped", "raised", "hung", "died"]


@dataclass
class ScriptEnv:
    """Environments that are made alike count as one."""

    id: str | None  # after any bridging; None for a class of the script's own
    name: str
    options: dict[str, Any]
    actions: int  # 0 if they are continuous, or if the class does not say
    action_names: list[str]
    width: int  # how many numbers of an observation are kept; 0 for an image
    sizes: list[int]  # of each of those, if they are discrete
    bounds: list[list[float]]  # their lows and their highs, if they are a Box
    limit: int | None  # on an episode's steps


@dataclass
class ScriptTable:
    """A variable with a value for each action. It may as well hold counts, traces or a policy."""

    name: str  # such as "agent.q"
    kind: str  # "array", "lists", "dict" or "DataFrame"
    shape: tuple[int, ...] | None  # without the actions; rows count through it, the last axis fastest
    keys: list[Any] | None  # of each row, where there is no shape
    step: int  # before which it was found
    start: Floats  # [row, action] as it was found
    first_value: float  # of the cells of rows that are added later
    whole: bool  # whether it can hold only whole numbers
    dtype: str
    rows: int = 0  # so far
    changes: int = 0  # so far
    fractions: int = 0  # of those, how many gave no whole number
    on_action: int = 0  # and how many were to the action just taken

    @property
    def actions(self) -> int:
        return int(self.start.shape[1])

    @property
    def is_named_like_q(self) -> bool:
        name = self.name.rpartition(".")[2].lower().strip("_")
        return name.startswith("q") or name.endswith("_q") or "q_" in name or name in ("table", "values")

    def first_values(self) -> Floats:
        """[row, action] before any change, with the rows that were added later."""
        values = np.full((self.rows, self.actions), self.first_value)
        values[: len(self.start)] = self.start
        return values


class ScriptNote(NamedTuple):
    # "bridged": a call of the old gym. "stood in": a missing package that only shows things.
    # "option": one that was set after `make`, to no effect. "epsilon": the name of that variable.
    # "unfollowed": an environment that stepped in turns with the recorded one.
    kind: str
    subject: str
    step: int  # how many had been taken


class NumbersUsed(NamedTuple):
    """What a line used between two episodes: one number for each of the last steps. They may be returns."""

    step: int  # how many had been taken
    file: str
    line: int
    name: str  # of the variable
    numbers: list[float]  # in the order of their use
    gammas: list[float]  # that the script's functions have been given


@dataclass(eq=False)
class Recording:
    path: Path
    sources: dict[str, str]  # by file: the script's text first, then the modules of its own
    files: list[str] = field(default_factory=list)
    envs: list[ScriptEnv] = field(default_factory=list)
    tables: list[ScriptTable] = field(default_factory=list)
    steps: Column = field(default_factory=lambda: Column(STEP_ROW))
    changes: Column = field(default_factory=lambda: Column(CHANGE_ROW))
    seen: Column = field(default_factory=lambda: Column(np.dtype(np.float64)))  # see `observations`
    # Each numeric variable's steps and values. They are sampled: often at first, then now and then.
    numbers: dict[str, list[tuple[int, float]]] = field(default_factory=dict)
    notes: list[ScriptNote] = field(default_factory=list)
    uses: list[NumbersUsed] = field(default_factory=list)  # after its first episodes only
    printed: str = ""  # the end of it
    upcoming: dict[str, Any] | None = None  # the env, seen, row and line of the step that it waits to take
    outcome: Outcome = "running"  # "stopped" is by tdlab, at a limit
    error: str = ""  # one message, with the script's line, if it raised, hung or died
    error_kinds: tuple[str, ...] = ()  # the names of the exception's classes

    def __len__(self) -> int:
        return len(self.steps)

    @property
    def source(self) -> str:
        return next(iter(self.sources.values()))

    def changes_in(self, start: int, stop: int) -> Array:
        """Those of these steps."""
        return self.changes[self.changes.first_with("step", start) : self.changes.first_with("step", stop)]

    def observations(self, steps: Array) -> tuple[Floats, Floats]:
        """The raw observations before and after these rows of `steps`, as [step, number], padded with 0."""
        widths = np.array([env.width for env in self.envs] or [0])[steps["env"]][:, None]
        if not widths.any():
            return np.zeros((len(steps), 0)), np.zeros((len(steps), 0))
        after, across = steps["seen"].astype(np.int64)[:, None], np.arange(widths.max())
        low = int((after - widths).min())
        seen = self.seen[low : int((after + widths).max())]
        before, after = (seen.take(at - low + across, mode="clip") for at in (after - widths, after))
        return np.where(across < widths, before, 0.0), np.where(across < widths, after, 0.0)

    @staticmethod
    def episodes(steps: Array) -> Ints:
        """The episode of each of these steps, counting the first one's as 0."""
        last = steps["flags"] & LAST != 0
        return np.cumsum(last) - last

    def subjects(self, kind: str) -> list[str]:
        return [note.subject for note in self.notes if note.kind == kind]

    def likeliest_table(self, among: list[int] | None = None) -> int | None:
        """The one that looks most like action values, by its name and by how it changes."""

        def rank(index: int) -> tuple[bool, bool, bool, bool, int]:
            table = self.tables[index]
            return (
                table.is_named_like_q and table.changes > 0,
                table.fractions > 0 and 2 * table.on_action > table.changes,
                table.is_named_like_q,
                table.fractions > 0,
                -index,
            )

        # A network's weights may have a column for each action too, but they all change at once.
        plausible = [
            index
            for index, table in enumerate(self.tables)
            if table.is_named_like_q
            or (table.fractions and 3 * table.on_action > 2 * table.changes)
            or any(env.sizes and np.prod(env.sizes) == table.rows for env in self.envs)
        ]
        return max((index for index in plausible if among is None or index in among), key=rank, default=None)
