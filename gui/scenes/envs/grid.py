"""The lake, the cliff, the windy grid, the maze and any painted map."""

import math
from typing import cast

import numpy as np
from pygame import FRect, Rect, Vector2

from engine.arrays import Array
from engine.step import Step
from envs.grids.grid import GridSpec
from envs.grids.maps import EXIT, FLOOR, HOLE, START
from experiments.runs.changing_env import changed
from gui.scenes.drawing import symbols
from gui.scenes.drawing.lens import Lens
from gui.scenes.drawing.ramp import unpack
from gui.scenes.overlays import legend, readouts
from gui.scenes.overlays.board import Board
from gui.scenes.overlays.board_step import Perches, write_terms
from gui.scenes.overlays.board_table import (
    FOUR_NUMBERS,
    cell_room,
    colour_board,
    numbers_per_cell,
    write_board,
)
from gui.scenes.overlays.marks import mark_selected, mark_step
from gui.scenes.overlays.moves import draw_move, draw_trail, glide
from gui.scenes.overlays.queue import mark_queue
from gui.scenes.overlays.table_view import TableView
from gui.scenes.overlays.terrain import Terrain
from gui.scenes.scene import Scene
from gui.scenes.stage import Stage

MARGIN_ROWS = 0.5  # that the legend takes, roughly
FALLEN = 0.55  # the share of a step by which the agent is over the cliff


