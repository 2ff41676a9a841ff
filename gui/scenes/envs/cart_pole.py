"""CartPole: the cart on its track with the bins drawn in place, four gauges, and a map of angle and spin."""

import math
from functools import partial

import numpy as np
from pygame import Rect, Vector2

from envs.classic.cart_pole import ANGLE_LIMIT, TRACK_LIMIT
from gui.scenes.drawing.painter import Painter, columns, inset, rows
from gui.scenes.drawing.palette import Palette, mix
from gui.scenes.drawing.sprite import Pen, sprite
from gui.scenes.overlays import legend, readouts
from gui.scenes.overlays.gauges import draw_gauges
from gui.scenes.overlays.marks import mark_reward
from gui.scenes.overlays.plane import Plane, draw_path, draw_plane, plane_margins
from gui.scenes.overlays.table_view import TableView
from gui.scenes.scene import Scene
from gui.scenes.stage import Stage
from gui.scenes.view import OVERLAYS

POSITION, SPEED, ANGLE, SPIN = range(4)
MOST_EDGES = 24  # more would be a blur
PANELS, LEAST_WORLD = 136, 120  # heights in units: of the gauges, and of a cart above them with a pole to see


@sprite
def _cart(pen: Pen, palette: Palette) -> None:
    pen.box(mix(palette.agent, "#400010", 0.25), (-0.9, -0.28), (0.9, 0.3), 0.14)
    pen.box(palette.agent, (-0.9, -0.28), (0.9, 0.18), 0.14)
    for x in -0.52, 0.52:
        pen.disc(palette.pick("#27303c", "#d5dce6"), (x, 0.34), 0.23)
        pen.disc(palette.pick("#d5dce6", "#27303c"), (x, 0.34), 0.09)


def _track(area: Rect, position: float, unit: float) -> Vector2:
    return Vector2(area.centerx + position / (1.16 * TRACK_LIMIT) * area.width / 2, area.bottom - 22 * unit)


def _upright(angle: float) -> Vector2:
    return Vector2(math.sin(angle), -math.cos(angle))


