"""A graph in pixels: each action's dot, each outcome's curve, and labels where they cover nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pygame import Rect, Vector2

from engine.arrays import Array, Floats
from gui.scenes.drawing.painter import inset

Size = tuple[float, float]
ALONG = np.linspace(0, 1, 25)
BENDS = np.array([0.0, 0.13, -0.13, 0.26, -0.26, 0.42, -0.42, 0.6, -0.6])  # of an arrow's length
LOOPS = np.array([0.75, -0.75, 1.1, -1.1])  # of one that leads back to its own state
AROUND = np.exp(1j * np.radians(np.arange(0, 360, 10)))
BLOCKED = 1000.0  # the cost of covering something


class ActionSketch(NamedTuple):
    node: int
    label: Size


class ArrowSketch(NamedTuple):
    dot: int
    node: int
    probability: float
    label: Size


@dataclass(frozen=True, eq=False)
class Diagram:
    """A point is a complex number, x + iy. A label that does not fit is shown only while it matters."""

    radius: float
    nodes: Array
    dots: Array
    curves: list[Array]
    action_labels: list[Rect]
    arrow_labels: list[Rect]
    fitting: list[bool]  # of the actions' labels, and then the arrows'


def point(at: complex) -> Vector2:
    return Vector2(at.real, at.imag)


def box_at(at: complex, size: Size) -> Rect:
    return Rect(round(at.real - size[0] / 2), round(at.imag - size[1] / 2), *size)


def node_radius(count: int, area: Rect, unit: float) -> float:
    return max(
        2.0, min(38 * unit, 0.072 * area.width, 0.14 * (area.width * area.height / max(1, count)) ** 0.5)
    )


def node_area(count: int, area: Rect, unit: float) -> Rect:
    """Where the states' centres may lie, so that actions have room around them."""
    margin = node_radius(count, area, unit) * (2.9 if count <= 16 else 2.3)
    across, down = min(margin, 0.13 * area.width), min(margin, 0.3 * area.height)
    return inset(area, across, down, across, down)


def to_pixels(places: Floats, frame: Rect) -> Array:
    return frame.left + places[:, 0] * frame.width + 1j * (frame.top + places[:, 1] * frame.height)


def _outside(points: Array, area: Rect, margin: Size = (0, 0)) -> Array:
    across = np.abs(points.real - area.centerx) > area.width / 2 - margin[0]
    return np.asarray(across | (np.abs(points.imag - area.centery) > area.height / 2 - margin[1]))


def _nearness(points: Array, others: Array, reach: float) -> Array:
    """For each point, how far the others are within reach of it, in all."""
    return np.asarray(np.maximum(0, 1 - np.abs(points[..., None] - others) / reach).sum(axis=-1))


def _direction(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.abs(vectors), 1e-9))


def place_dots(
    nodes: Array, radius: float, actions: Sequence[ActionSketch], arrows: Sequence[ArrowSketch], area: Rect
) -> Array:
    """Each lies towards where its action leads, a little to the left, so that a way back has room too."""
    pulls, dots = np.zeros(len(actions), complex), np.zeros(len(actions), complex)
    for arrow in arrows:
        pulls[arrow.dot] += _direction(nodes[arrow.node] - nodes[actions[arrow.dot].node]) * (
            0.5 + arrow.probability
        )
    taken = np.zeros(0, complex)
    for dot in np.argsort(np.abs(pulls) < 0.01, kind="stable").tolist():
        home = nodes[actions[dot].node]
        others = np.delete(nodes, actions[dot].node)
        ends = np.array([nodes[a.node] for a in arrows if a.dot == dot and a.node != actions[dot].node])
        room = np.abs(others - home).min(initial=9 * radius)
        far = max(
            1.6 * radius, min(3.8 * radius, 0.48 * room) if len(ends) else min(2.3 * radius, 0.42 * room)
        )
        spots = home + far * AROUND
        wanted = _direction(pulls[dot]) * np.exp(-0.7j) if abs(pulls[dot]) >= 0.01 else 0
        wanted = wanted or _direction(home - complex(*area.center) - 1j * radius)
        cost = -(AROUND / (wanted or 1)).real + 50 * _outside(spots, area, (radius * 0.9,) * 2)
        cost += 2.2 * _nearness(spots, taken, 0.7 * far) + 8 * _nearness(spots, others, 2 * radius)
        dots[dot] = spots[cost.argmin()]
        ways = [dots[dot] + (end - dots[dot]) * np.array([0.45, 0.7]) for end in ends]
        taken = np.concatenate([taken, [dots[dot]] * 2, [(home + dots[dot]) / 2], *ways])
    return dots


def _curve(start: complex, end: complex, radius: float, bends: Array) -> Array:
    """For each bend, a parabola to the rim of the state at `end`."""
    control = ((start + end) / 2 + 1j * (end - start) * bends)[:, None]
    rim = end + _direction(control - end) * radius
    return np.asarray((1 - ALONG) ** 2 * start + 2 * ALONG * (1 - ALONG) * control + ALONG**2 * rim)


