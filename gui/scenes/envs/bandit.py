"""The bandit: a slot machine for each arm, under its true and its estimated value."""

import math

import numpy as np
from pygame import Rect

from agents.exploration import upper_bonus
from engine.arrays import Floats
from envs.textbook.bandit import Bandit
from gui.scenes.drawing import symbols
from gui.scenes.drawing.numerals import short
from gui.scenes.drawing.painter import inset
from gui.scenes.drawing.palette import Palette, mix
from gui.scenes.drawing.sprite import Pen, sprite
from gui.scenes.overlays import legend
from gui.scenes.overlays.bars import AXIS, Bars
from gui.scenes.overlays.marks import mark_reward
from gui.scenes.overlays.table_view import TableView
from gui.scenes.scene import Scene
from gui.scenes.stage import Stage
from gui.scenes.view import OVERLAYS

PULLS = 4  # pictures of the lever on its way down


@sprite
def _trainer(pen: Pen, palette: Palette, chosen: bool, pull: int) -> None:
    body = palette.agent if chosen else palette.pick("#7f8da0", "#66758a")
    knob = 0.8, -0.6 + 1.1 * pull / PULLS
    pen.stroke(palette.muted, [(0.55, 0.15), (0.8, 0.15), knob], 0.09)
    pen.disc(palette.agent if chosen else palette.muted, knob, 0.15)
    pen.box(body, (-0.62, -0.85), (0.62, 0.8), 0.25)
    pen.box(mix(body, "#000000", 0.3), (-0.72, 0.62), (0.72, 0.9), 0.08)
    pen.box("#fdfdfb", (-0.46, -0.52), (0.46, 0.2), 0.1)
    pen.box("#ffd95e", (-0.24, 0.33), (0.24, 0.47), 0.06)


def _band_colour(palette: Palette) -> str:
    return mix(palette.panel, palette.muted, 0.2 if palette.dark else 0.09)


class BanditScene(Scene):
    spec: Bandit
    overlays = frozenset(OVERLAYS) - {"trail"}

    def paint(self, stage: Stage) -> None:
        unit, means, noise = (
            stage.unit,
            self.spec.means_at(stage.snapshot.observation),
            self.spec.options.noise,
        )
        shown = not self.spec.options.hidden or stage.shows("optimum")
        area, below = legend.make_room(stage)
        pitch = max(1, area.width - AXIS * unit) / len(means)
        xs = area.left + AXIS * unit + (np.arange(len(means)) + 0.5) * pitch
        size = max(16 * unit, min(pitch * 1.05, 64 * unit))
        floor = area.bottom - 18 * unit * stage.shows("visits")
        plot = inset(area, bottom=area.bottom - floor + size + 22 * unit)
        cells = np.arange(len(means)), np.zeros(len(means), int)
        table = TableView(stage, self.legal, np.zeros(1, int))
        bounds = self._upper_bounds(table)
        room = (
            [means.min() - noise, means.max() + noise]
            if shown
            else self.spec.options.centre + np.array([-3, 3])
        )
        if stage.snapshot.of_policy:  # the bars are probabilities, so true values go beside the scale
            if shown and pitch > 26 * unit:
                stage.note("pays", (area.left, plot.top + 4 * unit), "midleft", AXIS * unit)
                for x, mean in zip(xs.tolist(), means.tolist(), strict=True):
                    stage.note(short(mean), (x, plot.top + 4 * unit), "center", pitch)
            room, shown = [1.0], False
        bars = Bars(table, plot, cells, xs, pitch, [*room, *bounds])
        if pitch > 6 and shown:
            self._draw_ranges(stage, bars, means)
        bars.draw_scale()
        self._draw_bonuses(stage, bars, bounds)
        bars.draw(means if shown else None, crossed=bool(bounds))
        bars.write_visits(floor + 9 * unit)
        self._draw_machines(stage, bars, floor - size / 2, size)
        keys = [(stage.palette.future, "bonus")] * bool(bounds)
        keys += [(_band_colour(stage.palette), "usual pay")] * (pitch > 6 and shown and noise > 0)
        bars.draw_legend(
            below, shown, [[legend.patch(stage, c), legend.words(stage, name)] for c, name in keys]
        )
        stage.clickable(area, 0)

    @staticmethod
    def _upper_bounds(table: TableView) -> list[float]:
        """By which UCB chooses, if it does."""
        confidence, pulls = table.stage.snapshot.confidence, table.visits[:, 0].tolist()
        if confidence is None or not table.stage.shows("values"):
            return []
        tries = sum(pulls)
        return [
            q + upper_bonus(confidence, tries, n) for q, n in zip(table.q[:, 0].tolist(), pulls, strict=True)
        ]

    @staticmethod
    def _draw_bonuses(stage: Stage, bars: Bars, bounds: list[float]) -> None:
        """A whisker from each estimate up to its bound. That of an untried arm has no end."""
        colour, width = stage.palette.future, 2 * stage.unit
        for x, value, bound in zip(bars.xs.tolist(), bars.values.tolist(), bounds, strict=False):
            top, half = bars.y(bound), bars.width / 4
            stage.line(colour, [(x, bars.y(value)), (x, top)], width)
            if math.isinf(bound):
                stage.text("∞", (x, top - 7 * stage.unit), stage.small, colour, True, width=bars.pitch)
            else:
                stage.line(
                    colour, [(x - half, top), (x + half, top)], width * (2 if bound == max(bounds) else 1)
                )

    def _draw_ranges(self, stage: Stage, bars: Bars, means: Floats) -> None:
        """What a pull of each arm usually pays."""
        noise, width = self.spec.options.noise, bars.truth_width
        for x, mean in zip(bars.xs.tolist(), means.tolist(), strict=True):
            top = bars.y(mean + noise)
            band = Rect(round(x - width / 2), top, width, bars.y(mean - noise) - top)
            stage.box(_band_colour(stage.palette), band, 6 * stage.unit)

    @staticmethod
    def _draw_machines(stage: Stage, bars: Bars, y: float, size: float) -> None:
        step = stage.snapshot.step if stage.view.show_agent else None
        pull = round(PULLS * math.sin(math.pi * stage.travelled))
        stride = math.ceil(32 * stage.unit / bars.pitch)
        for arm, x in enumerate(bars.xs.tolist()):
            chosen = step is not None and arm == step.action
            if bars.pitch >= 22 * stage.unit:
                stage.put(_trainer(size, stage.palette, chosen, pull * chosen), (x, y))
                stage.text(str(arm), (x, y - size * 0.08), size * 0.28, "#16202c", True, width=size * 0.46)
            elif arm % stride == 0:
                stage.note(str(arm), (x, y))
        if step is None:
            return
        x = float(bars.xs[step.action])
        stage.put(symbols.agent(22 * stage.unit, stage.palette, (0, 1)), (x, y - size / 2 - 9 * stage.unit))
        if stage.rewarded and not stage.snapshot.of_policy:  # whose scale is not of rewards
            # From the side, where it covers neither the bar nor its number.
            left, y_paid = (
                x + max(bars.truth_width / 2, min(bars.pitch * 0.42, 19 * stage.unit)),
                bars.y(step.reward),
            )
            wings = [(left + 8 * stage.unit, y_paid + side * 6 * stage.unit) for side in (-1, 1)]
            stage.shape(stage.palette.of_reward(step.reward), [(left, y_paid), *wings])
        aside = 44 * stage.unit * (1 if x < bars.area.right - 80 * stage.unit else -1)
        mark_reward(stage, (x + aside, y - size / 2 - 11 * stage.unit))
