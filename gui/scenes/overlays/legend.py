"""A line under the table that says what its colours and badges mean."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pygame
from pygame import Rect

from engine.record import PLANNED, QUEUED, TRACE
from gui.scenes.drawing import symbols
from gui.scenes.drawing.mosaic import swatch
from gui.scenes.drawing.numerals import counted, short
from gui.scenes.drawing.painter import inset
from gui.scenes.drawing.ramp import STEPS, pack
from gui.scenes.drawing.text import fitted
from gui.scenes.overlays.table_view import TableView
from gui.scenes.stage import Stage

TITLES = {"values": "value", "visits": "visits", "optimum": "off by"}
Entry = list[pygame.Surface]


def make_room(stage: Stage) -> tuple[Rect, Rect]:
    """The stage's area above the legend, and the legend's."""
    height = 18 * stage.unit
    above = inset(stage.area, bottom=height + 2 * stage.unit)
    return above, inset(stage.area, top=stage.area.height - height + 3)


def words(stage: Stage, text: str) -> pygame.Surface:
    return fitted(text, stage.small, stage.palette.muted, False, np.inf)


def patch(stage: Stage, ground: str, stripe: str = "") -> pygame.Surface:
    side = max(2, round(13 * stage.unit))
    picture = swatch((side, side), pack(ground), pack(stripe or ground), stage.unit)
    pygame.draw.rect(picture, stage.palette.line, picture.get_rect(), 1)
    return picture


def scale_entry(table: TableView) -> list[Entry]:
    stage = table.stage
    if not table.measures:
        return []
    bar = pygame.image.frombytes(table.ramp[STEPS:].tobytes(), (STEPS + 1, 1), "BGRA")
    bar = pygame.transform.scale(bar, (max(1, 64 * stage.unit), max(1, 11 * stage.unit)))
    low, high = map(counted if table.measure == "visits" else short, table.span)
    title = "probability" if table.measure == "values" and stage.snapshot.of_policy else TITLES[table.measure]
    return [[words(stage, f"{title}  {low}"), bar, words(stage, high)]]


def badge_entries(stage: Stage) -> list[Entry]:
    kinds = stage.step.updates["kind"] if stage.step is not None and stage.phase == "learn" else ()
    badges = (TRACE, symbols.dot, "trace"), (PLANNED, symbols.diamond, "planned")
    waiting = (
        stage.snapshot.queue is not None and len(stage.snapshot.queue) > 0 and stage.phase in (None, "learn")
    )
    return [[fitted("●", stage.small, stage.palette.ink, True, np.inf), words(stage, "queued")]] * waiting + [
        [badge(14 * stage.unit, stage.palette), words(stage, name)]
        for kind, badge, name in badges
        if kind in kinds or (kind == PLANNED and QUEUED in kinds)
    ]


def blank_entry(table: TableView, cells: Any = ...) -> list[Entry]:
    shown = table.measures and (table.exists & ~table.tried)[cells].any()
    return [[patch(table.stage, *table.blank), words(table.stage, "never tried")]] if shown else []


def optimum_entries(table: TableView, arrows: bool) -> list[Entry]:
    stage, palette = table.stage, table.stage.palette
    if not stage.shows("optimum"):
        return []
    if stage.snapshot.predicted:
        return [[words(stage, "= exact value")]]
    wrong = words(stage, f"{np.count_nonzero(table.wrong.any(axis=0)):,} wrong")
    if not arrows:
        return [[fitted("●", stage.normal, palette.bad, True, np.inf), wrong]]
    signs = (symbols.WRONG, wrong), (symbols.MISSED, words(stage, "best"))
    return [
        [symbols.arrows(14 * stage.unit, palette, ("right",), (look,), 1.1), name] for look, name in signs
    ]


def draw_entries(stage: Stage, rect: Rect, entries: list[Entry]) -> None:
    """Centred, and without the last ones if they do not fit."""
    near, far = round(3 * stage.unit), round(12 * stage.unit)
    widths = np.cumsum([sum(part.width + near for part in entry) + far for entry in entries]) - far - near
    count = int(np.count_nonzero(widths <= rect.width))
    x = rect.centerx - widths[count - 1] / 2 if count else 0
    for entry in entries[:count]:
        for part in entry:
            x = stage.put(part, (x, rect.centery), "midleft").right + near
        x += far


def draw_legend(
    table: TableView, rect: Rect, tinted: Sequence[str] = (), arrows: bool = True, scale: bool = True
) -> None:
    """`tinted` names the actions, if the policy is shown in colour."""
    stage = table.stage
    tints = [
        [patch(stage, tint), words(stage, name)]
        for name, tint in zip(tinted[:8], table.action_tints, strict=False)
    ]
    draw_entries(
        stage,
        rect,
        [
            *scale_entry(table) * scale,
            *tints,
            *optimum_entries(table, arrows),
            *badge_entries(stage),
            *blank_entry(table),
        ],
    )
