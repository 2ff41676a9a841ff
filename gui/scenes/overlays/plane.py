"""A chart of the states along two variables, with others held where the agent is. Bins are drawn alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pygame
from pygame import Rect

from engine.arrays import Array, Floats
from envs.variables import Variable
from gui.scenes.drawing import symbols
from gui.scenes.drawing.mosaic import spread
from gui.scenes.drawing.painter import inset
from gui.scenes.drawing.palette import mix
from gui.scenes.drawing.text import fitted
from gui.scenes.overlays.chart import MOST_BINS, Chart
from gui.scenes.overlays.table_view import TableView
from gui.scenes.stage import Stage


def bin_position(variable: Variable, values: Floats | float) -> Array:
    """From 0 to 1, along bins that are all as wide."""
    edges = variable.edges
    if edges is None:
        return (np.asarray(values) - variable.first + 0.5) / variable.size
    low, high = variable.shown_range
    return np.asarray(np.interp(values, [low, *edges, high], np.linspace(0, 1, len(edges) + 2)))


class Plane:
    """The states that differ from `through` only in two variables.

    The first grows to the right and the second upwards, unless it is `flipped`.
    """

    def __init__(
        self,
        variables: Sequence[Variable],
        across: int,
        up: int,
        through: int,
        flipped: tuple[bool, bool] = (False, False),
    ) -> None:
        self.flipped = flipped
        self.shape, self.axes = tuple(variable.size for variable in variables), (across, up)
        self.across, self.up = variables[across], variables[up]
        self._held = list(map(int, np.unravel_index(through, self.shape)))
        self.width, self.height = (min(MOST_BINS, self.shape[axis]) for axis in self.axes)
        self._loose: tuple[int, Array] | None = None
        self._lay_out()

    def loosen(self, axis: int, weights: Array) -> None:
        """Do not hold this variable, but show at each place its state of the greatest weight."""
        self._loose = axis, weights.reshape(self.shape).argmax(axis, keepdims=True)
        self._lay_out()

    def _lay_out(self) -> None:
        self.states = self.state_at(
            spread(self.across.size, self.width), spread(self.up.size, self.height)[::-1, None]
        ).ravel()

    def _bin(self, side: int, place: Any) -> Any:
        """The bin at a place along a side, and also the reverse."""
        return self.shape[self.axes[side]] - 1 - place if self.flipped[side] else place

    def share(self, side: int, position: Any) -> Any:
        """How far along a side of the chart a position of its variable lies, both from 0 to 1."""
        return 1 - position if self.flipped[side] else position

    def state_at(self, column: Array | int, row: Array | int) -> Array:
        places: list[Array | int] = list(self._held)
        places[self.axes[0]], places[self.axes[1]] = self._bin(0, column), self._bin(1, row)
        if self._loose:
            axis, heaviest = self._loose
            places[axis] = 0
            places[axis] = heaviest[tuple(places)]
        return np.asarray(np.ravel_multi_index(places, self.shape))

    def locate(self, state: int) -> tuple[int, int]:
        """Its bins across and up, whatever its other variables are."""
        places = np.unravel_index(state, self.shape)
        return self._bin(0, int(places[self.axes[0]])), self._bin(1, int(places[self.axes[1]]))

    def find(self, state: int) -> tuple[int, int] | None:
        place = self.locate(state)
        return place if self.state_at(*place) == state else None


def _edge_label(variable: Variable, index: int) -> str:
    assert variable.edges is not None
    label = f"{round(variable.edges[index] * variable.scale, 9) + 0.0:.3g}".replace("-", "–")
    return label.replace("–0.", "–.") if len(label) > 6 else label  # or an axis would cut it short


def ticks(variable: Variable, room: float, gap: float, letter: float = 0) -> list[tuple[float, str]]:
    """Positions from 0 to 1 with their labels: edges of bins, or a discrete variable's values."""
    few = range(min(3, variable.size - 1))
    longest = (
        max((len(_edge_label(variable, i)) for i in few), default=0)
        if variable.edges
        else max(map(len, variable.names), default=len(str(variable.size)))
    )
    stride = int(np.ceil((gap + letter * longest) * variable.size / room))
    if variable.edges is None:
        return [((i + 0.5) / variable.size, variable.bin_name(i)) for i in range(0, variable.size, stride)]
    middle = (len(variable.edges) - 1) // 2
    return [
        ((i + 1) / variable.size, _edge_label(variable, i))
        for i in range(middle % stride, len(variable.edges), stride)
    ]


def _title(variable: Variable) -> str:
    return f"{variable.label} ({variable.unit.strip()})" if variable.unit else variable.label


def plane_margins(stage: Stage, area: Rect, left: bool = True) -> Rect:
    """The part of an area that its axes leave to the map."""
    return inset(area, 52 * stage.unit * left, 0, 1, 31 * stage.unit)


def draw_plane(
    table: TableView, plane: Plane, rect: Rect, name: str, colours: Array, left: bool = True
) -> Chart:
    """The coloured map with its axes, which lie outside `rect`."""
    stage, unit = table.stage, table.stage.unit
    chart = Chart(table, rect, (plane.across.size, plane.up.size), (plane.width, plane.height), plane.find)
    chart.colour(name, colours)
    chart.on_click(plane.state_at)
    for share, label in ticks(plane.across, rect.width, 8 * unit, 7.4 * unit):
        x = plane.share(0, share) * rect.width
        if min(x, rect.width - x) + 5 * unit >= 3.7 * unit * len(label):  # or it runs into a neighbour's
            stage.note(label, (rect.left + x, rect.bottom + unit), "midtop")
    stage.note(_title(plane.across), (rect.centerx, rect.bottom + 15 * unit), "midtop", rect.width)
    if left:
        reach = rect.left - 14 * unit
        for share, label in ticks(plane.up, rect.height, 16 * unit if plane.up.size < 9 else 30 * unit):
            at = rect.left - 2 * unit, rect.bottom - plane.share(1, share) * rect.height
            reach = min(reach, stage.note(label, at, "midright", 38 * unit).left)
        title = fitted(_title(plane.up), stage.small, stage.palette.muted, False, rect.height)
        stage.put(pygame.transform.rotate(title, 90), (reach, rect.centery), "midright")
    return chart


def draw_path(chart: Chart, plane: Plane, continuous: bool = True) -> None:
    """The agent on the map, and with the trail its way there: by its observations, or else by its bins."""
    stage = chart.stage
    if not stage.view.show_agent:
        return
    shown = stage.reached if stage.shows("trail") else slice(0)
    if continuous and stage.snapshot.path is not None:
        seen = np.vstack([stage.snapshot.path[shown], stage.observation])
        across, up = (
            bin_position(v, seen[:, axis])
            for v, axis in zip((plane.across, plane.up), plane.axes, strict=True)
        )
    else:
        places = np.unravel_index([*stage.snapshot.trail[shown], stage.state], plane.shape)
        across, up = ((places[axis] + 0.5) / plane.shape[axis] for axis in plane.axes)
    points = np.nan_to_num(chart.point(plane.share(0, across), plane.share(1, up))).tolist()
    stage.line(mix(stage.palette.panel, stage.palette.agent, 0.85), points, 2 * stage.unit)
    stage.put(
        symbols.agent((13 if min(chart.cell) > 16 * stage.unit else 9) * stage.unit, stage.palette, (0, 0)),
        points[-1],
    )
