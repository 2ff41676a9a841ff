"""The maximisation-bias example: A's two ways and B's gambles, under their estimated values."""

import numpy as np
from pygame import Rect, Vector2

from envs.textbook.maximisation_bias import LEFT, RIGHT, WENT_LEFT, A, B
from experiments.wording import number
from gui.scenes.drawing.painter import columns, inset
from gui.scenes.overlays import legend
from gui.scenes.overlays.bars import AXIS, Bars
from gui.scenes.overlays.chain import draw_end, draw_node, draw_walker
from gui.scenes.overlays.table_view import TableView
from gui.scenes.scene import Scene
from gui.scenes.stage import Stage
from gui.scenes.view import OVERLAYS

MOST_ARCS = 7


class MaximisationBiasScene(Scene):
    overlays = frozenset(OVERLAYS) - {"trail"}

    def paint(self, stage: Stage) -> None:
        unit, gambles = stage.unit, len(self.spec.actions)
        area, below = legend.make_room(stage)
        radius = min(area.width * 0.048, 30 * unit)
        plot = inset(area, top=18 * unit, bottom=radius * 4.2 + (22 + 16 * stage.shows("visits")) * unit)
        wide, narrow = columns(inset(plot, left=AXIS * unit), (3, 1), 16 * unit)
        pitch = min(wide.width / gambles, narrow.width / 2)
        xs = np.concatenate(
            [
                wide.left + (np.arange(gambles) + 0.5) * wide.width / gambles,
                narrow.left + np.array([0.25, 0.75]) * narrow.width,
            ]
        )
        cells = np.array([*range(gambles), LEFT, RIGHT]), np.array([B] * gambles + [A, A])
        options = self.spec.options
        room = [options.mean - options.noise / 2, options.mean + options.noise / 2]
        bars = Bars(TableView(stage, self.legal, np.array([A, B])), plot, cells, xs, pitch, room)
        solution = stage.view.solution if stage.shows("optimum") else None
        bars.draw_scale()
        stage.box(stage.palette.panel, Rect(wide.right, plot.top, narrow.left - wide.right, plot.height))
        bars.draw(solution.q[cells[::-1]] if solution else None)
        bars.write_visits(plot.bottom + 24 * unit)
        for rect, state, title in (wide, B, "The gambles in B"), (narrow, A, "In A"):
            stage.text(title, (rect.centerx, area.top), bold=True, anchor="midtop", width=rect.width)
            stage.clickable(rect, state)
        names = [*map(str, range(gambles if pitch > 18 * unit else 0))]
        for x, name in [
            *zip(xs.tolist(), names, strict=False),
            *zip(xs[-2:].tolist(), ("left", "right"), strict=True),
        ]:
            stage.note(name, (x, plot.bottom + 8 * unit))
        self._draw_chain(stage, inset(area, top=area.height - radius * 3), radius)
        bars.draw_legend(below, truths=solution is not None)

    def _draw_chain(self, stage: Stage, area: Rect, radius: float) -> None:
        palette, unit, step = stage.palette, stage.unit, stage.step
        lost, b, a, safe = (
            Vector2(area.left + x * area.width, area.centery) for x in (0.06, 0.4, 0.68, 0.94)
        )
        gap, arcs = Vector2(radius * 1.1, 0), min(MOST_ARCS, len(self.spec.actions))
        taken = (step.state, step.action % arcs) if step else None
        for arc in sorted(range(arcs), key=lambda arc: taken == (B, arc)):
            bend = (2 * arc / (arcs - 1) - 1) * radius * 0.72
            shares = np.linspace(0, 1, 13)
            points = [
                (b - gap).lerp(lost + gap, t) + Vector2(0, bend * (2.8 * t * (1 - t) + 0.8 * t))
                for t in shares
            ]
            colour, width = (palette.agent, 3 * unit) if taken == (B, arc) else (palette.muted, 1.4 * unit)
            stage.line(colour, points[:-1], width)
            stage.arrow(colour, points[-2], points[-1], max(width, 2 * unit))
        for action, start, end in (LEFT, a - gap, b + gap), (RIGHT, a + gap, safe - gap):
            colour, width = (palette.agent, 4 * unit) if taken == (A, action) else (palette.muted, 2.4 * unit)
            stage.arrow(colour, start, end, width)
            stage.note(f"{('left', 'right')[action]}: 0", start.lerp(end, 0.5) + Vector2(0, 15 * unit))
        pays = f"{number(self.spec.options.mean)} on average"
        stage.note(pays, (lost.lerp(b, 0.55).x, area.bottom + 2 * unit), "midbottom")
        for at in lost, safe:
            draw_end(stage, at, radius, "end")
        for at, state in (a, A), (b, B):
            draw_node(stage, at, radius, state, self.spec.state_name(state))
        last, places = stage.snapshot.step, {A: a, B: b}
        here = places.get(stage.snapshot.state, lost if last and last.ending == WENT_LEFT else safe)
        draw_walker(stage, places[step.state] if step else here, here, radius)
