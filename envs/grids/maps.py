"""Maps as people type them: one letter a cell."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from statistics import multimode

from engine import limits
from engine.errors import InputError
from envs.grids.drawings import in_letters, read_maze, read_number_grid

START, FLOOR, HOLE, GOAL, WALL, CLIFF, EXIT = "SFHGWCE"
MEANINGS = {
    START: "start",
    FLOOR: "floor",
    HOLE: "hole",
    GOAL: "goal",
    WALL: "wall",
    CLIFF: "cliff",
    EXIT: "exit",
}
LAKE_LETTERS, GRID_LETTERS = "SFHG", "SFHGWCE"
MAP_BYTES = 2_000_000  # far more than the largest map takes, however it is spelled
MAP_LINES = 70_000  # enough for a line a cell, as indented JSON has

_FILLER = re.compile(r"[\s,;|'\"\[\]]")
_QUOTED = re.compile(r"""["']([^"'\n]*)["']""")
_NO_ROW = re.compile(r"```.*|sep=.|(?=[-=+_|: ]*$).*?(---|===).*|(\w+ ?= ?)?(\"{3}|'{3})\\?|#", re.IGNORECASE)


def read_drawing(text: str) -> tuple[list[str], dict[tuple[int, int], float]]:
    """The rows in a file or a paste, and what its exits pay, by row and column.

    It may be plain lines, spreadsheet cells, a Python list, Gymnasium's render, a maze or a grid of numbers.
    """
    if len(text) > MAP_BYTES or len(text.splitlines()) > MAP_LINES:
        raise InputError(f"the map is past the limit of {limits.MAP_SIDE} × {limits.MAP_SIDE}.", "env.map")
    text = re.sub(r"\x1b\[[\d;]*m|[\ufeff\u200b]", "", unicodedata.normalize("NFKC", text))
    lines = text.translate(str.maketrans("‘’“”", "''\"\"")).splitlines()
    if numbers := read_number_grid("\n".join(lines)):
        return numbers
    if maze := read_maze(lines):
        return maze, {}
    maps = _listed_maps(lines) or _plain_maps(lines)
    if len(maps) > 1:
        raise InputError(f"this holds {len(maps)} maps. Keep one.", "env.map")
    return list(in_letters(maps[0])), {}


def _cells(line: str) -> str:
    return _FILLER.sub("", line).upper()


def _is_whole(rows: list[str]) -> bool:
    letters = "".join(rows)
    return START in letters and GOAL in letters and 2 * len(_foreign(letters)) < len(letters)


def _foreign(cells: str) -> str:
    return re.sub(f"[{GRID_LETTERS.replace(EXIT, '#')}]", "", cells)  # E is too common in words


def _listed_maps(lines: list[str]) -> list[list[str]]:
    """In Python, JSON or TOML: lists of rows, or a list of lists of letters."""
    code = "\n".join(re.sub(r"""("[^"]*"|'[^']*')|#.*""", r"\1", line) for line in lines)
    lists = []
    for inside in re.findall(r"\[([^\[\]]*)\]", code):
        if items := [_cells(item) for item in _QUOTED.findall(inside)]:
            if stray := _cells(re.sub(rf"b?{_QUOTED.pattern}", "", inside)):
                raise InputError(f"{stray[:20]!r} is in the list, but not in quotation marks.", "env.map")
            lists.append(items)
    if all(len(items[0]) == 1 for items in lists) and len(lists) > 1:
        return [["".join(items) for items in lists]]
    if all(len(items) == 1 for items in lists) and len(lists) > 1:
        return [[items[0] for items in lists]]
    return [rows for rows in lists if _is_whole(rows)] or lists[:1]


def _plain_maps(lines: list[str]) -> list[list[str]]:
    lines = [_uncommented(line.strip()) for line in lines if not _NO_ROW.fullmatch(line.strip())]
    width = max(multimode(len(cells) for line in lines if (cells := _cells(line))), default=0)
    filled = [number for number, line in enumerate(lines) if _cells(line)]
    del lines[: next((number for number in filled[:20] if not _is_title(lines[number], width)), 0)]
    blocks = [list(rows) for has_cells, rows in groupby(map(_cells, lines), bool) if has_cells]
    if len(blocks) > 1 and all(len(rows) > 1 and _is_whole(rows) for rows in blocks):
        return blocks
    return [_unnumbered([row for rows in blocks for row in rows])]


def _uncommented(line: str) -> str:
    """A # among cells is no comment but a cell, as some people draw walls."""
    row, _, comment = line.partition("#")
    words = len(_foreign(_cells(comment))) >= (1 if comment.startswith(" ") else 3)
    return row if words and (not row or not row[-1].isalpha()) else line


def _is_title(line: str, width: int) -> bool:
    """A line of words. A row with slips of the finger in it must never pass for one."""
    cells, words = _cells(line), re.findall(r"[^\W\d_]{2,}", line)
    if not words or 5 * len(_foreign(cells)) < 3 * len(cells):
        return False
    return line.endswith((":", ")")) or (len(words) > 1 and len(cells) > 4) or _far_from(cells, width)


def _far_from(cells: str, width: int) -> bool:
    return abs(len(cells) - width) > 1 or (len(cells) != width and _foreign(cells) == cells)


def _unnumbered(rows: list[str]) -> list[str]:
    """Without the column and row numbers of a spreadsheet or of pandas."""
    for first in 0, 1:
        count = "".join(map(str, range(first, first + limits.MAP_SIDE)))
        if len(rows) > 1 and len(rows[0]) > 1 and count.startswith(rows[0]):
            rows = rows[1:]
        if len(rows) > 1 and all(row.startswith(str(number)) for number, row in enumerate(rows, first)):
            return [row.removeprefix(str(number)) for number, row in enumerate(rows, first)]
    return rows


def check_map(rows: Sequence[str], letters: str) -> tuple[str, ...]:
    """The rows in capitals without spaces, or an error that says where the map is wrong."""
    clean = in_letters([row for line in rows if (row := "".join(line.split()).upper())])
    if not clean:
        raise InputError("the map is empty.", "env.map")
    height, width, side = len(clean), max(map(len, clean)), limits.MAP_SIDE
    if max(height, width) > side:
        raise InputError(f"the map is {height} × {width}, past the limit of {side} × {side}.", "env.map")
    for number, row in enumerate(clean, 1):
        if stray := re.search(f"[^{letters}]", row):
            known = ", ".join(f"{letter} ({MEANINGS[letter]})" for letter in letters)
            more = " For walls, cliffs and exits, use tdlab/Grid-v0." if stray[0] in GRID_LETTERS else ""
            more = more or (
                " If that is a title, begin it with #." if number == 1 and _is_title(row, 0) else ""
            )
            place = f"row {number}, column {stray.start() + 1}"
            raise InputError(f"unknown letter {stray[0]!r} in {place}. Use {known}.{more}", "env.map")
    widths = [len(row) for row in clean]
    usual = multimode(widths)[0]
    for number, cells in enumerate(widths, 1):
        if cells != usual:
            other = widths.index(usual) + 1
            raise InputError(f"row {number} has {cells} cells, but row {other} has {usual}.", "env.map")
    for letter in (START, GOAL) if letters == LAKE_LETTERS else (START,):
        if not any(letter in row for row in clean):
            raise InputError(f"the map has no {MEANINGS[letter]}: mark a cell with {letter}.", "env.map")
    return clean
