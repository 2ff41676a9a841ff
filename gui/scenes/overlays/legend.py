"""A line under the table that says what its colours and badges mean."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pygame
from pygame import Rect

from engine.arrays import Array
from engine.record import DIRECT, PLANNED, QUEUED, TRACE
from gui.scenes.drawing import symbols
from gui.scenes.drawing.mosaic import swatch
from gui.scenes.drawing.numerals import counted, rough
from gui.scenes.drawing.painter import inset
from gui.scenes.drawing.ramp import STEPS, pack
from gui.scenes.drawing.text import fitted
from gui.scenes.overlays.table_view import TableView
from gui.scenes.stage import Stage

TITLES = {"values": "value", "visits": "visits", "optimum": "off by"}
SMALLEST = 0.75  # of its size, to which a long legend shrinks
Entry = list[pygame.Surface]


def make_room(stage: Stage) -> tuple[Rect, Rect]:
    """The stage's area above the legend, and the legend's."""
    height = 18 * stage.unit
    above = inset(stage.area, bottom=height + 2 * stage.unit)
    return above, inset(stage.area, top=stage.area.height - height + 3)


def words(stage: Stage, text: str) -> pygame.Surface:
    return fitted(text, stage.small, stage.palette.muted, False, np.inf)


def sign(stage: Stage, text: str, meaning: str, colour: str = "") -> Entry:
    return [fitted(text, stage.small, colour or stage.palette.ink, True, np.inf), words(stage, meaning)]


def patch(stage: Stage, ground: str, stripe: str = "") -> pygame.Surface:
    side = max(2, round(13 * stage.unit))
    picture = swatch((side, side), pack(ground), pack(stripe or ground), stage.unit).copy()
    pygame.draw.rect(picture, stage.palette.line, picture.get_rect(), 1)
    return picture


def _bar(stage: Stage, colours: Array, width: float) -> pygame.Surface:
    bar = pygame.image.frombytes(colours.tobytes(), (len(colours), 1), "BGRA")
    return pygame.transform.scale(bar, (max(1, width * stage.unit), max(1, 11 * stage.unit)))


def scale_entry(table: TableView, by_action: bool = False) -> list[Entry]:
    """`by_action` says that actions are coloured, which can be worse than any state."""
    stage, (low, high) = table.stage, table.span
    if not table.measures:
        return []
    write = counted if table.measure == "visits" else rough
    title = "probability" if table.measure == "values" and stage.snapshot.of_policy else TITLES[table.measure]
    parts = [words(stage, write(low)), _bar(stage, table.ramp[STEPS:], 64), words(stage, write(high))]
    if by_action and (below := round(STEPS * min(1.0, (low - table.worst) / (high - low)))) > STEPS // 20:
        parts = [words(stage, write(table.worst)), _bar(stage, table.ramp[STEPS - below : STEPS], 28), *parts]
    has_learned = stage.phase == "learn" and stage.step is not None and len(stage.step.updates) > 0
    spreads = has_learned and stage.snapshot.generalisation is not None
    return [[words(stage, f"{title} "), *parts], *([changed_entry(stage)] if spreads else [])]


def changed_entry(stage: Stage) -> Entry:
    return [patch(stage, stage.flash), words(stage, "just changed")]


def badge_entries(stage: Stage) -> list[Entry]:
    kinds = set()
    if stage.step is not None and stage.phase == "learn" and stage.snapshot.generalisation is None:
        others = stage.step.updates[1:]
        kinds = set(others["kind"][others["old"] != others["new"]].tolist())
    badges = (TRACE, symbols.dot, "trace"), (PLANNED, symbols.diamond, "planned")
    waiting = (
        stage.snapshot.queue is not None and len(stage.snapshot.queue) > 0 and stage.phase in (None, "learn")
    )
    several = [changed_entry(stage)] if DIRECT in kinds else []  # as Monte Carlo changes, without a badge
    return (
        several
        + [sign(stage, "●", "queued")] * waiting
        + [
            [badge(14 * stage.unit, stage.palette), words(stage, name)]
            for kind, badge, name in badges
            if kind in kinds or (kind == PLANNED and QUEUED in kinds)
        ]
    )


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
    """Centred. If they do not fit they shrink a little, and then the last ones go."""
    near, far = round(3 * stage.unit), round(12 * stage.unit)
    widths = np.cumsum([sum(part.width + near for part in entry) + far for entry in entries]) - far - near
    if not (count := int(np.count_nonzero(widths * SMALLEST <= rect.width))):
        return
    share = min(1.0, rect.width / widths[count - 1])
    x = rect.centerx - share * widths[count - 1] / 2
    for entry in entries[:count]:
        for part in entry:
            shown = part if share == 1 else pygame.transform.smoothscale_by(part, share)
            x = stage.put(shown, (x, rect.centery), "midleft").right + near * share
        x += far * share


def draw_legend(
    table: TableView,
    rect: Rect,
    tinted: Sequence[str] = (),
    arrows: bool = True,
    scale: bool = True,
    by_action: bool = False,
    more: Sequence[Entry] = (),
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
            *scale_entry(table, by_action) * scale,
            *tints,
            *more,
            *optimum_entries(table, arrows),
            *badge_entries(stage),
            *blank_entry(table) * (by_action or not table.known.all()),
        ],
    )
