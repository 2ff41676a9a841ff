"""How a move across a board is told: the way chosen, the way really taken, and the glide."""

import math

from pygame import Vector2

from gui.scenes.board import Board
from gui.scenes.stage import Stage
from gui.scenes.symbols import HEADINGS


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
