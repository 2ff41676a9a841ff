"""Where a step is shown on a board, so that the agent and its reward cover no number."""

from collections.abc import Callable
from dataclasses import dataclass

from pygame import Rect, Vector2

from gui.scenes.drawing.numerals import precise
from gui.scenes.drawing.text import fitted
from gui.scenes.overlays.board import Board
from gui.scenes.overlays.board_table import ARROW_LIFT, NUMBER_DROP, number_size
from gui.scenes.overlays.marks import mark_reward
from gui.scenes.stage import Stage

AGENT_SHARES = {0: 0.62, 1: 0.56, 4: 0.29}  # of a cell, by the numbers in it


@dataclass(frozen=True)
class Perches:
    """Beside one number the agent takes the arrow's place above it. Among four it keeps to the middle."""

    stage: Stage
    board: Board
    numbers_in: Callable[[int], int]  # a cell

    def at(self, cell: int) -> Vector2:
        return self.board.centre(cell) - (0, ARROW_LIFT * self.board.cell * (self.numbers_in(cell) == 1))

    def size(self, cell: int) -> float:
        side, unit = self.board.cell, self.stage.unit
        return max(14 * unit, min(side * AGENT_SHARES[self.numbers_in(cell)], side * 0.16 + 26 * unit))

    def corner(self, cell: int, way: Vector2, numbers: int) -> Vector2:
        """Room for a label on this side of a cell, among cells with so many numbers."""
        side, centre = self.board.cell, self.board.centre(cell)
        if numbers == 1:  # in the row of the arrows
            return centre + Vector2(
                way.x * (0.3 * side + min(0.45 * side, 26 * self.stage.unit)), -0.26 * side
            )
        return centre + way * max(side / 2, 20 * self.stage.unit * (not numbers))

    def mark_reward(
        self, cell: int, numbers: int, taken: Rect | None = None, has_prize: bool = False
    ) -> None:
        """Above the cell and within the board, unless a prize or another label has taken that place."""
        stage, board = self.stage, self.board
        size = min(max(stage.small, board.cell * (0.15 if numbers == 4 else 0.26)), stage.normal * 1.3)
        side = 1 if cell % board.width < board.width - 1 else -1
        spot = self.corner(cell, Vector2(side, 1 if has_prize else -1), numbers)
        if taken and taken.inflate(3 * size, 2 * size).collidepoint(spot):
            spot = self.corner(cell, Vector2(-side, 1), numbers)
        mark_reward(stage, spot, size)


def write_terms(stage: Stage, board: Board, cell_of: Callable[[int], int | None]) -> None:
    """A cell with one number shows its best action's. The step's cells show the equation's instead."""
    step, told, palette = stage.step, stage.snapshot.explanation, stage.palette
    if step is None or stage.view.by_state:
        return
    terms = {}
    if stage.phase != "learn":
        terms[step.state] = float(stage.view.q[step.state, step.action]), palette.ink
    elif told is not None:
        future = next((term.value for term in told.numbers if term.role == "future"), None)
        if told.sources and future is not None:
            terms[told.sources[0][0]] = future, palette.future
        if told.updated:
            terms[told.updated[0]] = float(stage.view.q[told.updated]), palette.old
    for state, (value, colour) in terms.items():
        if (cell := cell_of(state)) is not None:
            _draw_plate(stage, board, cell, precise(value), colour)


def _draw_plate(stage: Stage, board: Board, cell: int, text: str, colour: str) -> None:
    size = number_size(board, stage.unit)
    plate = Rect(0, 0, min(board.cell, 3.4 * size), 1.12 * size)
    plate.center = board.centre(cell) + Vector2(0, NUMBER_DROP * board.cell)
    stage.box(colour, plate, size * 0.25)
    size = min(size, plate.width / (0.55 * len(text)))
    stage.put(fitted(text, size, stage.palette.panel, True, plate.width), plate.center)
