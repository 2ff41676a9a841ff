"""Tables as text: CSV in its many dialects, numpy's savetxt, and what print shows."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import InputError
from envs.spec import EnvSpec
from experiments.tables.columns import Columns, find_columns, is_numbered_header
from experiments.tables.dialect import COMMENT, NUMBER, Opening, find_opening, find_separator, split
from experiments.tables.headings import in_order, key_parts
from experiments.tables.nested import key_array
from experiments.tables.raw_table import Numbering, RawTable, check_count, wrong_shape


@dataclass(frozen=True)
class _Body:
    lines: list[str]
    numbers: Ints  # of those lines in the file
    separator: str
    width: int


def _lines(text: str) -> list[str]:
    text = text.replace("−", "-")
    if re.search(r"^\s{0,80}(\w+ ?= ?)?(np\.)?(array\()?\[\s*\[", text[:10_000], re.MULTILINE):
        text = re.sub(r"(\w+ ?= ?)?(np\.)?array\(|\w+ ?= ?(?=\[)", "", text[:10_000], count=1) + text[10_000:]
        text = re.sub(r",?\s?dtype=[\w.]+", "", text).replace("], [", "\n").replace("],", "")
        text = text.replace("[", " ").replace("]", " ").replace(")", " ")
    return text.splitlines()


def _body(lines: list[str], start: int, separator: str, width: int) -> _Body:
    blank = f'{separator} \t"'
    firsts = ((i, lines[i].lstrip(blank)[:1]) for i in range(start, len(lines)))
    kept = [i for i, first in firsts if first and not (first in "#`" and COMMENT.match(lines[i]))]
    return _Body([lines[i] for i in kept], np.array(kept, np.int64) + 1, separator, width)


def _decimal_commas(body: _Body, columns: Columns) -> bool:
    """The first number with a decimal mark decides, and one with the other mark is then refused."""
    for line in body.lines[:: max(1, len(body.lines) // 5000)]:
        cells = split(line, body.separator)
        for cell in (cells[place] for place in columns.values if place < len(cells)):
            if ("," in cell or "." in cell) and NUMBER.fullmatch(cell):
                return "," in cell
    return False


def _with_comma(cell: str) -> float:
    if "." in cell:
        raise ValueError(cell)
    return float(cell.replace(",", "."))


def _fault(body: _Body, columns: Columns) -> InputError:
    """Finds, line by line, what stopped the quick reader."""
    commas = _decimal_commas(body, columns)
    for row, (line, number) in enumerate(zip(body.lines, body.numbers.tolist(), strict=True)):
        cells = split(line, body.separator)
        if len(cells) != body.width:
            return InputError(
                f"line {number:,} has {len(cells):,} cells, but line {body.numbers[0]:,} has {body.width:,}."
            )
        for place in columns.values:
            if NUMBER.fullmatch(cell := cells[place]) and ("." if commas else ",") not in cell:
                continue
            state = ", ".join(cells[key][:20] for key in columns.keys) or row
            where = f"line {number:,}, column {place + 1} (state {state})"
            if NUMBER.fullmatch(cell):
                return InputError(f"{where} is “{cell[:40]}”, but other numbers have another decimal mark.")
            return InputError(f"{where} is “{cell[:40]}”, not a number." if cell else f"{where} is empty.")
    return InputError("its quotation marks or spaces do not divide it into cells.")


def _read_cells(body: _Body, columns: Columns, label_columns: list[int]) -> tuple[Floats, list[str]]:
    """Every cell as a number, but 0 in unused columns and in those whose text is listed instead."""
    labels: list[str] = []

    def keep(cell: str) -> float:
        labels.append(cell)
        return 0.0

    commas, used = _decimal_commas(body, columns), {*columns.values, *columns.keys}
    converters: dict[Any, Callable[[str], float]] = {
        c: lambda _: 0.0 for c in range(body.width) if c not in used
    }
    converters |= dict.fromkeys(label_columns, keep) | dict.fromkeys(
        columns.values if commas else [], _with_comma
    )
    delimiter = None if body.separator == " " else body.separator
    cells = np.loadtxt(
        body.lines, delimiter=delimiter, quotechar='"', comments=None, converters=converters, ndmin=2
    )
    if cells.shape != (len(body.lines), body.width):
        raise ValueError("a quotation runs over a line's end")
    return cells, labels


def _read_keyed(body: _Body, columns: Columns, spec: EnvSpec) -> tuple[Floats, Floats | None]:
    with suppress(ValueError):  # most keys are plain numbers, which are much quicker to read
        cells, _ = _read_cells(body, columns, [])
        return cells[:, columns.values], cells[:, columns.keys] if columns.keys else None
    try:
        cells, labels = _read_cells(body, columns, columns.keys)
    except ValueError:
        raise _fault(body, columns) from None
    rows = np.array(labels, object).reshape(len(cells), -1)[:, np.argsort(np.argsort(columns.keys))]
    keys = []
    for row, number in zip(rows, body.numbers.tolist(), strict=True):
        try:
            keys.append(key_parts(", ".join(row), spec.actions if columns.by_action else ()))
        except InputError as error:
            raise InputError(f"line {number:,}: {error.message}") from None
    return cells[:, columns.values], key_array(keys)


def _counts_up(column: Floats) -> bool:
    return len(column) > 2 and column[0] in (0, 1) and bool(np.all(np.diff(column) == 1))


def read_text_table(text: str, spec: EnvSpec, numbering: Numbering) -> RawTable:
    lines, actions, rows = _lines(text), len(spec.actions), numbering.rows(spec)
    separator = find_separator(lines)
    opening = find_opening(lines, separator)
    check_count((len(lines) // 2, min(actions, len(opening.rows[0]))), spec, numbering)
    body = _body(lines, len(opening.preamble), separator, len(opening.rows[0]))
    if len(body.lines) > 1 and is_numbered_header(opening.rows[0], actions, len(body.lines) != rows):
        opening = Opening([*opening.preamble, body.lines[0]], opening.rows[1:] or opening.rows)
        body = replace(body, lines=body.lines[1:], numbers=body.numbers[1:], width=len(opening.rows[0]))
    if not body.lines:
        raise InputError("it holds no rows of numbers.")
    columns = find_columns(opening, separator, spec)
    check_count((len(body.lines), len(columns.values)), spec, numbering)
    values, keys = _read_keyed(body, columns, spec)
    if keys is None and not columns.named and values.shape[1] > 1 and _counts_up(values[:, 0]):
        values, keys = values[:, 1:], values[:, :1]  # a column short, with state numbers in its place
    if keys is not None and not columns.by_action:
        if np.any(np.isfinite(keys) & (keys != np.floor(keys))) and not columns.named:
            raise wrong_shape((len(values), values.shape[1] + keys.shape[1]), spec, numbering)
        if keys.shape[1] == 1 and _counts_up(keys[:, 0]) and len(keys) != rows:  # not a choice of states
            raise wrong_shape(values.shape, spec, numbering)
    notes = list(columns.notes) if columns.named else [in_order(spec)]
    return RawTable(values, keys, columns.by_action, body.numbers, notes)
