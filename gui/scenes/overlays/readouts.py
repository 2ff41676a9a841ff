"""The action values of the states that matter just now, for scenes whose maps cannot show them."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import pygame
from pygame import Rect, Vector2

from engine.arrays import Array, Floats
from envs.variables import Variable
from experiments.wording import number
from gui.scenes.drawing.mosaic import swatch
from gui.scenes.drawing.numerals import precise, rough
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
MOST_VARIABLES = 4  # that a readout's title spells out
NARROWEST, WIDEST = 120, 300  # in units: of readouts beside a picture
LEAST_NAME, LEAST_BOX, TALLEST_BOX = 9, 32, 78  # in units


def are_wanted(stage: Stage) -> bool:
    """Whether there is a state to read out, which no backup diagram shows."""
    return (stage.view.show_agent or stage.view.selected is not None) and not stage.snapshot.has_backups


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
    if len(variables) > MOST_VARIABLES:
        return "as observed"
    pairs, few = zip(variables, seen.tolist(), strict=False), len(variables) <= 2
    return ", ".join(number(value * each.scale, 3 if few else 2) + each.unit * few for each, value in pairs)


def room_beside(area: Rect, taken: Rect, unit: float) -> tuple[Rect, Rect | None]:
    """Room for a picture of that size, and for readouts if it leaves enough. Together they are centred."""
    gap, across, down = 10 * unit, area.width - taken.width, area.height - taken.height
    if across >= (NARROWEST + 10) * unit:
        side = min(across, WIDEST * unit)
        area = area.inflate(side - across, 0)
        beside = inset(area, left=area.width - side + gap)
        return inset(area, right=side), beside.inflate(0, min(0, 2 * WIDEST * unit - beside.height))
    if down >= (HEIGHT + 10) * unit:
        strip = min(down, 2.6 * HEIGHT * unit)
        area = area.inflate(0, strip - down)
        return inset(area, bottom=strip), inset(area, top=area.height - strip + gap)
    return area, None


def draw_readouts(
    stage: Stage,
    area: Rect,
    legal: Array,
    names: Sequence[str],
    title: Callable[[int], str],
    binned: Sequence[Variable] = (),
) -> None:
    """Up to two, side by side or one above the other, and as large as fit. `title` names a bin or state."""
    view, seen = stage.view, stage.seen(area)

    def build() -> tuple[pygame.Surface, list[Outlines], list[tuple[Rect, int]]]:
        found = _draw_halves(stage, area, legal, names, title, binned)
        picture = stage.surface.subsurface(seen).copy() if seen else pygame.Surface((0, 0))
        picture.set_alpha(None)
        return picture, *found

    # They stay the same through a phase's animation.
    shown = view.snapshot, view.overlays, id(view.solution), view.selected, view.show_agent
    key = shown, view.phase, stage.travelled > 0.5, stage.ended, tuple(area), tuple(seen)
    picture, (first, second), places = stage.keep("readouts", key, build)
    stage.surface.blit(picture, seen)
    for half, state in places:
        stage.clickable(half, state)
    mark_step(
        stage, lambda *cell: first.get(cell), 2.6 * stage.unit, sources_of=lambda *cell: second.get(cell)
    )


def _draw_halves(
    stage: Stage,
    area: Rect,
    legal: Array,
    names: Sequence[str],
    title: Callable[[int], str],
    binned: Sequence[Variable],
) -> tuple[list[Outlines], list[tuple[Rect, int]]]:
    """Returns each half's outlines, and where each state is."""
    halves = (columns if area.width > 1.7 * area.height else rows)(area, (1, 1), 12 * stage.unit)
    states = _told_states(stage)
    if stage.step is None and len(states) == 1:
        halves = [area]
    size = min(max(stage.small, min(halves[0].height * 0.12, halves[0].width * 0.06)), 1.2 * stage.normal)

    def head(half: Rect, role: str, name: str) -> None:
        left = stage.text(role, half.topleft, size, bold=True, anchor="topleft").right + 4 * stage.unit
        stage.text(name, (left, half.top), size, stage.palette.muted, False, "topleft", half.right - left)

    both: list[Outlines] = [{}, {}]
    for half, (role, state), outlines in zip(halves, states, both, strict=False):
        table = TableView(stage, legal, np.array([state]), observed=_as_observed(stage, role, state))
        boxes = _draw_values(table, inset(half, top=1.5 * size), names)
        outlines.update({(state, action): corners(box) for action, box in boxes.items()})
        is_observed = binned and not stage.snapshot.tabular and role != "selected"
        name = _observation(stage, role, state, binned) if is_observed else title(state)
        count = int(table.exists.sum())
        head(half, role, name + f" · {len(boxes)} of {count} actions" * (len(boxes) < count))
    if stage.step is not None and len(states) == 1:
        has_ended = stage.travelled > 0.5
        head(halves[1], "s′", "the end" * has_ended)
        box = inset(halves[1], top=1.5 * size)
        box.height = max(each.bottom for each in boxes.values()) - halves[0].top - (box.top - halves[1].top)
        stage.box(mix(stage.palette.panel, stage.palette.muted, 0.12), box, GAP * stage.unit)
        stage.text(
            "no future" if has_ended else "?", box.center, size * 1.2, stage.palette.muted, width=box.width
        )
    return both, [(half, state) for half, (_, state) in zip(halves, states, strict=False)]


