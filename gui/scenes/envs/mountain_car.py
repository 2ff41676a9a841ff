"""MountainCar: the hill, and maps of value and policy over position and velocity with the episode's path."""

import math

import numpy as np
from pygame import Rect, Vector2

from envs.classic.mountain_car import FLAG, LEFT_END, RIGHT_END
from gui.scenes.drawing import symbols
from gui.scenes.drawing.painter import Painter, columns, inset, rows
from gui.scenes.drawing.palette import Palette, mix
from gui.scenes.drawing.sprite import Pen, sprite
from gui.scenes.overlays import legend, readouts
from gui.scenes.overlays.marks import mark_reward
from gui.scenes.overlays.plane import Plane, draw_path, draw_plane, plane_margins
from gui.scenes.overlays.surface import SurfaceAxis, draw_surface
from gui.scenes.overlays.table_view import TableView
from gui.scenes.scene import Scene
from gui.scenes.stage import Stage
from gui.scenes.view import OVERLAYS

WAYS = "left", "coast", "right"
MARGIN = 0.08  # of hill beyond each end of the road
TILT = 2  # degrees between the car's pictures


@sprite
def _car(pen: Pen, palette: Palette, tilt: int) -> None:
    """Its wheels stand on the middle of the picture."""
    pen.turn = math.radians(tilt)
    pen.stroke(palette.agent, [(-0.5, -0.33), (0.52, -0.33)], 0.3)
    cabin = [(-0.42, -0.42), (-0.28, -0.68), (0.14, -0.68), (0.34, -0.42)]
    pen.shape(palette.agent, cabin)
    pen.stroke(palette.agent, cabin, 0.1)
    pen.shape("#e3f3fb", [(-0.33, -0.47), (-0.24, -0.64), (-0.09, -0.64), (-0.09, -0.47)])
    pen.shape("#e3f3fb", [(-0.02, -0.47), (-0.02, -0.64), (0.11, -0.64), (0.24, -0.47)])
    pen.disc("#ffe9a8", (0.6, -0.36), 0.055)
    for x in -0.35, 0.37:
        pen.disc(palette.pick("#27303c", "#0c1016"), (x, -0.16), 0.17)
        pen.disc("#d5dce6", (x, -0.16), 0.075)


def _road(area: Rect, position: float) -> Vector2:
    across = (position - LEFT_END + MARGIN) / (RIGHT_END - LEFT_END + 2 * MARGIN)
    return Vector2(
        area.left + across * area.width, area.top + area.height * (0.6 - 0.31 * math.sin(3 * position))
    )


def _draw_hill(painter: Painter, area: Rect) -> None:
    palette, floor = painter.palette, [area.bottomright, area.bottomleft]
    painter.gradient(palette.pick("#cfe7fa", "#141f33"), palette.pick("#f8fbfe", "#2c3f5a"), area)
    peaks = (0, 0.62), (0.17, 0.4), (0.27, 0.55), (0.4, 0.36), (0.56, 0.62), (0.68, 0.5), (1, 0.8)
    ridge = [(area.left + x * area.width, area.top + y * area.height) for x, y in peaks]
    painter.shape(palette.pick("#d0e0ef", "#26374f"), [*ridge, *floor])
    road = [_road(area, position) for position in np.linspace(LEFT_END - MARGIN, RIGHT_END + MARGIN, 56)]
    for depth, colour in enumerate((("#a9cf8b", "#3b5a3c"), ("#97c37c", "#335036"), ("#88b771", "#2c4630"))):
        painter.shape(
            palette.pick(*colour), [*(p + Vector2(0, depth * area.height * 0.16) for p in road), *floor]
        )
    painter.line(palette.pick("#4f6f48", "#8fb585"), road, 3 * painter.unit)
    stop, size = _road(area, LEFT_END - MARGIN * 0.8), min(area.height * 0.3, area.width * 0.15)
    painter.line(palette.muted, [stop, stop - (0, size * 0.35)], 4 * painter.unit)
    painter.put(symbols.flag(size, palette), _road(area, FLAG) + Vector2(0.15, -0.21) * size)


