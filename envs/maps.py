"""Maps as people type them: one letter a cell."""

import re
from collections.abc import Sequence

from engine import limits
from engine.errors import InputError

START, FLOOR, HOLE, GOAL, WALL, CLIFF = "SFHGWC"
MEANINGS = {START: "start", FLOOR: "floor", HOLE: "hole", GOAL: "goal", WALL: "wall", CLIFF: "cliff"}
LAKE_LETTERS, GRID_LETTERS = "SFHG", "SFHGWC"


def read_map(text: str) -> list[str]:
    """The rows in a file or a paste: plain lines, spreadsheet cells or a Python list."""
    lines = [line.partition("#")[0] for line in text.splitlines()]
    code = "\n".join(lines)
    if nested := re.findall(r"\[((?:\s*b?['\"]\w['\"]\s*,?)+)\s*\]", code):
        lines = [row.replace("b'", "'") for row in nested]
    elif "[" in code:
        lines = re.findall(r"['\"]([^'\"\n]*)['\"]", code[code.index("[") :].partition("]")[0]) or lines
    rows = [row for line in lines if (row := re.sub(r"[\s,;|'\"\[\]]", "", line).upper())]
    while len(rows) > 1 and _is_title(rows[0]):
        del rows[0]
    return rows


def _is_title(row: str) -> bool:
    """A line of words, as opposed to a row of the map with a slip of the finger in it."""
    foreign = [letter for letter in row if letter not in GRID_LETTERS]
    return len(set(foreign)) >= 3 and len(foreign) * 2 >= len(row)


def check_map(rows: Sequence[str], letters: str) -> tuple[str, ...]:
    """The rows in capitals without spaces, or an error that says where the map is wrong."""
    clean = tuple(row for line in rows if (row := "".join(line.split()).upper()))
    if not clean:
        raise InputError("the map is empty.", "env.map")
    height, width, side = len(clean), max(map(len, clean)), limits.MAP_SIDE
    if max(height, width) > side:
        raise InputError(f"the map is {height} × {width}, past the limit of {side} × {side}.", "env.map")
    for number, row in enumerate(clean, 1):
        if stray := re.search(f"[^{letters}]", row):
            known = ", ".join(f"{letter} ({MEANINGS[letter]})" for letter in letters)
            more = " For walls and cliffs, use tdlab/Grid-v0." if stray[0] in GRID_LETTERS else ""
            place = f"row {number}, column {stray.start() + 1}"
            raise InputError(f"unknown letter {stray[0]!r} in {place}. Use {known}.{more}", "env.map")
        if len(row) != len(clean[0]):
            raise InputError(f"row {number} has {len(row)} cells, but row 1 has {len(clean[0])}.", "env.map")
    for letter in START, GOAL:
        if not any(letter in row for row in clean):
            raise InputError(f"the map has no {MEANINGS[letter]}: mark a cell with {letter}.", "env.map")
    return clean
