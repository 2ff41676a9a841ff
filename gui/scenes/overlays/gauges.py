"""A gauge for each variable: its bins in a row, the current one lit, and a needle at the value."""

from collections.abc import Sequence

import numpy as np
from pygame import Rect

from envs.variables import Variable
from experiments.wording import number
from gui.scenes.drawing.painter import inset, rows
from gui.scenes.drawing.palette import mix
from gui.scenes.overlays.plane import bin_position, ticks
from gui.scenes.stage import Stage

LABELS = 76  # in units: the width of a name and value


def _even_ticks(variable: Variable) -> list[tuple[float, str]]:
    """Zero, and a round number on each side of it."""
    low, high = (end * variable.scale for end in variable.shown_range)
    mark = float(f"{0.7 * min(-low, high):.1g}")
    return [((value - low) / (high - low), number(value)) for value in (-mark, 0, mark)]


def draw_gauges(stage: Stage, area: Rect, variables: Sequence[Variable]) -> None:
    palette, unit = stage.palette, stage.unit
    bins = np.unravel_index(stage.state, [variable.size for variable in variables])
    lines = rows(area, [1] * len(variables), 2 * unit)
    for line, variable, current, value in zip(lines, variables, bins, stage.observation, strict=True):
        top = line.centery - 16 * unit
        stage.note(variable.label, (line.left, top), "topleft")
        bar = inset(Rect(line.left, top + 3 * unit, line.width, 13 * unit), left=LABELS * unit)
        stage.box(mix(palette.panel, palette.muted, 0.18), bar, 3 * unit)
        width = bar.width / variable.size
        has_bins = stage.snapshot.tabular  # any other agent sees the value itself
        for share, label in (
            ticks(variable, bar.width, 6 * unit, 7.4 * unit) if has_bins else _even_ticks(variable)
        ):
            stage.note(label, (bar.left + share * bar.width, bar.bottom + unit), "midtop")
        for edge in range(1, variable.size if width > 5 * unit and has_bins else 0):
            stage.box(palette.panel, Rect(bar.left + edge * width - unit, bar.top, 2 * unit, bar.height))
        if not stage.view.show_agent:
            continue
        shown = f"{value * variable.scale:.{0 if variable.unit == '°/s' else 1 if variable.is_angle else 2}f}"
        at = line.left, top + 13 * unit
        stage.text(
            shown.replace("-", "–") + variable.unit,
            at,
            stage.small * 1.05,
            "",
            True,
            "topleft",
            (LABELS - 3) * unit,
        )
        lit = Rect(bar.left + current * width + unit, bar.top, max(2, width - 2 * unit), bar.height)
        if has_bins:
            stage.box(mix(palette.panel, palette.accent, 0.75), lit, 2 * unit)
        along = bin_position(variable, value) if has_bins else np.interp(value, variable.shown_range, (0, 1))
        x = bar.left + float(np.nan_to_num(along)) * bar.width
        stage.line(palette.ink, [(x, bar.top), (x, bar.bottom - 1)], 2 * unit)
        stage.shape(
            palette.ink,
            [(x - 4 * unit, bar.top - 4 * unit), (x + 4 * unit, bar.top - 4 * unit), (x, bar.top + unit)],
        )