def _draw_values(table: TableView, area: Rect, names: Sequence[str]) -> dict[int, Rect]:
    """Returns the box of each action that is shown."""
    unit = table.stage.unit
    if table.stage.view.by_state:
        box = _boxes(area, 1, 0, unit)[0]
        _draw_state(table, box)
        return dict.fromkeys(range(len(names)), box)
    ranked = _ranked_actions(table)
    letters = max((_length(names[action]) for action in ranked[:MOST_ACTIONS]), default=1.0)
    actions = sorted(ranked[: _capacity(area, letters, unit)])
    boxes = _boxes(area, len(actions), letters, unit)
    texts = action_texts(
        table, actions, boxes[0].width > 86 * unit, precise if boxes[0].width > 48 * unit else rough
    )
    for action, box, text in zip(actions, boxes, texts, strict=False):
        _draw_action(table, box, action, names[action], letters, text)
    return dict(zip(actions, boxes, strict=False))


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
        return min(area.width / math.ceil(count / lines) / max(letters, 3.6), area.height / lines / 2.5)

    lines, gap = max(range(1, max(1, count) + 1), key=text_size), GAP * unit
    across = max(1, math.ceil(count / lines))
    area = inset(area, bottom=max(0, area.height - lines * min(TALLEST_BOX * unit, area.width / across)))
    return [box for line in rows(area, [1] * lines, gap) for box in columns(line, [1] * across, gap)]


def action_texts(
    table: TableView, actions: Sequence[int], roomy: bool, write: Callable[[float], str] = precise
) -> list[str]:
    """The plainest measure that is on, and where there is room another in brackets."""
    measures, found = table.measures or ["values"], []
    if not table.stage.snapshot.has_values and "visits" not in measures:
        return [""] * len(actions)
    for measure in dict.fromkeys((measures[-1], measures[0]) if roomy else measures[-1:]):
        texts = table.texts(measure, by_action=True, write_value=write)
        blank = "0" * (measure != "optimum")  # a blank value or count is 0, but a blank error is not
        found.append(["×" * (measure == "visits") + (texts[action] or blank) for action in actions])
    return [text + "".join(f" ({each})" for each in more if each) for text, *more in zip(*found, strict=True)]


def _number_size(box: Rect, unit: float) -> float:
    return min(box.height * 0.44, box.width / 3.5, 26 * unit)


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
        pygame.draw.rect(stage.surface, palette.line, box, 1)
    name = f"{'✕ ' if wrong else '✓ ' if table.optimal[action, 0] else ''}{name}"
    room, size = box.width - 3 * stage.unit, _number_size(box, stage.unit)
    small = min(
        max(stage.small, 0.68 * size), box.height * 0.36, max(LEAST_NAME * stage.unit, room / letters)
    )
    above, below = box.center - Vector2(0, 0.58 * size), box.center + Vector2(0, 0.62 * small)
    stage.text(name, above, small, palette.bad if wrong else palette.ink, best, width=room)
    stage.text(text, below, size, palette.ink if tried else palette.muted, best, width=room)
