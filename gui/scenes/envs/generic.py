"""Any other environment: its own picture, if it has one, and the table laid out like its world."""

import math

import numpy as np
import pygame
from pygame import Rect, Vector2

from engine.arrays import Array
from envs.generic import GenericEnv
from envs.spec import EnvSpec
from gui.scenes.drawing import symbols
from gui.scenes.drawing.mosaic import spread
from gui.scenes.drawing.painter import columns, inset, rows
from gui.scenes.overlays import legend, readouts
from gui.scenes.overlays.cell_labels import label_cells
from gui.scenes.overlays.chart import MOST_BINS, Chart
from gui.scenes.overlays.marks import mark_reward
from gui.scenes.overlays.plane import Plane, draw_path, draw_plane, plane_margins
from gui.scenes.overlays.table_view import TableView
from gui.scenes.scene import Scene
from gui.scenes.stage import Stage

LONGEST_ROW = 16  # of states in one line; more are wrapped
ROOMY = 34  # units to a cell's side, from which the agent stands in a corner and hides no number
LARGEST_CELL, REWARD_ROOM = 130, 46


class GenericScene(Scene):
    def __init__(self, spec: EnvSpec) -> None:
        super().__init__(spec)
        self.world = spec if isinstance(spec, GenericEnv) else None
        self.variables = self.world.shown_variables if self.world else spec.variables
        self._derived = self.world.derived_axis if self.world else None
        varied = [axis for axis, variable in enumerate(self.variables) if variable.size > 1]
        if len(varied) > 1:
            own = self.world.survey.layout.axes if self.world else None
            self.axes = own if own and set(own) <= set(varied) else (varied[-1], varied[-2])
        if len(varied) > 2:
            self.axis_choices = {axis: self.variables[axis].label for axis in varied}

    def paint(self, stage: Stage) -> None:
        spec, unit = self.spec, stage.unit
        legal = self.legal if stage.snapshot.legal is None else stage.snapshot.legal
        wanted = stage.view.axes
        axes = wanted if wanted and set(wanted) <= self.axis_choices.keys() else self.axes
        area, below = legend.make_room(stage)
        height = (readouts.HEIGHT + 40 * (len(spec.actions) > 4)) * unit
        strip, area = inset(area, top=area.height - height), inset(area, bottom=height + 8 * unit)
        area = self.draw_world(stage, area)
        chart = self._draw_plane(stage, area, legal, axes) if axes else self._draw_list(stage, area, legal)
        readouts.draw_readouts(
            stage, strip, legal, spec.actions, spec.state_name, spec.variables * spec.binned
        )
        mark_reward(stage, (area.right - 24 * unit, area.top + 8 * unit))
        legend.draw_legend(chart.table, below, spec.actions if chart.table.tinted else ())

    def draw_world(self, stage: Stage, area: Rect) -> Rect:
        """Returns what it leaves of the area."""
        if (picture := stage.snapshot.picture) is None or not stage.view.show_agent:
            return area
        place, rest = self.split(stage, area, picture.shape[1] / picture.shape[0])
        self._draw_picture(stage, place, picture)
        return rest

    @staticmethod
    def split(stage: Stage, area: Rect, aspect: float) -> list[Rect]:
        """Into room for a picture of the world, and for the map: whichever way makes the picture larger."""
        ways = (way(area, (1, 1.3), 6 * stage.unit) for way in (columns, rows))
        return max(ways, key=lambda parts: min(parts[0].width, parts[0].height * aspect))

    @staticmethod
    def _draw_picture(stage: Stage, area: Rect, picture: Array) -> None:
        height, width = picture.shape[:2]
        rect = Rect(0, 0, width, height).fit(area)

        def build() -> tuple[Array, tuple[pygame.Surface, Rect]]:
            """The picture is kept too, so that no other can get its id."""
            original = pygame.image.frombytes(picture.tobytes(), (width, height), "RGB")
            return picture, stage.stretch(original, rect, smooth=True)

        stage.surface.blit(*stage.keep("picture", (id(picture), tuple(rect)), build)[1])
        pygame.draw.rect(stage.surface, stage.palette.line, rect, 1)

    @staticmethod
    def _with_square_cells(stage: Stage, area: Rect, width: int, height: int) -> Rect:
        if max(width / height, height / width) > LONGEST_ROW:
            return area
        side = min(area.width / width, area.height / height, LARGEST_CELL * stage.unit)
        return Rect(0, 0, max(1, side * width), max(1, side * height)).move_to(center=area.center)

    def _held(self, state: int, axes: tuple[int, int]) -> str:
        places = np.unravel_index(state, [variable.size for variable in self.variables])
        held = [
            f"{variable.label} {variable.bin_name(int(place))}"
            for axis, (variable, place) in enumerate(zip(self.variables, places, strict=True))
            if axis not in (*axes, self._derived) and variable.size > 1
        ]
        return "Others as now" if len(held) > 3 else f"With {', '.join(held)}" if held else ""

    def _draw_plane(self, stage: Stage, area: Rect, legal: Array, axes: tuple[int, int]) -> Chart:
        leftwards, upwards = self.world.reversals(axes) if self.world else (False, True)
        plane = Plane(self.variables, *axes, stage.state, (leftwards, not upwards))
        if self._derived is not None and self._derived not in axes:
            weights = stage.snapshot.visits.sum(axis=1)
            weights[stage.state] = weights.max() + 1
            plane.loosen(self._derived, weights)
        table = TableView(stage, legal, plane.states)
        rect = plane_margins(stage, inset(area, top=18 * stage.unit))
        is_grid = plane.across.edges is None and plane.up.edges is None
        if is_grid:
            rect = self._with_square_cells(stage, rect, plane.across.size, plane.up.size)
        at = rect.left, rect.top - 18 * stage.unit
        stage.note(
            self._held(stage.state, axes), at, "topleft", area.right - rect.left - REWARD_ROOM * stage.unit
        )
        chart = draw_plane(table, plane, rect, "map", table.map_colours)
        chart.mark()
        if is_grid:
            self._draw_agent(chart, plane)
        else:
            draw_path(chart, plane, continuous=self.spec.binned)
        label_cells(chart, self.spec, self.world.ways(axes) if self.world else ())  # over the agent
        return chart

    def _draw_list(self, stage: Stage, area: Rect, legal: Array) -> Chart:
        """States that differ in one variable only, wrapped like lines of text."""
        count, layout = len(legal), self.world.survey.layout if self.world else None
        in_line = count <= LONGEST_ROW and (count <= 6 or bool(layout and layout.axes))
        width = count if in_line else math.ceil(math.sqrt(count * 1.5))
        height = math.ceil(count / width)
        shown = min(width, MOST_BINS), min(height, MOST_BINS)
        states = np.minimum(
            spread(height, shown[1])[:, None] * width + spread(width, shown[0]), count - 1
        ).ravel()
        table = TableView(stage, legal, states)
        rect = self._with_square_cells(stage, inset(area, top=18 * stage.unit), width, height)
        if count > 1 and not self.spec.state_names:
            title = f"From {self.spec.state_name(0)} to {self.spec.state_name(count - 1)}"
            at = rect.left, rect.top - 18 * stage.unit
            stage.note(title + ", row by row" * (height > 1), at, "topleft", area.right - rect.left)
        chart = Chart(table, rect, (width, height), shown, lambda s: (s % width, height - 1 - s // width))
        chart.colour("map", table.map_colours)
        chart.on_click(lambda column, row: min(count - 1, (height - 1 - row) * width + column))
        label_cells(chart, self.spec, self._ways_in_line() if height == 1 else ())
        if spare := width * height - count:
            left, tall = rect.right - spare * rect.width / width, rect.height / height
            stage.box(stage.palette.panel, Rect(left, rect.bottom - tall, rect.right - left + 2, tall + 2))
        chart.mark()
        self._draw_agent(chart)
        return chart

    def _ways_in_line(self) -> tuple[str, ...]:
        """Only where the layout's one varying variable grows to the right, as the line does."""
        if self.world is None or (axes := self.world.survey.layout.axes) is None:
            return ()
        is_alike = self.variables[axes[0]].size > 1 and not self.world.reversals(axes)[0]
        return self.world.ways() if is_alike else ()

    @staticmethod
    def _draw_agent(chart: Chart, plane: Plane | None = None) -> None:
        stage, side = chart.stage, min(chart.cell)
        if not stage.view.show_agent:
            return
        inward = 0.2 if side >= ROOMY * stage.unit else 0.5

        def spot(state: int) -> Vector2:
            column, row = (plane.locate(state) if plane else chart.find(state)) or (0, 0)
            across, up = (column + inward) / chart.size[0], (row + 1 - inward) / chart.size[1]
            return Vector2(*chart.point(np.array(across), np.array(up)).tolist())

        step = stage.step
        at = spot(step.state).lerp(spot(step.next_state), stage.travelled) if step else spot(stage.state)
        if stage.shows("trail"):
            stage.line(
                stage.palette.agent, [*map(spot, stage.snapshot.trail[stage.reached]), at], 2 * stage.unit
            )
        size = max(9 * stage.unit, min(side * 0.36, 26 * stage.unit))
        stage.put(symbols.agent(round(size), stage.palette, (0, 0)), at)
