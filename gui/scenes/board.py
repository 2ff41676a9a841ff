"""A grid of square cells with the table drawn on it: a triangle for each move, numbers and arrows."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from pygame import FRect, Rect, Vector2

from engine.arrays import Array
from gui.scenes.mosaic import Mosaic, spread
from gui.scenes.painter import corners
from gui.scenes.palette import mix
from gui.scenes.policy import draw_arrows, draw_sparse_arrows, sparse_stride, wants_arrows
from gui.scenes.ramp import pack
from gui.scenes.sheet import Sheet
from gui.scenes.stage import Stage
from gui.scenes.symbols import HEADINGS
from gui.scenes.text import render

DETAILED = 14  # pixels of a cell, from which it has triangles and artwork
ONE_NUMBER, FOUR_NUMBERS, TWO_LINES = 30, 68, 88  # the same, times the scale
ARROW_LIFT = 0.17  # of a cell, where an arrow stands above a number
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
    def fit(cls, area: Rect, height: int, width: int, unit: float) -> "Board":
        cell = min(area.width / width, area.height / height, LARGEST * unit)
        cell = int(cell) if cell >= DETAILED else cell
        return cls(
            int(area.centerx - cell * width / 2), int(area.centery - cell * height / 2), height, width, cell
        )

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

    def cell_at(self, x: float, y: float) -> int | None:
        row, column = int((y - self.top) // self.cell), int((x - self.left) // self.cell)
        return row * self.width + column if 0 <= row < self.height and 0 <= column < self.width else None

    def square(self, cell: int, least: float = 0) -> list[Vector2]:
        side = max(self.cell, least)
        return corners(FRect(self.centre(cell) - (side / 2, side / 2), (side - 1, side - 1)))

    def triangle(self, cell: int, way: str, least: float = 0) -> list[Vector2]:
        """The whole cell, if that is too small for triangles or the way is not a move."""
        if not self.detailed or way not in HEADINGS:
            return self.square(cell, least)
        centre, out = self.centre(cell) - (0.5, 0.5), Vector2(HEADINGS[way]) * self.cell * 0.47
        return [centre + out + out.rotate(90), centre + out - out.rotate(90), centre]

    def line_width(self, unit: float) -> float:
        return max(2.6 * unit, min(self.cell * 0.04, 5 * unit))


def _patches(board: Board, ways: tuple[str, ...], cells: Array) -> Array:
    places = np.zeros(board.height * board.width, np.intp)
    places[cells] = np.arange(len(cells))
    width, height = board.rect.size
    patches = places.reshape(board.height, -1)[spread(board.height, height)][:, spread(board.width, width)]
    if not board.detailed:
        return patches
    y, x = np.indices((int(board.cell),) * 2) - (board.cell - 1) / 2
    towards = [HEADINGS[way][0] * x + HEADINGS[way][1] * y for way in ways if way in HEADINGS]
    return patches + len(cells) * np.tile(np.argmax(towards, axis=0), (board.height, board.width))


def colour_board(sheet: Sheet, board: Board, ways: tuple[str, ...], cells: Array) -> None:
    """`cells` says where each of the sheet's places is. Moves must be the first actions."""
    stage = sheet.stage
    mosaic = stage.keep("board", board, lambda: Mosaic(_patches(board, ways, cells), stage.unit))
    colours = sheet.action_colours if board.detailed else sheet.map_colours
    if not board.detailed and stage.shows("optimum"):  # most cells have no arrow to be wrong
        colours[sheet.wrong.any(axis=0)] = pack(mix(stage.palette.panel, stage.palette.bad, 0.55))
    stage.surface.blit(mosaic.coloured(colours), board.rect)