class GridScene(Scene):
    spec: GridSpec
    zooms_itself = True

    def __init__(self, spec: GridSpec) -> None:
        super().__init__(spec)
        self._board: Board | None = None  # without zoom
        self._lay_out(spec)

    def _lay_out(self, spec: GridSpec) -> None:
        self._flipped = spec.flipped
        self._memory.clear()
        self.terrain = Terrain(spec.rows, spec.icy, spec.wind, spec.prizes, spec.teleports)
        self._is_floor = np.isin(spec.cells, [START, FLOOR, EXIT]).ravel()
        self.floors = np.flatnonzero(self._is_floor)
        self.is_wide = spec.shape[1] > 1.6 * spec.shape[0]
        self.aspect = spec.shape[1] / (spec.shape[0] + MARGIN_ROWS)
        self._is_exit = (spec.cells == EXIT).ravel()

    def paint(self, stage: Stage) -> None:
        if stage.snapshot.flipped != self._flipped:
            self._lay_out(cast(GridSpec, changed(self.spec, stage.snapshot.flipped)))
        area, below = legend.make_room(stage)
        table = TableView(stage, self.legal, self.floors, self.terrain.icy)
        area, spare = self._share(table, area)
        self._board = self.terrain.fit(stage, area)
        stage.viewport = self._board.viewport(area, stage.unit)
        board = self._board.zoomed(stage.viewport, stage.view.lens)
        with stage.through(area, board.rect):
            bank = self.terrain.draw_bank(stage, board)
            self._draw_board(stage, board, table)
        if spare:
            names = self.spec.actions
            readouts.draw_readouts(stage, spare, self.legal, names, self.spec.state_name)
        below.top = min(below.top, max(bank.bottom, spare.bottom if spare else 0) + round(8 * stage.unit))
        tinted = self.spec.actions if table.tinted and not board.detailed else ()
        legend.draw_legend(table, below, tinted, by_action=board.detailed and not stage.view.by_state)
        stage.targets.append((board.rect.clip(area), board.cell_at))

    def _share(self, table: TableView, area: Rect) -> tuple[Rect, Rect | None]:
        """Where cells are too small for every action's number, room that the map leaves goes to those."""
        stage, board = table.stage, self.terrain.fit(table.stage, area)
        if not (table.measures and stage.view.show_agent) or cell_room(stage, board) >= FOUR_NUMBERS:
            return area, None
        return readouts.room_beside(area, self.terrain.around(stage, board), stage.unit)

    def cell_of(self, state: int, lens: Lens) -> FRect | None:
        return (
            self._board.zoomed(self.viewport, lens).bounds(state) if self._board and self.viewport else None
        )

    def _in_sight(self, board: Board, table: TableView) -> tuple[Board, TableView, Array]:
        """The part of the board and of the table that is seen, and the places' cells on that part."""
        rows, columns = board.in_sight(table.stage.surface.get_clip())
        if (len(rows), len(columns)) == self.spec.shape:
            return board, table, self.floors
        seen = np.add.outer(np.array(rows) * board.width, np.array(columns)).ravel()
        cells = np.flatnonzero(self._is_floor[seen])
        part = TableView(table.stage, self.legal, seen[cells], self.terrain.icy)
        part.span = table.span  # so that panning changes no colour
        return board.part(rows, columns), part, cells

    def _draw_board(self, stage: Stage, board: Board, table: TableView) -> None:
        ways, least, whole = self.spec.actions, 10 * stage.unit, stage.view.by_state
        part, table, cells = self._in_sight(board, table)
        if len(cells):
            colour_board(table, part, ways, cells)
        is_exit = self._is_exit[table.states]
        places = np.flatnonzero(is_exit).tolist() if board.detailed else []
        for place in places:  # an exit's one action has its whole cell
            cell = Rect(board.bounds(table.states[place]))
            stage.box(unpack(int(table.action_colours[0, place, 0])), cell)
        self.terrain.draw_cells(stage, board, seams=bool(table.measures) and not whole)
        if stage.shows("trail") and stage.view.show_agent:
            draw_trail(stage, board, stage.snapshot.trail[stage.reached], self.terrain.wind)
        width = board.line_width(stage.unit)
        badge = max(6 * stage.unit, min(board.cell * 0.21, 14 * stage.unit))
        name = self.spec.action_name
        mark_step(stage, lambda *cell: board.patch(cell[0], name(*cell), whole, least), width, badge)
        mark_queue(stage, lambda *cell: board.patch(cell[0], name(*cell), whole, least), 1.2 * badge)
        if not is_exit.all():
            walked = TableView(stage, self.legal, table.states[~is_exit]) if is_exit.any() else table
            write_board(walked, part, ways, cells[~is_exit])
        if places and table.measures:
            texts = table.texts(table.measure, by_action=False)
            for place in places:
                at = board.centre(table.states[place]) + Vector2(0, 0.2 * board.cell)
                stage.text(texts[place], at, board.cell * 0.26, bold=True, width=board.cell * 0.7)
        if stage.view.selected is not None:
            mark_selected(stage, board.square(stage.view.selected, least * 1.5), width)
        if stage.view.show_agent:
            self._draw_agent(table, board)

    def _draw_agent(self, table: TableView, board: Board) -> None:
        stage, step, state = table.stage, table.stage.step, table.stage.snapshot.state
        numbers = numbers_per_cell(table, board, self.spec.actions)

        def numbers_in(cell: int) -> int:
            return min(numbers, 1) if self._is_exit[cell] else numbers * bool(self._is_floor[cell])

        perches = Perches(stage, board, numbers_in)
        at, size, gaze, shrink = perches.at(state), perches.size(state), (0, 0), 1.0
        if step is not None:
            chosen = self.spec.action_name(step.state, step.action)
            real = self.spec.action_name(step.state, self.spec.real_action(step))
            landing = self.spec.landing(step)
            gaze = symbols.HEADINGS.get(chosen if stage.phase == "choose" else real, gaze)
            word = draw_move(perches, step.state, chosen, real)
            size += (perches.size(step.state) - size) * round(4 * (1 - stage.travelled)) / 4
            if landing == step.next_state:
                at = glide(perches, step.state, landing, real)
            else:
                at, shrink = self._fall(perches, step, landing)
        if self.spec.cells.flat[state] == HOLE:
            shrink = 1 - 0.25 * stage.travelled**4
        stage.put(symbols.agent(size * round(shrink * 12) / 12, stage.palette, gaze), at)
        if step is not None:
            has_prize = landing in self.terrain.prizes and bool(self._is_floor[landing])
            perches.mark_reward(landing, numbers, word, has_prize)
        if numbers == 1 and table.measure == "values":
            write_terms(stage, board, lambda state: state)

    @staticmethod
    def _fall(perches: Perches, step: Step, cliff: int) -> tuple[Vector2, float]:
        """Over the edge, dwindling, and then in an arc back to the start."""
        stage, board = perches.stage, perches.board
        start, edge, home = map(perches.at, (step.state, cliff, step.next_state))
        if stage.travelled <= FALLEN:
            share = stage.travelled / FALLEN
            return start.lerp(edge, share), 1 - 0.6 * share**3
        share = (stage.travelled - FALLEN) / (1 - FALLEN)
        stage.text(
            "✕", edge - (0, 0.12 * board.cell), max(board.cell * 0.5, stage.normal), stage.palette.agent, True
        )
        return edge.lerp(home, share) - (0, board.cell * 0.6 * math.sin(share * math.pi)), 0.4 + 0.6 * share
