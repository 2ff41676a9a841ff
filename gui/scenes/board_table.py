"""The table drawn on a board: a colour for each move, numbers and arrows."""

import numpy as np

from engine.arrays import Array
from gui.scenes.board import Board
from gui.scenes.mosaic import Mosaic, spread
from gui.scenes.palette import mix
from gui.scenes.policy import draw_arrows, draw_sparse_arrows, sparse_stride, wants_arrows
from gui.scenes.ramp import pack
from gui.scenes.sheet import Sheet
from gui.scenes.symbols import HEADINGS
from gui.scenes.text import render

ONE_NUMBER, FOUR_NUMBERS, TWO_LINES = 30, 68, 88  # pixels of a cell that each needs, times the scale
ARROW_LIFT = 0.17  # of a cell, where an arrow stands above a number
CELL_LETTERS, TRIANGLE_LETTERS = 4.4, 3.15  # that fit at full size; a longer number shrinks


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
        _draw_some_arrows(sheet, board, ways, cells)
        return
    room, centres = board.cell / min(sheet.stage.scale, sheet.stage.unit), board.centres(cells)
    if not sheet.measures or room < ONE_NUMBER:
        draw_arrows(sheet, ways, centres, board.cell * (0.46 if room >= ONE_NUMBER else 0.64))
    elif room < FOUR_NUMBERS or not set(ways) <= HEADINGS.keys():
        _write_states(sheet, board, ways, centres)
    else:
        _write_actions(sheet, board, ways, centres, room >= TWO_LINES and len(sheet.measures) > 1)


def _draw_some_arrows(sheet: Sheet, board: Board, ways: tuple[str, ...], cells: Array) -> None:
    def sample() -> Array:
        stride = sparse_stride(sheet.stage, board.cell)
        row, column = np.divmod(cells, board.width)
        down, across = (min(stride, side) // 2 for side in (board.height, board.width))
        return np.flatnonzero((row % stride == down) & (column % stride == across))

    places = sheet.stage.keep("sparse", board, sample)
    draw_sparse_arrows(sheet, ways, places, board.centres(cells[places]), board.cell)


def _write_states(sheet: Sheet, board: Board, ways: tuple[str, ...], centres: Array) -> None:
    unit, shift = sheet.stage.unit, np.array([0, board.cell]) * wants_arrows(sheet)
    draw_arrows(sheet, ways, centres - ARROW_LIFT * shift, min(board.cell * 0.4, 24 * unit))
    _write(sheet, sheet.measure, centres + 0.23 * shift, min(board.cell * 0.28, 17 * unit), by_action=False)


def _write_actions(sheet: Sheet, board: Board, ways: tuple[str, ...], centres: Array, twice: bool) -> None:
    draw_arrows(sheet, ways, centres, board.cell * 0.24)
    out = np.array([HEADINGS[way] for way in ways]) * (0.31, 0.31 if twice else 0.335)
    spots = (centres + out[:, None] * board.cell).reshape(-1, 2)
    size = board.cell * (0.17 if board.cell < 90 * sheet.stage.scale else 0.15)
    if twice:
        shift = np.array([0, size * 0.5])
        _write(sheet, sheet.measures[-1], spots - shift, size * 0.92, by_action=True, bold_chosen=True)
        _write(sheet, sheet.measure, spots + shift, size * 0.8, by_action=True)
    else:
        _write(sheet, sheet.measure, spots, size, by_action=True, bold_chosen=True)


def _write(
    sheet: Sheet, measure: str, spots: Array, size: float, by_action: bool, bold_chosen: bool = False
) -> None:
    palette, texts = sheet.stage.palette, sheet.texts(measure, by_action)
    tried, letters = (sheet.tried, TRIANGLE_LETTERS) if by_action else (sheet.known, CELL_LETTERS)
    bold = tried & sheet.chosen if bold_chosen else np.zeros_like(tried)
    if by_action:  # four numbers to a cell leave no room for a leading zero
        texts = [text[1:] if text.startswith("0.") else text for text in texts]
    placed = []
    for text, (x, y), strong, firm in zip(
        texts, spots.tolist(), bold.ravel().tolist(), tried.ravel().tolist(), strict=True
    ):
        if text:
            pixels = max(4, round(size * min(1, letters / len(text))))
            line = render(text, pixels, palette.ink if firm else palette.muted, strong)
            placed.append((line, (round(x - line.width / 2), round(y - line.height / 2))))
    sheet.stage.surface.fblits(placed)
