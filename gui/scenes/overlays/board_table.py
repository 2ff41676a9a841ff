"""The table drawn on a board: a colour for each move, numbers and arrows."""

from functools import partial

import numpy as np
from pygame import Rect, Surface

from engine.arrays import Array
from gui.scenes.drawing.mosaic import Mosaic, spread
from gui.scenes.drawing.palette import mix
from gui.scenes.drawing.ramp import pack
from gui.scenes.drawing.symbols import HEADINGS
from gui.scenes.drawing.text import render
from gui.scenes.overlays.board import Board
from gui.scenes.overlays.policy import draw_arrows, draw_sparse_arrows, sparse_stride, wants_arrows
from gui.scenes.overlays.table_view import TableView
from gui.scenes.stage import Stage

ONE_NUMBER, FOUR_NUMBERS, TWO_LINES = 30, 68, 88  # pixels of a cell that each needs, times the scale
ARROW_LIFT, NUMBER_DROP = 0.2, 0.26  # of a cell, where an arrow stands above a number
CELL_LETTERS, TRIANGLE_LETTERS = 4.1, 3.15  # that fit at full size; a longer number shrinks


def _patches(board: Board, ways: tuple[str, ...], cells: Array, part: Rect) -> Array:
    """Of the pixels in this part of the board."""
    places = np.zeros(board.height * board.width, np.intp)
    places[cells] = np.arange(len(cells))
    width, height = board.rect.size
    down, across = np.arange(part.top, part.bottom), np.arange(part.left, part.right)
    rows = places.reshape(board.height, -1)[spread(board.height, height)[down]]
    patches = rows[:, spread(board.width, width)[across]]
    if not board.detailed:
        return patches
    y, x = np.indices((int(board.cell),) * 2) - (board.cell - 1) / 2
    towards = [HEADINGS[way][0] * x + HEADINGS[way][1] * y for way in ways if way in HEADINGS]
    return patches + len(cells) * np.argmax(towards, axis=0)[down % len(y)][:, across % len(x)]


def colour_board(table: TableView, board: Board, ways: tuple[str, ...], cells: Array) -> None:
    """`cells` says where each of the sheet's places is. Moves must be the first actions."""
    stage = table.stage
    if not (seen := stage.seen(board.rect)):
        return
    part = seen.move(-board.left, -board.top)
    key = board, tuple(part), len(cells), hash(cells.tobytes())
    mosaic = stage.keep("board", key, lambda: Mosaic(_patches(board, ways, cells, part), stage.unit))
    colours = table.action_colours if board.detailed else table.map_colours
    if board.detailed and stage.view.by_state:
        colours = np.broadcast_to(table.state_colours, colours.shape)
    if not board.detailed and stage.shows("optimum"):  # most cells have no arrow to be wrong
        colours[table.wrong.any(axis=0)] = pack(mix(stage.palette.panel, stage.palette.bad, 0.55))
    stage.surface.blit(mosaic.coloured(colours), seen)


def cell_room(stage: Stage, board: Board) -> float:
    return board.cell / min(stage.scale, stage.unit)


def numbers_per_cell(table: TableView, board: Board, ways: tuple[str, ...]) -> int:
    """As many as can be read: none, the state's, or one for each move."""
    room = cell_room(table.stage, board)
    if not table.measures or room < ONE_NUMBER or board.cell < 11 * table.stage.unit:
        return 0
    return 1 if table.stage.view.by_state or room < FOUR_NUMBERS or not set(ways) <= HEADINGS.keys() else 4


def number_size(board: Board, unit: float) -> float:
    """Of a cell's one number."""
    return min(board.cell * 0.34, 26 * unit)


def write_board(table: TableView, board: Board, ways: tuple[str, ...], cells: Array) -> None:
    """The numbers and the arrows."""
    if board.cell < 11 * table.stage.unit:
        _draw_some_arrows(table, board, ways, cells)
        return
    room, centres = cell_room(table.stage, board), board.centres(cells)
    if not (numbers := numbers_per_cell(table, board, ways)):
        draw_arrows(table, ways, centres, board.cell * (0.46 if room >= ONE_NUMBER else 0.64))
    elif numbers == 1:
        _write_states(table, board, ways, centres)
    else:
        _write_actions(table, board, ways, centres, room >= TWO_LINES and len(table.measures) > 1)


def _draw_some_arrows(table: TableView, board: Board, ways: tuple[str, ...], cells: Array) -> None:
    def sample() -> Array:
        stride = sparse_stride(table.stage, board.cell)
        row, column = np.divmod(cells, board.width)
        down, across = (min(stride, side) // 2 for side in (board.height, board.width))
        return np.flatnonzero((row % stride == down) & (column % stride == across))

    places = table.stage.keep("sparse", (board, len(cells)), sample)
    draw_sparse_arrows(table, ways, places, board.centres(cells[places]), board.cell)


def _write_states(table: TableView, board: Board, ways: tuple[str, ...], centres: Array) -> None:
    stage = table.stage
    shift = np.array([0, board.cell]) * (wants_arrows(table) or stage.view.show_agent)
    draw_arrows(table, ways, centres - ARROW_LIFT * shift, min(board.cell * 0.42, 30 * stage.unit))
    _write(
        table, table.measure, centres + NUMBER_DROP * shift, number_size(board, stage.unit), by_action=False
    )


def _write_actions(
    table: TableView, board: Board, ways: tuple[str, ...], centres: Array, twice: bool
) -> None:
    draw_arrows(table, ways, centres, board.cell * 0.24)
    out = np.array([HEADINGS[way] for way in ways]) * (0.31, 0.31 if twice else 0.335)
    spots = (centres + out[:, None] * board.cell).reshape(-1, 2)
    size = board.cell * (0.15 if twice else 0.17)
    if twice:
        shift = np.array([0, size * 0.5])
        _write(table, table.measures[-1], spots - shift, size * 0.92, by_action=True, bold_chosen=True)
        _write(table, table.measure, spots + shift, size * 0.8, by_action=True)
    else:
        _write(table, table.measure, spots, size, by_action=True, bold_chosen=True)


def _write(
    table: TableView, measure: str, spots: Array, size: float, by_action: bool, bold_chosen: bool = False
) -> None:
    """The numbers stay the same through a phase's animation."""
    stage, view = table.stage, table.stage.view
    key = view.snapshot, view.phase, view.show_agent, view.overlays, id(view.solution), size, spots.tobytes()
    build = partial(_placed, table, measure, spots, size, by_action, bold_chosen)
    stage.surface.fblits(stage.keep(("numbers", measure), key, build))


def _placed(
    table: TableView, measure: str, spots: Array, size: float, by_action: bool, bold_chosen: bool
) -> list[tuple[Surface, tuple[int, int]]]:
    palette, texts = table.stage.palette, table.texts(measure, by_action)
    tried, letters = (table.tried, TRIANGLE_LETTERS) if by_action else (table.known, CELL_LETTERS)
    bold = tried & table.chosen if bold_chosen else np.zeros_like(tried)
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
    return placed
