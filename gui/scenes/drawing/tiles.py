"""The artwork of a grid's cells. A floor is see-through, since the table's colours lie under it."""

import math
import random

from gui.scenes.drawing.palette import Palette, mix
from gui.scenes.drawing.sprite import CLEAR, Pen, Point, sprite
from gui.scenes.drawing.symbols import draw_flag

VARIANTS = 6
EDGE = 0.965


def joint_colour(palette: Palette, icy: bool) -> str:
    """Between the cells, and around them."""
    return palette.pick("#c3dff0", "#3d5d7c") if icy else palette.pick("#cfd9b4", "#39452f")


def _slab(pen: Pen, palette: Palette, icy: bool, colour: str) -> None:
    pen.box(joint_colour(palette, icy), (-1, -1), (1, 1))
    edge = min(EDGE, 1 - 1.2 / pen.size)
    pen.box(colour, (-edge, -edge), (edge, edge), 0.13)


def _crack(
    pen: Pen, colour: str, start: Point, heading: float, probability: random.Random, length: float
) -> Point:
    points = [start]
    for _ in range(3):
        turn = heading + probability.uniform(-0.6, 0.6)
        points.append((points[-1][0] + math.cos(turn) * length, points[-1][1] + math.sin(turn) * length))
    pen.stroke(colour, points, 0.016)
    return points[-1]


@sprite
def floor(pen: Pen, palette: Palette, icy: bool, variant: int, seams: bool) -> None:
    _slab(pen, palette, icy, CLEAR)
    probability = random.Random(variant)
    if icy:
        gleam = palette.pick("#ffffff48", "#cfe9ff16")
        start = probability.uniform(0.55, 1.1)
        for near, far in (start, start + 0.36), (start + 0.46, start + 0.55):
            pen.shape(
                gleam, [(near - 0.95, -0.95), (far - 0.95, -0.95), (-0.95, far - 0.95), (-0.95, near - 0.95)]
            )
        rim = [(-0.91, 0.8), (-0.91, -0.85), (-0.85, -0.91), (0.8, -0.91)]
        pen.stroke(palette.pick("#ffffffb8", "#cfe9ff40"), rim, 0.045)
        if pen.size >= 70:
            pen.turn = variant * math.pi / 2
            white = palette.pick("#ffffffa0", "#cfe9ff40")
            fork = _crack(pen, white, (0.95, 0.5), 2.6, probability, 0.08)
            for heading in 1.9, 3.2:
                _crack(pen, white, fork, heading, probability, 0.05)
            pen.turn = 0
    if seams:
        for side in -0.91, 0.91:
            pen.stroke(
                palette.pick("#ffffff98" if pen.size >= 60 else "#ffffff58", "#ffffff24"),
                [(side, -0.91), (-side, 0.91)],
                2.4 / pen.size + 0.004,
            )


@sprite
def hole(pen: Pen, palette: Palette, icy: bool, variant: int) -> None:
    probability = random.Random(variant)
    _slab(
        pen, palette, icy, palette.pick("#e9f5fc", "#2b435c") if icy else palette.pick("#e9dfc4", "#3a382f")
    )
    count, rough = (13, 0.13) if icy else (28, 0.025)
    turns = [(i + probability.uniform(-0.25, 0.25)) * math.tau / count for i in range(count)]
    rim = [(math.cos(t) * r, math.sin(t) * r) for t in turns for r in [0.76 - probability.uniform(0, rough)]]
    if icy:
        for x, y in rim[::2]:
            _crack(pen, palette.pick("#9cc6e2", "#6b93b8"), (x, y), math.atan2(y, x), probability, 0.07)
    lip, side, depth = ("#ffffff", "#79b6de", "#0d3558") if icy else ("#c9b78c", "#7a5c3a", "#241a12")
    pen.shape(palette.pick(lip, mix(lip, "#14202c", 0.45)), [(x * 1.09, y * 1.09) for x, y in rim])
    pen.shape(palette.pick(side, mix(side, "#000000", 0.4)), rim)
    pen.shape(palette.pick(depth, mix(depth, "#000000", 0.6)), [(x * 0.96, y * 0.88 + 0.08) for x, y in rim])
    if icy:
        for x, y in (-0.36, -0.08), (-0.02, 0.3):
            pen.stroke("#3c76a6", [(x + i * 0.04, y + 0.03 * math.sin(i)) for i in range(11)], 0.035)
        pen.shape("#cfe8f7", [(0.22, -0.24), (0.38, -0.28), (0.44, -0.14), (0.28, -0.1)])


