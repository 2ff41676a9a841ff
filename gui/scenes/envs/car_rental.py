"""The car rental: how many cars to move in each state, and the states' values as a surface."""

import numpy as np
from pygame import Rect

from envs.textbook.car_rental import CarRental
from gui.scenes.drawing.painter import columns, inset, rows
from gui.scenes.drawing.palette import Palette, mix
from gui.scenes.drawing.ramp import pack
from gui.scenes.overlays import legend, readouts
from gui.scenes.overlays.chart import Chart
from gui.scenes.overlays.marks import mark_reward
from gui.scenes.overlays.plane import Plane, draw_path, draw_plane, plane_margins
from gui.scenes.overlays.policy import wants_arrows
from gui.scenes.overlays.surface import SurfaceAxis, draw_surface
from gui.scenes.overlays.table_view import TableView
from gui.scenes.scene import Scene
from gui.scenes.stage import Stage

FIRST, SECOND = 0, 1


def _move_colours(palette: Palette) -> tuple[str, str]:
    return palette.pick("#e8b92f", "#857024"), palette.pick("#4a9be0", "#2468ad")


class CarRentalScene(Scene):
    spec: CarRental

    def paint(self, stage: Stage) -> None:
        unit = stage.unit
        area, below = legend.make_room(stage)
        if readouts.are_wanted(stage):
            strip = inset(area, top=area.height - readouts.HEIGHT * unit)
            readouts.draw_readouts(stage, strip, self.legal, self.spec.actions, self.spec.state_name)
            area = inset(area, bottom=(readouts.HEIGHT + 6) * unit)
        plane = Plane(self.spec.variables, SECOND, FIRST, 0)
        table = TableView(stage, self.legal, plane.states)
        surface = table.measures[:1] == ["values"] and wants_arrows(table)
        kinds = ["policy"] * wants_arrows(table) + [table.measure] * (
            bool(table.measures) or not wants_arrows(table)
        )
        split = columns if area.width > area.height else rows
        parts = split(area, (1.25, 1)[: len(kinds)], 8 * unit)
        spare = min(0, 1.15 * parts[0].width - parts[0].height)
        for kind, part in zip(kinds, (part.inflate(0, spare) for part in parts), strict=True):
            title = (
                "Cars moved to the second lot" if kind == "policy" else kind.capitalize() * stage.shows(kind)
            )
            stage.text(title, part.midtop, stage.small, bold=True, anchor="midtop", width=part.width)
            part = inset(part, top=18 * unit)
            if kind == "values" and surface:
                self._draw_surface(table, part)
                continue
            rect = plane_margins(stage, inset(part, left=-14 * unit))
            chart = (
                self._draw_policy(table, plane, rect)
                if kind == "policy"
                else draw_plane(table, plane, rect, kind, table.state_colours)
            )
            chart.mark()
            draw_path(chart, plane, continuous=False)
        mark_reward(stage, (area.right - 24 * unit, area.top + 8 * unit))
        ways = zip(_move_colours(stage.palette), ("to the first lot", "to the second"), strict=True)
        keys = [[legend.patch(stage, colour), legend.words(stage, way)] for colour, way in ways]
        legend.draw_legend(table, below, arrows=False, scale=not surface, more=keys * wants_arrows(table))

    def _draw_surface(self, table: TableView, area: Rect) -> None:
        heights, last = table.values.reshape(self.spec.shape)[::-1], str(self.spec.shape[0] - 1)
        finite = heights[np.isfinite(heights)]
        span = (float(finite.min()), float(finite.max())) if len(finite) else None
        axes = SurfaceAxis("second lot", "0", last), SurfaceAxis("first lot", "0", last)
        draw_surface(table.stage, area, heights, *axes, span)

    def _draw_policy(self, table: TableView, plane: Plane, rect: Rect) -> Chart:
        """A state whose moves tie has none to show."""
        stage, palette, most = table.stage, table.stage.palette, self.spec.moves[-1]
        ends = _move_colours(palette)
        tints = [
            pack(mix(palette.panel, ends[move > 0], abs(move) / most)) for move in self.spec.moves.tolist()
        ]
        action, decided = table.chosen.argmax(axis=0), table.known & (table.chosen.sum(axis=0) == 1)
        colours = np.repeat(np.array(tints, np.uint32)[action, None], 2, axis=1)
        colours[~decided] = [pack(blank) for blank in table.blank]
        colours[table.wrong.any(axis=0), 1] = pack(palette.bad)
        chart = draw_plane(table, plane, rect, "policy", colours)
        size, moves = min(stage.small, min(chart.cell) * 0.85), self.spec.moves[action]
        moving = decided & (moves != 0) & (size >= 6)
        for at, move in zip(chart.centres()[moving].tolist(), moves[moving].tolist(), strict=True):
            stage.text(str(move), at, size)
        return chart
