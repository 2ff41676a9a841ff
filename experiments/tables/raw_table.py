"""The numbers that a file holds, and how they become states × actions in tdlab's order."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from engine import limits
from engine.arrays import Array, Floats, Ints
from engine.errors import InputError
from envs.spec import EnvSpec
from experiments.tables.origin import TableOrigin


@dataclass(frozen=True)
class Numbering:
    """What a file cannot say of itself, so that the user must."""

    first_fastest: bool = False
    last_row_missing: bool = False

    def rows(self, spec: EnvSpec) -> int:
        return spec.table_shape[0] - self.last_row_missing


@dataclass(frozen=True, eq=False)
class RawTable:
    values: Array  # its last axis is the actions, in Gymnasium's order; NaN where there was no number
    keys: Floats | None = None  # for each row, its state's number or the value of each variable
    by_action: bool = False  # each row is one value, and its last key is the action
    lines: Ints | None = None  # of each row, in a text file
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Imported:
    q: Floats
    notes: list[str]  # what had to be assumed, for the user to check
    spec: EnvSpec  # that it was fitted to
    origin: TableOrigin = field(default_factory=TableOrigin)


def _size(shape: tuple[int, ...]) -> str:
    return " × ".join(f"{side:,}" for side in shape)


def wrong_shape(shape: tuple[int, ...], spec: EnvSpec, numbering: Numbering) -> InputError:
    states, actions = spec.table_shape
    needed = numbering.rows(spec), actions
    found = _size(shape) if len(shape) > 1 else f"a list of {math.prod(shape):,}"
    message = f"the table is {found} where {_size(needed)} (states × actions) is needed."
    if math.prod(shape) > limits.TABLE_VALUES:
        message += f" It is also past the limit of {limits.TABLE_VALUES:,} values."
    elif shape == (states - 1, actions):
        message += " If it lacks its last row, say so (--last-row-missing)."
    elif numbering.last_row_missing and math.prod(shape) == states * actions:
        message += " Its last row is not missing."
    elif shape == needed[::-1]:
        message += " Save it transposed, with a row for each state."
    elif shape == (needed[0], actions + 1):
        message += " Head the columns with “state” and the actions' names, and any others are left out."
    elif spec.binned:
        bins = spec.shape[:: -1 if numbering.first_fastest else 1]
        message += f" The bins here are {_size(bins)}: set them as they were in training."
    return InputError(message)


def check_count(shape: tuple[int, ...], spec: EnvSpec, numbering: Numbering) -> None:
    """Call it before allocating."""
    if math.prod(shape) > limits.TABLE_VALUES:
        raise wrong_shape(shape, spec, numbering)


def _where(raw: RawTable, row: int) -> str:
    return "" if raw.lines is None else f" (line {raw.lines[row]:,})"


def _key_name(raw: RawTable, row: int) -> str:
    assert raw.keys is not None
    parts = [f"{part:.15g}" for part in raw.keys[row]]
    action = f", action {parts.pop()}" if raw.by_action else ""
    return f"state {parts[0] if len(parts) == 1 else '(' + ', '.join(parts) + ')'}{action}{_where(raw, row)}"


def _places(raw: RawTable, spec: EnvSpec, numbering: Numbering) -> Ints:
    """For each row of a keyed raw, the row of the table, or with `by_action` its cell."""
    assert raw.keys is not None
    keys, (states, actions) = raw.keys, spec.table_shape
    parts = keys.shape[1] - raw.by_action
    if parts == 1:
        rows = numbering.rows(spec)
        from_one = keys[:, 0].min() == 1 and keys[:, 0].max() == rows == len(np.unique(keys[:, 0]))
        sizes, firsts = [states], [int(from_one)]
        if from_one:
            raw.notes.append("Its states count from 1, and tdlab's from 0.")
    elif parts == len(spec.variables):
        sizes, firsts = list(spec.shape), [variable.first for variable in spec.variables]
    else:
        names = ", ".join(variable.name for variable in spec.variables)
        raise InputError(f"{_key_name(raw, 0)} has {parts} parts. Here a state is a number, or ({names}).")
    if raw.by_action:
        sizes, firsts = [*sizes, actions], [*firsts, 0]
    indices = keys - firsts
    known = ((indices >= 0) & (indices < sizes) & (indices == np.floor(indices))).all(axis=1)
    if not known.all():
        spans = ", ".join(f"{first} to {first + size - 1}" for first, size in zip(firsts, sizes, strict=True))
        raise InputError(
            f"there is no {_key_name(raw, int(known.argmin()))} in a table of "
            f"{_size((states, actions))}, which runs from {spans}."
        )
    places = np.ravel_multi_index(tuple(indices.astype(np.int64).T), sizes)
    if (counts := np.bincount(places)).max() > 1:
        again = np.flatnonzero(places == counts.argmax())[1]
        raise InputError(f"{_key_name(raw, again)} is given twice.")
    return np.asarray(places)


def _as_rows(raw: RawTable, spec: EnvSpec, numbering: Numbering) -> Floats:
    shape, actions = raw.values.shape, len(spec.actions)
    if raw.keys is not None:
        fits = len(shape) == 2 and shape[1] == (1 if raw.by_action else actions)
    else:
        layouts: list[tuple[int, ...]] = [(numbering.rows(spec), actions)]
        if not numbering.last_row_missing:
            layouts.append((*spec.shape[:: -1 if numbering.first_fastest else 1], actions))
        # An axis of length 1, such as a variable with one bin, may be there or not.
        fits = [n for n in shape if n != 1] in [[n for n in layout if n != 1] for layout in layouts]
    if not fits or not raw.values.size:
        raise wrong_shape(shape, spec, numbering)
    with np.errstate(all="ignore"):
        return raw.values.astype(np.float64).reshape(-1, 1 if raw.by_action else actions)


def _check_finite(raw: RawTable, spec: EnvSpec) -> None:
    if not (finite := np.isfinite(raw.values) | np.isneginf(raw.values)).all():
        row, column = divmod(int(finite.argmin()), raw.values.shape[1])
        state = f"state {row}{_where(raw, row)}" if raw.keys is None else _key_name(raw, row)
        action = "" if raw.by_action else f" of “{spec.actions[column]}”"
        raise InputError(f"the value{action} in {state} is not a finite number.")


def fit(raw: RawTable, spec: EnvSpec, numbering: Numbering) -> Imported:
    lines = raw.lines if len(spec.actions) in raw.values.shape[1:] or raw.by_action else None
    raw = replace(raw, values=_as_rows(raw, spec, numbering), lines=lines)
    _check_finite(raw, spec)
    q = np.zeros(spec.table_shape)
    if raw.keys is None:
        q[: len(raw.values)] = raw.values
    else:
        cells = q.reshape(-1, raw.values.shape[1])
        cells[_places(raw, spec, numbering)] = raw.values
        if len(raw.values) < len(cells):
            what = "values" if raw.by_action else "states"
            raw.notes.append(f"It gives {len(raw.values):,} of {len(cells):,} {what}; the rest are untried.")
    numbered = raw.keys is None or raw.keys.shape[1] - raw.by_action == 1
    if numbering.first_fastest and numbered:
        q = q[np.arange(len(q)).reshape(spec.shape, order="F").ravel()]
    return Imported(q, raw.notes, spec)
