"""Maps as courses draw them: mazes of # and ., and Berkeley CS188's grids of numbers."""

import ast
import re
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

from engine.errors import InputError

_BLANKS = {"", "_", "__", "."}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?")
_WORD = re.compile(r"\b(?![SFHGWCE]+\b)[^\W\d_]{3,}", re.IGNORECASE)


class NumberGrid(NamedTuple):
    rows: list[str]
    exits: dict[tuple[int, int], float]  # what each pays on being left, by row and column


def in_letters(rows: Sequence[str]) -> tuple[str, ...]:
    """Among F's, a # or a . is a slip and stays one. Where no G is, E stands for the end."""
    cells = "".join(rows)
    if "F" in cells or not {"#", "."} & set(cells):
        return tuple(rows)
    return tuple(row.translate(str.maketrans("#.E", "WF" + "GE"["G" in cells])) for row in rows)


def _body(lines: Sequence[str]) -> list[str]:
    """Without fences, comments and the titles above it."""
    body: list[str] = []
    for line in lines:
        aside = line.startswith("```") or (
            _WORD.search(line) and (not body or line.lstrip().startswith("# "))
        )
        if line.strip(" \t,;") and not aside:
            body.append(line.rstrip())
    return body


def read_maze(lines: Sequence[str]) -> list[str] | None:
    """If that is what these are. Without any dots, spaces are the floor."""
    text = textwrap.dedent("\n".join(_body(lines))).upper()
    if re.search(r"""[F\d'"\[]""", text) or 2 * len(re.findall("[#.]", text)) < len(re.findall(r"\w", text)):
        return None
    rows = text.splitlines()
    if "." in text:
        return list(in_letters([re.sub(r"[\s,;|]", "", row) for row in rows]))
    return list(in_letters([row.ljust(max(map(len, rows))).replace(" ", ".") for row in rows])) or None


def _literals(text: str) -> list[Any]:
    """Each list of lists in this Python or JSON. Nothing is run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = ast.walk(ast.parse(textwrap.dedent(text)))
        nested = [n for n in nodes if isinstance(n, ast.List) and n.elts and isinstance(n.elts[0], ast.List)]
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return []
    found = []
    for node in nested:
        try:
            found.append(ast.literal_eval(node))
        except ValueError, TypeError:
            continue
    return found


def number_grid(cells: Any) -> NumberGrid | None:
    """From lists of cells, if they hold a start and a number, and are not a map of letters."""
    if not isinstance(cells, list) or not all(isinstance(row, list) for row in cells):
        return None
    words = [[str(cell).strip().replace("−", "-") for cell in row] for row in cells]
    kinds = {word.upper() for row in words for word in row}
    if "S" not in kinds or kinds & {"F", "G"} or not any(map(_NUMBER.fullmatch, map(str.lower, kinds))):
        return None
    grid = NumberGrid([], {})
    for row, line in enumerate(words):
        letters = ""
        for column, word in enumerate(line):
            if _NUMBER.fullmatch(word):
                grid.exits[row, column] = float(word)
            elif word.upper() not in (*_BLANKS, "#", "S"):
                place = f"row {row + 1}, column {column + 1}"
                raise InputError(f"{word[:20]!r} in {place} is not a number, a blank, # or S.", "env.map")
            letters += "E" if (row, column) in grid.exits else {"#": "W", "S": "S"}.get(word.upper(), "F")
        grid.rows.append(letters)
    return grid


def read_number_grid(text: str) -> NumberGrid | None:
    """As a Python list, or as cells between commas or spaces."""
    if not re.search(r"\d", text):
        return None
    if re.search(r"\[\s*\[", text):
        candidates = _literals(text)
    else:
        lines = _body(text.splitlines())
        mark = next((mark for mark in ";,\t" if mark in "".join(lines)), None)
        cells = [line.split(mark) for line in lines]
        candidates = [cells] if any(cell.strip() in (*_BLANKS, "#") for row in cells for cell in row) else []
    grids = [grid for cells in candidates if (grid := number_grid(cells))]
    if len(grids) > 1:
        raise InputError(f"this holds {len(grids)} maps. Keep one.", "env.map")
    return grids[0] if grids else None
