"""A line under the table that says what its colours and badges mean."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pygame
from pygame import Rect

from engine.record import PLANNED, TRACE
from gui.scenes import symbols
from gui.scenes.mosaic import swatch
from gui.scenes.numerals import counted, short
from gui.scenes.painter import inset
from gui.scenes.ramp import STEPS, pack
from gui.scenes.sheet import Sheet
from gui.scenes.stage import Stage
from gui.scenes.text import fitted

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


def scale_entry(sheet: Sheet) -> list[Entry]:
    stage = sheet.stage
    if not sheet.measures:
        return []
    bar = pygame.image.frombytes(sheet.ramp[STEPS:].tobytes(), (STEPS + 1, 1), "BGRA")
    bar = pygame.transform.scale(bar, (max(1, 64 * stage.unit), max(1, 11 * stage.unit)))
    low, high = map(counted if sheet.measure == "visits" else short, sheet.span)
    return [[words(stage, f"{TITLES[sheet.measure]}  {low}"), bar, words(stage, high)]]


def badge_entries(stage: Stage) -> list[Entry]:
    kinds = stage.step.updates["kind"] if stage.step is not None and stage.phase == "learn" else ()
    badges = (TRACE, symbols.dot, "trace"), (PLANNED, symbols.diamond, "planned")
    return [
        [badge(14 * stage.unit, stage.palette), words(stage, name)]
        for kind, badge, name in badges
        if kind in kinds
    ]


def blank_entry(sheet: Sheet, cells: Any = ...) -> list[Entry]:
    shown = sheet.measures and (sheet.exists & ~sheet.tried)[cells].any()
    return [[patch(sheet.stage, *sheet.blank), words(sheet.stage, "never tried")]] if shown else []


def optimum_entries(sheet: Sheet, arrows: bool) -> list[Entry]:
    stage, palette = sheet.stage, sheet.stage.palette
    if not stage.shows("optimum"):
        return []
    wrong = words(stage, f"{np.count_nonzero(sheet.wrong.any(axis=0)):,} wrong")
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


def draw_legend(sheet: Sheet, rect: Rect, tinted: Sequence[str] = (), arrows: bool = True) -> None:
    """`tinted` names the actions, if the policy is shown in colour."""
    stage = sheet.stage
    tints = [
        [patch(stage, tint), words(stage, name)]
        for name, tint in zip(tinted[:8], sheet.action_tints, strict=False)
    ]
    draw_entries(
        stage,
        rect,
        [
            *scale_entry(sheet),
            *tints,
            *optimum_entries(sheet, arrows),
            *badge_entries(stage),
            *blank_entry(sheet),
        ],
    )
