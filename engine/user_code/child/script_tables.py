"""Reads the forms in which scripts keep a table, as numbered rows with a value for each action."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np

MOST_VALUES = 20_000_000
NUMBERS = int, float, np.integer, np.floating


class ArrayRows:
    """An array with the actions along its last axis, or else its first."""

    kind, keys, first_value, labels = "array", None, 0.0, ()

    def __init__(self, table: Any, actions: int) -> None:
        self.actions = actions
        self.bind(table)
        self.shape = self._array.shape[:-1]

    def bind(self, table: Any) -> None:
        self.table, array = table, np.asarray(table)
        self._array = array if array.shape[-1] == self.actions else np.moveaxis(array, 0, -1)

    def grow(self) -> bool:
        """Take in new rows. True if there were any."""
        return False

    def values(self) -> Any:
        """All of them, flat. They may be live."""
        return self._array.reshape(-1)

    def number_of(self, key: Any) -> int:
        """The row that this value of a script's variable names, or -1."""
        if isinstance(key, (int, np.integer)):
            return int(key) if len(self.shape) == 1 and 0 <= key < self.shape[0] else -1
        if isinstance(key, np.ndarray) and key.size == len(self.shape):
            key = key.tolist()
        if not isinstance(key, (tuple, list)) or len(key) != len(self.shape):
            return -1
        number = 0
        for axis, size in enumerate(self.shape):
            index = key[axis]
            if not isinstance(index, (int, np.integer)) or not -size <= index < size:
                return -1
            number = number * size + int(index) % size
        return number

    def row(self, number: int) -> Any:
        if self._array.flags.c_contiguous:
            return self._array.reshape(-1, self.actions)[number].tolist()
        return self._array[np.unravel_index(number, self.shape)].tolist()


class ListRows(ArrayRows):
    kind = "lists"

    def __init__(self, table: Any, actions: int) -> None:
        self.table, self.actions, self.shape = table, actions, np.shape(table)[:-1]

    def bind(self, table: Any) -> None:
        self.table = table

    def values(self) -> Any:
        flat = self.table
        for _ in self.shape:
            flat = chain.from_iterable(flat)
        return np.array(list(flat), float)

    def row(self, number: int) -> Any:
        if len(self.shape) == 1:
            return list(self.table[number])
        found = self.table
        for index in np.unravel_index(number, self.shape):
            found = found[index]
        return list(found)


class DictRows:
    """`table[state][action]`, whose rows are arrays, lists or dicts. Rows are numbered as they appear."""

    kind, shape = "dict", None

    def __init__(self, table: Any, actions: int, labels: Any) -> None:
        self.actions, self.labels, self.keys = actions, labels, []  # type: ignore[var-annotated]
        self._numbers: dict[Any, int] = {}
        self.bind(table)
        self.grow()
        values = self.values().tolist()
        usual = Counter(values).most_common(1)
        self.first_value = usual[0][0] if usual and usual[0][1] > 1 else 0.0

    first_value = 0.0

    def bind(self, table: Any) -> None:
        self.table, self._size = table, 0

    def _state(self, key: Any) -> Any:
        return key

    def grow(self) -> bool:
        size = len(self.table)
        if size == self._size:
            return False
        newest = list(islice(reversed(self.table), size - self._size if size > self._size else size))
        self._size, known = size, len(self.keys)
        for state in map(self._state, reversed(newest)):
            if state not in self._numbers:
                self._numbers[state] = len(self.keys)
                self.keys.append(state)
        return len(self.keys) > known

    def number_of(self, key: Any) -> int:
        try:
            return self._numbers.get(key, -1)
        except TypeError:
            return -1

    def row(self, number: int) -> Any:
        row = self.table.get(self.keys[number])  # indexing would add to a defaultdict
        if type(row) is np.ndarray:
            return row.tolist()
        if row is None or isinstance(row, dict):
            return [(row or {}).get(action, self.first_value) for action in self.labels]
        return list(row)

    def values(self) -> Any:
        return np.array(list(chain.from_iterable(map(self.row, range(len(self.keys))))), float)


class PairRows(DictRows):
    """`table[state, action]`."""

    def _state(self, key: Any) -> Any:
        self._spread = len(key) > 2
        return key[:-1] if self._spread else key[0]

    def row(self, number: int) -> Any:
        state, get, first = self.keys[number], self.table.get, self.first_value
        state = state if self._spread else (state,)
        return [get((*state, action), first) for action in self.labels]

    def bind(self, table: Any) -> None:
        super().bind(table)
        self._cells = np.zeros(0, int)  # of the dict's values, in its own order

    def values(self) -> Any:
        """In one pass, since a rule that looks back needs the whole table at every step."""
        table, values = self.table, np.full(len(self.keys) * self.actions, self.first_value, float)
        if len(self._cells) != len(table):
            kept = self._cells[: len(table) * (len(table) > len(self._cells))]
            added = [
                self._numbers[self._state(key)] * self.actions + self.labels.index(key[-1])
                for key in islice(table, len(kept), None)
            ]
            self._cells = np.append(kept, added).astype(int)
        values[self._cells] = np.fromiter(table.values(), float, len(table))
        return values


class FrameRows(DictRows):
    """A DataFrame with a column for each action."""

    kind = "DataFrame"

    def grow(self) -> bool:
        known = len(self.keys)
        for state in self.table.index[known:]:
            self._numbers[state] = len(self.keys)
            self.keys.append(state)
        return len(self.keys) > known

    def row(self, number: int) -> Any:
        return self.table.to_numpy()[number].tolist()

    def values(self) -> Any:
        return self.table.to_numpy(float).reshape(-1)


def _is_row(row: Any, actions: int, labels: Any = ()) -> bool:
    if isinstance(row, dict):
        return all(
            isinstance(key, (int, np.integer, str)) and key in labels and isinstance(value, NUMBERS)
            for key, value in row.items()
        )
    sized = isinstance(row, list) or (isinstance(row, np.ndarray) and row.ndim == 1)
    return sized and len(row) == actions and all(isinstance(value, NUMBERS) for value in row)


def _form_of(value: Any, actions: int, labels: Any) -> Any:
    if isinstance(value, np.ndarray):
        fits = value.ndim > 1 and actions in (value.shape[-1], value.shape[0]) and value.dtype.kind in "fiu"
        return ArrayRows if fits and actions < value.size <= MOST_VALUES else None
    if isinstance(value, list) and len(value) > 1:
        row = value[0]
        while isinstance(row, list) and row and isinstance(row[0], (list, np.ndarray)):
            row = row[0]
        return ListRows if not isinstance(row, dict) and _is_row(row, actions) else None
    if isinstance(value, dict) and value:
        some = list(islice(value.items(), 20))
        if all(_is_row(row, actions, labels) for _, row in some):
            return DictRows
        paired = all(isinstance(key, tuple) and len(key) > 1 for key, _ in some)
        return (
            PairRows
            if paired and all(_is_row({key[-1]: cell}, actions, labels) for key, cell in some)
            else None
        )
    return FrameRows if type(value).__name__ == "DataFrame" and value.shape[1] == actions else None


def rows_of(value: Any, actions: int, words: Any = ()) -> Any:
    """None if it is no table for so many actions. A dict may know them by these `words`."""
    for labels in filter(None, (range(actions), list(words))):
        with suppress(TypeError, ValueError):  # ragged, or not of numbers
            form = _form_of(value, actions, labels)
            if form:
                return form(value, actions, labels) if issubclass(form, DictRows) else form(value, actions)
    return None
