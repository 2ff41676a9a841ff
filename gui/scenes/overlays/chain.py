"""States in a row, as nodes with the agent hopping between them."""

import math

from pygame import Rect, Vector2

from gui.scenes.drawing import symbols
from gui.scenes.drawing.painter import corners
from gui.scenes.drawing.palette import mix
from gui.scenes.overlays.marks import mark_reward, mark_selected
from gui.scenes.stage import Stage


def _square(at: Vector2, radius: float) -> Rect:
    return Rect(at - (radius, radius), (2 * radius, 2 * radius))


def draw_node(stage: Stage, at: Vector2, radius: float, state: int, name: str) -> None:
    palette = stage.palette
    stage.disc(palette.ink, at, radius)
    stage.disc(mix(palette.panel, palette.accent, 0.14), at, radius - max(1, radius * 0.08))
    stage.text(name, at, max(radius, min(1.3 * radius, stage.small)), bold=True)
    stage.clickable(_square(at, radius * 1.25), state)
    if stage.view.selected == state:
        mark_selected(stage, corners(_square(at, radius * 1.2)), 2.4 * stage.unit)


def draw_end(stage: Stage, at: Vector2, radius: float, name: str, pay: float = 0) -> None:
    """An end is a square, as in the textbook."""
    palette = stage.palette
    stage.box(palette.of_reward(pay) if pay else palette.muted, _square(at, radius * 0.9), radius * 0.2)
    stage.text(name, at, radius * 0.7, palette.panel, True, width=radius * 1.45)


def draw_walker(stage: Stage, start: Vector2, end: Vector2, radius: float) -> None:
    """It stands on top of its node, and hops to the next."""
    if not stage.view.show_agent:
        return
    size = max(16 * stage.unit, radius * 1.25)
    lift = radius + size * 0.42 + size * 0.5 * math.sin(math.pi * stage.travelled)
    at = start.lerp(end, stage.travelled) - (0, lift)
    way = (end.x > start.x) - (end.x < start.x)
    stage.put(symbols.agent(size, stage.palette, (way, 0)), at)
    behind = -way or (1 if at.x < stage.area.centerx else -1)
    mark_reward(stage, (at.x + behind * (size * 0.5 + 30 * stage.unit), at.y))
