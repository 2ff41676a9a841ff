"""Tables as lists and dicts, which is what JSON and pickles hold."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError
from envs.spec import EnvSpec
from experiments.tables.headings import (
    action_columns,
    by_elimination,
    in_order,
    key_parts,
    plain,
    state_columns,
)
from experiments.tables.raw_table import Numbering, RawTable, check_count, wrong_shape

_TABLE_NAMES = "qtable", "q", "qvalues", "table", "values", "data"
_LISTS = list, tuple, np.ndarray
_DEEPEST = 32


def _is_list(data: Any) -> bool:
    return isinstance(data, _LISTS) and getattr(data, "ndim", 1) > 0


def _number(cell: Any) -> float:
    try:
        return math.nan if isinstance(cell, bool | bytes) else float(cell)
    except TypeError, ValueError, OverflowError:
        return math.nan


def key_array(keys: list[list[float]]) -> Floats:
    if len(lengths := sorted(set(map(len, keys)))) > 1:
        raise InputError(f"some of its states are named by {lengths[0]} numbers, and some by {lengths[-1]}.")
    return np.array(keys, np.float64)


def _label(key: Any, depth: int = 2) -> str:
    if _is_list(key) and depth:
        return ", ".join(_label(part, depth - 1) for part in key[:_DEEPEST])
    if isinstance(key, str):
        return key[:200]
    return f"{_number(int(key) if isinstance(key, bool) else key):f}".removesuffix(".000000")


def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(whole := dict(pairs)) < len(pairs):
        raise InputError(f"“{Counter(key for key, _ in pairs).most_common(1)[0][0][:40]}” is given twice.")
    return whole


def table_name(names: Sequence[Any]) -> Any:
    """Among the things saved together, the one that is named like a Q-table."""
    plains = {plain(name): name for name in names if isinstance(name, str)}
    return next((plains[name] for name in _TABLE_NAMES if name in plains), None)


class _Reader:
    def __init__(self, spec: EnvSpec, numbering: Numbering) -> None:
        self.spec, self.numbering, self.actions = spec, numbering, spec.actions

    def read(self, data: Any) -> RawTable:
        if isinstance(data, dict) and len(data) < 100 and (name := table_name(list(data))) is not None:
            return self._wrapped(data, data[name])
        if isinstance(data, dict) and len(data) == 1 and not any(map(str.isdigit, _label(*data))):
            return self._table(*data.values())
        return self._table(data)

    def _wrapped(self, facts: dict[Any, Any], table: Any) -> RawTable:
        """Beside its settings, as the Hugging Face course saves it, or beside its headings."""
        headings, index = facts.get("columns", facts.get("actions")), facts.get("index")
        names = [_label(heading) for heading in headings] if isinstance(headings, list) else []
        order = action_columns(names, self.spec) if names else None
        has_more_columns = order is not None and len(names) > len(order)
        if has_more_columns and _is_list(table) and all(_is_list(r) and len(r) == len(names) for r in table):
            table = [dict(zip(names, row, strict=True)) for row in table]
        if isinstance(index, list) and _is_list(table) and len(index) == len(table):
            table = once_each(list(zip(map(_label, index), table, strict=True)))
        sheet = self._table(table)
        if order and in_order(self.spec) in sheet.notes and sheet.values.shape[-1] == len(names):
            sheet = replace(
                sheet, values=sheet.values[..., order], notes=by_elimination(names, order, self.actions)
            )
        return sheet

    def _table(self, data: Any) -> RawTable:
        if not (_is_list(data) or isinstance(data, dict)) or not len(data):
            raise InputError("it holds no table.")
        if isinstance(data, dict):
            return self._keyed(data)
        if isinstance(data[0], dict):
            return self._records(data)
        return RawTable(self._numbers(data), notes=[in_order(self.spec)])

    def _numbers(self, data: Any, labels: Sequence[Any] = ()) -> Floats:
        """Level by level, so that the size is checked before it is reached."""
        if isinstance(data, np.ndarray):
            check_count(data.shape, self.spec, self.numbering)
            return data
        shape: tuple[int, ...] = ()
        level = [data]
        while level and _is_list(level[0]) and len(shape) < _DEEPEST:
            length = len(level[0])
            check_count((*shape, length), self.spec, self.numbering)
            for place, part in enumerate(level):
                if not _is_list(part) or len(part) != length:
                    state = _label(labels[place]) if len(labels) == len(level) else place
                    has = f"has {len(part):,} values" if _is_list(part) else "is not a list"
                    raise InputError(f"state {state} {has}, but the first has {length:,}.")
            shape, level = (*shape, length), list(chain.from_iterable(level))
        return np.array([x if type(x) is float else _number(x) for x in level], np.float64).reshape(shape)

    def _keyed(self, data: dict[Any, Any]) -> RawTable:
        labels, parts = [_label(key) for key in data], list(data.values())
        could_be_actions = len(data) <= len(self.actions) + 20 and not labels[-1][:1].isdigit()
        if could_be_actions and (order := action_columns(labels, self.spec)):
            states = [parts[place] for place in state_columns(labels, self.spec) if place not in order]
            sheet = self._columns([parts[place] for place in order], states)
            return replace(sheet, notes=by_elimination(labels, order, self.actions))
        by_action = not (_is_list(parts[0]) or isinstance(parts[0], dict))
        names = self.actions if by_action and len(self.actions) > 1 else ()
        keys = key_array([key_parts(label, names) for label in labels])
        if isinstance(parts[0], dict):
            sheet = self._records(parts)
            # A record's own state outranks its key, which pandas fills with the row's number.
            return replace(sheet, keys=keys) if sheet.keys is None else sheet
        if not by_action:
            return RawTable(self._numbers(parts, labels), keys, notes=[in_order(self.spec)])
        if keys.shape[1] == 1 and len(self.actions) > 1:
            raise wrong_shape((len(parts),), self.spec, self.numbering)
        return RawTable(self._numbers([[part] for part in parts]), keys, by_action=keys.shape[1] > 1)

    def _columns(self, columns: list[Any], keys: list[Any]) -> RawTable:
        """One for each action, as lists or keyed by state."""
        if all(isinstance(column, dict) for column in columns + keys) and columns[0]:
            rows = list(dict.fromkeys(chain.from_iterable(columns)))
            keys = [[key.get(row) for row in rows] for key in keys] or [rows]
            columns = [[column.get(row) for row in rows] for column in columns]
        if not all(_is_list(column) and len(column) == len(columns[0]) for column in columns + keys):
            raise InputError("its actions do not each have a list of the same length.")
        return RawTable(np.moveaxis(self._numbers(columns), 0, -1), self._keys(list(zip(*keys, strict=True))))

    def _records(self, records: Sequence[Any]) -> RawTable:
        """One for each state, keyed by action. An action that a record leaves out is untried."""
        if not all(isinstance(record, dict) for record in records):
            raise InputError("some of its states are keyed by action, and some are not.")
        check_count((len(records), max(map(len, records)) - 1), self.spec, self.numbering)
        fields = list(dict.fromkeys(chain.from_iterable(records)))
        labels = [_label(field) for field in fields]
        if (order := action_columns(labels, self.spec)) is None:
            raise InputError(
                f"its {len(fields):,} keys, such as “{''.join(labels[:1])[:40]}”, do not name the "
                f"{len(self.actions):,} actions, such as “{self.actions[0]}”."
            )
        rows = [[record.get(fields[place], 0.0) for place in order] for record in records]
        places = [place for place in state_columns(labels, self.spec) if place not in order]
        keys = [[record.get(fields[place]) for place in places] for record in records] if places else []
        return RawTable(
            self._numbers(rows), self._keys(keys), notes=by_elimination(labels, order, self.actions)
        )

    def _keys(self, keys: Sequence[Any]) -> Floats | None:
        return key_array([key_parts(_label(key, 3)) for key in keys]) if keys else None


def read_nested(data: Any, spec: EnvSpec, numbering: Numbering) -> RawTable:
    return _Reader(spec, numbering).read(data)
