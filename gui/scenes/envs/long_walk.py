"""The long walk: its values as a curve over the states, and the walker beneath."""

import numpy as np
from pygame import Rect, Vector2

from engine.arrays import Floats
from gui.scenes.drawing.painter import inset
from gui.scenes.drawing.palette import mix
from gui.scenes.overlays import legend, readouts
from gui.scenes.overlays.chain import draw_end, draw_walker
from gui.scenes.scene import Scene
from gui.scenes.stage import Stage

TOP = 1.1  # values further from 0 are cut off


class LongWalkScene(Scene):
    overlays = frozenset({"values", "visits", "optimum"})

    def paint(self, stage: Stage) -> None:
        unit, palette, count = stage.unit, stage.palette, len(self.legal)
        area, below = legend.make_room(stage)
        strip = inset(area, top=area.height - readouts.HEIGHT * unit)
        plot = inset(area, 28 * unit, 6 * unit, 28 * unit, (readouts.HEIGHT + 56) * unit)
        xs = plot.left + (np.arange(count) + 0.5) / count * plot.width
        entries = []
        if stage.shows("visits"):
            visits = stage.snapshot.visits.sum(axis=1)
            tops = np.stack([xs, plot.bottom - 0.5 * plot.height * visits / visits.max(initial=1)], axis=1)
            colour = mix(palette.panel, palette.muted, 0.25)
            stage.shape(colour, [plot.bottomleft, *tops.tolist(), plot.bottomright])
            entries.append((colour, "visits"))
        for value, label in (-1, "–1"), (0, "0"), (1, "1"):
            y = plot.centery - value / TOP * plot.height / 2
            stage.line(palette.line, [(plot.left, y), (plot.right, y)], 1)
            stage.note(label, (plot.left - 4 * unit, y), "midright")
        if stage.shows("optimum") and stage.view.solution:
            self._draw_curve(stage, plot, xs, stage.view.solution.values[:count], palette.greedy)
            entries.append((palette.greedy, "true value"))
        if stage.shows("values"):
            self._draw_curve(stage, plot, xs, stage.view.q[:, 0], palette.accent)
            entries.append((palette.accent, "estimate"))
        stage.targets.append((plot, lambda x, y: int(np.abs(xs - x).argmin())))
        self._draw_track(stage, plot, xs)
        readouts.draw_readouts(stage, strip, self.legal, self.spec.actions, self.spec.state_name)
        keys = [[legend.patch(stage, colour), legend.words(stage, name)] for colour, name in entries]
        legend.draw_entries(stage, below, keys)

    @staticmethod
    def _draw_curve(stage: Stage, plot: Rect, xs: Floats, values: Floats, colour: str) -> None:
        ys = plot.centery - np.nan_to_num(values).clip(-TOP, TOP) / TOP * plot.height / 2
        stage.line(colour, np.stack([xs, ys], axis=1).tolist(), 2 * stage.unit)

    @staticmethod
    def _draw_track(stage: Stage, plot: Rect, xs: Floats) -> None:
        unit, step = stage.unit, stage.step
        y, radius = plot.bottom + 36 * unit, 13 * unit
        stage.line(stage.palette.muted, [(plot.left, y), (plot.right, y)], 2 * unit)
        draw_end(stage, Vector2(plot.left - radius, y), radius, "–1", pay=-1)
        draw_end(stage, Vector2(plot.right + radius, y), radius, "+1", pay=1)
        start = step.state if step else stage.snapshot.state
        draw_walker(stage, Vector2(xs[start], y), Vector2(xs[stage.snapshot.state], y), 2 * unit)
