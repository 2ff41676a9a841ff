"""Which columns of a text table hold the values, and which say what state a row is."""

import re
from dataclasses import dataclass, field

from envs.spec import EnvSpec
from experiments.tables.dialect import NUMBER, Opening, split
from experiments.tables.headings import action_columns, by_elimination, plain, state_columns


@dataclass(frozen=True)
class Columns:
    values: list[int]
    keys: list[int]
    named: bool = False  # the values were found by their actions' names
    by_action: bool = False  # a line for each value, whose last key is the action
    notes: list[str] = field(default_factory=list)


def is_numbered_header(cells: list[str], actions: int, spare_line: bool) -> bool:
    """Whether this line, though it is mostly numbers, heads the columns: `,0,1,2,3` or `state,-2,0,2`."""
    if plain(cells[0]) == "state":
        return True
    lead, numbers = cells[:-actions], cells[-actions:]
    counts = ([str(first + action) for action in range(actions)] for first in (0, 1))
    if sorted(numbers, key=lambda cell: (len(cell), cell)) not in counts:
        return False
    return not re.search(r"\d", "".join(lead).replace("Unnamed: 0", "")) if lead else spare_line


def _by_position(filled: list[int], spec: EnvSpec) -> Columns:
    spare = len(filled) - len(spec.actions)
    keys = spare if spare in (1, len(spec.variables)) else 0
    return Columns(filled[keys:], filled[:keys])


def _by_names(headings: list[str], values: list[int], filled: list[int], spec: EnvSpec) -> Columns:
    others = ["" if place in values else heading for place, heading in enumerate(headings)]
    keys = state_columns(others, spec) or [place for place in filled[:1] if place not in values]
    return Columns(values, keys, named=True, notes=by_elimination(headings, values, spec.actions))


def _by_headings(headings: list[str], filled: list[int], spec: EnvSpec) -> Columns | None:
    if (values := action_columns(headings, spec, strict=False)) is not None:
        return _by_names(headings, values, filled, spec)
    keys, plains = state_columns(headings, spec), [plain(heading) for heading in headings]
    if keys and (action := [place for place, word in enumerate(plains) if word in ("action", "a")]):
        rest = [place for place in filled if place not in keys + action and plains[place]]
        if len(rest) == 1:
            return Columns(rest, keys + action[:1], named=True, by_action=True)
    if (values := action_columns(headings, spec)) is not None:
        return _by_names(headings, values, filled, spec)
    return Columns([place for place in filled if place not in keys], keys) if keys else None


def find_columns(opening: Opening, separator: str, spec: EnvSpec) -> Columns:
    width = len(opening.rows[0])
    filled = [
        place for place in range(width) if any(row[place:][:1] not in ([], [""]) for row in opening.rows)
    ]
    while len(filled) > len(spec.actions) and not any(
        NUMBER.fullmatch(cell) for row in opening.rows for cell in row[filled[-1] :][:1]
    ):
        filled.pop()  # remarks beside the table
    positions, unnamed = _by_position(filled, spec), None
    for line in reversed(opening.preamble):
        line = line.strip(" ").lstrip("#").strip(" ")
        headings = split(line, separator)
        if len(headings) == width and (columns := _by_headings(headings, filled, spec)):
            if columns.named:
                return columns
            unnamed = unnamed or columns
        # Headings that do not line up with the columns still give the actions' order.
        for words in headings, line.split(","), line.split():
            order = action_columns(words, spec, strict=False)
            if order is not None and len(positions.values) == len(order):
                column = dict(zip(sorted(order), positions.values, strict=True))
                return Columns([column[place] for place in order], positions.keys, named=True)
    return unnamed or positions
