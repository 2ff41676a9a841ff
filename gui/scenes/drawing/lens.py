"""Zoom and pan: which part of a picture is seen, and where that puts the whole of it."""

from dataclasses import dataclass
from typing import NamedTuple

from pygame import FRect, Rect, Vector2


class Lens(NamedTuple):
    zoom: float = 1.0
    x: float = 0.5  # the point that is seen in the middle, in shares of the picture
    y: float = 0.5


@dataclass(frozen=True)
class Viewport:
    rect: Rect  # through which the picture is seen
    whole: FRect  # where the picture lies without zoom
    most: float  # zoom
    cell: float = 0  # pixels of a cell without zoom, if the picture is of cells. Zoomed, they are whole

    def _size(self, zoom: float) -> Vector2:
        zoom = min(zoom, self.most)
        if self.cell >= 1 and zoom > 1:
            zoom = max(1.0, round(self.cell * zoom) / self.cell)
        return Vector2(self.whole.size) * zoom

    def place(self, lens: Lens) -> FRect:
        """Where the whole picture lies. It leaves no gap at one edge while it reaches past the other."""
        if min(lens.zoom, self.most) <= 1:
            return self.whole
        size, corner = self._size(lens.zoom), []
        for side, share, start, room in zip(size, lens[1:], self.rect.topleft, self.rect.size, strict=True):
            wanted = room / 2 - share * side
            corner.append(
                round(start + ((room - side) / 2 if side <= room else min(0, max(room - side, wanted))))
            )
        return FRect(corner, size)

    def _lens(self, zoom: float, corner: Vector2) -> Lens:
        return Lens(zoom, *(self.rect.center - corner).elementwise() / self._size(zoom))

    def zoomed(self, lens: Lens, factor: float, about: Vector2) -> Lens:
        """What is at the pixel `about` stays there."""
        old, zoom = self.place(lens), min(min(lens.zoom, self.most) * factor, self.most)
        if zoom < 1.001:
            return Lens()
        return self._lens(zoom, about - (about - old.topleft) * self._size(zoom).x / old.width)

    def panned(self, lens: Lens, by: Vector2) -> Lens:
        return self._lens(lens.zoom, self.place(lens).topleft + by) if lens.zoom > 1 else lens

    def showing(self, lens: Lens, part: FRect) -> Lens:
        """Panned no more than it takes to see this part of the picture."""
        return self.panned(lens, Vector2(part.clamp(self.rect).topleft) - part.topleft)