class MountainCarScene(Scene):
    overlays = frozenset(OVERLAYS) - {"optimum"}

    def paint(self, stage: Stage) -> None:
        area, below = legend.make_room(stage)
        top, maps = rows(area, (0.46, 0.54), 6 * stage.unit)
        beside = max(170 * stage.unit, top.width * 0.34)
        world, side = columns(top, (max(1, top.width - beside), beside), 10 * stage.unit)
        stage.backdrop("world", world, _draw_hill)
        if stage.view.show_agent:
            stage.surface.set_clip(world)  # at the flag, the push reaches past the scenery
            self._draw_car(stage, world)
            stage.surface.set_clip(None)
        title = "state {:,}".format if stage.snapshot.tabular else self.spec.state_name
        readouts.draw_readouts(stage, side, self.legal, WAYS, title, self.spec.variables)
        plane = Plane(self.spec.variables, 0, 1, stage.state)
        table = TableView(stage, self.legal, plane.states)
        kinds = [table.measure] * (not table.tinted) + ["policy"] * stage.shows("policy")
        is_linear = stage.snapshot.generalisation is not None and not stage.snapshot.of_policy
        as_surface = is_linear and table.measures == ["values"]
        room = plane_margins(stage, inset(maps, top=17 * stage.unit))
        for kind, rect in zip(kinds, columns(room, [1] * len(kinds), 12 * stage.unit), strict=True):
            if kind == "values" and as_surface:
                self._draw_cost(table, plane, Rect(maps.topleft, (rect.right - maps.left, maps.height)))
                continue
            if stage.shows(kind):
                stage.text(kind.capitalize(), (rect.left, maps.top), stage.small, bold=True, anchor="topleft")
            colours = table.policy_colours if kind == "policy" else table.state_colours
            chart = draw_plane(table, plane, rect, kind, colours, left=kind == kinds[0])
            if kind == "policy":
                chart.arrows(WAYS)
            chart.mark()
            draw_path(chart, plane)
        legend.draw_legend(table, below, WAYS if stage.shows("policy") else (), scale=not as_surface)

    @staticmethod
    def _draw_cost(table: TableView, plane: Plane, area: Rect) -> None:
        stage = table.stage
        stage.text(
            "Cost to go, −max Q", area.topleft, stage.small, bold=True, anchor="topleft", width=area.width
        )
        across, depth = (
            SurfaceAxis(v.label, v.shown(v.low), v.shown(v.high)) for v in (plane.across, plane.up)
        )
        costs = -table.values.reshape(plane.height, plane.width)[::-1]
        draw_surface(stage, inset(area, top=14 * stage.unit), costs, across, depth)

    @staticmethod
    def _draw_car(stage: Stage, area: Rect) -> None:
        palette, unit, position = stage.palette, stage.unit, float(stage.observation[0])
        size, at = min(area.width * 0.19, area.height * 0.36), _road(area, position)
        if stage.snapshot.path is not None:
            highest = float(stage.snapshot.path[stage.reached, 0].max(initial=position))
            mark = _road(area, highest)
            stage.dashes(palette.ink, [mark, (mark.x, area.top + 22 * unit)], 1.4 * unit)
            point = min(max(mark.x, area.left + 90 * unit), area.right - 12 * unit), area.top + 4 * unit
            stage.text(f"highest {highest:.2f}".replace("-", "–"), point, stage.small, anchor="topright")
        along = _road(area, position + 0.01) - at
        tilt = math.degrees(math.atan2(along.y, along.x))
        stage.put(_car(size, palette, TILT * round(tilt / TILT)), at)
        if (step := stage.snapshot.step) is not None and step.action != 1:
            push = Vector2(size * (step.action - 1), 0).rotate(tilt)
            body, colour = at + Vector2(0, -0.2 * size).rotate(tilt), mix(palette.ink, palette.panel, 0.1)
            stage.arrow(colour, body + push * 0.4, body + push * 0.8, size * 0.07)
        mark_reward(stage, (area.right - 24 * unit, area.bottom - 18 * unit))
