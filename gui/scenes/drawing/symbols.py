"""The signs that mean the same in every scene."""

import math

from gui.scenes.drawing.palette import Palette, mix
from gui.scenes.drawing.sprite import Pen, sprite

HEADINGS = {"right": (1, 0), "down": (0, 1), "left": (-1, 0), "up": (0, -1)}
PLAIN, FAINT, WRONG, MISSED = range(1, 5)  # how an action's arrow looks; 0 is not at all


def _head(pen: Pen, colour: str, way: str, alone: bool, size: float) -> None:
    """One of several has a shaft, so that a tie reads as arrows from one point and not as a star."""
    if way not in HEADINGS:
        pen.disc(colour, (0, 0), 0.26 * size)
        return
    pen.turn = math.atan2(*HEADINGS[way][::-1])
    half = [(-0.7, 0.68), (-0.32, 0.0)] if alone else [(0.5, 0.36), (0.5, 0.085), (-0.085, 0.085)]
    points = [(0.9 if alone else 1.0, 0.0), *half, *((x, -y) for x, y in reversed(half))]
    pen.shape(colour, [(x * size, y * size) for x, y in points])


@sprite
def arrows(pen: Pen, palette: Palette, ways: tuple[str, ...], looks: tuple[int, ...], size: float) -> None:
    """An arrow for each way, or a dot if none is a move, filling `size` of the picture.

    A wrong choice stands on a disc, and the optimal ways that it missed are hollow heads around that.
    """
    taken = [(way, look) for way, look in zip(ways, looks, strict=True) if look not in (0, MISSED)]
    if WRONG in looks:
        pen.disc(palette.bad, (0, 0), size * 0.86)
    for way, look in [pair for pair in taken if pair[0] in HEADINGS] or taken:
        colour = palette.panel if WRONG in looks else f"{palette.muted}70" if look == FAINT else palette.ink
        _head(pen, colour, way, len(taken) == 1, size * (0.66 if WRONG in looks else 1))
    for way, look in zip(ways, looks, strict=True):
        if look == MISSED and way in HEADINGS:
            pen.turn, back = math.atan2(*HEADINGS[way][::-1]), 0.6 if taken else -0.5
            head = [(0.94, 0.0), (back, (1 - back) * 0.6), (back, (back - 1) * 0.6)]
            pen.shape(palette.panel, head)
            pen.stroke(palette.ink, [*head, head[0]], 0.09 if taken else 0.2)


@sprite
def dot(pen: Pen, palette: Palette) -> None:
    pen.disc(palette.panel, (0, 0), 1)
    pen.disc(palette.old, (0, 0), 0.76)


@sprite
def diamond(pen: Pen, palette: Palette) -> None:
    for colour, size in (palette.panel, 1), (palette.old, 0.84), (palette.panel, 0.4):
        pen.shape(colour, [(x * size, y * size) for x, y in HEADINGS.values()])


@sprite
def agent(pen: Pen, palette: Palette, gaze: tuple[int, int]) -> None:
    pen.disc("#10203040", (0, 0.08), 0.92)
    pen.disc("#ffffff", (0, -0.03), 0.92)
    pen.disc(mix(palette.agent, "#400010", 0.2), (0, -0.03), 0.8)
    pen.disc(palette.agent, (-0.03, -0.08), 0.73)
    if pen.size >= 14:
        for side in -0.29, 0.29:
            x, y = side + 0.1 * gaze[0], -0.14 + 0.12 * gaze[1]
            pen.disc("#ffffff", (x, y), 0.245)
            pen.disc("#16202c", (x + 0.1 * gaze[0], y + 0.1 * gaze[1]), 0.125)


def draw_flag(pen: Pen, palette: Palette) -> None:
    pen.stroke(palette.pick("#4a4034", "#e9e2d4"), [(-0.3, 0.42), (-0.3, -0.66)], 0.075)
    wave = [(-0.27 + 0.1 * i, 0.05 * math.sin(i * 0.8)) for i in range(9)]
    edges = [(x, y - 0.62) for x, y in wave] + [(x, y - 0.1) for x, y in reversed(wave)]
    pen.shape(palette.reward, edges)
    pen.disc("#e5a820", (-0.3, -0.7), 0.075)


flag = sprite(draw_flag)
