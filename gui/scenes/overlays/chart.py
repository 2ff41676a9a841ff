"""States as a rectangle of coloured patches, which can be marked and clicked."""

from collections.abc import Callable

import numpy as np
import pygame
from pygame import FRect, Rect, Vector2

from engine.arrays import Array
from gui.scenes.drawing.mosaic import Mosaic, spread
from gui.scenes.drawing.painter import corners
from gui.scenes.drawing.ramp import pack
from gui.scenes.overlays.marks import mark_selected, mark_step
from gui.scenes.overlays.policy import draw_sparse_arrows, sparse_stride
from gui.scenes.overlays.table_view import TableView

MOST_BINS = 128  # to a side; of more, an even sample is shown
Locator = Callable[[int], tuple[int, int] | None]


class Chart:
    """`size` counts the bins across and up; `shown` those of the sheet, whose top row comes first."""

    def __init__(
        self, table: TableView, rect: Rect, size: tuple[int, int], shown: tuple[int, int], find: Locator
    ) -> None:
        self.table, self.stage, self.rect = table, table.stage, rect
        self.size, self.shown, self.find = size, shown, find
        self.cell = Vector2(rect.width / shown[0], rect.height / shown[1])

    def colour(self, name: str, colours: Array) -> None:
        stage, rect, (width, height) = self.stage, self.rect, self.shown
        if not (seen := stage.seen(rect)):
            return
        part = seen.move(-rect.left, -rect.top)

        def build() -> Mosaic:
            down, across = spread(height, rect.height), spread(width, rect.width)
            patches = down[part.top : part.bottom, None] * width + across[part.left : part.right]
            if min(self.cell) >= 12 * stage.unit:  # joints, which are one more patch
                joints = (
                    np.diff(patches, axis=0, prepend=patches[:1]) | np.diff(patches, prepend=patches[:, :1])
                ) > 0
                patches[joints] = width * height
            return Mosaic(patches, stage.unit)

        joints = np.full((1, 2), pack(stage.palette.panel), np.uint32)
        mosaic = stage.keep(name, (rect.size, tuple(part), self.shown), build)
        stage.surface.blit(mosaic.coloured(np.concatenate([colours, joints])), seen)
        pygame.draw.rect(stage.surface, stage.palette.line, rect.inflate(2, 2), 1)

    def centres(self) -> Array:
        row, column = np.divmod(np.arange(self.shown[0] * self.shown[1]), self.shown[0])
        return (np.stack([column, row], axis=1) + 0.5) * tuple(self.cell) + self.rect.topleft

    def arrows(self, ways: tuple[str, ...]) -> None:
        across, down = (sparse_stride(self.stage, side) for side in self.cell)
        places = np.arange(len(self.table.states)).reshape(self.shown[::-1])
        places = places[down // 2 :: down, across // 2 :: across].ravel()
        draw_sparse_arrows(self.table, ways, places, self.centres()[places], min(self.cell))

    def square(self, state: int) -> list[Vector2] | None:
        if (place := self.find(state)) is None:
            return None
        width, height = self.rect.width / self.size[0], self.rect.height / self.size[1]
        least = 12 * self.stage.unit
        centre = self.rect.left + (place[0] + 0.5) * width, self.rect.bottom - (place[1] + 0.5) * height
        return corners(FRect(0, 0, max(width, least), max(height, least)).move_to(center=centre))

    def point(self, across: Array, up: Array) -> Array:
        """The pixels of positions from 0 to 1."""
        return np.stack(
            [self.rect.left + across * self.rect.width, self.rect.bottom - up * self.rect.height], -1
        )

    def mark(self) -> None:
        stage = self.stage
        badge = max(6 * stage.unit, min(min(self.cell) * 0.5, 13 * stage.unit))
        mark_step(stage, lambda state, action: self.square(state), 2.4 * stage.unit, badge)
        if stage.view.selected is not None and (points := self.square(stage.view.selected)):
            mark_selected(stage, points, 2 * stage.unit)

    def on_click(self, state_of: Callable[[int, int], Array | int]) -> None:
        rect, (width, height) = self.rect, self.size

        def find(x: float, y: float) -> int:
            column = int((x - rect.left) / rect.width * width)
            row = int((y - rect.top) / rect.height * height)
            return int(state_of(min(max(column, 0), width - 1), height - 1 - min(max(row, 0), height - 1)))

        self.stage.targets.append((rect, find))
