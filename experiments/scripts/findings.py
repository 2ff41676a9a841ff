"""What tdlab has noticed in a script, and where."""

from dataclasses import dataclass
from typing import NamedTuple


class Place(NamedTuple):
    file: str  # a key of `Recording.sources`
    line: int


@dataclass(frozen=True)
class Finding:
    kind: str  # such as "past the end"
    text: str  # whole sentences, with the numbers
    step: int | None  # from 1, as the window counts
    line: int | None = None
    file: str = ""
    wrong: bool = False  # whether it is a wrong update. The others are notes, and fail nothing
    expected: float | None = None
    got: float | None = None
    hint: str = ""  # the likely slip: `text` without the numbers


def shown(value: float) -> str:
    return f"{value + 0.0:.6g}".replace("-", "−")


def differing(kind: str, step: int, expected: float, got: float, hint: str, wrong: bool = True) -> Finding:
    """`step` counts from 0."""
    text = f"{hint} Expected {shown(expected)}, got {shown(got)}."
    return Finding(kind, text, int(step) + 1, None, "", wrong, float(expected), float(got), hint)
