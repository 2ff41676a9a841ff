"""A table of transitions as CSV text, which is how an experiment holds one, wherever it came from."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from engine import limits
from engine.arrays import Floats
from engine.errors import InputError
from envs.mdp.transitions import KEY, Transitions, make_transitions

COLUMNS = "state", "action", "next_state", "probability", "reward"
HEADING_LINES = 50  # among which the headings must be
_SYNONYMS = (
    {"s", "from", "fromstate", "currentstate", "source"},
    {"a"},
    {"s'", "s2", "sprime", "snext", "to", "tostate", "next", "newstate", "successor", "target"},
    {"p", "prob", "chance", "transitionprobability", "p(s'|s,a)", "t(s,a,s')"},
    {"r", "rewards", "r(s,a,s')", "r(s,a)"},
)
_DONE = {"done", "terminal", "terminated"}
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")  # a thousand and more, or a decimal
_ESCAPED = re.compile(r"^'(?='*[=+@-])")  # the apostrophe that keeps a spreadsheet from seeing a formula


class Heading(NamedTuple):
    separator: str
    line: int  # from 1
    places: list[int]  # of COLUMNS
    cells: list[str]


class TextColumns(NamedTuple):
    """The five columns as they were typed, but with each state and action filled in."""

    cells: tuple[list[str], ...]
    lines: list[int]
    ends: list[str]  # states that have a row with only their name


def _plain(heading: str) -> str:
    return re.sub(r"[\s_.\ufeff-]", "", heading.lower()).replace("′", "'").replace("’", "'")


def _place(cells: list[str], column: int) -> int | None:
    words = list(map(_plain, cells))
    bare = [word.partition("(")[0] for word in words]  # as in “Reward (€)”
    for found, names in (bare, {_plain(COLUMNS[column])}), (words, _SYNONYMS[column]):
        if places := [place for place, word in enumerate(found) if word in names]:
            if len(places) > 1:
                raise InputError(f"it has {len(places)} columns for {COLUMNS[column]}. Keep one.", KEY)
            return places[0]
    return None


def find_heading(text: str) -> Heading:
    """Titles and comments may stand above it."""
    missing: Sequence[str] = COLUMNS
    for number, line in enumerate(islice(io.StringIO(text[:100_000], None), HEADING_LINES), 1):
        for separator in ",;\t|":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if len(set(cells)) < 3:
                continue
            places = [_place(cells, column) for column in range(len(COLUMNS))]
            lacking = [name for name, place in zip(COLUMNS, places, strict=True) if place is None]
            if not lacking:
                return Heading(separator, number, [place or 0 for place in places], cells)
            missing = min(missing, lacking, key=len)
    fault = f"no column {' or '.join(missing)}" if len(missing) < 3 else "no line of headings"
    raise InputError(f"it has {fault}. A table of transitions has the columns {', '.join(COLUMNS)}.", KEY)


def _rows(text: str, heading: Heading) -> Iterator[tuple[int, list[str]]]:
    lines = islice(io.StringIO(text, None), heading.line, None)
    reader = csv.reader(lines, delimiter=heading.separator, skipinitialspace=True)
    try:
        for row in reader:
            yield reader.line_num + heading.line, row
    except csv.Error as error:
        raise InputError(f"line {reader.line_num + heading.line:,}: {error}.", KEY) from None


def _plain_columns(text: str, heading: Heading) -> TextColumns | None:
    """Several times as quick, for a table as programs write it: full rows of bare words and numbers."""
    mark, stride = heading.separator, len(heading.cells) + 1
    *above, body = text.replace("\r\n", "\n").split("\n", heading.line)
    if len(above) < heading.line or stride > len(COLUMNS) + 1 or above[-1] in body or not body.isascii():
        return None
    joined = mark + body.replace("\n", f"{mark}\n{mark}")
    if any(odd in joined for odd in (mark * 2, *{*" \t\r\"'#"} - {mark})):
        return None
    cells, count = joined.split(mark), body.count("\n")
    if len(cells) != count * stride + 2 or set(cells[stride::stride]) != {"\n"} or cells[-1]:
        return None
    columns = tuple(cells[1 + place : -1 : stride] for place in heading.places)
    return TextColumns(columns, list(range(heading.line + 1, heading.line + 1 + count)), [])


def read_columns(text: str) -> TextColumns:
    """An empty state or action is the one above it, as under a spreadsheet's merged cell."""
    if text.count("\n") > limits.TRANSITIONS + HEADING_LINES:
        raise InputError(f"it is past the limit of {limits.TRANSITIONS:,} transitions.", KEY)
    heading = find_heading(text)
    if plain := _plain_columns(text, heading):
        return plain
    table, width = TextColumns(([], [], [], [], []), [], []), len(heading.cells)
    states, actions, next_states, probabilities, rewards = table.cells
    s, a, n, p, r = heading.places
    flags = [place for place, cell in enumerate(heading.cells) if _plain(cell) in _DONE]
    state, action, flagged = "", "", {}
    for line, row in _rows(text, heading):
        if len(row) != width:
            if row and row[0].startswith(("#", "```")) and len(row) < width:
                continue
            if "".join(row[width:]).strip():
                advice = " Put a number with a decimal comma in quotes." * (heading.separator == ",")
                raise InputError(f"line {line:,} has {len(row)} cells under {width} headings.{advice}", KEY)
            row += [""] * width
        named, chosen, reached = row[s].strip(), row[a].strip(), row[n].strip()
        if not (named and chosen and reached):
            if not (chosen or reached or row[p].strip() or row[r].strip()):
                table.ends.extend([named] if named and not named.startswith("#") else [])
                continue
            named, chosen = named or state, chosen or (action if named in ("", state) else "")
            if not (named and chosen and reached):
                raise InputError(f"line {line:,} has no {COLUMNS[[named, chosen, reached].index('')]}.", KEY)
        elif row == heading.cells:  # tables that were joined
            continue
        if flags and row[flags[0]].strip().lower() in ("true", "yes", "1", "1.0"):
            flagged[reached] = line
        state, action = named, chosen
        states.append(state)
        actions.append(action)
        next_states.append(reached)
        probabilities.append(row[p])
        rewards.append(row[r])
        table.lines.append(line)
    if flagged and (both := flagged.keys() & set(states)):
        end = min(both, key=flagged.__getitem__)
        fault = f"line {flagged[end]:,} ends the episode in {end}, which has rows of its own"
        raise InputError(f"{fault}. Only a state with no rows ends it.", KEY)
    for names in (states, actions, next_states, table.ends) if "'" in text else ():
        names[:] = [_ESCAPED.sub("", name) for name in names]
    return table


