"""The lake, the cliff, the windy grid, the maze and any painted map."""

import math
from typing import cast

import numpy as np
from pygame import Rect, Vector2

from engine.step import Step
from envs.grids.grid import GridSpec
from envs.grids.maps import EXIT, FLOOR, HOLE, START
from experiments.runs.changing_env import changed
from gui.scenes.drawing import symbols
from gui.scenes.drawing.ramp import unpack
from gui.scenes.overlays import legend
from gui.scenes.overlays.board import Board
from gui.scenes.overlays.board_table import colour_board, write_board
from gui.scenes.overlays.marks import mark_reward, mark_selected, mark_step
from gui.scenes.overlays.moves import draw_move, draw_trail, glide
from gui.scenes.overlays.queue import mark_queue
from gui.scenes.overlays.table_view import TableView
from gui.scenes.overlays.terrain import Terrain
from gui.scenes.scene import Scene
from gui.scenes.stage import Stage

FALLEN = 0.55  # the share of a step by which the agent is over the cliff


class GridScene(Scene):
    spec: GridSpec

    def __init__(self, spec: GridSpec) -> None:
        super().__init__(spec)
        self._lay_out(spec)

    def _lay_out(self, spec: GridSpec) -> None:
        self._flipped = spec.flipped
        self._memory.clear()
        self.terrain = Terrain(spec.rows, spec.icy, spec.wind, spec.prizes, spec.teleports)
        self.floors = np.flatnonzero(np.isin(spec.cells, [START, FLOOR, EXIT]))
        self.is_wide = spec.shape[1] > 1.6 * spec.shape[0]
        self.exits = np.flatnonzero(spec.cells == EXIT)

    def paint(self, stage: Stage) -> None:
        if stage.snapshot.flipped != self._flipped:
            self._lay_out(cast(GridSpec, changed(self.spec, stage.snapshot.flipped)))
        area, below = legend.make_room(stage)
        board, ways, least = self.terrain.fit(stage, area), self.spec.actions, 10 * stage.unit
        table = TableView(stage, self.legal, self.floors, self.terrain.icy)
        below.top = min(below.top, self.terrain.draw_bank(stage, board).bottom + round(8 * stage.unit))
        whole = stage.view.by_state
        colour_board(table, board, ways, self.floors)
        places = np.searchsorted(self.floors, self.exits).tolist() if board.detailed else []
        for place in places:  # an exit's one action has its whole cell
            cell = Rect(0, 0, board.cell, board.cell).move_to(center=board.centre(self.floors[place]))
            stage.box(unpack(int(table.action_colours[0, place, 0])), cell)
        self.terrain.draw_cells(stage, board, seams=bool(table.measures) and not whole)
        if stage.shows("trail") and stage.view.show_agent:
            draw_trail(stage, board, stage.snapshot.trail[stage.reached], self.terrain.wind)
        width = board.line_width(stage.unit)
        badge = max(6 * stage.unit, min(board.cell * 0.26, 17 * stage.unit))
        name = self.spec.action_name
        mark_step(stage, lambda *cell: board.patch(cell[0], name(*cell), whole, least), width, badge)
        walked = self.floors[~np.isin(self.floors, self.exits)] if len(self.exits) else self.floors
        write_board(TableView(stage, self.legal, walked) if len(self.exits) else table, board, ways, walked)
        if places and table.measures:
            texts = table.texts(table.measure, by_action=False)
            for place in places:
                stage.text(texts[place], board.centre(self.floors[place]), board.cell * 0.22, bold=True)
        mark_queue(stage, lambda *cell: board.patch(cell[0], name(*cell), whole, least), badge)
        if stage.view.selected is not None:
            mark_selected(stage, board.square(stage.view.selected, least * 1.5), width)
        if stage.view.show_agent:
            self._draw_agent(stage, board)
        legend.draw_legend(table, below, ways if table.tinted and not board.detailed else ())
        stage.targets.append((board.rect, board.cell_at))

    def _draw_agent(self, stage: Stage, board: Board) -> None:
        step = stage.step
        size = max(14 * stage.unit, min(board.cell * 0.62, board.cell * 0.16 + 20 * stage.unit))
        at, gaze, shrink = board.centre(stage.snapshot.state), (0, 0), 1.0
        if step is not None:
            chosen = self.spec.action_name(step.state, step.action)
            real = self.spec.action_name(step.state, self.spec.real_action(step))
            landing = self.spec.landing(step)
            gaze = symbols.HEADINGS.get(chosen if stage.phase == "choose" else real, gaze)
            draw_move(stage, board, step.state, chosen, real)
            if landing == step.next_state:
                at = glide(stage, board, step.state, landing, real)
            else:
                at, shrink = self._fall(stage, board, step, landing)
        if self.spec.cells.flat[stage.snapshot.state] == HOLE:
            shrink = 1 - 0.25 * stage.travelled**4
        stage.put(symbols.agent(size * round(shrink * 12) / 12, stage.palette, gaze), at)
        if step is not None:
            offset = max(board.cell * 0.42, size * 0.9)
            spot = board.centre(landing) + Vector2(offset, -offset)
            mark_reward(stage, spot, min(max(stage.small, board.cell * 0.15), stage.normal * 1.3))

    @staticmethod
    def _fall(stage: Stage, board: Board, step: Step, cliff: int) -> tuple[Vector2, float]:
        """Over the edge, dwindling, and then in an arc back to the start."""
        start, edge, home = map(board.centre, (step.state, cliff, step.next_state))
        if stage.travelled <= FALLEN:
            share = stage.travelled / FALLEN
            return start.lerp(edge, share), 1 - 0.6 * share**3
        share = (stage.travelled - FALLEN) / (1 - FALLEN)
        stage.text("✕", edge, max(board.cell * 0.5, stage.normal), stage.palette.agent, True)
        return edge.lerp(home, share) - (0, board.cell * 0.6 * math.sin(share * math.pi)), 0.4 + 0.6 * share
