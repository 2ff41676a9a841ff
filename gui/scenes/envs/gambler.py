"""The gambler: each capital's value, and under it every stake that is best there."""

import numpy as np
from pygame import Rect, Vector2

from gui.scenes.drawing import symbols
from gui.scenes.drawing.numerals import short
from gui.scenes.drawing.painter import corners, inset, rows
from gui.scenes.drawing.palette import mix
from gui.scenes.drawing.ramp import pack, unpack
from gui.scenes.overlays import legend, readouts
from gui.scenes.overlays.chart import Chart
from gui.scenes.overlays.marks import mark_reward, mark_selected, mark_step
from gui.scenes.overlays.policy import wants_arrows
from gui.scenes.overlays.table_view import TableView
from gui.scenes.scene import Scene
from gui.scenes.stage import Stage
from gui.scenes.view import OVERLAYS

AXIS = 34  # units


def _column(rect: Rect, capital: int, target: int) -> Rect:
    left, right = (rect.left + round(n * rect.width / (target - 1)) for n in (capital - 1, capital))
    return Rect(left, rect.top, max(1, right - left), rect.height)


def _label_heights(stage: Stage, rect: Rect, title: str, labels: dict[float, str]) -> None:
    stage.text(title, rect.topleft, stage.small, bold=True, anchor="bottomleft", width=rect.width)
    for share, label in labels.items():
        stage.note(label, (rect.left - 3 * stage.unit, rect.bottom - share * rect.height), "midright")


class GamblerScene(Scene):
    overlays = frozenset(OVERLAYS) - {"trail"}

    def paint(self, stage: Stage) -> None:
        unit, target = stage.unit, len(self.legal) - 1
        area, below = legend.make_room(stage)
        if strip := readouts.HEIGHT * unit * readouts.are_wanted(stage):
            side = inset(area, top=area.height - strip)
            readouts.draw_readouts(stage, side, self.legal, self.spec.actions, self.spec.state_name)
        plots = inset(area, AXIS * unit, 16 * unit, 8 * unit, strip + 30 * unit)
        values, stakes = rows(plots, (1, 1.15), 24 * unit)
        table = TableView(stage, self.legal, np.arange(1, target))
        self._draw_values(table, values)
        self._draw_stakes(table, stakes)
        for capital in sorted({max(1, round(target * n / 4) - (n == 4)) for n in range(5)}):
            stage.note(str(capital), _column(stakes, capital, target).midbottom, "midtop")
        stage.note("capital", (plots.centerx, plots.bottom + 14 * unit), "midtop")

        def outline(state: int, action: int = 0) -> list[Vector2] | None:
            return (
                corners(_column(values, state, target).inflate(3 * unit, 0)) if 0 < state < target else None
            )

        mark_step(stage, outline, 1.6 * unit)
        if stage.view.selected is not None and (points := outline(stage.view.selected)):
            mark_selected(stage, points, 2 * unit)
        if stage.view.show_agent:
            start, end = (
                _column(values, s, target).centerx
                for s in (stage.step.state if stage.step else stage.state, stage.snapshot.state)
            )
            at = start + (end - start) * stage.travelled, values.bottom
            stage.put(symbols.agent(16 * unit, stage.palette, (0, 0)), at)
            mark_reward(
                stage,
                (at[0] + 28 * unit * (1 if at[0] < values.centerx else -1), at[1] - 14 * unit),
                stage.small,
            )
        stage.targets.append(
            (plots, lambda x, y: min(target - 1, 1 + int((x - plots.left) / plots.width * (target - 1))))
        )
        signs = (stage.palette.ink, "smallest best stake"), (stage.palette.accent, "tied with it")
        entries = [[legend.patch(stage, colour), legend.words(stage, name)] for colour, name in signs]
        entries = entries * wants_arrows(table) + legend.optimum_entries(table, arrows=False)
        legend.draw_entries(
            stage,
            below,
            entries + legend.scale_entry(table, not stage.view.by_state) + legend.blank_entry(table),
        )

    @staticmethod
    def _draw_values(table: TableView, rect: Rect) -> None:
        stage, target = table.stage, len(table.states) + 1
        heights = np.nan_to_num(table.values, posinf=0, neginf=0).clip(0, 1e12)
        top = max(1.0, float(heights.max()))
        stage.box(mix(stage.palette.panel, stage.palette.muted, 0.06), rect)
        _label_heights(
            stage, rect, "Value: the chance of winning" if top == 1 else "Value", {0: "0", 1: short(top)}
        )
        ys = (rect.bottom - heights / top * rect.height).tolist()
        columns = [_column(rect, capital, target) for capital in range(1, target)]
        for column, y, colour in zip(columns, ys, table.state_colours[:, 0].tolist(), strict=True):
            if table.measures:  # any other measure needs the whole height, where a value is small
                stage.box(unpack(colour), inset(column, top=(y - rect.top) * (table.measure == "values")))
        if stage.shows("values"):
            stage.line(stage.palette.ink, [(c.centerx, y) for c, y in zip(columns, ys, strict=True)], 1.4)

    @staticmethod
    def _draw_stakes(table: TableView, rect: Rect) -> None:
        stage, palette, (most, count) = table.stage, table.stage.palette, table.q.shape
        colours = np.full((most, count, 2), pack(mix(palette.panel, palette.muted, 0.1)), np.uint32)
        if table.measures and not stage.view.by_state:
            colours[:] = table.action_colours
        colours[~table.exists] = pack(palette.panel)
        if wants_arrows(table):
            chosen = table.chosen & table.known
            colours[chosen] = pack(palette.accent)
            colours[chosen & (chosen.cumsum(axis=0) == 1)] = pack(palette.ink)
            colours[table.wrong] = pack(palette.bad)
        chart = Chart(table, rect, (count, most), (count, most), lambda state: None)
        chart.colour("stakes", colours[::-1].reshape(-1, 2))
        _label_heights(stage, rect, "Stake", {(n - 0.5) / most: str(n) for n in (1, max(1, most // 2), most)})
