"""A network with its activations for one observation: inputs on the left, outputs on the right."""

import math
from collections.abc import Sequence

import numpy as np
import pygame
from pygame import Rect, Vector2

from engine.arrays import Floats
from envs.spec import EnvSpec
from experiments.runs.internals import Activations
from experiments.wording import number, percent
from gui.scenes.drawing.painter import Painter, columns, inset
from gui.scenes.drawing.palette import mix
from gui.scenes.drawing.ramp import blend, pack

MOST_ROWS = 8  # of inputs or outputs


def _rows(area: Rect, count: int, pitch: float) -> list[float]:
    pitch = min(pitch, area.height / count)
    return [area.centery + (i - (count - 1) / 2) * pitch for i in range(count)]


def _draw_inputs(painter: Painter, area: Rect, shown: Activations, spec: EnvSpec) -> list[Vector2]:
    if shown.observed is None:
        lines = [(f"1 for {spec.state_name(shown.state)}", ""), ("0 for the others", "")]
    else:
        lines = [(v.label, v.shown(x)) for v, x in zip(spec.variables, shown.observed, strict=True)]
    if len(lines) > MOST_ROWS:
        lines = [*lines[: MOST_ROWS - 1], (f"and {len(lines) - MOST_ROWS + 1} more", "")]
    heights = _rows(area, len(lines), 22 * painter.unit)
    size = min(painter.small, area.height / len(lines) * 0.9)
    for y, (label, value) in zip(heights, lines, strict=True):
        right = area.right - 6 * painter.unit
        left = painter.text(value, (right, y), size, bold=True, anchor="midright").left
        painter.text(
            label, (area.left, y), size, painter.palette.muted, False, "midleft", left - area.left - 2
        )
    return [Vector2(area.right, y) for y in heights]


def _draw_layer(painter: Painter, area: Rect, units: Floats) -> list[Vector2]:
    """A square for each unit, the darker the more active. Returns its corners."""
    palette, across = painter.palette, math.ceil(math.sqrt(len(units) * area.width / area.height / 2))
    down = math.ceil(len(units) / across)
    side = max(1, int(min(area.width / across, area.height / down, 16 * painter.unit)))
    shares = np.sqrt(np.nan_to_num(units / max(1e-12, float(np.nanmax(units, initial=0.0))), posinf=1.0))
    pixels = np.full(across * down, pack(palette.panel), np.uint32)
    idle = np.full(len(units), pack(mix(palette.panel, palette.muted, 0.14)), np.uint32)
    pixels[: len(units)] = blend(idle, palette.accent, shares)
    grid = pixels.reshape(down, across).repeat(side, axis=0).repeat(side, axis=1)
    if side > 3:
        grid[::side] = grid[:, ::side] = pack(palette.panel)
    box = painter.put(pygame.image.frombytes(grid.tobytes(), grid.shape[::-1], "BGRA"), area.center)
    return [Vector2(corner) for corner in (box.topleft, box.bottomleft, box.topright, box.bottomright)]


def _draw_outputs(
    painter: Painter, area: Rect, shown: Activations, spec: EnvSpec, chances: bool
) -> list[Vector2]:
    outputs = shown.layers[-1]
    ranked = sorted(spec.actions_in(shown.state), key=lambda action: -outputs[action])
    actions = sorted(ranked[:MOST_ROWS])
    heights, size = (
        _rows(area, len(actions), 22 * painter.unit),
        min(painter.small, area.height / len(actions) * 0.9),
    )
    for y, action in zip(heights, actions, strict=True):
        best, digits = action == ranked[0], 4 if abs(outputs[action]) >= 0.1 else 2  # zeros take room too
        text = percent(outputs[action]) if chances else number(outputs[action], digits)
        colour = painter.palette.accent if best else painter.palette.muted
        left = painter.text(text, (area.right, y), size, bold=best, anchor="midright").left
        at = area.left + 6 * painter.unit, y
        painter.text(
            spec.action_name(shown.state, action), at, size, colour, best, "midleft", left - at[0] - 2
        )
    return [Vector2(area.left, y) for y in heights]


def _join(painter: Painter, starts: Sequence[Vector2], ends: Sequence[Vector2]) -> None:
    for start in starts:
        for end in ends:
            painter.line(painter.palette.line, [start, end], 1)


def draw_network(painter: Painter, area: Rect, shown: Activations, spec: EnvSpec, chances: bool) -> None:
    """With `chances`, the outputs are probabilities."""
    hidden = shown.layers[:-1]
    left, middle, right = columns(area, (4.0, 2.2, 3.8), 0)
    starts = _draw_inputs(painter, left, shown, spec)
    gap = min(14 * painter.unit, middle.width / 9)
    boxes = columns(inset(middle, left=gap, right=gap), [1] * len(hidden), gap) if hidden else []
    for box, units in zip(boxes, hidden, strict=True):
        corners = _draw_layer(painter, box, units)
        _join(painter, starts, corners[:2])
        starts = corners[2:]
    _join(painter, starts, _draw_outputs(painter, right, shown, spec, chances))
