"""Where the square cells of a grid lie, and the triangle of each move in them."""

from dataclasses import dataclass

import numpy as np
from pygame import FRect, Rect, Vector2

from engine.arrays import Array
from gui.scenes.drawing.lens import Lens, Viewport
from gui.scenes.drawing.painter import corners
from gui.scenes.drawing.symbols import HEADINGS

DETAILED = 14  # pixels of a cell, from which it has triangles and artwork
LARGEST = 190  # in units: a map of two cells need not be a poster


@dataclass(frozen=True)
class Board:
    """Where the cells are. They are numbered along the rows."""

    left: int
    top: int
    height: int  # in cells
    width: int
    cell: float  # in pixels; whole, if the board is detailed

    @classmethod
    def fit(cls, area: Rect, height: int, width: int, unit: float) -> Board:
        cell = min(area.width / width, area.height / height, LARGEST * unit)
        cell = int(cell) if cell >= DETAILED else cell
        return cls(
            int(area.centerx - cell * width / 2), int(area.centery - cell * height / 2), height, width, cell
        )

    def viewport(self, area: Rect, unit: float) -> Viewport:
        """For zooming into this board, which has been fitted into the area."""
        whole = FRect(self.left, self.top, self.width * self.cell, self.height * self.cell)
        return Viewport(area, whole, max(1.0, LARGEST * unit / self.cell), self.cell)

    def zoomed(self, viewport: Viewport, lens: Lens) -> Board:
        if (place := viewport.place(lens)).width <= viewport.whole.width:
            return self
        cell = round(place.width / self.width) if self.cell >= 1 else place.width / self.width
        return Board(int(place.left), int(place.top), self.height, self.width, cell)

    def in_sight(self, window: Rect) -> tuple[range, range]:
        """The rows and the columns of which the window shows something."""
        if window.contains(self.rect):
            return range(self.height), range(self.width)
        (top, left), (bottom, right) = self.place_at(*window.topleft), self.place_at(*window.bottomright)
        return range(max(0, top), min(self.height, bottom + 1)), range(
            max(0, left), min(self.width, right + 1)
        )

    def part(self, rows: range, columns: range) -> Board:
        """These cells as a board of their own, in the same place."""
        left, top = round(self.left + columns.start * self.cell), round(self.top + rows.start * self.cell)
        return Board(left, top, len(rows), len(columns), self.cell)

    def bounds(self, cell: int) -> FRect:
        return FRect(0, 0, self.cell, self.cell).move_to(center=self.centre(cell))

    @property
    def detailed(self) -> bool:
        return self.cell >= DETAILED

    @property
    def rect(self) -> Rect:
        return Rect(self.left, self.top, *(max(1, round(n * self.cell)) for n in (self.width, self.height)))

    def centre(self, cell: int) -> Vector2:
        row, column = divmod(cell, self.width)
        return Vector2(self.left + (column + 0.5) * self.cell, self.top + (row + 0.5) * self.cell)

    def centres(self, cells: Array) -> Array:
        row, column = np.divmod(cells, self.width)
        return (np.stack([column, row], axis=1) + 0.5) * self.cell + (self.left, self.top)

    def place_at(self, x: float, y: float) -> tuple[int, int]:
        """The row and column of a pixel, even beyond the board's edge."""
        return int((y - self.top) // self.cell), int((x - self.left) // self.cell)

    def cell_at(self, x: float, y: float) -> int | None:
        row, column = self.place_at(x, y)
        return row * self.width + column if 0 <= row < self.height and 0 <= column < self.width else None

    def square(self, cell: int, least: float = 0) -> list[Vector2]:
        side = max(self.cell, least)
        return corners(FRect(self.centre(cell) - (side / 2, side / 2), (side - 1, side - 1)))

    def triangle(self, cell: int, way: str, least: float = 0) -> list[Vector2]:
        """The whole cell, if that is too small for triangles or the way is not a move."""
        if not self.detailed or way not in HEADINGS:
            return self.square(cell, least)
        centre, out = self.centre(cell) - (0.5, 0.5), Vector2(HEADINGS[way]) * self.cell * 0.495
        return [centre + out + out.rotate(90), centre + out - out.rotate(90), centre]

    def patch(self, cell: int, way: str, whole: bool, least: float = 0) -> list[Vector2]:
        """Where a move's value is shown."""
        return self.square(cell, least) if whole else self.triangle(cell, way, least)

    def line_width(self, unit: float) -> float:
        return max(2.6 * unit, min(self.cell * 0.032, 4 * unit))
