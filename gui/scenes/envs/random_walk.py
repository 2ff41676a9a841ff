"""The random walk: its states in a row, under their estimated values."""

from itertools import pairwise

import numpy as np
from pygame import Rect, Vector2

from gui.scenes.drawing.numerals import signed
from gui.scenes.drawing.painter import inset
from gui.scenes.drawing.palette import mix
from gui.scenes.overlays import legend
from gui.scenes.overlays.bars import AXIS, Bars
from gui.scenes.overlays.chain import draw_end, draw_node, draw_walker
from gui.scenes.overlays.table_view import TableView
from gui.scenes.scene import Scene
from gui.scenes.stage import Stage
from gui.scenes.view import OVERLAYS

TRAIL_STEPS, TRAIL_HEIGHT = 24, 64  # the height in units


class RandomWalkScene(Scene):
    overlays = frozenset(OVERLAYS) - {"policy"}
    is_wide = True

    def paint(self, stage: Stage) -> None:
        unit, count = stage.unit, len(self.legal)
        area, below = legend.make_room(stage)
        pitch = max(1, area.width - AXIS * unit / 2) / count
        xs = area.left + AXIS * unit / 2 + (np.arange(count) + 0.5) * pitch
        radius = min(pitch * (0.32 if pitch > 40 * unit else 0.42), 30 * unit)
        floor = area.bottom - TRAIL_HEIGHT * unit * stage.shows("trail") - 18 * unit * stage.shows("visits")
        nodes = [Vector2(x, floor - radius - 6 * unit) for x in xs]
        plot = inset(area, bottom=area.bottom - nodes[0].y + radius + max(22 * unit, radius * 1.3))
        inner = np.arange(1, count - 1)
        table = TableView(stage, self.legal, inner)
        bars = Bars(
            table, plot, (inner * 0, inner - 1), xs[1:-1], pitch, [1.0, self.spec.options.left_reward]
        )
        solution = stage.view.solution if stage.shows("optimum") else None
        bars.draw_scale()
        bars.draw(solution.values[inner] if solution else None)
        bars.write_visits(floor + 8 * unit)
        self._draw_chain(stage, nodes, radius)
        for state in inner.tolist():
            stage.clickable(Rect(xs[state] - pitch / 2, plot.top, pitch, plot.height), state)
        if stage.shows("trail") and stage.view.show_agent:  # time runs upwards, to the agent
            states = stage.snapshot.trail[stage.reached][::-1][:TRAIL_STEPS]
            pace = (TRAIL_HEIGHT - 6) * unit / max(8, len(states))
            path = [(xs[s], area.bottom - (TRAIL_HEIGHT - 4) * unit + i * pace) for i, s in enumerate(states)]
            stage.line(mix(stage.palette.panel, stage.palette.agent, 0.8), path, 2 * unit)
        start = stage.step.state if stage.step else stage.snapshot.state
        draw_walker(stage, nodes[start], nodes[stage.snapshot.state], radius)
        bars.draw_legend(below, truths=solution is not None)

    def _draw_chain(self, stage: Stage, nodes: list[Vector2], radius: float) -> None:
        gap, width = Vector2(radius * 1.08, 0), max(1.5, min(2.4 * stage.unit, radius * 0.11))
        for i, (left, right) in enumerate(pairwise(nodes)):
            for start, end, used in (
                (right - gap, left + gap, i < len(nodes) - 2),
                (left + gap, right - gap, i > 0),
            ):
                if used:
                    stage.arrow(
                        stage.palette.muted, start.lerp(end, 0.45 * (0 < i < len(nodes) - 2)), end, width
                    )
        paid = self.spec.options.left_reward
        draw_end(stage, nodes[0], radius, signed(paid), paid)
        draw_end(stage, nodes[-1], radius, "+1", pay=1)
        for state, node in enumerate(nodes[1:-1], 1):
            draw_node(stage, node, radius, state, self.spec.state_name(state))
