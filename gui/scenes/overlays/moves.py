"""How a move across a board is told: the way chosen, the way really taken, the glide and the trail."""

import math
from collections.abc import Sequence
from itertools import pairwise

from pygame import Rect, Vector2

from gui.scenes.drawing.palette import mix
from gui.scenes.drawing.symbols import HEADINGS
from gui.scenes.overlays.board import Board
from gui.scenes.overlays.board_step import Perches
from gui.scenes.stage import Stage


def glide(perches: Perches, start: int, end: int, way: str) -> Vector2:
    """Where the agent is now. One that stays in place bumps into whatever stopped it."""
    travelled = perches.stage.travelled
    at = perches.at(start).lerp(perches.at(end), travelled)
    if start == end and way in HEADINGS:
        at += Vector2(HEADINGS[way]) * perches.board.cell * 0.28 * math.sin(math.pi * travelled)
    return at


def draw_move(perches: Perches, cell: int, chosen: str, real: str, word: str = "slipped") -> Rect | None:
    """After a slip the chosen arrow is hollow and the real one solid. Returns where the word stands."""
    stage, board, numbers = perches.stage, perches.board, perches.numbers_in(cell)
    if stage.phase == "learn" or chosen not in HEADINGS:
        return None
    colour, span = stage.palette.agent, max(board.cell, 34 * stage.unit)
    width = min(span * 0.085, 7 * stage.unit)
    meant, taken = Vector2(HEADINGS[chosen]), Vector2(HEADINGS[real])

    def arrow(colour: str, way: Vector2, start: float, end: float, dashed: bool = False) -> None:
        origin = perches.at(cell) if way.x or not start else board.centre(cell)
        stage.arrow(colour, origin + way * span * start, origin + way * span * end, width, dashed)

    if stage.phase == "choose":
        arrow(colour, meant, 0.54, 0.68 + 0.12 * stage.progress)
        return None
    start, end = (0.54, 0.86) if numbers == 4 else (0.0, 0.7)  # clear of the cell's own numbers
    if chosen != real:
        arrow(stage.palette.ink, meant, start, end, dashed=True)
    arrow(colour, taken, start, end)
    if chosen == real:
        return None
    away = -(meant + taken)
    at = perches.corner(cell, away, numbers) + Vector2(away.x * 10 * stage.unit * (numbers == 1), 0)
    return stage.pill(word, at, colour, stage.small)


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
