"""Notes each assignment to a table, in order. The table alone cannot tell several updates of a cell apart."""

from __future__ import annotations

from typing import Any

import numpy as np


class WriteLog:
    def __init__(self, table: Any) -> None:
        self._flat, self._known = table.reshape(-1), table.flatten()
        self._writes: list[list[tuple[int, float]]] = []
        note = self._note

        class Table(np.ndarray):
            def __setitem__(self, key: Any, value: Any) -> None:
                super().__setitem__(key, value)
                note()

            def __array_wrap__(self, result: Any, *_: Any) -> Any:
                return result[()] if result.ndim == 0 else result  # or `max` would give no plain number

        self.table = table.view(Table)

    def _note(self) -> None:
        changed = np.flatnonzero(self._flat != self._known).tolist()
        if changed:
            self._known[:] = self._flat
            self._writes.append([(index, float(self._flat[index])) for index in changed])

    def take(self) -> list[list[tuple[int, float]]]:
        self._note()
        writes, self._writes = self._writes, []
        return writes
