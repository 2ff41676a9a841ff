"""Writes in each cell of a chart what fits: its value, its best action as an arrow or a word, its name."""

from collections.abc import Sequence

import numpy as np

from envs.spec import EnvSpec
from gui.scenes.drawing.text import render
from gui.scenes.overlays.chart import Chart
from gui.scenes.overlays.policy import draw_arrows, wants_arrows

LEAST_NUMBER, LEAST_WORD = 22, 34  # units to a cell's side
MOST_WAYS = 12


def _best_actions(chart: Chart, spec: EnvSpec) -> list[str]:
    table, words = chart.table, []
    for place in range(len(table.states)):
        chosen = np.flatnonzero(table.chosen[:, place] & table.known[place])
        word = spec.actions[chosen[0]] if len(chosen) == 1 else f"{len(chosen)} tied" * bool(len(chosen))
        words.append(f"✕ {word}" if table.wrong[:, place].any() else word)
    return words


def label_cells(chart: Chart, spec: EnvSpec, ways: Sequence[str]) -> None:
    """`ways` has the direction in which each action leads on this chart, where that is known."""
    table, stage, side = chart.table, chart.stage, min(chart.cell)
    has_arrows = 2 * sum(map(bool, ways)) > len(ways) and len(ways) <= MOST_WAYS
    if side < LEAST_NUMBER * stage.unit:
        if has_arrows:
            chart.arrows(tuple(ways))
        return
    is_roomy = side >= LEAST_WORD * stage.unit
    shows_policy = wants_arrows(table) and (has_arrows or is_roomy)
    shift = 0.2 * chart.cell.y * (shows_policy and bool(table.measures))
    centres, size, room = chart.centres(), min(stage.normal * 1.1, side * 0.36), chart.cell.x - 3 * stage.unit

    def write(texts: Sequence[str], down: float, size: float, bold: bool = False) -> None:
        for (x, y), text in zip(centres.tolist(), texts, strict=True):
            if text:
                stage.text(text, (x, y + down), size, bold=bold, width=room)

    if table.measures:
        write(table.texts(table.measure, by_action=False), shift, size, is_roomy)
    if has_arrows:
        draw_arrows(table, tuple(ways), centres - (0, shift), min(side * 0.38, 26 * stage.unit))
    elif shows_policy:
        words, size = _best_actions(chart, spec), min(stage.small, side * 0.24)
        if max(render(word, max(4, round(0.75 * size)), stage.palette.ink).width for word in words) <= room:
            write(words, -0.5 * shift, size)
        else:  # on two lines
            for part, down in (0, -0.9), (2, -0.1):
                write([word.rpartition(" ")[part] for word in words], down * size - 0.5 * shift, 0.8 * size)
    if spec.state_names and side >= 2 * LEAST_WORD * stage.unit:
        names = [spec.state_names[state] for state in table.states.tolist()]
        write(names, 0.5 * chart.cell.y - 9 * stage.unit, stage.small)
