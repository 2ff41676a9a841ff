"""A number over two variables, as a surface seen from above one corner."""

import math
from typing import NamedTuple

import numpy as np
import pygame
from pygame import Rect

from engine.arrays import Array, Floats
from gui.scenes.drawing.mosaic import spread
from gui.scenes.drawing.numerals import short
from gui.scenes.drawing.painter import Painter, inset
from gui.scenes.drawing.palette import mix
from gui.scenes.drawing.ramp import ramp, shade, unpack

MOST_LINES = 24  # to a side; of more, an even sample is drawn
# In shares of the picture, with y upwards: the floor's nearest corner, and the three edges from it.
CORNER, ACROSS, DEPTH, HEIGHT = np.array([(0.0, 0.14), (0.62, -0.14), (0.38, 0.26), (0.0, 0.6)])


class SurfaceAxis(NamedTuple):
    title: str
    first: str  # the labels of its ends
    last: str


def _project(rect: Rect, across: Array | float, depth: Array | float, height: Array | float) -> Floats:
    """The pixels of positions from 0 to 1."""
    parts = zip(np.broadcast_arrays(across, depth, height), (ACROSS, DEPTH, HEIGHT), strict=True)
    shares = CORNER + sum(np.multiply.outer(part, edge) for part, edge in parts)
    return np.asarray(rect.bottomleft + shares * (rect.width, -rect.height))


def _draw_mesh(painter: Painter, rect: Rect, shares: Floats) -> None:
    """From the back, so that nearer patches hide those behind them."""
    deep, wide = shares.shape
    points = _project(rect, np.linspace(0, 1, wide), np.linspace(0, 1, deep)[:, None], shares).tolist()
    middles = (shares[1:, 1:] + shares[1:, :-1] + shares[:-1, 1:] + shares[:-1, :-1]) / 4
    colours = shade(ramp("values", painter.palette), middles).tolist()
    wire = mix(painter.palette.muted, painter.palette.panel, 0.25)
    for row in reversed(range(deep - 1)):
        for column in range(wide - 1):
            patch = [*points[row][column : column + 2], *points[row + 1][column : column + 2][::-1]]
            pygame.draw.polygon(painter.surface, unpack(colours[row][column]), patch)
            pygame.draw.aalines(painter.surface, wire, True, patch)


def draw_surface(
    painter: Painter,
    area: Rect,
    heights: Floats,
    across: SurfaceAxis,
    depth: SurfaceAxis,
    span: tuple[float, float] | None = None,
) -> None:
    """`heights` has a row for each place in depth, the nearest first. `span` is its floor and ceiling."""
    unit, finite = painter.unit, heights[np.isfinite(heights)]
    low, high = span or (float(finite.min(initial=0.0)), float(finite.max(initial=0.0)))
    high = high if low < high else low + 1
    rect = inset(area, 30 * unit, 2 * unit, 16 * unit, 16 * unit)

    def at(x: float, y: float, z: float = 0, right: float = 0, down: float = 0) -> tuple[float, float]:
        left, top = _project(rect, x, y, z).tolist()
        return left + right * unit, top + down * unit

    floor = [at(0, 0), at(1, 0), at(1, 1), at(0, 1)]
    painter.shape(mix(painter.palette.panel, painter.palette.muted, 0.1), floor)
    painter.line(painter.palette.muted, [at(0, 0, 1), *floor[:3]], 1)
    sample = np.ix_(*(spread(size, max(2, min(size, MOST_LINES))) for size in heights.shape))
    _draw_mesh(painter, rect, np.nan_to_num((heights[sample] - low) / (high - low)).clip(0, 1))
    for share, value in (0, low), (1, high):
        painter.note(short(value), at(0, 0, share, -2, -3), "midright", 30 * unit)
    painter.note(across.first, at(0, 0, 0, 2, 2), "midtop")
    painter.note(across.last, at(1, 0, 0, -2, 1), "topright")
    painter.note(across.title, at(0.42, 0, 0, 0, 6), "midtop", max(0.62 * rect.width - 22 * unit, 34 * unit))
    painter.note(depth.first, at(1, 0, 0, 4, -2), "topleft")
    painter.note(depth.last, at(1, 1, 0, 2, 0), "midtop" if len(depth.last) > 2 else "topleft")
    painter.note(depth.title, at(1, 0.5, 0, 2, 1), "topleft", math.ceil(0.19 * rect.width + 22 * unit))