@sprite
def goal(pen: Pen, palette: Palette, icy: bool) -> None:
    _slab(pen, palette, icy, palette.pick("#ffe7a0", "#5c4c1c"))
    pen.disc(palette.pick("#fff4cd", "#756226"), (0, 0), 0.8)
    draw_flag(pen, palette)


@sprite
def exit_square(pen: Pen, palette: Palette, icy: bool) -> None:
    """A frame within a frame, as courses draw it. The table's colour shows through."""
    _slab(pen, palette, icy, CLEAR)
    for colour, half in (palette.ink, 0.86), (CLEAR, 0.8), (palette.ink, 0.74), (CLEAR, 0.71):
        pen.box(colour, (-half, -half), (half, half), 0.08)


@sprite
def teleport(pen: Pen, palette: Palette) -> None:
    spiral = [(i * math.cos(i * 0.5) / 44, i * math.sin(i * 0.5) / 44) for i in range(33)]
    pen.disc(palette.accent, (0, 0), 1)
    pen.stroke(palette.panel, spiral, 0.14)


@sprite
def wall(pen: Pen, palette: Palette, variant: int) -> None:
    probability, stone = random.Random(variant), palette.pick("#737e8c", "#7c8796")
    pen.box(mix(stone, "#000000", 0.4), (-1, -1), (1, 1))
    for course in range(4):
        top = course / 2 - 1
        for left in (-1.0, 0.0) if course % 2 else (-1.5, -0.5, 0.5):
            whole = -1 <= left <= 0  # a brick across two cells must match in both
            colour = mix(stone, "#ffffff", probability.uniform(0, 0.16) if whole else 0.06)
            pen.box(colour, (left + 0.03, top + 0.03), (left + 0.97, top + 0.47), 0.05)


@sprite
def cliff(pen: Pen, palette: Palette, icy: bool, variant: int, brink: bool) -> None:
    """At the brink, a face of rock drops from the ground above into the dark."""
    probability, dark = random.Random(variant), palette.pick("#262230", "#0b0a10")
    pen.box(dark, (-1, -1), (1, 1))
    if not brink:
        return
    for colour, depth in ("#40353a", 0.3), ("#6b5344", -0.08), ("#9a7856", -0.46):
        teeth = [(i / 3 - 1, depth + (probability.uniform(-0.2, 0.2) if i % 6 else 0)) for i in range(7)]
        pen.shape(palette.pick(colour, mix(colour, dark, 0.3)), [(-1.1, -1), *teeth, (1.1, -1)])
    turf = [(i / 4 - 1, -0.84 + 0.07 * (-1) ** i) for i in range(9)]
    pen.shape(
        joint_colour(palette, icy) if icy else palette.pick("#9dbb6c", "#55703c"), [(-1, -1), *turf, (1, -1)]
    )


@sprite
def gust(pen: Pen, palette: Palette, strength: int) -> None:
    """Streaks at the sides of a cell, where they cross no number."""
    pen.turn = 0 if strength > 0 else math.pi
    colour = palette.pick("#27506e60", "#d5ebff60")
    for x, y in [(-0.72, -0.26), (0.72, 0.86), (0.72, -0.26), (-0.72, 0.86)][: 2 * min(abs(strength), 2)]:
        pen.stroke(colour, [(x + 0.035 * math.sin(i * 0.9), y - i * 0.08) for i in range(8)], 0.045)
        pen.stroke(colour, [(x - 0.11, y - 0.46), (x, y - 0.6), (x + 0.11, y - 0.46)], 0.045)
