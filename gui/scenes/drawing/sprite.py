"""Small pictures, drawn large and shrunk, which makes every edge smooth."""

import math
from collections.abc import Callable, Iterable
from functools import lru_cache, wraps
from typing import Any

import numpy as np
import pygame

Point = tuple[float, float]
CLEAR = "#00000000"


class Pen:
    """Draws from −1 to 1 each way. A colour with alpha replaces what is under it, so CLEAR erases."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._half = size * (4 if size < 160 else 2) / 2
        self._sheet = pygame.Surface((2 * self._half, 2 * self._half), pygame.SRCALPHA)
        self.turn = 0.0  # radians, clockwise

    def _at(self, point: Point) -> Point:
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        x, y = point[0] * cos - point[1] * sin, point[0] * sin + point[1] * cos
        return (x + 1) * self._half - 0.5, (y + 1) * self._half - 0.5

    @staticmethod
    def _ink(colour: str) -> pygame.Color:
        return pygame.Color(colour).premul_alpha()  # or shrinking would darken the edges

    def shape(self, colour: str, points: Iterable[Point]) -> None:
        pygame.draw.polygon(self._sheet, self._ink(colour), [self._at(point) for point in points])

    def disc(self, colour: str, centre: Point, radius: float) -> None:
        x, y = self._at(centre)
        pygame.draw.circle(self._sheet, self._ink(colour), (x + 1, y + 1), radius * self._half)

    def box(self, colour: str, corner: Point, opposite: Point, radius: float = 0.0) -> None:
        (left, right), (top, bottom) = map(sorted, zip(self._at(corner), self._at(opposite), strict=True))
        rect = round(left + 0.5), round(top + 0.5), round(right - left), round(bottom - top)
        pygame.draw.rect(self._sheet, self._ink(colour), rect, border_radius=round(radius * self._half))

    def stroke(self, colour: str, points: Iterable[Point], width: float) -> None:
        last = None
        for point in map(pygame.Vector2, points):
            self.disc(colour, (point.x, point.y), width / 2)
            if last is not None and point != last:
                side = (point - last).normalize().rotate(90) * width / 2
                self.shape(
                    colour, [(c.x, c.y) for c in (last + side, point + side, point - side, last - side)]
                )
            last = point

    def finish(self) -> pygame.Surface:
        small = pygame.transform.smoothscale(self._sheet, (self.size, self.size))
        colours, alpha = pygame.surfarray.pixels3d(small), pygame.surfarray.pixels_alpha(small)
        colours[:] = np.minimum(colours * (255.0 / np.maximum(alpha, 1))[..., None], 255)
        alpha[alpha > 250] = 255  # shrinking rounds down
        return small


def sprite(draw: Callable[..., None]) -> Callable[..., pygame.Surface]:
    """Turns `draw(pen, *details)` into a cached `picture(size, *details)`."""

    @lru_cache(maxsize=96)
    def cached(size: int, *details: Any) -> pygame.Surface:
        pen = Pen(size)
        draw(pen, *details)
        return pen.finish()

    @wraps(draw)
    def picture(size: float, *details: Any) -> pygame.Surface:
        return cached(max(2, round(size)), *details)

    return picture
