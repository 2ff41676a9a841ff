"""Antialiased shapes and text on a surface, in sizes that suit it."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from typing import Any

import pygame
from pygame import Rect, Vector2

from gui.scenes.drawing.palette import Palette
from gui.scenes.drawing.text import fitted

Position = Vector2 | tuple[float, float]
Memory = dict[Hashable, tuple[Any, Any]]
USUAL_PANEL = 560, 430
LEGEND_HEIGHT = 60  # with the margins
LONG_PATH = 60  # points, beyond which a line is drawn in one go


def corners(rect: Rect | pygame.FRect) -> list[Vector2]:
    return [Vector2(spot) for spot in (rect.topleft, rect.topright, rect.bottomright, rect.bottomleft)]


def inset(rect: Rect, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> Rect:
    """Never empty, however small the panel."""
    size = max(1, rect.width - left - right), max(1, rect.height - top - bottom)
    return Rect((rect.left + left, rect.top + top), size)


def columns(rect: Rect, shares: Sequence[float], gap: float) -> list[Rect]:
    room, left, parts = rect.width - gap * (len(shares) - 1), float(rect.left), []
    for share in shares:
        width = room * share / sum(shares)
        parts.append(Rect(round(left), rect.top, max(1, round(left + width) - round(left)), rect.height))
        left += width + gap
    return parts


def rows(rect: Rect, shares: Sequence[float], gap: float) -> list[Rect]:
    turned = columns(Rect(rect.top, rect.left, rect.height, rect.width), shares, gap)
    return [Rect(part.top, part.left, part.height, part.width) for part in turned]


@lru_cache(maxsize=128)
def _disc(colour: str, radius: int) -> pygame.Surface:
    """With a pixel to spare all round. Copying it is several times quicker than drawing it."""
    disc = pygame.Surface((2 * radius + 3, 2 * radius + 3), pygame.SRCALPHA)
    disc.fill((*pygame.Color(colour)[:3], 0))
    pygame.draw.aacircle(disc, colour, (radius + 1, radius + 1), radius)
    return disc


def unit_for(surface: pygame.Surface, scale: float, aspect: float = 1.0) -> float:
    """It grows with the surface, and with `scale` while there is room. A flat picture needs less height."""
    width, height = USUAL_PANEL
    needed = min(height, width / aspect + LEGEND_HEIGHT) if aspect > 2 else height
    fit, room = (min(surface.width / width, surface.height / each) for each in (height, needed))
    return min(max(scale, fit), 1.4 * room)


class Painter:
    """`unit` is one pixel of a usual panel, by which text and lines are measured."""

    def __init__(
        self, surface: pygame.Surface, palette: Palette, scale: float, memory: Memory, unit: float = 0
    ) -> None:
        self.surface, self.palette, self.scale, self._memory = surface, palette, scale, memory
        self.unit = unit or unit_for(surface, scale)
        self.small, self.normal = 12 * self.unit, 14 * self.unit  # sizes of text
        self.bounds = surface.get_rect()  # of the picture, which reaches past the surface under zoom
        self.area = inset(self.bounds, *[8 * self.unit] * 4)
        self._corner = 0, 0

    def enlarge(self, bounds: Rect) -> None:
        """Draw all as if the surface lay there. Only what is `seen` may be made into a layer."""
        factor, self.bounds, self._corner = bounds.width / self.bounds.width, bounds, bounds.topleft
        self.unit, self.scale = self.unit * factor, self.scale * factor
        self.small, self.normal = self.small * factor, self.normal * factor
        self.area = inset(bounds, *[8 * self.unit] * 4)

    def seen(self, rect: Rect) -> Rect:
        return rect.clip(self.surface.get_clip())

    @contextmanager
    def through(self, window: Rect, picture: Rect) -> Iterator[None]:
        """Of a picture that is larger than the window, draw only what the window shows."""
        bounds = self.bounds
        if not window.contains(picture):
            self.surface.set_clip(window)
            self.bounds = picture.union(window)
        yield
        self.surface.set_clip(None)
        self.bounds = bounds

    def stretch(self, picture: pygame.Surface, rect: Rect, smooth: bool) -> tuple[pygame.Surface, Rect]:
        """As much of the picture as is seen when it fills `rect`, and where that goes."""
        seen, (across, down) = self.seen(rect), Vector2(rect.size).elementwise() / Vector2(picture.size)
        part = picture.get_rect()
        if seen != rect:
            corner = (seen.left - rect.left) // across, (seen.top - rect.top) // down
            part = part.clip(*corner, seen.width // across + 2, seen.height // down + 2)
        place = Rect(
            rect.left + part.left * across,
            rect.top + part.top * down,
            round(part.width * across),
            round(part.height * down),
        )
        scale = pygame.transform.smoothscale if smooth else pygame.transform.scale
        return scale(picture.subsurface(part), place.size), place

    def keep[T](self, name: Hashable, key: Any, build: Callable[[], T]) -> T:
        """What `build` made last time under this name, unless the key, palette or zoom has changed."""
        key = key, self.palette, self.unit, self._corner
        if name not in self._memory or self._memory[name][0] != key:
            self._memory[name] = key, build()
        return self._memory[name][1]

    def backdrop(self, name: str, rect: Rect, draw: Callable[[Painter, Rect], None]) -> None:
        """Scenery with rounded corners. It is drawn only once, so at twice the size for smoothness."""
        if not (seen := self.seen(rect)):
            return
        whole = Rect(2 * (rect.left - seen.left), 2 * (rect.top - seen.top), 2 * rect.width, 2 * rect.height)

        def build() -> pygame.Surface:
            large = pygame.Surface((2 * seen.width, 2 * seen.height), pygame.SRCALPHA)
            painter = Painter(large, self.palette, 2 * self.scale, {}, 2 * self.unit)
            painter.bounds = whole
            draw(painter, whole)
            frame = pygame.Surface(large.size, pygame.SRCALPHA)
            frame.fill(self.palette.panel)
            pygame.draw.rect(frame, 0, whole, border_radius=round(8 * painter.unit))
            large.blit(frame)
            picture = pygame.Surface(seen.size, pygame.SRCALPHA)
            picture.fill(self.palette.panel)
            picture.blit(pygame.transform.smoothscale(large, seen.size))
            picture.set_alpha(None)
            return picture

        self.surface.blit(self.keep(name, tuple(whole), build), seen)

    def put(self, picture: pygame.Surface, at: Position, anchor: str = "center") -> Rect:
        rect = picture.get_rect(**{anchor: (round(at[0]), round(at[1]))})
        self.surface.blit(picture, rect)
        return rect

    def text(
        self,
        text: str,
        at: Position,
        size: float = 0,
        colour: str = "",
        bold: bool = False,
        anchor: str = "center",
        width: float = math.inf,
    ) -> Rect:
        return self.put(
            fitted(text, size or self.normal, colour or self.palette.ink, bold, width), at, anchor
        )

    def note(self, text: str, at: Position, anchor: str = "center", width: float = math.inf) -> Rect:
        return self.text(text, at, self.small, self.palette.muted, False, anchor, width)

    def pill(self, text: str, at: Position, colour: str, size: float = 0) -> Rect:
        """A label that can be read on any background, and stays inside the surface."""
        line = fitted(text, size or self.normal, self.palette.panel, True, self.bounds.width)
        rect = line.get_rect(center=(at[0], at[1])).inflate(line.height * 0.6, line.height * 0.1)
        rect.width = max(rect.width, rect.height)
        rect.clamp_ip(self.bounds.inflate(-4, -4))
        halo = 2 * round(1.5 * self.unit)
        self.box(self.palette.panel, rect.inflate(halo, halo), rect.height)
        self.box(colour, rect, rect.height)
        self.put(line, rect.center)
        return rect

    def disc(self, colour: str, centre: Position, radius: float, width: float = 0) -> None:
        pygame.draw.aacircle(self.surface, colour, centre, max(1, radius), math.ceil(width))

    def box(self, colour: str, rect: Rect, radius: float = 0) -> None:
        r = int(min(radius, (min(rect.size) - 1) / 2))
        if r < 2:
            pygame.draw.rect(self.surface, colour, rect)
            return
        disc, left, top, right, bottom = _disc(colour, r), rect.left, rect.top, rect.right, rect.bottom
        spots = [(x, y) for x in (left - 1, right - 2 * r - 2) for y in (top - 1, bottom - 2 * r - 2)]
        self.surface.fblits([(disc, spot) for spot in spots])
        for part in rect.inflate(-2 * r, 0), rect.inflate(0, -2 * r):
            self.surface.fill(colour, part.clip(self.surface.get_rect()))

    def shape(self, colour: str, points: Sequence[Position]) -> None:
        whole = [(round(x), round(y)) for x, y in points]
        pygame.draw.aalines(self.surface, colour, True, whole)
        pygame.draw.polygon(self.surface, colour, whole)

    def line(self, colour: str, points: Sequence[Position], width: float) -> None:
        if len(points) < 2:
            return
        if width < 1.5:
            pygame.draw.aalines(self.surface, colour, False, points)
        elif len(points) > LONG_PATH:
            pygame.draw.lines(self.surface, colour, False, points, round(width))
        else:
            for start, end in pairwise(points):
                pygame.draw.aaline(self.surface, colour, start, end, round(width))
            if width >= 2.5:
                for point in points:
                    pygame.draw.aacircle(self.surface, colour, point, (round(width) - 1) / 2)

    def dashes(self, colour: str, points: Sequence[Position], width: float) -> None:
        for start, end in pairwise(map(Vector2, points)):
            count = 2 * min(40, round(start.distance_to(end) / (4 * max(width, 2)))) + 1
            for i in range(0, count, 2):
                ends = start.lerp(end, i / count), start.lerp(end, (i + 1) / count)
                pygame.draw.aaline(self.surface, colour, *ends, max(1, round(width)))

    def outline(self, colour: str, points: Sequence[Position], width: float, dashed: bool = False) -> None:
        """With a halo, so that it stands out from any colour of value."""
        closed = [*points, points[0]]
        self.line(self.palette.panel, closed, width + 2 * max(1, width / 3))
        (self.dashes if dashed else self.line)(colour, closed, width)

    def arrow(self, colour: str, start: Position, end: Position, width: float, dashed: bool = False) -> None:
        start, end = Vector2(start), Vector2(end)
        if (length := start.distance_to(end)) < 1:
            return
        along, head = (end - start) / length, min(length, 3.2 * width)
        neck, side = end - along * head, along.rotate(90) * head * 0.6
        point = [end, neck + side, neck - side]
        halo = max(2, width * 0.6)
        self.line(self.palette.panel, [start, neck], width + halo)
        self.line(self.palette.panel, [*point, end], halo)
        (self.dashes if dashed else self.line)(colour, [start, neck], width)
        if dashed:
            self.shape(self.palette.panel, point)
            self.line(colour, [*point, end], width / 2)
        else:
            self.shape(colour, point)

    def gradient(self, top: str, bottom: str, rect: Rect) -> None:
        first, last = pygame.Color(top), pygame.Color(bottom)
        seen = self.seen(rect)
        for y in range(seen.top, seen.bottom):
            self.surface.fill(first.lerp(last, (y - rect.top) / rect.height), (seen.left, y, seen.width, 1))