def _route(
    nodes: Array, dots: Array, radius: float, homes: Sequence[int], arrows: Sequence[ArrowSketch], area: Rect
) -> list[Array]:
    curves: list[Array] = []
    drawn = (nodes[homes] + (dots - nodes[homes]) * np.array([[0.5], [0.75], [1.0]])).ravel()
    for arrow in arrows:
        start, end, home = dots[arrow.dot], nodes[arrow.node], nodes[homes[arrow.dot]]
        bends = LOOPS if arrow.node == homes[arrow.dot] else BENDS
        options = _curve(start, end, radius * 1.05, bends)
        leaving = (_direction(options[:, 1] - start) / (_direction(start - home) or 1)).real
        cost = 2 * np.abs(bends) - 1.6 * leaving * (bends is BENDS) + 3 * _outside(options, area).sum(axis=1)
        cost += 8 * _nearness(options, np.delete(nodes, arrow.node), 1.35 * radius).sum(axis=1)
        cost += 0.8 * _nearness(options[:, 6::3], drawn, 0.7 * radius).sum(axis=1)
        curves.append(options[cost.argmin()])
        drawn = np.append(drawn, curves[-1][6::3])
    return curves


class _Page:
    """What has been put down so far: boxes that must stay clear, and lines that had better."""

    def __init__(self, area: Rect, lines: Array) -> None:
        self.area, self.lines = area, lines
        self.centres, self.halves = np.zeros(0, complex), np.zeros(0, complex)

    def block(self, centres: Array, size: Size) -> None:
        self.centres = np.append(self.centres, centres)
        self.halves = np.append(self.halves, np.full(len(centres), complex(*size) / 2))

    def label(self, spots: Array, liking: Array, size: Size) -> tuple[Rect, bool]:
        def covered(centres: Array, halves: Array | complex) -> Array:
            apart, reach = spots[:, None] - centres, halves + complex(*size) / 2
            return np.asarray(
                ((np.abs(apart.real) < reach.real) & (np.abs(apart.imag) < reach.imag)).sum(axis=1)
            )

        blocked = covered(self.centres, self.halves) + _outside(spots, self.area, (size[0] / 2, size[1] / 2))
        best = int((BLOCKED * blocked + covered(self.lines, 2 + 2j) - liking).argmin())
        if not blocked[best]:
            self.block(spots[best : best + 1], (size[0] + 4, size[1] + 2))
        return box_at(spots[best], size).clamp(self.area), not blocked[best]


def _beside(at: Array | complex, ways: Array, size: Size, gap: float) -> Array:
    """The centres of boxes that just clear a point, in each direction."""
    with np.errstate(divide="ignore"):
        reach = np.minimum((size[0] / 2 + gap) / np.abs(ways.real), (size[1] / 2 + gap) / np.abs(ways.imag))
    return np.asarray(at + ways * np.minimum(reach, sum(size)))


def lay_out(
    nodes: Array,
    radius: float,
    actions: Sequence[ActionSketch],
    arrows: Sequence[ArrowSketch],
    area: Rect,
    names: Sequence[Size],
    dots: Array | None = None,
) -> Diagram:
    """`names` are the sizes of the states' names, which may be wider than their circles."""
    dots = place_dots(nodes, radius, actions, arrows, area) if dots is None else dots
    homes, gap = [action.node for action in actions], 3 + 0.2 * radius
    curves = _route(nodes, dots, radius, homes, arrows, area)
    stems = nodes[homes] + (dots - nodes[homes]) * ALONG[8::3, None]
    page = _Page(area, np.concatenate([stems.ravel(), *curves]))
    page.block(nodes, (1.9 * radius,) * 2)
    for node, size in enumerate(names):
        page.block(nodes[node : node + 1], size)
    page.block(dots, (1.6 * gap,) * 2)
    page.block(np.array([curve[-2] for curve in curves], complex), (gap, gap))
    labels = []
    for dot, action in zip(dots.tolist(), actions, strict=True):
        spots = _beside(dot, AROUND, action.label, gap)
        labels.append(page.label(spots, -0.05 * np.abs(spots - dot), action.label))
    for curve, arrow in zip(curves, arrows, strict=True):
        middle, liking = curve[4:21], np.tile(-0.25 * np.abs(np.arange(17) - 7), 3)
        sideways = 1j * _direction(curve[5:22] - curve[3:20])
        spots = np.concatenate(
            [*(_beside(middle, way, arrow.label, 3) for way in (sideways, -sideways)), middle]
        )
        labels.append(page.label(spots, liking, arrow.label))
    rects = [rect for rect, _ in labels]
    fitting = [fits for _, fits in labels]
    return Diagram(radius, nodes, dots, curves, rects[: len(actions)], rects[len(actions) :], fitting)
