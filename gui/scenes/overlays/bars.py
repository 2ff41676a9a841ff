"""Action values as bars, for environments with few states."""

import math
from collections.abc import Sequence

import numpy as np
from pygame import Rect, Vector2

from engine.arrays import Array, Floats
from gui.scenes.drawing.mosaic import swatch
from gui.scenes.drawing.numerals import counted, difference, short
from gui.scenes.drawing.painter import corners
from gui.scenes.drawing.palette import mix
from gui.scenes.drawing.ramp import pack
from gui.scenes.overlays import legend
from gui.scenes.overlays.marks import mark_step
from gui.scenes.overlays.policy import wants_arrows
from gui.scenes.overlays.table_view import TableView

AXIS = 36  # in units: the room left of the bars for the scale's labels
LARGEST = 1e12  # bars beyond this are cut off
MOST_SIGNS = 20  # on bars too narrow for numbers


def _scale(numbers: Floats) -> Floats:
    """Round marks that span 0 and these numbers, and so change seldom."""
    numbers = np.clip(numbers[np.isfinite(numbers)], -LARGEST, LARGEST)
    low, high = numbers.min(initial=0.0), numbers.max(initial=0.0)
    span = max(high - low, 1e-3)
    power = 10 ** math.floor(math.log10(span / 5))
    pace = next(power * times for times in (1, 2, 5, 10, 20) if power * times * 6 >= span)
    first = math.floor(low / pace + 1e-9)
    return np.arange(first, max(first + 1, math.ceil(high / pace - 1e-9)) + 1) * float(pace)


