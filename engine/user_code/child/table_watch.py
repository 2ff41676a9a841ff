"""Finds the cells of one table that a script changed between two steps.

Comparing a large table whole at every step would cost a hundred times the step. So it learns which of the
script's variables names the row that changes next, looks only there, and compares the whole now and then.
"""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np

from .script_buffer import BORN, LATE, REPLACED
from .script_tables import ArrayRows, rows_of
from .script_variables import ScriptVariable

SMALL = 4096  # values of an array that is always compared whole
TRIAL = 100  # steps for which any table is compared whole, before a variable is relied on
AUDIT = 25  # times as long as a whole comparison takes passes before the next
MOST_GUIDES = 8
MOST_REMEMBERED = 200_000  # values of the state variable, with their rows


class TableWatch:
    def __init__(self, number: int, variable: ScriptVariable, rows: Any, write: Callable[..., None]) -> None:
        """`write` takes a change: the old and new value, the row, the action, the table and the flags."""
        self.number, self.variable, self.rows, self._write = number, variable, rows, write
        self._actions = rows.actions
        self._keep(np.asarray(rows.values(), float))
        self._size = len(self._known)  # `_known` has room to grow
        self._always_whole = type(rows) is ArrayRows and self._size <= SMALL
        self._row, self._numbers = -1, {}  # type: ignore[var-annotated]
        self._view()
        self.guides: list[ScriptVariable] = []  # that have named the changed row each time
        self._keys: list[Any] = []  # their values at the last step
        self._trial = self._next_trial = TRIAL
        self._audit_at, self._unchecked = 0.0, False
        self.confirmed = 0  # changes that the guides foretold
        self.told_keys = len(rows.keys or ())

    def _keep(self, values: Any) -> None:
        self._mirror = bytearray(values.tobytes())
        self._known = np.frombuffer(self._mirror)
        self._cells = memoryview(self._mirror).cast("d")

    def _view(self) -> None:
        """The script's own cells, where they can be read without numpy."""
        table = self.rows.table
        is_plain = type(table) is np.ndarray and table.dtype == float and table.flags.c_contiguous
        self._live: Any = None
        if is_plain and table.shape[-1] == self._actions:
            self._live_bytes = table.data.cast("B")
            self._live = self._live_bytes.cast("d")

    def next_step(self, frame: Any, action: int) -> int:
        """`look` and then `aim`, with a short way for a step that changed only the cell of its `action`."""
        row, live = self._row, self._live
        if (
            row < 0
            or self.confirmed <= TRIAL
            or len(self._keys) != 1
            or (self._trial > 0 and not self._always_whole)
        ):
            self.look(frame)
            return self.aim(frame)
        if (
            live is None
            or not 0 <= action < self._actions
            or self.variable.read(frame) is not self.rows.table
        ):
            self.look(frame)
        else:
            cells, start = self._cells, row * self._actions
            old, new = cells[start + action], live[start + action]
            cells[start + action] = new
            if self._always_whole:
                is_all = self._mirror == self._live_bytes
            else:
                stop, self._unchecked = start + self._actions, True
                is_all = cells[start:stop] == live[start:stop] and perf_counter() < self._audit_at
            if not is_all:
                cells[start + action] = old
                self.look(frame)
            elif new != old and (new == new or old == old):
                self._write(old, new, row, action, self.number, 0)
        if len(self._keys) != 1:
            return self.aim(frame)
        key = self.guides[0].read(frame)
        try:
            self._keys[0], self._row = key, self._numbers[key]
        except TypeError:
            return self.aim(frame)
        except KeyError:
            self._keys[0], self._row = key, self.rows.number_of(key)
            if self._row >= 0 and len(self._numbers) < MOST_REMEMBERED:
                self._numbers[key] = self._row
        return self._row

    def facts(self, step: int) -> dict[str, Any]:
        rows, values = self.rows, self._known[: self._size].reshape(-1, self._actions)
        whole = type(rows) is ArrayRows and rows.table.dtype.kind != "f"
        named = {"name": self.variable.name, "kind": rows.kind, "shape": rows.shape, "keys": rows.keys}
        precision = str(getattr(rows.table, "dtype", "float64"))
        return {**named, "step": step, "start": values, "first_value": rows.first_value, "whole": whole,
                "dtype": precision}  # fmt: skip

    def offer(self, found: list[Any]) -> None:
        """Variables with their values, any of which may be the script's state."""
        if self.guides:
            return
        rows = self.rows
        kinds = int, np.integer, tuple, str, bytes
        fitting = [
            variable
            for variable, value in found
            if rows.number_of(value) >= 0 or (rows.keys is not None and isinstance(value, kinds))
        ]
        fitting.sort(key=lambda each: each.key.isupper() + (not each.key.startswith(("s", "obs", "cur"))))
        self.guides, self._keys, self.confirmed = fitting[: 4 * MOST_GUIDES], [], 0
        self._trial = self._next_trial

    def aim(self, frame: Any) -> int:
        """Call as a step begins. Returns the script's row for it, or -1 if that is not known."""
        if self.confirmed > TRIAL:
            del self.guides[1:]
        self._keys = keys = [guide.read(frame) for guide in self.guides]
        self._row = row = self.rows.number_of(keys[0]) if keys and self.confirmed > 2 else -1
        if keys and isinstance(keys[0], (list, np.ndarray)):
            keys[0] = tuple(keys[0])  # it may be changed in place
        return row

    def look(self, frame: Any, whole: bool = False) -> None:
        """Write what changed since the last look. Raises ValueError if it is no longer such a table."""
        rows = self.rows
        table = self.variable.read(frame)
        if table is not rows.table and table is not None and self._rebind(table):
            return
        if rows.keys is not None and rows.grow():
            self._take_in_rows()
        if self._always_whole:
            if self._live is None or self._mirror != self._live_bytes:
                self._compare(0)
            return
        if whole or self._trial > 0 or not self._keys or len(self._keys) > MOST_GUIDES:
            self._trial -= 1
            if self._trial <= 0:
                del self.guides[MOST_GUIDES:]
            if not self._unchecked:
                self._compare(0)
                return
            whole = True
        self._unchecked = True
        if len(self._keys) == 1 and self._row >= 0:
            self._compare_row(self._row, 0)
        else:
            for row in self._named_rows():
                self._compare_row(row, 0)
        if whole or perf_counter() > self._audit_at:
            began = perf_counter()
            self._compare(LATE)
            self._audit_at = perf_counter() + AUDIT * (perf_counter() - began)

    def _named_rows(self) -> set[int]:
        return set(map(self.rows.number_of, self._keys)) - {-1}

    def _rebind(self, table: Any) -> bool:
        rows = self.rows
        other = rows_of(table, self._actions, rows.labels)
        emptied = rows.keys is not None and isinstance(table, dict) and not table
        if not emptied and (type(other) is not type(rows) or other.shape != rows.shape):
            raise ValueError("it is no longer this table")
        rows.bind(table)
        self._view()
        if rows.kind == "DataFrame":  # these are replaced whenever they get a row
            return False
        if rows.grow():
            self._take_in_rows()
        self._compare(REPLACED)
        return True

    def _take_in_rows(self) -> None:
        first, self._size = self._size // self._actions, len(self.rows.keys) * self._actions
        if self._size > len(self._known):
            self._keep(np.concatenate([self._known, np.full(self._size, self.rows.first_value)]))
        for row in range(first, len(self.rows.keys)):
            self._compare_row(row, BORN)

    def _compare_row(self, row: int, flags: int) -> None:
        start = row * self._actions
        known, now = self._cells[start : start + self._actions].tolist(), self.rows.row(row)
        if now != known:
            for action, old in enumerate(known):
                new = now[action]
                if new != old and (new == new or old == old):
                    self._cells[start + action] = new
                    self._write(old, new, row, action, self.number, flags)
            self.confirmed += not flags and len(self._keys) == 1

    def _compare(self, flags: int) -> None:
        known, now = self._known[: self._size], self.rows.values()
        if len(now) != self._size:
            raise ValueError("it has changed its size")
        changed = set()
        self._unchecked = False
        for cell in (now != known).nonzero()[0].tolist():
            old, new = known.item(cell), now.item(cell)
            if new == new or old == old:
                known[cell] = new
                row, action = divmod(cell, self._actions)
                changed.add(row)
                self._write(old, new, row, action, self.number, flags)
        if changed and self._keys and flags != REPLACED:
            self._judge_guides(changed, flags)

    def _judge_guides(self, changed: set[int], flags: int) -> None:
        self.confirmed += 1
        if not flags and len(self._keys) == 1 and changed == {self._row}:
            return
        named = [] if flags else [{self.rows.number_of(key)} == changed for key in self._keys]
        self.guides = [self.guides[index] for index, right in enumerate(named) if right]
        self._keys = []
        if not self.guides:
            self.confirmed, self._next_trial = 0, self._next_trial * (8 if flags else 1)
