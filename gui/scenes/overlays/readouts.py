"""The action values of the states that matter just now, for scenes whose maps cannot show them."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from pygame import Rect, Vector2

from engine.arrays import Array, Floats
from envs.variables import Variable
from experiments.wording import number
from gui.scenes.drawing.mosaic import swatch
from gui.scenes.drawing.numerals import precise
from gui.scenes.drawing.painter import columns, corners, inset, rows
from gui.scenes.drawing.palette import mix
from gui.scenes.drawing.ramp import pack
from gui.scenes.drawing.text import render
from gui.scenes.overlays.marks import mark_step
from gui.scenes.overlays.policy import wants_arrows
from gui.scenes.overlays.table_view import TableView
from gui.scenes.stage import Stage

Outlines = dict[tuple[int, int], list[Vector2]]  # by state and action
HEIGHT, GAP = 56, 4  # in units: of a strip of readouts, and between two actions
FEWEST_ACTIONS, MOST_ACTIONS = 3, 8  # in a readout; of more than fit, the best are shown
LEAST_NAME, LEAST_BOX, TALLEST_BOX = 9, 32, 78  # in units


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


def _observation(stage: Stage, role: str, state: int, variables: Sequence[Variable]) -> str:
    """An agent without a table sees numbers, and knows of no bin."""
    step, seen = stage.snapshot.step, stage.snapshot.observation
    if role in ("s", "last") and step is not None:
        if state != step.state:
            return "an earlier step"
        seen = step.before
    pairs = zip(variables, seen.tolist(), strict=False)
    return ", ".join(number(value * variable.scale, 2) + variable.unit for variable, value in pairs)


def draw_readouts(
    stage: Stage,
    area: Rect,
    legal: Array,
    names: Sequence[str],
    title: Callable[[int], str],
    binned: Sequence[Variable] = (),
) -> None:
    """Up to two, side by side or one above the other, and as large as fit. `title` names a bin or state."""
    split = columns if area.width > 1.7 * area.height else rows
    first: Outlines = {}
    second: Outlines = {}
    for half, (role, state), outlines in zip(
        split(area, (1, 1), 12 * stage.unit), _told_states(stage), (first, second), strict=False
    ):
        size = min(max(stage.small, min(half.height * 0.12, half.width * 0.06)), 1.2 * stage.normal)
        room = inset(half, top=1.5 * size)
        stage.clickable(half, state)
        table = TableView(stage, legal, np.array([state]), observed=_as_observed(stage, role, state))
        is_observed = binned and not stage.snapshot.tabular and role != "selected"
        name = _observation(stage, role, state, binned) if is_observed else title(state)
        if stage.view.by_state:
            box = _boxes(room, 1, 0, stage.unit)[0]
            _draw_state(table, box)
            outlines.update({(state, action): corners(box) for action in range(len(names))})
        else:
            ranked = _ranked_actions(table)
            letters = max((_length(names[action]) for action in ranked[:MOST_ACTIONS]), default=1.0)
            actions = sorted(ranked[: _capacity(room, letters, stage.unit)])
            name += f" · {len(actions)} of {len(ranked)} actions" * (len(actions) < len(ranked))
            boxes = _boxes(room, len(actions), letters, stage.unit)
            for action, box, text in zip(
                actions, boxes, action_texts(table, actions, boxes[0].width > 86 * stage.unit), strict=False
            ):
                _draw_action(table, box, action, names[action], letters, text)
                outlines[state, action] = corners(box)
        left = stage.text(role, half.topleft, size, bold=True, anchor="topleft").right + 4 * stage.unit
        stage.text(name, (left, half.top), size, stage.palette.muted, False, "topleft", half.right - left)
    mark_step(
        stage, lambda *cell: first.get(cell), 2.6 * stage.unit, sources_of=lambda *cell: second.get(cell)
    )


def _length(name: str) -> float:
    """In sizes of text."""
    return render(name, 20, "#000000", True).width / 20


def _capacity(area: Rect, letters: float, unit: float) -> int:
    """How many actions fit with their names legible."""
    across = area.width // ((max(LEAST_BOX, LEAST_NAME * letters) + GAP) * unit)
    return min(MOST_ACTIONS, max(FEWEST_ACTIONS, int(across * max(1, area.height // (LEAST_BOX * unit)))))


def _ranked_actions(table: TableView) -> list[int]:
    """Those that the equation names, and then the best."""
    stage, state = table.stage, int(table.states[0])
    order = np.argsort(-table.q[:, 0], kind="stable")
    named = []
    if stage.step is not None:
        told = stage.snapshot.explanation
        named = [(stage.step.state, stage.step.action), *((told.updated, *told.sources[:1]) if told else ())]
    first = [cell[1] for cell in named if cell and cell[0] == state]
    return list(dict.fromkeys(first + order[table.legal[state, order]].tolist()))


def _boxes(area: Rect, count: int, letters: float, unit: float) -> list[Rect]:
    """In as many lines as make their text largest."""

    def text_size(lines: int) -> float:
        return min(area.width / math.ceil(count / lines) / max(letters, 3.6), area.height / lines / 3.2)

    lines, gap = max(range(1, max(1, count) + 1), key=text_size), GAP * unit
    across = max(1, math.ceil(count / lines))
    area = inset(area, bottom=max(0, area.height - lines * min(TALLEST_BOX * unit, area.width / across)))
    return [box for line in rows(area, [1] * lines, gap) for box in columns(line, [1] * across, gap)]


def action_texts(table: TableView, actions: Sequence[int], roomy: bool) -> list[str]:
    """The plainest measure that is on, and where there is room another in brackets."""
    measures, found = table.measures or ["values"], []
    if not table.stage.snapshot.has_values and "visits" not in measures:
        return [""] * len(actions)
    for measure in dict.fromkeys((measures[-1], measures[0]) if roomy else measures[-1:]):
        texts = table.texts(measure, by_action=True, write_value=precise)
        blank = "0" * (measure != "optimum")  # a blank value or count is 0, but a blank error is not
        found.append(["×" * (measure == "visits") + (texts[action] or blank) for action in actions])
    return [text + "".join(f" ({each})" for each in more if each) for text, *more in zip(*found, strict=True)]


def _number_size(box: Rect, unit: float) -> float:
    return min(box.height * 0.44, box.width / 3.4, 26 * unit)


def _draw_state(table: TableView, box: Rect) -> None:
    stage, measure = table.stage, (table.measures or ["values"])[-1]
    text = table.texts(measure, by_action=False, write_value=precise)[0] or "0" * (measure != "optimum")
    stage.box(mix(stage.palette.panel, stage.palette.muted, 0.12), box, GAP * stage.unit)
    before = {"values": "V = ", "visits": "×", "optimum": "V off by "}[measure]
    before = "exact V " if measure == "optimum" and stage.snapshot.predicted else before
    stage.text(
        text and before + text,
        box.center,
        _number_size(box, stage.unit),
        bold=bool(table.known[0]),
        width=box.width,
    )


def _draw_action(table: TableView, box: Rect, action: int, name: str, letters: float, text: str) -> None:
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
    room, size = box.width - 3 * stage.unit, _number_size(box, stage.unit)
    small = min(
        max(stage.small, 0.68 * size), box.height * 0.36, max(LEAST_NAME * stage.unit, room / letters)
    )
    above, below = box.center - Vector2(0, 0.58 * size), box.center + Vector2(0, 0.62 * small)
    stage.text(name, above, small, palette.bad if wrong else palette.ink, best, width=room)
    stage.text(text, below, size, palette.ink if tried else palette.muted, best, width=room)
