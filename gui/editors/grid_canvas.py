"""The map in the editor, which turns the mouse and the keys into strokes over cells."""

import numpy as np
import pygame
from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QKeyEvent, QMouseEvent

from envs.grids.maps import EXIT, FLOOR, GOAL, GRID_LETTERS, MEANINGS
from experiments.wording import number
from gui.editors.grid_plan import Cell, GridPlan
from gui.scenes.drawing.painter import Memory, Painter
from gui.scenes.drawing.ramp import STEPS, ramp, unpack
from gui.scenes.overlays.board import Board
from gui.scenes.overlays.terrain import Terrain
from gui.widgets.theme import theme
from gui.widgets.zoom_canvas import ZoomCanvas

BRUSH, ERASER = "brush", "eraser"  # or else a stroke is of one letter
FAR = 1000  # cells: beyond the edge of any map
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
_TOOLS = {Qt.MouseButton.LeftButton: BRUSH, Qt.MouseButton.RightButton: ERASER}
_KEY_TOOLS: dict[int, str] = {
    Qt.Key.Key_Space: BRUSH,
    Qt.Key.Key_Delete: ERASER,
    Qt.Key.Key_Backspace: ERASER,
}


def _line(start: Cell, end: Cell) -> list[Cell]:
    count = max(abs(a - b) for a, b in zip(start, end, strict=True)) + 1
    return [(row, column) for row, column in np.linspace(start, end, count).round().astype(int).tolist()]


def _terrain(plan: GridPlan, labelled: bool) -> Terrain:
    prizes = {}
    if labelled:
        special = {letter: pay for letter, pay in plan.pay.items() if pay != plan.pay[FLOOR]}
        special[EXIT] = plan.pay[GOAL]
        prizes = {
            cell: special[letter] for cell, letter in enumerate("".join(plan.rows)) if letter in special
        }
    prizes |= {row * plan.shape[1] + column: pay for (row, column), pay in plan.rewards.items()}
    teleports = {}
    for (row, column), (to, pay) in plan.teleports.items():
        state = row * plan.shape[1] + column
        teleports[state], prizes[state] = to[0] * plan.shape[1] + to[1], pay
    return Terrain(plan.rows, plan.slip > 0 or plan.is_lake, plan.winds, prizes, teleports)


class GridCanvas(ZoomCanvas):
    stroked = pyqtSignal(list, str, int)  # cells; BRUSH, ERASER or a letter; the number of the gesture
    moved = pyqtSignal()

    def __init__(self, plan: GridPlan) -> None:
        super().__init__()
        self.plan, self.at = plan, (0, 0)
        self._pointed: Cell = (-1, -1)  # where the mouse is, which may be off the map
        self._whole: Board | None = None
        self._memory: Memory = {}
        self._gesture, self._held = 0, ""
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)  # so that the outline goes when the mouse does
        self.setCursor(Qt.CursorShape.CrossCursor)

    @property
    def board(self) -> Board | None:
        return self._whole.zoomed(self.viewport, self.lens) if self._whole and self.viewport else None

    def of_interest(self) -> pygame.FRect | None:
        return board.bounds(self.at[0] * board.width + self.at[1]) if (board := self.board) else None

    def show_plan(self, plan: GridPlan) -> None:
        if plan.shape != self.plan.shape:
            self.show_all()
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
        if link := self.plan.teleports.get(self.at):
            facts.append(f"teleport to row {link[0][0]}, column {link[0][1]}, paying {number(link[1])}")
        return f"Row {row}, column {column}: {', '.join(facts)}"

    def draw(self, surface: pygame.Surface) -> None:
        palette, plan = theme.palette, self.plan
        surface.fill(palette.panel)
        painter = Painter(surface, palette, self.scale, self._memory)
        self._whole = Terrain(plan.rows, False, plan.winds, {}).fit(painter, painter.area)
        self.viewport = self._whole.viewport(painter.area, painter.unit)
        board = self._whole.zoomed(self.viewport, self.lens)
        with painter.through(painter.area, board.rect):
            self._draw_board(painter, board)

    def _draw_board(self, painter: Painter, board: Board) -> None:
        palette, plan = theme.palette, self.plan
        terrain = painter.keep("plan", (plan, board.detailed), lambda: _terrain(plan, board.detailed))
        terrain.draw_bank(painter, board)
        painter.box(
            unpack(int(ramp("ice" if terrain.icy else "values", palette)[STEPS + 20 * terrain.icy])),
            board.rect,
        )
        terrain.draw_cells(painter, board, seams=False)
        if self.hasFocus() or self.underMouse():
            points = board.square(self.at[0] * board.width + self.at[1], 8 * painter.unit)
            painter.outline(palette.accent, points, 3 * painter.unit, dashed=not self.hasFocus())

    def _go(self, row: int, column: int) -> None:
        height, width = self.plan.shape
        self.at = min(max(row, 0), height - 1), min(max(column, 0), width - 1)
        self.setAccessibleDescription(self.describe())
        self.moved.emit()
        self.update()

    def _on_map(self, cell: Cell) -> bool:
        return all(0 <= at < side for at, side in zip(cell, self.plan.shape, strict=True))

    def _follow(self, event: QMouseEvent) -> list[Cell]:
        """Returns the map's cells that the mouse has crossed, so that a quick drag leaves no gaps."""
        if self.board is None:
            return []
        start, self._pointed = self._pointed, self.board.place_at(*self.to_pixels(event.position()))
        if self._on_map(self._pointed) and self._pointed != self.at:
            self._go(*self._pointed)
        return list(filter(self._on_map, _line(start, self._pointed)))

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        pans = event.modifiers() & Qt.KeyboardModifier.ControlModifier and self.is_zoomed
        if pans or event.button() == Qt.MouseButton.MiddleButton:
            self.grip(event.position())
            return
        self._follow(event)
        self._gesture += 1
        self._held = _TOOLS.get(event.button(), "") if self._on_map(self._pointed) else ""
        if self._held:
            self.stroked.emit([self._pointed], self._held, self._gesture)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        if self.drag_to(event.position()):
            return
        before, crossed = self._pointed, self._follow(event)
        if self._held and crossed and self._pointed != before:
            self.stroked.emit(crossed, self._held, self._gesture)

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        self._held = ""
        self.grip(None)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        assert event is not None
        key, letter = event.key(), event.text().upper()
        if event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier):
            event.ignore()
        elif key in _MOVES:
            self._move_cursor(*_MOVES[key], bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif key == Qt.Key.Key_Z:
            self.zoom(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        elif tool := _KEY_TOOLS.get(key) or (letter if letter in tuple(GRID_LETTERS) else ""):
            self.stroked.emit([self.at], tool, self._gesture + 1)
            self._gesture += 2  # so that it is undone apart from the strokes before and after
        else:
            self._gesture += key == Qt.Key.Key_Shift
            event.ignore()

    def _move_cursor(self, down: int, across: int, painting: bool) -> None:
        start = self.at
        self._go(start[0] + down, start[1] + across)
        self.keep_in_view()
        if painting:
            self.stroked.emit(_line(start, self.at), BRUSH, self._gesture)
        else:
            self._gesture += 1