class CartPoleScene(Scene):
    overlays = frozenset(OVERLAYS) - {"optimum"}

    def paint(self, stage: Stage) -> None:
        unit, variables = stage.unit, self.spec.variables
        area, below = legend.make_room(stage)
        strip = inset(area, top=area.height - readouts.HEIGHT * unit)
        area = inset(area, bottom=(readouts.HEIGHT + 4) * unit)
        panels = max(PANELS * unit, area.height * 0.46)
        if area.height - panels < LEAST_WORLD * unit and area.width > 520 * unit:
            world, left, right = columns(area, (1.7, 1.9, 1.5), 8 * unit)
        else:
            world, middle = rows(area, (max(1, area.height - panels), panels), 8 * unit)
            left, right = columns(middle, (1, 1), 6 * unit)
        has_bins = stage.snapshot.tabular
        stage.backdrop(f"world {has_bins}", world, partial(self._draw_track, has_bins=has_bins))
        if stage.view.show_agent:
            self._draw_cart(stage, world)
        draw_gauges(stage, left, variables)
        plane = Plane(variables, ANGLE, SPIN, stage.step.state if stage.step else stage.state)
        table = TableView(stage, self.legal, plane.states)
        chart = draw_plane(table, plane, plane_margins(stage, right), "map", table.map_colours)
        chart.arrows(("left", "right"))
        chart.mark()
        draw_path(chart, plane)
        title = "box {:,}".format if stage.snapshot.tabular else self.spec.state_name
        readouts.draw_readouts(stage, strip, self.legal, self.spec.actions, title, variables)
        legend.draw_legend(table, below, self.spec.actions if table.tinted else ())

    def _edges(self, axis: int) -> list[float]:
        variable = self.spec.variables[axis]
        edges = [edge for edge in variable.edges or () if abs(edge) < (variable.limit or math.inf)]
        return edges if len(edges) <= MOST_EDGES else []

    def _draw_track(self, painter: Painter, area: Rect, has_bins: bool) -> None:
        palette, unit = painter.palette, painter.unit
        rail = _track(area, 0, unit).y
        painter.gradient(palette.pick("#d9ecfb", "#17263a"), palette.pick("#f6fafe", "#27384e"), area)
        painter.box(palette.pick("#dde3ea", "#303a48"), inset(area, top=rail - area.top))
        painter.box(palette.pick("#5d6a7a", "#94a2b5"), Rect(area.left, rail, area.width, 3 * unit))
        for edge in self._edges(POSITION) * has_bins:
            at = _track(area, edge, unit)
            painter.line(palette.accent, [at + Vector2(0, 3 * unit), at + Vector2(0, 18 * unit)], 1.6 * unit)
        for side in -1, 1:
            at = _track(area, side * TRACK_LIMIT, unit)
            painter.dashes(palette.bad, [at, at - (0, area.height * 0.3)], 2 * unit)
            label = f"{side * TRACK_LIMIT:+} m".replace("-", "–")
            x = min(max(at.x, area.left + 28 * unit), area.right - 28 * unit)
            painter.text(label, (x, at.y + 12 * unit), painter.small, palette.bad, True)

    def _draw_cart(self, stage: Stage, area: Rect) -> None:
        palette, unit, seen = stage.palette, stage.unit, stage.observation
        size = max(2.0, min(area.height * 0.4, max(area.width * 0.14, 46 * unit)))
        base = _track(area, seen[POSITION], unit) - (0, 0.285 * size)
        pivot = base - (0, 0.1 * size)
        is_narrow = area.width < 340 * unit  # then the pole stays below the words in the corners
        length = max(1.0, pivot.y - area.top - (54 if is_narrow else 20) * unit)
        if stage.snapshot.tabular:
            self._draw_fan(stage, pivot, length + 10 * unit)
        self._draw_limits(stage, pivot, length + 10 * unit)
        tip, fallen = pivot + _upright(seen[ANGLE]) * length, abs(seen[ANGLE]) > ANGLE_LIMIT
        stage.put(_cart(size, palette), base)
        stage.line(palette.bad if fallen else palette.pick("#9a6630", "#e0b47c"), [pivot, tip], size * 0.085)
        stage.disc(palette.ink, pivot, size * 0.07)
        stage.disc(palette.panel, pivot, size * 0.03)
        at = area.left + 10 * unit, area.top + 6 * unit
        if stage.snapshot.tabular:
            box = stage.text(f"box {stage.state:,}", at, stage.normal * 1.25, bold=True, anchor="topleft")
            at = box.bottomleft
        if (step := stage.snapshot.step) is not None:
            stage.note(f"step {step.episode_step:,}", at, "topleft")
            push = Vector2(size if step.action else -size, 0)
            stage.arrow(palette.ink, base - push * 1.05, base - push * 0.5, size * 0.085)
        mark_reward(stage, (area.right - 28 * unit, area.top + 18 * unit))

    def _draw_fan(self, stage: Stage, pivot: Vector2, length: float) -> None:
        """The angle's bins, which travel with the cart."""
        palette, variable = stage.palette, self.spec.variables[ANGLE]
        current = int(np.unravel_index(stage.state, self.spec.shape)[ANGLE])
        edges = (-ANGLE_LIMIT, *(variable.edges or ()), ANGLE_LIMIT)
        low, high = np.clip(edges[current : current + 2], -ANGLE_LIMIT, ANGLE_LIMIT)
        glow = mix(palette.pick("#e8f3fc", "#1f2f44"), palette.accent, 0.35)
        stage.shape(glow, [pivot, *(pivot + _upright(angle) * length for angle in np.linspace(low, high, 4))])
        for edge in self._edges(ANGLE):
            stage.line(mix(glow, palette.accent, 0.5), [pivot, pivot + _upright(edge) * length], stage.unit)

    @staticmethod
    def _draw_limits(stage: Stage, pivot: Vector2, length: float) -> None:
        palette = stage.palette
        for side, anchor in (-1, "topright"), (1, "topleft"):
            end = pivot + _upright(side * ANGLE_LIMIT) * length
            stage.dashes(palette.bad, [pivot, end], 1.6 * stage.unit)
            stage.text("12°", end + Vector2(4 * side * stage.unit, 0), stage.small, palette.bad, True, anchor)
