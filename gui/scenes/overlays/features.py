"""A linear function's features around the agent: the tilings, and how far one update there reaches."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pygame
from pygame import Rect

from agents.values.fourier import Waves
from agents.values.tiles import Tilings
from engine.arrays import Floats
from envs.variables import Variable
from gui.scenes.drawing import symbols
from gui.scenes.drawing.numerals import difference
from gui.scenes.drawing.painter import inset, rows
from gui.scenes.drawing.palette import mix
from gui.scenes.drawing.ramp import blend, pack
from gui.scenes.drawing.text import fitted
from gui.scenes.stage import Stage

SHARE = 0.27  # of the scene's width
ZERO = 0.25  # of the height of a curve's frame, for an update can also move values the other way
MOST_PATCHES, MOST_COSINES = 64, 100_000  # to a side of a map, and in all of it
MOST_GRIDS, MOST_LINES, MOST_OUTLINES = 3, 40, 16  # more would be a blur
Span = tuple[Floats, Floats]  # a map's lowest and highest value of each variable


def _range_text(variable: Variable, low: float, high: float) -> str:
    ends = (math.ceil(low), math.floor(high)) if variable.edges is None else map(variable.shown, (low, high))
    return "{} {} to {}".format(variable.label, *ends)


class FeaturePanel:
    """Along one or two `axes`. Any other variables are held where the agent is."""

    def __init__(
        self, stage: Stage, basis: Tilings | Waves, variables: Sequence[Variable], axes: tuple[int, ...]
    ) -> None:
        seen = stage.snapshot.generalisation
        assert seen is not None
        self.stage, self.basis, self.variables, self.axes = stage, basis, variables, axes
        self.origin = np.nan_to_num(seen.inputs[0 if stage.step else 1]).clip(basis.low, basis.high)
        self.downwards = len(axes) > 1 and variables[axes[1]].edges is None  # as a map's rows count
        self.change = seen.change if stage.phase == "learn" else None
        self.colour = stage.palette.accent if self.change is None else stage.palette.old

    def draw(self, area: Rect) -> None:
        basis, whole = self.basis, (self.basis.low, self.basis.high)
        top, bottom = rows(area, (1, 1), 6 * self.stage.unit)
        moved = "Update's reach" if self.change is None else f"How {difference(self.change)} spreads"
        if isinstance(basis, Waves):
            self._draw_reach(self._frame(top, moved, whole), whole)
            return
        title = f"{basis.tilings} tilings" if basis.tilings > 1 else "Groups"
        rect = self._frame(top, title, whole)
        if len(self.axes) == 1:
            self._draw_rows(rect, basis)
        else:
            self._shade(rect, whole, MOST_PATCHES)
            self._draw_grids(rect, basis)
            self._draw_origin(rect, whole)
        corners = self._active_tiles(basis)
        margin = 0.15 * (basis.high - basis.low) / basis.tiles
        near = (corners[0].min(axis=0) - margin).clip(*whole), (corners[1].max(axis=0) + margin).clip(*whole)
        self._draw_reach(self._frame(bottom, moved, near), near)

    def _frame(self, area: Rect, title: str, span: Span) -> Rect:
        stage, unit = self.stage, self.stage.unit
        stage.text(title, area.topleft, stage.small, bold=True, anchor="topleft", width=area.width)
        rect = inset(area, 0, 17 * unit, 1, 15 * unit * len(self.axes))
        for line, (axis, arrow) in enumerate(zip(self.axes, "→↓" if self.downwards else "→↑", strict=False)):
            text = f"{arrow} {_range_text(self.variables[axis], span[0][axis], span[1][axis])}"
            if fitted(text, 0.75 * stage.small, stage.palette.muted, False, math.inf).width > area.width:
                text = f"{arrow} {self.variables[axis].label}"
            stage.note(text, (rect.left, rect.bottom + (1 + 15 * line) * unit), "topleft", area.width)
        pygame.draw.rect(stage.surface, stage.palette.line, rect.inflate(2, 2), 1)
        return rect

    def _pixel(self, rect: Rect, span: Span, point: Floats) -> tuple[float, float]:
        shares = ((point - span[0]) / (span[1] - span[0])).clip(0, 1)
        up = shares[self.axes[1]] if len(self.axes) > 1 else ZERO
        return rect.left + shares[self.axes[0]] * rect.width, self._level(rect, up)

    def _level(self, rect: Rect, share: Any) -> Any:
        return rect.top + share * rect.height if self.downwards else rect.bottom - share * rect.height

    def _active_tiles(self, basis: Tilings) -> Span:
        """[tiling, variable]: their lower and upper corners, within the range."""
        width = (basis.high - basis.low) / basis.tiles
        lower = basis.low + (basis.places(self.origin) - basis.shifts / basis.tilings) * width
        return lower.clip(basis.low, basis.high), (lower + width).clip(basis.low, basis.high)

    def _reach(self, span: Span, side: int) -> Floats:
        """On an even grid, the top row first."""
        points = np.tile(self.origin, (side if len(self.axes) > 1 else 1, side, 1))
        shares = (np.arange(side) + 0.5) / side
        for axis, along in zip(
            self.axes, (shares, shares[:: 1 if self.downwards else -1, None]), strict=False
        ):
            points[..., axis] = span[0][axis] + along * (span[1][axis] - span[0][axis])
        return np.asarray(self.basis.reach(self.origin, points) / self.basis.reach(self.origin, self.origin))

    def _shade(self, rect: Rect, span: Span, side: int) -> None:
        """Where the values move the other way, in grey."""
        reach, palette = self._reach(span, side).clip(-1, 1), self.stage.palette
        pixels = blend(np.full(reach.shape, pack(palette.panel), np.uint32), self.colour, 0.7 * reach.clip(0))
        pixels = blend(pixels, palette.muted, (-reach).clip(0))
        picture = pygame.image.frombytes(pixels.tobytes(), reach.shape[::-1], "BGRA")
        self.stage.surface.blit(*self.stage.stretch(picture, rect, smooth=isinstance(self.basis, Waves)))

    def _tint(self, tiling: int) -> str:
        return self.stage.palette.series[tiling % len(self.stage.palette.series)]

    def _draw_grids(self, rect: Rect, basis: Tilings) -> None:
        if basis.tiles > MOST_LINES:
            return
        for tiling in reversed(range(min(basis.tilings, MOST_GRIDS))):
            colour = mix(self.stage.palette.panel, self._tint(tiling), 0.25 if tiling else 0.6)
            across, up = (self._edges(basis, tiling, axis) for axis in self.axes)
            for x in (rect.left + across * rect.width).tolist():
                pygame.draw.line(self.stage.surface, colour, (x, rect.top), (x, rect.bottom - 1))
            for y in self._level(rect, up).tolist():
                pygame.draw.line(self.stage.surface, colour, (rect.left, y), (rect.right - 1, y))

    @staticmethod
    def _edges(basis: Tilings, tiling: int, axis: int) -> Floats:
        """From 0 to 1 across the range."""
        edges = (np.arange(1, basis.tiles + 1) - basis.shifts[tiling, axis] / basis.tilings) / basis.tiles
        return np.asarray(edges[edges < 1])

    def _draw_rows(self, rect: Rect, basis: Tilings) -> None:
        """Of one variable: a tiling to a row."""
        whole, (lower, upper) = (basis.low, basis.high), self._active_tiles(basis)
        for tiling, row in enumerate(rows(rect, [1] * basis.tilings, 1)):
            left, right = (self._pixel(row, whole, corner[tiling])[0] for corner in (lower, upper))
            self.stage.box(self.colour, Rect(left, row.top, max(1, right - left), row.height))
            edges = self._edges(basis, tiling, self.axes[0])
            for x in (row.left + edges * row.width).tolist() if basis.tiles <= MOST_LINES else ():
                pygame.draw.line(
                    self.stage.surface, self.stage.palette.muted, (x, row.top), (x, row.bottom - 1)
                )

    def _draw_reach(self, rect: Rect, span: Span) -> None:
        basis, side = self.basis, MOST_PATCHES
        if isinstance(basis, Waves):
            affordable = MOST_COSINES / (basis.order + 1) ** len(basis.low)
            side = max(8, min(side, math.floor(affordable ** (1 / len(self.axes)))))
        if len(self.axes) == 1:
            heights = rect.bottom - (ZERO + 0.7 * self._reach(span, side)[0]).clip(0, 1) * rect.height
            xs, zero = np.linspace(rect.left, rect.right, side), rect.bottom - ZERO * rect.height
            self.stage.line(self.stage.palette.line, [(rect.left, zero), (rect.right, zero)], 1)
            self.stage.line(self.colour, np.stack([xs, heights], axis=1).tolist(), 2 * self.stage.unit)
        else:
            self._shade(rect, span, side)
            if isinstance(basis, Tilings) and basis.tilings <= MOST_OUTLINES:
                for tiling, corners in enumerate(zip(*self._active_tiles(basis), strict=True)):
                    (left, bottom), (right, top) = (self._pixel(rect, span, corner) for corner in corners)
                    outline = Rect(left, min(top, bottom), right - left, abs(bottom - top))
                    pygame.draw.rect(
                        self.stage.surface, self._tint(tiling), outline, math.ceil(self.stage.unit)
                    )
        self._draw_origin(rect, span)

    def _draw_origin(self, rect: Rect, span: Span) -> None:
        stage = self.stage
        stage.put(symbols.agent(9 * stage.unit, stage.palette, (0, 0)), self._pixel(rect, span, self.origin))


def make_room_for_features(stage: Stage, variables: Sequence[Variable], axes: tuple[int, ...]) -> None:
    """Draw them at the right, if there are any to draw, and leave the rest of the stage's area."""
    seen = stage.snapshot.generalisation
    if seen is not None and isinstance(seen.basis, Tilings | Waves) and stage.view.show_agent:
        width = SHARE * stage.area.width
        FeaturePanel(stage, seen.basis, variables, axes).draw(inset(stage.area, stage.area.width - width))
        stage.area = inset(stage.area, right=width + 12 * stage.unit)
