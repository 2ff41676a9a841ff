"""Lays out whatever an agent has inside it, one part under another."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pygame
from pygame import Rect

from envs.spec import EnvSpec
from experiments.runs.internals import Activations, Internals
from experiments.wording import percent
from gui.scenes.drawing.painter import Painter, columns, inset, rows
from gui.scenes.internals.charts import draw_advantages, draw_buffer, draw_curves, titled
from gui.scenes.internals.network import draw_network
from gui.scenes.view import View

NETWORK, BUFFER, CURVES, GAP = 124, 32, 78, 6  # heights, in units


def height_of(inside: Internals) -> int:
    """In units."""
    parts = {NETWORK: inside.arrived, BUFFER: inside.replay, CURVES: inside.losses or inside.certainty}
    return sum(height + GAP for height, part in parts.items() if part is not None)


def _network(
    painter: Painter, shown: Activations, where: str, spec: EnvSpec, chances: bool, area: Rect
) -> None:
    what = "probabilities" if chances else "values"
    below = titled(
        painter, area, (f"The network {where}: inputs, active units and {what}", painter.palette.ink)
    )
    draw_network(painter, below, shown, spec, chances)


def _curves(painter: Painter, inside: Internals, learned: bool, area: Rect) -> None:
    palette = painter.palette
    left, right = columns(area, (4, 5), 10 * painter.unit) if inside.predicted else (area, area)
    if inside.losses:
        draw_curves(painter, left, [("Loss", inside.losses.points, palette.ink)], logarithmic=True)
    elif learned and inside.advantages is not None and len(inside.advantages) > 1:
        draw_advantages(painter, left, inside.advantages)
    elif inside.certainty:
        draw_curves(painter, left, [("Likeliest action", inside.certainty.points, palette.ink)], percent)
    if inside.predicted and inside.returned:
        both = (
            ("Predicted", inside.predicted.points, palette.old),
            ("real return", inside.returned.points, palette.reward),
        )
        draw_curves(painter, right, both)


@np.errstate(all="ignore")  # values that diverge are to be seen, not warned of
def draw_internals(surface: pygame.Surface, view: View, spec: EnvSpec) -> None:
    surface.fill(view.palette.panel)
    if (inside := view.snapshot.internals) is None:
        return
    unit = min(
        max(view.scale, fit := surface.height / max(1, height_of(inside))), 1.15 * fit, surface.width / 340
    )
    painter, learned = Painter(surface, view.palette, view.scale, {}, unit), view.phase in ("learn", None)
    parts: list[tuple[int, Callable[[Rect], None]]] = []
    if inside.arrived:
        shown, where = (
            (inside.choosing, "in s") if inside.choosing and view.phase else (inside.arrived, "now")
        )
        parts.append((NETWORK, partial(_network, painter, shown, where, spec, view.snapshot.of_policy)))
    if replay := inside.replay:
        parts.append(
            (BUFFER, lambda area: draw_buffer(painter, area, replay, replay.fresh and view.phase == "learn"))
        )
    if inside.losses or inside.certainty:
        parts.append((CURVES, partial(_curves, painter, inside, learned)))
    area = inset(surface.get_rect(), *[4 * unit] * 4)
    for (_, draw), box in zip(parts, rows(area, [height for height, _ in parts], GAP * unit), strict=True):
        draw(box)
