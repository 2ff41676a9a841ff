"""How each part of a graph looks."""

from collections.abc import Sequence

import numpy as np
import pygame
from pygame import Rect, Surface, Vector2

from engine.arrays import Array
from envs.grids.grid import probability_text
from gui.scenes.drawing.numerals import signed
from gui.scenes.drawing.painter import Painter
from gui.scenes.drawing.palette import mix
from gui.scenes.drawing.sprite import Pen, sprite
from gui.scenes.drawing.text import fitted, render
from gui.scenes.graph.diagram import ActionSketch, ArrowSketch, Diagram, Size, box_at, lay_out, point
from gui.scenes.graph.excerpt import Link

WIDEST_NAME = 8  # in sizes of text


def text_size(painter: Painter, radius: float) -> int:
    return max(4, round(max(min(painter.small * 1.08, radius * 0.45), painter.small * 0.8)))


def action_label_size(name: str, size: int) -> Size:
    """Its name, above its value."""
    return min(
        max(render(name, size, "#000000", True).width, 2.9 * size), WIDEST_NAME * size
    ) + 0.8 * size, 2.7 * size


def outcome_texts(probability: float, reward: float) -> tuple[str, str]:
    """A certain outcome needs no probability. In the editor, a number may still be missing."""
    chance = "" if probability == 1 else "?" if np.isnan(probability) else probability_text(probability)
    return chance, "?" if np.isnan(reward) else signed(reward)


def outcome_label_size(texts: tuple[str, str], size: int) -> Size:
    return sum(render(text, size, "#000000", True).width + 0.3 * size for text in texts if text), 1.3 * size


def draw_outcome_label(painter: Painter, rect: Rect, texts: tuple[str, str], size: int) -> None:
    palette = painter.palette
    painter.box(palette.panel, rect, size * 0.4)
    if texts[0]:
        painter.text(texts[0], (rect.left + 0.2 * size, rect.centery), size, anchor="midleft")
    colour = palette.muted if texts[1] == "0" else palette.bad if texts[1][0] == "–" else palette.reward
    painter.text(texts[1], (rect.right - 0.1 * size, rect.centery), size, colour, True, "midright")


def _ribbon(painter: Painter, colour: str, line: Array, width: float) -> None:
    """A thick line as one shape, since one of short pieces has ragged edges."""
    side = np.exp(1j * np.angle(1j * np.gradient(line))) * max(0, width - 1) / 2
    edge = [*map(point, line + side), *map(point, (line - side)[::-1])]
    pygame.draw.aalines(painter.surface, colour, True, edge)
    pygame.draw.polygon(painter.surface, colour, [(round(x), round(y)) for x, y in edge])


def draw_curve(painter: Painter, colour: str, curve: Array, width: float) -> None:
    head = min(2.2 * width + 6 * painter.unit, abs(curve[-1] - curve[0]))
    body = curve[: max(1, int(np.count_nonzero(np.abs(curve - curve[-1]) > head)))]
    along = (curve[-1] - body[-1]) / max(abs(curve[-1] - body[-1]), 1e-9)
    neck, side = curve[-1] - along * head, 0.42j * along * head
    _ribbon(painter, colour, np.append(body, neck), width)
    painter.shape(colour, [point(curve[-1]), point(neck + side), point(neck - side)])


def arrow_width(painter: Painter, probability: float) -> float:
    return (1.1 + 1.3 * min(max(np.nan_to_num(probability), 0), 1)) * painter.unit


def draw_dot(painter: Painter, at: complex, radius: float, colour: str) -> None:
    painter.disc(painter.palette.panel, point(at), 3.6 + 0.12 * radius)
    painter.disc(colour, point(at), 2.2 + 0.12 * radius)


def draw_stem(
    painter: Painter, node: complex, dot: complex, radius: float, colour: str, width: float
) -> None:
    _ribbon(painter, colour, np.array([node, dot]), width)
    draw_dot(painter, dot, radius, colour)


def draw_action_label(
    painter: Painter, rect: Rect, name: str, value: str, size: int, fill: str, chosen: bool
) -> None:
    palette, edge = painter.palette, max(1, round((1.8 if chosen else 1) * painter.unit))
    painter.box(palette.ink if chosen else mix(palette.line, palette.muted, 0.3), rect, size * 0.5)
    painter.box(fill, rect.inflate(-2 * edge, -2 * edge), size * 0.5 - edge)
    up = Vector2(0, 0.56 * size * bool(value))
    painter.text(name, rect.center - up, size, bold=chosen, width=rect.width - 2 * edge)
    if value:
        painter.text(value, rect.center + up, size, bold=chosen, width=rect.width - 2 * edge)


