"""Baird's counterexample: six upper states and a lower one, and the weights that they share."""

import numpy as np
from pygame import Rect, Vector2

from engine.arrays import Floats
from envs.textbook.baird import UPPER
from gui.scenes.drawing.numerals import short
from gui.scenes.drawing.painter import columns, inset, rows
from gui.scenes.overlays import readouts
from gui.scenes.overlays.chain import draw_node, draw_walker
from gui.scenes.overlays.table_view import TableView
from gui.scenes.scene import Scene
from gui.scenes.stage import Stage

NAMES = [f"w{digit}" for digit in "₁₂₃₄₅₆₇₈"]
FORMULAS = [*(f"2{name} + w₈" for name in NAMES[:UPPER]), "w₇ + 2w₈"]


class BairdScene(Scene):
    overlays = frozenset({"values"})

    def paint(self, stage: Stage) -> None:
        seen, unit = stage.snapshot.generalisation, stage.unit
        weights = seen.weights if seen and seen.basis and "features" in seen.basis.arrays else None
        strip = inset(stage.area, top=stage.area.height - readouts.HEIGHT * unit)
        area = inset(stage.area, bottom=(readouts.HEIGHT + 6) * unit)
        if weights is not None:
            area, below = rows(area, (3, 2), 4 * unit)
            names = self.spec.actions if weights.shape[1] > 1 else ("V",)
            top = float(np.abs(weights[np.isfinite(weights)]).max(initial=1.0))
            for name, column, rect in zip(
                names, weights.T, columns(below, [1] * len(names), 16 * unit), strict=True
            ):
                self._draw_weights(stage, rect, f"Weights of {name}", column, top)
        self._draw_states(stage, area, weights is not None)
        readouts.draw_readouts(stage, strip, self.legal, self.spec.actions, self.spec.state_name)

    def _draw_states(self, stage: Stage, area: Rect, with_formulas: bool) -> None:
        unit, palette, pitch = stage.unit, stage.palette, area.width / UPPER
        radius = max(2, min(pitch * 0.27, area.height * 0.12))
        level = area.top + 2.4 * radius
        nodes = [Vector2(area.left + (i + 0.5) * pitch, level) for i in range(UPPER)]
        nodes.append(Vector2(area.centerx, area.bottom - radius - 2 * unit))
        for node in nodes[:UPPER]:
            start = node + Vector2(0, radius + 18 * unit * with_formulas)
            stage.arrow(palette.muted, start, nodes[UPPER].move_towards(start, radius * 1.25), 1.5 * unit)
        values = TableView(stage, self.legal, np.arange(len(nodes))).values
        for state, node in enumerate(nodes):
            draw_node(stage, node, radius, state, "")
            if stage.shows("values"):
                stage.text(short(values[state]), node, radius * 0.66, bold=True, width=1.8 * radius)
            if with_formulas:
                beside = state == UPPER
                at = node + (Vector2(1.6 * radius, radius / 2) if beside else Vector2(0, radius + unit))
                stage.note(FORMULAS[state], at, "midleft" if beside else "midtop", pitch)
        for line, text in enumerate(("solid: to the lower state", "dashed: to any upper one")):
            at = Vector2(area.left, area.bottom - (1 - line) * 15 * unit)
            stage.note(text, at, "bottomleft", area.width / 2 - 2 * radius)
        origin = stage.step.state if stage.step else stage.snapshot.state
        draw_walker(stage, nodes[origin], nodes[stage.snapshot.state], radius)

    @staticmethod
    def _draw_weights(stage: Stage, area: Rect, title: str, weights: Floats, top: float) -> None:
        unit = stage.unit
        stage.text(title, area.topleft, stage.small, bold=True, anchor="topleft", width=area.width)
        plot = inset(area, top=32 * unit, bottom=16 * unit)
        zero, scale = plot.top + 0.7 * plot.height, 0.7 * plot.height
        for name, weight, slot in zip(NAMES, weights, columns(plot, [1] * len(NAMES), 4 * unit), strict=True):
            end = min(zero - scale * float(np.nan_to_num(weight / top).clip(-1, 1)), plot.bottom)
            stage.box(
                stage.palette.accent, Rect(slot.left, min(zero, end), slot.width, max(1, abs(zero - end)))
            )
            stage.note(short(weight), (slot.centerx, min(zero, end)), "midbottom", slot.width + 4 * unit)
            stage.note(name, (slot.centerx, plot.bottom), "midtop")
