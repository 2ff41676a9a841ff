"""Taxi: the streets, and on them the slice of the table for the current passenger and destination."""

import math

import numpy as np
from pygame import Rect, Vector2

from engine.arrays import Array
from engine.step import Step
from envs.classic.taxi import ABOARD, PICK_UP, STANDS, WALLS_EAST_OF, Taxi
from gui.scenes.drawing import symbols
from gui.scenes.drawing.painter import corners
from gui.scenes.drawing.palette import Palette
from gui.scenes.drawing.sprite import Pen, sprite
from gui.scenes.overlays import legend, readouts
from gui.scenes.overlays.board import Board
from gui.scenes.overlays.board_step import Perches, write_terms
from gui.scenes.overlays.board_table import ARROW_LIFT, colour_board, numbers_per_cell, write_board
from gui.scenes.overlays.marks import mark_selected, mark_step
from gui.scenes.overlays.moves import draw_move, draw_trail, glide
from gui.scenes.overlays.policy import wants_arrows
from gui.scenes.overlays.table_view import TableView
from gui.scenes.overlays.terrain import Terrain
from gui.scenes.scene import Scene
from gui.scenes.stage import Stage

SIDE, SLICES = 5, 20  # a state is its cell × SLICES + its passenger and destination
WAYS = "down", "up", "right", "left", "pick", "drop"
CELLS = np.arange(SIDE * SIDE)
STREETS = Terrain(("F" * SIDE,) * SIDE, False, (), {})
STAND_CELLS = [row * SIDE + column for row, column in STANDS.values()]
STAND_COLOURS = {"red": "#d63b3b", "green": "#1f9150", "yellow": "#b98a00", "blue": "#2563c9"}


@sprite
def _taxi(pen: Pen, palette: Palette, way: str, aboard: bool) -> None:
    pen.turn = math.atan2(*symbols.HEADINGS[way][::-1])
    for x in -0.46, 0.5:
        pen.box("#16202c", (x - 0.17, -0.55), (x + 0.17, 0.55), 0.08)
    pen.box("#16202c", (-0.92, -0.48), (0.92, 0.48), 0.3)
    pen.box("#ffcf26", (-0.87, -0.43), (0.87, 0.43), 0.26)
    pen.box("#2b4560", (-0.58, -0.34), (0.5, 0.34), 0.16)
    pen.box("#ffde66", (-0.4, -0.35), (0.24, 0.35), 0.06)
    for y in -0.26, 0.26:
        pen.disc("#ffffff", (0.74, y), 0.08)
    if aboard:
        pen.disc("#ffffff", (-0.08, 0), 0.33)
        pen.disc(palette.agent, (-0.08, 0), 0.26)
    else:
        pen.box("#16202c", (-0.15, -0.2), (0, 0.2), 0.04)


@sprite
def _passenger(pen: Pen, palette: Palette) -> None:
    for colour, more in ("#ffffff", 0.12), (palette.agent, 0):
        pen.disc(colour, (0, -0.52), 0.33 + more)
        pen.box(colour, (-0.5 - more, -0.08 - more), (0.5 + more, 0.85 + more), 0.36)


def _real_way(step: Step) -> str:
    """In rain, outcomes 1 and 2 are skids to the taxi's left and right."""
    way, skid = WAYS[step.action], int(step.after[0])
    if step.action >= PICK_UP or not skid:
        return way
    x, y = symbols.HEADINGS[way]
    return next(name for name, to in symbols.HEADINGS.items() if to == ((y, -x) if skid == 1 else (-y, x)))