@sprite
def _hatching(pen: Pen, ground: str, stripe: str) -> None:
    pen.disc(ground, (0, 0), 1)
    pen.turn = -np.pi / 4
    for y in np.linspace(-0.8, 0.8, 7).tolist():
        half = (0.92 - y * y) ** 0.5
        pen.stroke(stripe, [(-half, y), (half, y)], 0.06)


def draw_state(
    painter: Painter, at: complex, radius: float, name: str, value: str, fill: str, stripe: str = ""
) -> None:
    centre, inner = point(at), radius - max(1.2, radius * 0.06)
    painter.disc(painter.palette.ink, centre, radius)
    painter.disc(fill, centre, inner)
    if stripe and stripe != fill:
        painter.put(_hatching(2 * inner - 3, fill, stripe), centre)
    size = _name_size(painter, radius)
    up = Vector2(0, 0.6 * size * bool(value))
    _draw_name(painter, centre - up, radius, name, painter.palette.ink, fill)
    if value:
        painter.text(value, centre + up * 1.1, size, width=radius * 1.65)


def draw_terminal(painter: Painter, at: complex, radius: float, name: str) -> None:
    """A square, as in the textbook."""
    palette = painter.palette
    painter.box(palette.muted, box_at(at, (1.7 * radius,) * 2), radius * 0.3)
    _draw_name(painter, point(at), radius, name, palette.panel, palette.muted)


def _name_size(painter: Painter, radius: float) -> float:
    return max(radius * 0.42, min(painter.small * 0.9, radius * 0.66))


def _name(painter: Painter, radius: float, name: str, colour: str) -> Surface:
    size = _name_size(painter, radius)
    small = render(name, max(4, round(size * 0.75)), colour, True).width
    return fitted(name, size, colour, True, min(max(radius * 1.6, small), radius * 3.4))


def name_size(painter: Painter, radius: float, name: str) -> Size:
    return _name(painter, radius, name, painter.palette.ink).width + 0.3 * radius, 1.2 * radius


def _draw_name(painter: Painter, at: Vector2, radius: float, name: str, ink: str, fill: str) -> None:
    """One that is too long for its state gets a plate across it."""
    line = _name(painter, radius, name, ink)
    if line.width > radius * 1.6:
        plate = line.get_rect(center=at).inflate(0.3 * radius, 2)
        painter.box(ink, plate.inflate(2, 2), plate.height / 3)
        painter.box(fill, plate, plate.height / 3)
    painter.put(line, at)


def draw_start_badge(painter: Painter, at: complex, radius: float) -> None:
    spot = point(at + max(0.74 * radius, 0.5 * radius + 7 * painter.unit) * (-1 - 1j))
    painter.pill("S", spot, painter.palette.ink, max(0.7 * painter.small, min(painter.small, radius * 0.3)))


def arrange(
    painter: Painter,
    area: Rect,
    nodes: Array,
    radius: float,
    names: Sequence[str],
    actions: Sequence[tuple[int, str]],
    links: Sequence[Link],
    dots: Array | None = None,
) -> Diagram:
    """Measures every label, and lays the graph out. An action is its node and its name."""
    size = text_size(painter, radius)
    sketches = [ActionSketch(node, action_label_size(name, size)) for node, name in actions]
    arrows = [
        ArrowSketch(dot, node, np.nan_to_num(chance), outcome_label_size(outcome_texts(chance, reward), size))
        for dot, node, chance, reward in links
    ]
    return lay_out(
        nodes, radius, sketches, arrows, area, [name_size(painter, radius, n) for n in names], dots
    )


def arrow_layer(painter: Painter, links: Sequence[Link], diagram: Diagram) -> Surface:
    """Every arrow on an empty panel. It is drawn at twice the size, for smoothness."""
    palette, (width, height) = painter.palette, painter.surface.size
    large = Painter(Surface((2 * width, 2 * height), pygame.SRCALPHA), palette, 1, {}, 2 * painter.unit)
    large.surface.fill(palette.panel)
    for link, curve in zip(links, diagram.curves, strict=True):
        draw_curve(
            large, mix(palette.muted, palette.panel, 0.15), 2 * curve, arrow_width(large, link.probability)
        )
    layer = painter.surface.copy()
    layer.fill(palette.panel)
    layer.blit(pygame.transform.smoothscale(large.surface, layer.size))
    return layer