def read_number(cell: str) -> float:
    """Also 0,7 and 70% and 7/10. Raises ValueError."""
    word = re.sub(r"[−–]", "-", "".join(cell.split())).replace(",", ".")
    above, slash, below = word.removesuffix("%").partition("/")
    divisor = (float(below) if slash else 1.0) * (100 if word.endswith("%") else 1)
    if not divisor:
        raise ValueError(cell)
    return float(above) / divisor


def _numbers(table: TextColumns, column: int, mark: str) -> Floats:
    """`mark` is the decimal mark, where 1,500 could be either of two numbers."""
    cells = table.cells[column]
    if mark == ".":
        with suppress(ValueError):  # plain numbers are much quicker
            return np.fromiter(map(float, cells), np.float64, len(cells))
    known = {}
    for cell in dict.fromkeys(cells):
        try:
            known[cell], fault = read_number(cell), ""
        except ValueError:
            fault = f"is “{cell.strip()[:40]}”, not a number" if cell.strip() else "is empty"
        grouped = COLUMNS[column] == "reward" and _GROUPED.fullmatch(cell.strip().replace("−", "-"))
        if grouped and grouped[1] != mark:
            fault = f"is “{cell.strip()}”, which may be thousands or a decimal. Write it without a separator"
        if fault:
            raise InputError(f"line {table.lines[cells.index(cell)]:,}: the {COLUMNS[column]} {fault}.", KEY)
    return np.fromiter(map(known.__getitem__, cells), np.float64, len(cells))


@lru_cache(maxsize=4)
def read_transitions(text: str) -> Transitions:
    table = read_columns(text)
    state, action, next_state, probability, reward = table.cells
    marked = {*probability, *reward} if "," in "".join(probability) + "".join(reward) else ()
    commas = any("," in cell and not _GROUPED.fullmatch(cell.strip()) for cell in marked)
    numbers = [_numbers(table, column, "," if commas else ".") for column in (3, 4)]
    return make_transitions(state, action, next_state, numbers[0], numbers[1], table.ends)


def write_rows(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