class TaxiScene(Scene):
    spec: Taxi

    def paint(self, stage: Stage) -> None:
        unit, snapshot = stage.unit, stage.snapshot
        area, below = legend.make_room(stage)
        square = Rect(0, 0, *[min(area.width - (readouts.NARROWEST + 32) * unit, area.height)] * 2)
        above_strip = area.height - (readouts.HEIGHT + 12) * unit
        if above_strip > 1.15 * square.height:
            square = Rect(0, 0, area.width, min(area.width, above_strip))
        area, side = (area, None) if snapshot.has_backups else readouts.room_beside(area, square, unit)
        through = snapshot.step.state if snapshot.step and (stage.step or stage.ended) else stage.state
        states = CELLS * SLICES + through % SLICES
        board, table = STREETS.fit(stage, area), TableView(stage, self.legal, states)
        STREETS.draw_bank(stage, board)
        colour_board(table, board, WAYS, CELLS)
        STREETS.draw_cells(stage, board, seams=bool(table.measures) and not stage.view.by_state)
        self._draw_walls(stage, board)
        if stage.shows("trail") and stage.view.show_agent:
            draw_trail(stage, board, [state // SLICES for state in snapshot.trail[stage.reached]])
        self._mark(stage, board, states)
        write_board(table, board, WAYS, CELLS)
        self._name_stops(table, board)
        numbers = numbers_per_cell(table, board, WAYS)
        perches = Perches(stage, board, lambda cell: numbers)
        word = self._draw_taxi(perches, numbers) if stage.view.show_agent else None
        self._draw_stands(stage, board)
        perches.mark_reward(snapshot.state // SLICES, numbers, word)
        if numbers and table.measure == "values":
            write_terms(stage, board, lambda state: state // SLICES if state in states else None)
        if side:
            is_tall = side.height > 2 * readouts.HEIGHT * unit
            names = self.spec.actions if is_tall else ("↓", "↑", "→", "←", *WAYS[PICK_UP:])
            readouts.draw_readouts(stage, side, self.legal, names, self._title)
        legend.draw_legend(table, below, by_action=not stage.view.by_state)
        stage.targets.append((board.rect, lambda x, y: int(states[board.cell_at(x, y) or 0])))

    def _title(self, state: int) -> str:
        passenger, destination = self.spec.decode(state)[2:]
        names = [*STANDS, "aboard"]
        return f"{names[passenger]} → {names[destination]}"

    @staticmethod
    def _mark(stage: Stage, board: Board, states: Array) -> None:
        def outline(state: int, action: int) -> list[Vector2] | None:
            return (
                board.patch(state // SLICES, WAYS[action], stage.view.by_state) if state in states else None
            )

        width = board.line_width(stage.unit)
        mark_step(stage, outline, width, board.cell * 0.2)
        if stage.view.selected is not None and stage.view.selected in states:
            mark_selected(stage, board.square(stage.view.selected // SLICES), width)

    @staticmethod
    def _draw_walls(stage: Stage, board: Board) -> None:
        colour, width = stage.palette.pick("#46525f", "#b6c1cf"), max(2, board.cell * 0.07)
        outer = corners(board.rect.inflate(width, width).move(-1, -1))
        stage.line(colour, [*outer, outer[0]], width)
        for row, column in WALLS_EAST_OF:
            stage.line(colour, board.square(row * SIDE + column)[1:3], width)

    def _draw_stands(self, stage: Stage, board: Board) -> None:
        passenger, destination = self.spec.decode(stage.state)[2:]
        corner, size = board.cell * 0.35, board.cell * 0.32
        for stand, (name, cell) in enumerate(zip(STANDS, STAND_CELLS, strict=True)):
            centre = board.centre(cell)
            stage.disc("#ffffff", centre - (corner, corner), size * 0.42)
            stage.disc(STAND_COLOURS[name], centre - (corner, corner), size * 0.37)
            stage.text(name[0].upper(), centre - (corner, corner), size * 0.5, "#ffffff", True)
            if stand == destination:
                spot = centre + Vector2(corner, -corner) * 0.95
                stage.disc(stage.palette.pick("#ffe7a0", "#756226"), spot, size * 0.52)
                stage.put(symbols.flag(size * 1.1, stage.palette), spot + Vector2(0, size * 0.06))
            if stand == passenger:
                stage.put(
                    _passenger(size, stage.palette),
                    centre + Vector2(corner, 0 if stand == destination else -0.9 * corner),
                )

    @staticmethod
    def _name_stops(table: TableView, board: Board) -> None:
        """Picking up and dropping off have no arrow, so where one alone is chosen it is spelled out."""
        stage = table.stage
        alone = table.chosen[PICK_UP:] & (table.chosen.sum(axis=0) == 1) & wants_arrows(table)
        lift = ARROW_LIFT * board.cell * bool(table.measures)
        for action, cell in (np.argwhere(alone) + np.array([PICK_UP, 0])).tolist():
            wrong = table.wrong[action, cell]
            colour = stage.palette.bad if wrong else stage.palette.ink
            stage.pill(
                f"{'✕' * bool(wrong)}{WAYS[action]}",
                board.centre(cell) - (0, lift),
                colour,
                board.cell * 0.16,
            )

    def _draw_taxi(self, perches: Perches, numbers: int) -> Rect | None:
        """Returns where the word for a skid stands."""
        stage, board, cell = perches.stage, perches.board, perches.stage.snapshot.state // SLICES
        step, last, at = stage.step, stage.snapshot.step, perches.at(cell)
        way = "right" if last is None else WAYS[last.action] if stage.phase == "choose" else _real_way(last)
        word = None
        if step is not None:
            word = draw_move(perches, step.state // SLICES, WAYS[step.action], _real_way(step), "skidded")
            at = glide(perches, step.state // SLICES, cell, way)
        aboard = self.spec.decode(stage.state)[2] == ABOARD
        size = board.cell * (0.56 if numbers else 0.68)
        stage.disc(stage.palette.panel, at, size * 0.47)  # or the cell's arrow would stick out
        stage.put(_taxi(size, stage.palette, way if way in symbols.HEADINGS else "right", aboard), at)
        return word
