"""Any other environment: Gymnasium's picture, if it has one, and the table as a heat map."""

import math

import numpy as np
import pygame
from pygame import Rect

from engine.arrays import Array
from gui.scenes.drawing import symbols
from gui.scenes.drawing.mosaic import spread
from gui.scenes.drawing.painter import columns, inset
from gui.scenes.drawing.text import fitted
from gui.scenes.overlays import legend, readouts
from gui.scenes.overlays.chart import MOST_BINS, Chart
from gui.scenes.overlays.marks import mark_reward
from gui.scenes.overlays.plane import Plane, draw_path, draw_plane, plane_margins
from gui.scenes.overlays.table_view import TableView
from gui.scenes.scene import Scene
from gui.scenes.stage import Stage
from gui.scenes.view import OVERLAYS


class GenericScene(Scene):
    overlays = frozenset(OVERLAYS) - {"optimum"}

    def paint(self, stage: Stage) -> None:
        spec, unit = self.spec, stage.unit
        area, below = legend.make_room(stage)
        strip = inset(area, top=area.height - readouts.HEIGHT * unit)
        area = inset(area, bottom=(readouts.HEIGHT + 8) * unit)
        if stage.snapshot.picture is not None and stage.view.show_agent:
            left, area = columns(area, (1, 1.1), 10 * unit)
            self._draw_picture(stage, left, stage.snapshot.picture)
        varied = [axis for axis, size in enumerate(spec.shape) if size > 1]
        chart = self._draw_plane(stage, area, varied) if len(varied) > 1 else self._draw_list(stage, area)
        readouts.draw_readouts(stage, strip, self.legal, spec.actions, lambda state: f"state {state:,}")
        mark_reward(stage, (area.right - 24 * unit, area.top + 8 * unit))
        legend.draw_legend(chart.table, below, spec.actions if chart.table.tinted else ())

    @staticmethod
    def _draw_picture(stage: Stage, area: Rect, picture: Array) -> None:
        height, width = picture.shape[:2]
        rect = Rect(0, 0, width, height).fit(area)

        def build() -> tuple[Array, pygame.Surface]:
            """The picture is kept too, so that no other can get its id."""
            original = pygame.image.frombytes(picture.tobytes(), (width, height), "RGB")
            return picture, pygame.transform.smoothscale(original, rect.size)

        stage.surface.blit(stage.keep("picture", (id(picture), rect.size), build)[1], rect)
        pygame.draw.rect(stage.surface, stage.palette.line, rect, 1)

    def _draw_plane(self, stage: Stage, area: Rect, varied: list[int]) -> Chart:
        across, up = sorted(sorted(varied, key=lambda axis: (self.spec.shape[axis], axis))[-2:])
        plane = Plane(self.spec.variables, across, up, stage.state)
        table = TableView(stage, self.legal, plane.states)
        rect = plane_margins(stage, inset(area, top=18 * stage.unit))
        title = "The rest held as now" if len(varied) > 2 else "Every state"
        stage.note(title, (rect.left, area.top), "topleft", rect.width)
        chart = draw_plane(table, plane, rect, "map", table.map_colours)
        self._number_actions(chart)
        chart.mark()
        draw_path(chart, plane, continuous=self.spec.binned)
        return chart

    def _draw_list(self, stage: Stage, area: Rect) -> Chart:
        """States that differ in one variable only, wrapped like lines of text."""
        count = len(self.legal)
        width = min(count, math.ceil(math.sqrt(count * 1.5)))
        height = math.ceil(count / width)
        shown = min(width, MOST_BINS), min(height, MOST_BINS)
        states = np.minimum(
            spread(height, shown[1])[:, None] * width + spread(width, shown[0]), count - 1
        ).ravel()
        table = TableView(stage, self.legal, states)
        stage.note(f"States 0 to {count - 1:,}, row by row", area.topleft, "topleft", area.width)
        rect = inset(area, top=18 * stage.unit)
        chart = Chart(table, rect, (width, height), shown, lambda s: (s % width, height - 1 - s // width))
        chart.colour("map", table.map_colours)
        chart.on_click(lambda column, row: min(count - 1, (height - 1 - row) * width + column))
        self._number_actions(chart)
        if spare := width * height - count:
            left, tall = rect.right - spare * rect.width / width, rect.height / height
            stage.box(stage.palette.panel, Rect(left, rect.bottom - tall, rect.right - left + 2, tall + 2))
        chart.mark()
        if stage.view.show_agent:
            visited = [*stage.snapshot.trail[stage.reached][-30:]] if stage.shows("trail") else []
            for state, size in [*((state, 7) for state in visited), (stage.state, 16)]:
                if points := chart.square(state):
                    at = points[0].lerp(points[2], 0.25)
                    stage.put(symbols.agent(size * stage.unit, stage.palette, (0, 0)), at)
        return chart

    @staticmethod
    def _number_actions(chart: Chart) -> None:
        """The policy, as the numbers of each state's best actions."""
        table, stage = chart.table, chart.stage
        size = min(min(chart.cell) * 0.62, stage.normal)
        if size < 8 * stage.unit or not stage.shows("policy"):
            return
        for at, chosen in zip(
            chart.centres()[table.known].tolist(), table.chosen.T[table.known], strict=True
        ):
            text = " ".join(map(str, np.flatnonzero(chosen)[:4].tolist()))  # "0,2" would read as a value
            stage.put(fitted(text, size, stage.palette.ink, False, chart.cell.x), at)
