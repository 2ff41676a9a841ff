"""How a move across a board is told: the way chosen, the way really taken, the glide and the trail."""

import math
from collections.abc import Sequence
from itertools import pairwise

from pygame import Vector2

from gui.scenes.drawing.palette import mix
from gui.scenes.drawing.symbols import HEADINGS
from gui.scenes.overlays.board import Board
from gui.scenes.stage import Stage


def glide(stage: Stage, board: Board, start: int, end: int, way: str) -> Vector2:
    """Where the agent is now. One that stays in place bumps into whatever stopped it."""
    at = board.centre(start).lerp(board.centre(end), stage.travelled)
    if start == end and way in HEADINGS:
        at += Vector2(HEADINGS[way]) * board.cell * 0.28 * math.sin(math.pi * stage.travelled)
    return at


def draw_move(stage: Stage, board: Board, cell: int, chosen: str, real: str, word: str = "slipped") -> None:
    """After a slip the chosen arrow is hollow and the real one solid. Neither may hide the update."""
    if stage.phase == "learn" or chosen not in HEADINGS:
        return
    centre, colour = board.centre(cell), stage.palette.agent
    span = max(board.cell, 34 * stage.unit)
    width = min(span * 0.085, 7 * stage.unit)
    meant, taken = Vector2(HEADINGS[chosen]) * span, Vector2(HEADINGS[real]) * span
    if stage.phase == "choose":
        stage.arrow(colour, centre + meant * 0.48, centre + meant * (0.62 + 0.12 * stage.progress), width)
        return
    if chosen != real:
        stage.arrow(stage.palette.ink, centre, centre + meant * 0.68, width * 0.9, dashed=True)
    stage.arrow(colour, centre, centre + taken * 0.7, width)
    if chosen != real:
        stage.pill(word, centre - (meant + taken) * 0.3, colour, stage.small)


def draw_trail(stage: Stage, board: Board, cells: Sequence[int], wind: Sequence[int] = ()) -> None:
    """Older steps are thinner and paler. A leap, as from a cliff to the start, leaves no line."""

    def walked(start: int, end: int) -> bool:
        (row, column), (to_row, to_column) = divmod(start, board.width), divmod(end, board.width)
        blown = abs(wind[column]) if wind else 0
        return start != end and abs(to_column - column) + max(0, abs(to_row - row) - blown) <= 1

    latest = {frozenset(pair): order for order, pair in enumerate(pairwise(cells), 1) if walked(*pair)}
    width = max(1.5 * stage.unit, min(board.cell * 0.06, 5 * stage.unit))
    for pair, order in sorted(latest.items(), key=lambda item: item[1]):
        fresh = round(8 * order / len(cells)) / 8
        colour = mix(stage.palette.panel, stage.palette.agent, 0.45 + 0.45 * fresh)
        stage.line(colour, [board.centre(cell) for cell in pair], width * (0.6 + 0.5 * fresh))
