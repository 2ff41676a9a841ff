"""The map in the editor, which turns the mouse and the keys into strokes over cells."""

import numpy as np
import pygame
from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QKeyEvent, QMouseEvent

from envs.maps import FLOOR, GRID_LETTERS, MEANINGS
from experiments.wording import number
from gui.canvas import Canvas
from gui.editors.grid_plan import Cell, GridPlan
from gui.scenes.board import Board
from gui.scenes.painter import Memory, Painter
from gui.scenes.ramp import STEPS, ramp, unpack
from gui.scenes.terrain import Terrain
from gui.theme import theme

BRUSH, ERASER = "brush", "eraser"  # or else a stroke is of one letter
FAR = 1000
_MOVES: dict[int, Cell] = {
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
    Qt.Key.Key_PageUp: (-10, 0),
    Qt.Key.Key_PageDown: (10, 0),
    Qt.Key.Key_Home: (0, -FAR),
    Qt.Key.Key_End: (0, FAR),
}


def _terrain(plan: GridPlan, labelled: bool) -> Terrain:
    prizes = {}
    if labelled:
        special = {letter: pay for letter, pay in plan.pay.items() if pay != plan.pay[FLOOR]}
        prizes = {
            cell: special[letter] for cell, letter in enumerate("".join(plan.rows)) if letter in special
        }
    prizes |= {row * plan.shape[1] + column: pay for (row, column), pay in plan.rewards.items()}
    return Terrain(plan.rows, plan.slip > 0 or plan.is_lake, plan.winds, prizes)


class GridCanvas(Canvas):
    stroked = pyqtSignal(list, str, int)  # cells; BRUSH, ERASER or a letter; the number of the gesture
    moved = pyqtSignal()

    def __init__(self, plan: GridPlan) -> None:
        super().__init__()
        self.plan, self.at = plan, (0, 0)
        self.board: Board | None = None
        self._memory: Memory = {}
        self._gesture, self._held = 0, ""
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def show_plan(self, plan: GridPlan) -> None:
        self.plan = plan
        self._go(*self.at)

    def describe(self) -> str:
        """The cell under the cursor. Rows and columns count from 0, as in the files."""
        row, column = self.at
        facts = [MEANINGS[self.plan.rows[row][column]]]
        if wind := self.plan.wind.get(column):
            facts.append(f"wind {abs(wind)} {'up' if wind > 0 else 'down'}")
        if self.at in self.plan.rewards:
            facts.append(f"reward {number(self.plan.rewards[self.at])}")
        return f"Row {row}, column {column}: {', '.join(facts)}"

    def draw(self, surface: pygame.Surface) -> None:
        palette, plan = theme.palette, self.plan
        surface.fill(palette.panel)
        painter = Painter(surface, palette, self.scale, self._memory)
        self.board = board = Terrain(plan.rows, False, plan.winds, {}).fit(painter, painter.area)
        terrain = painter.keep("plan", (plan, board), lambda: _terrain(plan, board.detailed))
        terrain.draw_bank(painter, board)
        painter.box(
            unpack(int(ramp("ice" if terrain.icy else "values", palette)[STEPS + 20 * terrain.icy])),
            board.rect,
        )
        terrain.draw_cells(painter, board, seams=False)
        if self.hasFocus() or self.underMouse():
            points = board.square(self.at[0] * board.width + self.at[1], 8 * painter.unit)
            painter.outline(palette.accent, points, 3 * painter.unit, dashed=not self.hasFocus())

    def _go(self, row: int, column: int) -> list[Cell]:
        """Returns the cells on the way, so that a quick drag leaves no gaps."""
        height, width = self.plan.shape
        start, self.at = self.at, (min(max(row, 0), height - 1), min(max(column, 0), width - 1))
        self.setAccessibleDescription(self.describe())
        self.moved.emit()
        self.update()
        count = max(abs(a - b) for a, b in zip(start, self.at, strict=True)) + 1
        return [(r, c) for r, c in np.linspace(start, self.at, count).round().astype(int).tolist()]

    def _cell_under(self, event: QMouseEvent) -> Cell | None:
        cell = self.board.cell_at(*self.to_pixels(event.position())) if self.board else None
        return None if cell is None or self.board is None else divmod(cell, self.board.width)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        tools = {Qt.MouseButton.LeftButton: BRUSH, Qt.MouseButton.RightButton: ERASER}
        self._gesture, self._held = self._gesture + 1, ""
        if event.button() in tools and (cell := self._cell_under(event)):
            self._held = tools[event.button()]
            self.stroked.emit(self._go(*cell)[-1:], self._held, self._gesture)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        if (cell := self._cell_under(event)) and cell != self.at:
            way = self._go(*cell)
            if self._held:
                self.stroked.emit(way, self._held, self._gesture)

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        self._held = ""

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        assert event is not None
        key, letter = event.key(), event.text().upper()
        if event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier):
            event.ignore()
        elif key in _MOVES:
            way = self._go(self.at[0] + _MOVES[key][0], self.at[1] + _MOVES[key][1])
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.stroked.emit(way, BRUSH, self._gesture)
            else:
                self._gesture += 1
        elif key in (Qt.Key.Key_Space, Qt.Key.Key_Delete, Qt.Key.Key_Backspace) or letter in tuple(
            GRID_LETTERS
        ):
            tool = BRUSH if key == Qt.Key.Key_Space else letter if letter.isalpha() else ERASER
            self.stroked.emit([self.at], tool, self._gesture + 1)
            self._gesture += 2
        else:
            self._gesture += key == Qt.Key.Key_Shift
            event.ignore()
