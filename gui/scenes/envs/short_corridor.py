"""The short corridor, under the curve of what each probability of going right is worth."""

import numpy as np
from pygame import Rect, Vector2

from envs.textbook.short_corridor import GOAL, RIGHT, SWAPPED, start_value
from experiments.wording import number, percent
from gui.scenes.drawing.painter import inset, rows
from gui.scenes.overlays import readouts
from gui.scenes.overlays.chain import draw_end, draw_node, draw_walker
from gui.scenes.scene import Scene
from gui.scenes.stage import Stage

BEST, LOWEST = 2 - np.sqrt(2), -90.0


class ShortCorridorScene(Scene):
    overlays = frozenset({"values", "policy", "visits"})

    def paint(self, stage: Stage) -> None:
        unit = stage.unit
        strip = inset(stage.area, top=stage.area.height - readouts.HEIGHT * unit)
        chart, corridor = rows(inset(stage.area, bottom=(readouts.HEIGHT + 6) * unit), (3, 2), 22 * unit)
        self._draw_curve(stage, inset(chart, left=36 * unit, top=32 * unit, right=16 * unit))
        self._draw_corridor(stage, corridor)
        readouts.draw_readouts(stage, strip, self.legal, self.spec.actions, self.spec.state_name)

    def _draw_curve(self, stage: Stage, plot: Rect) -> None:
        palette, unit = stage.palette, stage.unit

        def point(right: float) -> Vector2:
            depth = min(1.0, float(start_value(np.array(right))) / LOWEST) if 0 < right < 1 else 1.0
            return Vector2(plot.left + right * plot.width, plot.top + depth * plot.height)

        title = "Total reward to expect, by the chance of going right"
        stage.text(title, (plot.centerx, stage.area.top), bold=True, anchor="midtop", width=plot.width)
        stage.line(palette.line, [plot.topleft, plot.bottomleft, plot.bottomright], unit)
        for share in 0, 0.5, 1:
            stage.note(percent(share), (plot.left + share * plot.width, plot.bottom + 9 * unit))
            stage.note(
                number(share * LOWEST), (plot.left - 4 * unit, plot.top + share * plot.height), "midright"
            )
        stage.line(palette.accent, [point(right) for right in np.linspace(0.024, 0.955, 59)], 2 * unit)
        stage.disc(palette.ink, point(BEST), 4 * unit)
        best = f"best: {number(float(start_value(BEST)))} at {percent(BEST)}"
        stage.text(best, point(BEST) - (0, 6 * unit), stage.small, palette.ink, True, "midbottom")
        step = stage.snapshot.step
        if stage.snapshot.of_policy or step is not None:
            right = float(
                stage.view.q[0, RIGHT] if stage.snapshot.of_policy or not step else step.probabilities[RIGHT]
            )
            if np.isfinite(right):
                stage.disc(palette.agent, point(right), 6 * unit)
                is_low = point(right).y > plot.bottom - 34 * unit  # below it is the axis
                aside = Vector2(58 if right < 0.5 else -58, -10) if is_low else Vector2(0, 20)
                stage.pill(
                    f"agent: {percent(right)}", point(right) + aside * unit, palette.agent, stage.small
                )

    def _draw_corridor(self, stage: Stage, area: Rect) -> None:
        radius = max(2.0, min(area.width / 16, area.height / 4.6))
        y = area.bottom - radius - 18 * stage.unit
        places = [Vector2(area.left + (cell + 0.5) * area.width / (GOAL + 1), y) for cell in range(GOAL + 1)]
        stage.line(stage.palette.muted, [places[0], places[-1]], 2 * stage.unit)
        for cell, at in enumerate(places[:GOAL]):
            draw_node(stage, at, radius, 0, "⇄" if cell == SWAPPED else "")
            label = {0: "start", SWAPPED: "left and right swapped"}.get(cell, "")
            stage.note(label, at + Vector2(0, radius + 10 * stage.unit))
        draw_end(stage, places[GOAL], radius, "goal", pay=1)
        here = places[int(stage.snapshot.observation[0])]
        draw_walker(stage, places[int(stage.step.before[0])] if stage.step else here, here, radius)
