"""How a text file spells a table: its separator, its decimal mark, and where the numbers begin."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from engine.errors import InputError

SAMPLE = 60  # lines that are looked at
NUMBER = re.compile(r"[+-]?(?:(?:\d+(?:\.\d*|,\d+)?|\.\d+)(?:e[+-]?\d+)?|nan|inf(?:inity)?)", re.I | re.A)
# Also the fence around a pasted table, but not a spreadsheet's error such as #DIV/0!
COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|```)")
_SEPARATORS = ";", "\t", "|", ",", " "


def split(line: str, separator: str) -> list[str]:
    line = line.replace("\t", " ").strip() if separator == " " else line
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:  # a cell of over 128 kB
        return [line]


def _tally(cells: Sequence[str]) -> tuple[int, int]:
    """How many cells are numbers, and how many hold anything."""
    return sum(bool(NUMBER.fullmatch(cell)) for cell in cells), sum(map(bool, cells))


def find_separator(lines: Sequence[str]) -> str:
    """The one that leaves the most numbers and the least else."""
    sample = [line[:2000] for line in lines[: 4 * SAMPLE] if not COMMENT.match(line)]

    def score(separator: str) -> int:
        return sum(2 * numbers - filled for numbers, filled in (_tally(split(s, separator)) for s in sample))

    return max(_SEPARATORS, key=score)


@dataclass(frozen=True)
class Opening:
    preamble: list[str]  # titles, comments and headings
    rows: list[list[str]]  # the first few, as cells


def find_opening(lines: Sequence[str], separator: str) -> Opening:
    """A line of mostly numbers is a row, so that one with a slip in it is not passed over as a title."""
    rows = [[] if COMMENT.match(line) else split(line, separator) for line in lines[: 4 * SAMPLE]]
    tallies = [_tally(row) for row in rows]
    widths = Counter(filled for numbers, filled in tallies if numbers)
    if not widths:
        raise InputError("it holds no rows of numbers.")
    usual = widths.most_common(1)[0][0]
    first = next(
        i
        for i, (numbers, filled) in enumerate(tallies)
        if numbers and (2 * numbers > filled or filled >= usual)
    )
    return Opening(list(lines[:first]), [row for row in rows[first : first + SAMPLE] if row])