class Bars:
    """`cells` are the bars' actions and places on the sheet, and `xs` their middles."""

    def __init__(
        self,
        table: TableView,
        area: Rect,
        cells: tuple[Array, Array],
        xs: Floats,
        pitch: float,
        also: Sequence[float],
    ) -> None:
        """The scale leaves room for the numbers in `also`."""
        self.table, self.stage, self.area = table, table.stage, area
        self.cells, self.xs, self.pitch = cells, xs, pitch
        self.width = max(1.0, min(pitch * 0.6, 56 * table.stage.unit))
        self.truth_width = min(pitch * 0.84, self.width * 1.4)
        self.values, self.tried = table.q[cells], table.tried[cells]
        # The table before and after the step share one scale, so that a bar is seen to move.
        later = table.stage.snapshot.q[table.states[cells[1]], cells[0]]
        earlier = table.stage.snapshot.q_before[table.states[cells[1]], cells[0]]
        self.marks: list[float] = _scale(np.concatenate([earlier, later, also])).tolist()
        if table.stage.phase == "learn":
            grown = earlier + (later - earlier) * min(1.0, 2 * table.stage.progress)
            self.values = np.where(np.isfinite(grown), grown, later)
        self.changed = (earlier != later) & (table.stage.phase == "learn")

    def y(self, value: float) -> float:
        low, high, pad = self.marks[0], self.marks[-1], 18 * self.stage.unit
        share = (min(max(0.0 if math.isnan(value) else value, low), high) - low) / (high - low)
        return float(self.area.bottom - pad - share * max(1, self.area.height - 2 * pad))

    def draw_scale(self) -> None:
        stage, left = self.stage, self.area.left + AXIS * self.stage.unit
        for mark in self.marks:
            colour = mix(stage.palette.line, stage.palette.panel, 0.4) if mark else stage.palette.muted
            stage.box(
                colour, Rect(left, self.y(mark), max(1, self.area.right - left), max(1, round(stage.unit)))
            )
            label = f"{mark:.3g}".replace("-", "–") if abs(mark) < 1000 else short(mark)
            stage.note(label, (left - 4 * stage.unit, self.y(mark)), "midright", AXIS * stage.unit)

    def _rect(self, index: int) -> Rect:
        top, bottom = sorted((self.y(0), self.y(float(self.values[index]))))
        least = 6 * self.stage.unit if not self.tried[index] else 3 * self.stage.unit
        rect = Rect(
            round(self.xs[index] - self.width / 2), round(top), self.width, round(bottom) - round(top)
        )
        return rect.inflate(0, max(0, round(least) - rect.height))

    def draw(self, truths: Floats | None, crossed: bool = False) -> None:
        """If lines have `crossed` the places of the numbers, each gets a plain ground."""
        table, stage = self.table, self.stage
        several = table.exists.sum(axis=0)[self.cells[1]] > 1
        best = (table.chosen & table.known)[self.cells] & several & wants_arrows(table)
        if stage.shows("values"):
            for index, greedy in enumerate(best.tolist()):
                self._draw_bar(index, greedy)
        if truths is not None:
            width, height = max(1, self.truth_width), max(2, 3 * stage.unit)
            for x, truth in zip(self.xs.tolist(), truths.tolist(), strict=True):
                line = Rect(round(x - width / 2), self.y(truth) - height / 2, width, height)
                stage.box(stage.palette.ink, line)
        if stage.view.by_state and stage.shows("values") and len(table.q) > 1:
            self._draw_levels()
        self._mark()
        self._write(best, truths, crossed)

    def _draw_levels(self) -> None:
        """Each state's value, as a line across its actions."""
        stage = self.stage
        for place in np.unique(self.cells[1]).tolist():
            xs, value = self.xs[self.cells[1] == place], float(self.table.values[place])
            left, right, y = xs.min() - self.pitch / 2, xs.max() + self.pitch / 2, self.y(value)
            stage.dashes(stage.palette.accent, [(left, y), (right, y)], 2 * stage.unit)
            at = (left + right) / 2, self.area.top + 8 * stage.unit
            stage.text(f"V = {short(value)}", at, colour=stage.palette.accent, bold=True)

    def _draw_bar(self, index: int, best: bool) -> None:
        stage, palette, rect = self.stage, self.stage.palette, self._rect(index)
        ground, stripe = self.table.blank
        if self.tried[index]:
            colour = mix(palette.panel, palette.accent, 0.9 if best else 0.5)
            stage.box(stage.flash if self.changed[index] else colour, rect, self.width * 0.08)
        elif self.width < 4:  # too narrow for stripes
            stage.box(stripe, rect)
        else:
            stage.box(palette.muted, rect.inflate(2, 2))
            stage.surface.blit(swatch(rect.size, pack(ground), pack(stripe), stage.unit), rect)

    def _mark(self) -> None:
        unit, (actions, places) = self.stage.unit, self.cells
        cells = zip(self.table.states[places].tolist(), actions.tolist(), strict=True)
        indices = {cell: index for index, cell in enumerate(cells)}

        def outline(state: int, action: int) -> list[Vector2] | None:
            index = indices.get((state, action))
            return None if index is None else corners(self._rect(index).inflate(6 * unit, 6 * unit))

        mark_step(self.stage, outline, 2.6 * unit, 9 * unit)

    def _write(self, best: Array, truths: Floats | None, crossed: bool) -> None:
        """Beyond each bar's end: its value, how far that is off, and signs for chosen, right and wrong."""
        table, stage, palette = self.table, self.stage, self.stage.palette
        size = min(stage.normal, self.pitch * 0.36)
        roomy, levelled = size >= 8 * stage.unit, stage.view.by_state and len(table.q) > 1
        values, errors, wrong, optimal = (
            each[self.cells] for each in (table.q, table.of_actions("optimum"), table.wrong, table.optimal)
        )
        for i in range(len(self.xs)) if roomy else np.flatnonzero(best & self.tried)[:MOST_SIGNS].tolist():
            lines = []
            if roomy and stage.shows("values") and not levelled and (self.tried[i] or values[i]):
                lines.append((short(float(values[i])), palette.ink))
            if roomy and stage.shows("optimum") and self.tried[i]:
                lines.append((difference(float(errors[i])), palette.muted))
            if best[i]:
                lines.append(("✕", palette.bad) if wrong[i] else ("✓" if optimal[i] else "★", palette.ink))
            ends, letters = [0, self.values[i]], size if roomy else 10 * stage.unit
            ys = self._line_heights(ends, len(lines), letters * 1.15, below=values[i] < 0)
            # Beyond a distant true value's line, the number would be taken for that line's.
            if truths is not None and any(abs(y - self.y(truths[i])) < 0.7 * letters for y in ys):
                ys = self._line_heights([*ends, truths[i]], len(lines), letters * 1.15, below=values[i] < 0)
            for (text, colour), y in zip(lines, ys, strict=True):
                if crossed:
                    stage.box(palette.panel, Rect(0, 0, letters, letters).move_to(center=(self.xs[i], y)))
                stage.text(text, (self.xs[i], y), letters, colour, bool(best[i]))

    def _line_heights(self, ends: list[float], count: int, pitch: float, below: bool) -> list[float]:
        """The middles of so many lines beyond these values, or on their other side if there is no room."""
        ys, gap = [self.y(end) for end in ends], 5 * self.stage.unit + pitch / 2
        starts, way = {1: max(ys) + gap, -1: min(ys) - gap}, 1 if below else -1
        if not self.area.top <= starts[way] + way * pitch * (count - 0.6) <= self.area.bottom:
            way = -way
        return [starts[way] + way * line * pitch for line in range(count)]

    def write_visits(self, y: float) -> None:
        stage, size = self.stage, min(self.stage.small, self.pitch * 0.32)
        if not stage.shows("visits"):
            return
        counts = self.table.visits[self.cells]
        for x, count in zip(self.xs.tolist(), counts.tolist(), strict=True):
            if size >= 7 * stage.unit:
                stage.text(f"×{counted(count)}", (x, y), size, stage.palette.muted, True)
            elif count:
                height = max(1, 14 * stage.unit * math.log1p(count) / math.log1p(counts.max()))
                stage.box(
                    stage.palette.muted,
                    Rect(x - self.width / 2, y + 7 * stage.unit - height, self.width, height),
                )

    def draw_legend(self, rect: Rect, truths: bool, more: Sequence[legend.Entry] = ()) -> None:
        stage, palette = self.stage, self.stage.palette

        entries = [
            [
                legend.patch(stage, mix(palette.panel, palette.accent, 0.5)),
                legend.words(stage, "chance" if stage.snapshot.of_policy else "estimate"),
            ]
        ]
        entries += [legend.sign(stage, "━━", "true value")] * truths
        entries += more
        entries += [legend.changed_entry(stage)] * bool(stage.snapshot.of_policy and self.changed.any())
        if len(self.table.q) > 1 and wants_arrows(self.table):
            entries.append(
                legend.sign(stage, "✓ ✕", "greedy: right, wrong")
                if stage.shows("optimum")
                else legend.sign(stage, "★", "greedy")
            )
        entries += [legend.sign(stage, "×", "visits")] * stage.shows("visits")
        legend.draw_entries(
            stage, rect, entries + legend.badge_entries(stage) + legend.blank_entry(self.table, self.cells)
        )
