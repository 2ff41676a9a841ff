"""The action values of the states that matter just now, for scenes whose maps cannot show them."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from pygame import Rect, Vector2

from engine.arrays import Ints
from gui.scenes.marks import mark_step
from gui.scenes.mosaic import swatch
from gui.scenes.painter import columns, corners, inset, rows
from gui.scenes.palette import mix
from gui.scenes.policy import wants_arrows
from gui.scenes.ramp import pack
from gui.scenes.sheet import Sheet
from gui.scenes.stage import Stage

HEIGHT = 56  # in units, of a strip of cards
MOST_ACTIONS = 8  # on a card; of more, the best are shown


def _told_states(stage: Stage) -> list[tuple[str, int]]:
    step, told = stage.step, stage.moment.explanation
    if step is None:
        now = [("now", stage.moment.state)] if stage.view.show_agent and not stage.ended else []
        if stage.ended and stage.moment.step:
            now = [("last", stage.moment.step.state)]
        return now + ([("selected", stage.view.selected)] if stage.view.selected is not None else [])
    first = told.updated[0] if stage.phase == "learn" and told and told.updated else step.state
    return [("s", first)] + (
        [("s′", step.next_state)] if stage.travelled > 0.5 and not step.terminated else []
    )


def draw_cards(
    stage: Stage, area: Rect, choices: Ints, names: Sequence[str], title: Callable[[int], str]
) -> None:
    """Two cards, side by side or one above the other: a step's state and next state, or now and selected."""
    split = columns if area.width > 2 * area.height else rows
    places: list[dict[tuple[int, int], list[Vector2]]] = [{}, {}]
    for card, (role, state), found in zip(
        split(area, (1, 1), 12 * stage.unit), _told_states(stage), places, strict=False
    ):
        label = stage.text(role, card.topleft, stage.small, bold=True, anchor="topleft")
        at = label.right + 4 * stage.unit, card.top
        stage.note(title(state), at, "topleft", card.right - at[0])
        stage.clickable(card, state)
        found |= _draw_actions(
            Sheet(stage, choices, np.array([state])), inset(card, top=18 * stage.unit), names
        )
    mark_step(
        stage,
        lambda *cell: places[0].get(cell),
        2.6 * stage.unit,
        sources_of=lambda *cell: places[1].get(cell),
    )


def _draw_actions(sheet: Sheet, area: Rect, names: Sequence[str]) -> dict[tuple[int, int], list[Vector2]]:
    stage, palette, state = sheet.stage, sheet.stage.palette, int(sheet.states[0])
    order = np.argsort(-sheet.q[: sheet.choices[state], 0], kind="stable")
    if stage.step is not None and stage.step.state == state:
        order = np.concatenate([[stage.step.action], order[order != stage.step.action]])
    actions = sorted(order[:MOST_ACTIONS].tolist())
    lines = max(
        1,
        min(
            len(actions),
            int(area.height / (36 * stage.unit)),
            math.ceil(len(actions) * 70 * stage.unit / area.width),
        ),
    )
    across, gap = math.ceil(len(actions) / lines), 4 * stage.unit
    area = inset(area, bottom=max(0, area.height - lines * 48 * stage.unit))
    boxes = [box for line in rows(area, [1] * lines, gap) for box in columns(line, [1] * across, gap)]
    measures = sheet.measures or ["values"]
    texts = [sheet.texts(measure, True) for measure in dict.fromkeys((measures[-1], measures[0]))]
    if "visits" in measures[:1]:
        texts[-1] = [f"×{text or 0}" for text in texts[-1]]
    found = {}

    for action, box in zip(actions, boxes, strict=False):
        best = bool(sheet.chosen[action, 0] and sheet.known[0] and wants_arrows(sheet))
        if sheet.tried[action, 0]:
            stage.box(
                mix(palette.panel, palette.accent, 0.26) if best else mix(palette.panel, palette.muted, 0.12),
                box,
                gap,
            )
        else:
            ground, stripe = map(pack, sheet.blank)
            stage.surface.blit(swatch(box.size, ground, stripe, stage.unit), box)
        wrong = bool(sheet.wrong[action, 0])
        name = f"{'✕ ' if wrong else '✓ ' if sheet.optimal[action, 0] else ''}{names[action]}"
        room, up = box.width - 2 * stage.unit, Vector2(0, min(box.height * 0.22, 9 * stage.unit))
        stage.text(
            name, box.center - up, stage.small, palette.bad if wrong else palette.ink, best, width=room
        )
        said = [text[action] for text in texts[: 1 + (room > 84 * stage.unit)] if text[action]]
        number = f"{said[0]} ({said[1]})" if len(said) > 1 else said[0] if said else "0"
        colour = palette.ink if sheet.tried[action, 0] else palette.muted
        stage.text(number, box.center + up, min(stage.normal * 1.08, room / 2.5), colour, best, width=room)
        found[state, action] = corners(box)
    return found
