"""The action values of the states that matter just now, for scenes whose maps cannot show them."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from pygame import Rect, Vector2

from engine.arrays import Array, Floats
from gui.scenes.drawing.mosaic import swatch
from gui.scenes.drawing.numerals import short
from gui.scenes.drawing.painter import columns, corners, inset, rows
from gui.scenes.drawing.palette import mix
from gui.scenes.drawing.ramp import pack
from gui.scenes.overlays.marks import mark_step
from gui.scenes.overlays.policy import wants_arrows
from gui.scenes.overlays.table_view import TableView
from gui.scenes.stage import Stage

Outlines = dict[tuple[int, int], list[Vector2]]  # by state and action
HEIGHT, GAP = 56, 4  # in units: of a strip of readouts, and between two actions
MOST_ACTIONS = 8  # in a readout; of more, the best are shown


def _told_states(stage: Stage) -> list[tuple[str, int]]:
    """Each with its label: a step's state and next state, or else the present and the selected."""
    step, explanation, states = stage.step, stage.snapshot.explanation, []
    if step is not None:
        updated = explanation.updated if explanation and stage.phase == "learn" else None
        states.append(("s", updated[0] if updated else step.state))
        if stage.travelled > 0.5 and not step.terminated:
            states.append(("s′", step.next_state))
        return states
    if stage.snapshot.backup:
        return [("s", stage.snapshot.backup.state)]
    if stage.ended and stage.snapshot.step:
        states.append(("last", stage.snapshot.step.state))
    elif stage.view.show_agent:
        states.append(("now", stage.snapshot.state))
    if stage.view.selected is not None:
        states.append(("selected", stage.view.selected))
    return states


def _as_observed(stage: Stage, role: str, state: int) -> Floats | None:
    """A linear function's values at the very observation, as the equation has them."""
    seen, step = stage.snapshot.generalisation, stage.snapshot.step
    if seen is None or seen.values is None or step is None or role == "selected":
        return None
    values = seen.values_before if stage.phase in ("choose", "move") else seen.values
    is_next = role in ("s′", "now")
    return values[int(is_next)] if values is not None and (is_next or state == step.state) else None


def draw_readouts(
    stage: Stage, area: Rect, legal: Array, names: Sequence[str], title: Callable[[int], str]
) -> None:
    """Up to two, side by side or one above the other."""
    split = columns if area.width > 2 * area.height else rows
    first: Outlines = {}
    second: Outlines = {}
    for half, (role, state), outlines in zip(
        split(area, (1, 1), 12 * stage.unit), _told_states(stage), (first, second), strict=False
    ):
        label = stage.text(role, half.topleft, stage.small, bold=True, anchor="topleft")
        at = label.right + 4 * stage.unit, half.top
        stage.note(title(state), at, "topleft", half.right - at[0])
        stage.clickable(half, state)
        table = TableView(stage, legal, np.array([state]), observed=_as_observed(stage, role, state))
        if stage.view.by_state:
            box = _boxes(inset(half, top=18 * stage.unit), 1, stage.unit)[0]
            _draw_state(table, box)
            outlines.update({(state, action): corners(box) for action in range(len(names))})
            continue
        actions = _shown_actions(table)
        boxes = _boxes(inset(half, top=18 * stage.unit), len(actions), stage.unit)
        for action, box in zip(actions, boxes, strict=True):
            _draw_action(table, box, action, names[action])
            outlines[state, action] = corners(box)
    mark_step(
        stage, lambda *cell: first.get(cell), 2.6 * stage.unit, sources_of=lambda *cell: second.get(cell)
    )


def _shown_actions(table: TableView) -> list[int]:
    step, state = table.stage.step, int(table.states[0])
    order = np.argsort(-table.q[:, 0], kind="stable")
    order = order[table.legal[state, order]]
    if step is not None and step.state == state:
        order = np.concatenate([[step.action], order[order != step.action]])
    return sorted(order[:MOST_ACTIONS].tolist())


def _boxes(area: Rect, count: int, unit: float) -> list[Rect]:
    """In as few lines as leave each wide enough, if so many fit."""
    wanted, fitting = math.ceil(count * 70 * unit / area.width), int(area.height / (36 * unit))
    lines = max(1, min(count, wanted, fitting))
    area = inset(area, bottom=max(0, area.height - lines * 48 * unit))
    across, gap = math.ceil(count / lines), GAP * unit
    return [box for line in rows(area, [1] * lines, gap) for box in columns(line, [1] * across, gap)][:count]


def action_text(table: TableView, action: int, roomy: bool) -> str:
    """The plainest measure that is on, and where there is room another in brackets."""
    measures, texts = table.measures or ["values"], []
    if not table.stage.snapshot.has_values and "visits" not in measures:
        return ""
    for measure in dict.fromkeys((measures[-1], measures[0]) if roomy else measures[-1:]):
        text = table.texts(measure, by_action=True, write_value=short)[action]
        if measure != "optimum":  # a blank value or count is 0, but a blank error is not
            text = text or "0"
        texts.append(f"×{text}" if measure == "visits" else text)
    return f"{texts[0]} ({texts[1]})" if len(texts) > 1 and texts[1] else texts[0]


def _draw_state(table: TableView, box: Rect) -> None:
    stage, measure = table.stage, (table.measures or ["values"])[-1]
    text = table.texts(measure, by_action=False, write_value=short)[0] or "0" * (measure != "optimum")
    stage.box(mix(stage.palette.panel, stage.palette.muted, 0.12), box, GAP * stage.unit)
    before = {"values": "V = ", "visits": "×", "optimum": "V off by "}[measure]
    before = "exact V " if measure == "optimum" and stage.snapshot.predicted else before
    stage.text(text and before + text, box.center, bold=bool(table.known[0]), width=box.width)


def _draw_action(table: TableView, box: Rect, action: int, name: str) -> None:
    stage, palette = table.stage, table.stage.palette
    tried, wrong = table.tried[action, 0], table.wrong[action, 0]
    best = bool(table.chosen[action, 0] and table.known[0] and wants_arrows(table))
    if tried:
        tint = mix(palette.panel, palette.accent, 0.26) if best else mix(palette.panel, palette.muted, 0.12)
        stage.box(tint, box, GAP * stage.unit)
    else:
        ground, stripe = map(pack, table.blank)
        stage.surface.blit(swatch(box.size, ground, stripe, stage.unit), box)
    name = f"{'✕ ' if wrong else '✓ ' if table.optimal[action, 0] else ''}{name}"
    room, up = box.width - 2 * stage.unit, Vector2(0, min(box.height * 0.22, 9 * stage.unit))
    stage.text(name, box.center - up, stage.small, palette.bad if wrong else palette.ink, best, width=room)
    text, size = action_text(table, action, room > 84 * stage.unit), min(stage.normal * 1.08, room / 2.5)
    stage.text(text, box.center + up, size, palette.ink if tried else palette.muted, best, width=room)