def write_board(sheet: Sheet, board: Board, ways: tuple[str, ...], cells: Array) -> None:
    """As many numbers as can be read, and the arrows."""
    if board.cell < 11 * sheet.stage.unit:
        stride = sparse_stride(sheet.stage, board.cell)

        def sample() -> Array:
            row, column = np.divmod(cells, board.width)
            down, across = (min(stride, side) // 2 for side in (board.height, board.width))
            return np.flatnonzero((row % stride == down) & (column % stride == across))

        places = sheet.stage.keep("sparse", board, sample)
        draw_sparse_arrows(sheet, ways, places, board.centres(cells[places]), board.cell)
        return
    room, centres = board.cell / min(sheet.stage.scale, sheet.stage.unit), board.centres(cells)
    if not sheet.measures or room < ONE_NUMBER:
        draw_arrows(sheet, ways, centres, board.cell * (0.46 if room >= ONE_NUMBER else 0.64))
    elif room < FOUR_NUMBERS or not set(ways) <= HEADINGS.keys():
        shift = np.array([0, board.cell]) * wants_arrows(sheet)
        draw_arrows(sheet, ways, centres - ARROW_LIFT * shift, min(board.cell * 0.4, 24 * sheet.stage.unit))
        _write(
            sheet,
            sheet.texts(sheet.measure, False),
            centres + 0.23 * shift,
            min(board.cell * 0.28, 17 * sheet.stage.unit),
            sheet.known & False,
            sheet.known,
        )
    else:
        draw_arrows(sheet, ways, centres, board.cell * 0.24)
        _write_actions(sheet, board, ways, centres, room >= TWO_LINES and len(sheet.measures) > 1)


def _write_actions(sheet: Sheet, board: Board, ways: tuple[str, ...], centres: Array, twice: bool) -> None:
    out = np.array([HEADINGS[way] for way in ways]) * (0.31, 0.31 if twice else 0.335)
    spots = (centres + out[:, None] * board.cell).reshape(-1, 2)
    size = board.cell * (0.17 if board.cell < 90 * sheet.stage.scale else 0.15)
    bold, tried = (sheet.chosen & sheet.tried).ravel(), sheet.tried.ravel()
    if twice:
        shift = np.array([0, size * 0.5])
        _write(sheet, sheet.texts(sheet.measures[-1], True), spots - shift, size * 0.92, bold, tried)
        _write(sheet, sheet.texts(sheet.measure, True), spots + shift, size * 0.8, bold & False, tried)
    else:
        _write(sheet, sheet.texts(sheet.measure, True), spots, size, bold, tried)


def _write(sheet: Sheet, texts: list[str], spots: Array, size: float, bold: Array, tried: Array) -> None:
    palette, placed = sheet.stage.palette, []
    tight = len(spots) > len(sheet.states)
    if tight:  # four numbers to a cell leave no room for a leading zero
        texts = [text[1:] if text.startswith("0.") else text for text in texts]
    usual, long = max(4, round(size)), max(4, round(size * (0.82 if tight else 1)))
    for text, (x, y), strong, firm in zip(texts, spots.tolist(), bold.tolist(), tried.tolist(), strict=False):
        if text:
            line = render(
                text,
                long if len(text) > 3 else usual,
                palette.ink if firm else palette.muted,
                strong,
            )
            placed.append((line, (round(x - line.width / 2), round(y - line.height / 2))))
    sheet.stage.surface.fblits(placed)


def draw_trail(stage: Stage, board: Board, cells: list[int]) -> None:
    """Older steps are thinner and paler. A leap, as from a cliff to the start, leaves no line."""
    latest = {frozenset(pair): age for age, pair in enumerate(pairwise(cells), 1) if pair[0] != pair[1]}
    width = max(1.5 * stage.unit, min(board.cell * 0.06, 5 * stage.unit))
    for pair, age in sorted(latest.items(), key=lambda item: item[1]):
        fresh = round(8 * age / len(cells)) / 8
        start, end = map(board.centre, pair)
        if abs(start.x - end.x) < 1.5 * board.cell:
            colour = mix(stage.palette.panel, stage.palette.agent, 0.45 + 0.45 * fresh)
            stage.line(colour, [start, end], width * (0.6 + 0.5 * fresh))
