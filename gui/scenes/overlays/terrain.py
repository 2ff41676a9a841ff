"""What a grid is made of, drawn over the table's colours. The map editor draws with it too."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from string import ascii_uppercase

import numpy as np
import pygame
from pygame import Rect, Vector2

from envs.grids.maps import CLIFF, EXIT, GOAL, HOLE, START, WALL
from gui.scenes.drawing import tiles
from gui.scenes.drawing.numerals import signed
from gui.scenes.drawing.painter import Painter, inset
from gui.scenes.drawing.palette import Palette
from gui.scenes.drawing.ramp import pack
from gui.scenes.drawing.text import fitted
from gui.scenes.overlays.board import Board

BANK, WIND_STRIP = 5, 22  # in units
FEW = 12  # starts and goals, up to which each gets a label on a map of tiny cells


@dataclass(frozen=True)
class Terrain:
    rows: tuple[str, ...]
    icy: bool
    wind: tuple[int, ...]
    prizes: Mapping[int, float]
    teleports: Mapping[int, int] = field(default_factory=dict)

    def fit(self, painter: Painter, area: Rect) -> Board:
        bank, strip = BANK * painter.unit, WIND_STRIP * painter.unit * any(self.wind)
        return Board.fit(
            inset(area, bank, bank, bank, bank + strip), len(self.rows), len(self.rows[0]), painter.unit
        )

    def around(self, painter: Painter, board: Board) -> Rect:
        """The board with its bank, and the wind's strength below."""
        rect = board.rect.inflate(*[2 * math.ceil(BANK * painter.unit) + 2] * 2)
        return inset(rect, bottom=-WIND_STRIP * painter.unit * any(self.wind))

    def draw_bank(self, painter: Painter, board: Board) -> Rect:
        """What lies around the board, with the wind's strength below. Returns all that it covers."""
        bank = 2 * round(BANK * painter.unit)
        rect = board.rect.inflate(bank, bank)
        painter.box(tiles.joint_colour(painter.palette, self.icy), rect, bank if board.detailed else 0)
        if not any(self.wind):
            return rect
        y, size = rect.bottom + WIND_STRIP * painter.unit / 2, min(painter.normal * 1.1, board.cell * 0.55)
        for column, strength in enumerate(self.wind):
            x = board.centre(column).x
            if strength and size >= 8:
                painter.text(f"{'↑' if strength > 0 else '↓'}{abs(strength)}", (x, y), size, bold=True)
            elif strength:
                painter.line(painter.palette.ink, [(x, y), (x, y - strength * painter.unit)], board.cell)
        calm = next(column for column, strength in enumerate(self.wind) if strength) * board.cell
        if calm > 44 * painter.unit:
            painter.note("wind", (board.left + calm - 4 * painter.unit, y), "midright")
        return inset(rect, bottom=-WIND_STRIP * painter.unit)

    def draw_cells(self, painter: Painter, board: Board, seams: bool) -> None:
        """`seams` part each floor into its four triangles."""
        sight = board.in_sight(painter.surface.get_clip())
        if not (all(sight) and (seen := painter.seen(board.rect))):
            return

        def build() -> pygame.Surface:
            if board.detailed:
                return self._artwork(painter, board, seen, seams)
            return self._flat(painter.palette, board, sight)

        layer = painter.keep("terrain", (self, board, tuple(seen), seams), build)
        painter.surface.blit(layer, seen if board.detailed else board.part(*sight).rect)
        if not board.detailed:
            self._point_out(painter, board, START, painter.palette.ink)
            self._point_out(painter, board, GOAL, painter.palette.reward)
        self._name_teleports(painter, board)

    def _name_teleports(self, painter: Painter, board: Board) -> None:
        """A leads to A′, as in the textbook. The names stand in corners, where they cover no number."""
        names = {
            end: ascii_uppercase[n % 26] + str(n // 26 or "")
            for n, end in enumerate(dict.fromkeys(self.teleports.values()))
        }
        size = max(0.6 * painter.small, min(board.cell * 0.13, painter.normal))
        labels: dict[int, list[str]] = {}
        for start, end in self.teleports.items():
            labels.setdefault(start, []).append(names[end])
        for end, name in names.items():
            labels.setdefault(end, []).append(f"{name}′")
        for cell, texts in labels.items():
            is_start = self.rows[cell // board.width][cell % board.width] == START  # whose S has the corner
            corner = Vector2(0.37 if is_start and cell not in self.prizes else -0.37, -0.38)
            painter.pill(
                " ".join(texts), board.centre(cell) + corner * board.cell, painter.palette.accent, size
            )

    def _point_out(self, painter: Painter, board: Board, letter: str, colour: str) -> None:
        letters = "".join(self.rows)
        if letters.count(letter) <= FEW:
            for found in re.finditer(letter, letters):
                painter.pill(letter, board.centre(found.start()), colour, painter.small * 0.9)

    def _flat(self, palette: Palette, board: Board, sight: tuple[range, range]) -> pygame.Surface:
        pixels = np.zeros(128, np.uint32)
        for letter, colour in {
            HOLE: palette.pick("#0d3558", "#000000"),
            WALL: palette.pick("#4a5462", "#8a95a4"),
            CLIFF: "#6b4530",
            GOAL: palette.reward,
            EXIT: palette.reward,
            START: palette.ink,
        }.items():
            pixels[ord(letter)] = pack(colour)
        letters = np.frombuffer("".join(self.rows).encode(), np.uint8)
        cells = pixels[letters]
        paid = np.fromiter(self.prizes, np.intp, len(self.prizes))
        tints = np.array([pack(palette.of_reward(prize)) for prize in self.prizes.values()], np.uint32)
        cells[paid] = np.where(cells[paid] == 0, tints & 0x90FFFFFF, cells[paid])
        small = pygame.image.frombytes(cells.tobytes(), (board.width, board.height), "BGRA")
        part = Rect(sight[1].start, sight[0].start, len(sight[1]), len(sight[0]))
        return pygame.transform.scale(small.subsurface(part), board.part(*sight).rect.size)

    def _tile(self, palette: Palette, size: float, row: int, column: int, seams: bool) -> pygame.Surface:
        letter, variant = self.rows[row][column], (row * 5 + column * column + column // 2) % tiles.VARIANTS
        if letter == HOLE:
            return tiles.hole(size, palette, self.icy, variant)
        if letter == GOAL:
            return tiles.goal(size, palette, self.icy)
        if letter == EXIT:
            return tiles.exit_square(size, palette, self.icy)
        if letter == WALL:
            return tiles.wall(size, palette, variant)
        if letter == CLIFF:
            return tiles.cliff(
                size, palette, self.icy, variant, not row or self.rows[row - 1][column] != CLIFF
            )
        return tiles.floor(size, palette, self.icy, variant * self.icy, seams)

    def _artwork(self, painter: Painter, board: Board, seen: Rect, seams: bool) -> pygame.Surface:
        layer, palette, size = pygame.Surface(seen.size, pygame.SRCALPHA), painter.palette, board.cell
        rows, columns = board.in_sight(seen)
        for row in rows:
            top = board.top + row * size - seen.top
            for column in columns:
                rect, letter = (
                    Rect(board.left + column * size - seen.left, top, size, size),
                    self.rows[row][column],
                )
                layer.blit(self._tile(palette, size, row, column, seams), rect)
                if self.wind and self.wind[column] and letter not in (WALL, CLIFF, HOLE):
                    layer.blit(tiles.gust(size, palette, self.wind[column]), rect)
                self._label(layer, palette, rect, letter, self.prizes.get(row * board.width + column))
        return layer

    @staticmethod
    def _label(layer: pygame.Surface, palette: Palette, rect: Rect, letter: str, prize: float | None) -> None:
        size = max(rect.width * 0.13, min(rect.width * 0.24, 13))
        pad = rect.inflate(-rect.width * 0.08, -rect.width * 0.08)

        def chip(text: str, ink: str, ground: str | None, **place: tuple[int, int]) -> None:
            line = fitted(text, size, ink, True, pad.width)
            box = line.get_rect().inflate(size * 0.4, 0).move_to(**place)
            if ground:
                pygame.draw.rect(layer, ground, box, border_radius=round(size * 0.3))
            layer.blit(line, line.get_rect(center=box.center))

        if letter == START:
            size = max(size, min(rect.width * 0.5, 10))
            chip("S", palette.panel, palette.ink, topleft=pad.topleft)
        if prize is not None and letter == CLIFF:
            size = max(size, rect.width * 0.22)
            chip(signed(prize), "#f3ece4", None, midbottom=pad.midbottom)
        elif prize is not None and letter in (GOAL, HOLE):
            chip(signed(prize), palette.panel, palette.of_reward(prize), bottomright=pad.bottomright)
        elif prize is not None:  # in the upper corner, which the cell's numbers leave free
            size = max(min(size, 0.34 * rect.width / (0.4 + 0.68 * len(signed(prize)))), min(size, 9))
            corner = (pad if letter == EXIT else rect).inflate(-2, -2).topright
            chip(signed(prize), palette.panel, palette.of_reward(prize), topright=corner)
