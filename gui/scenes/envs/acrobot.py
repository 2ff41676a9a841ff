"""Acrobot: the two links under the line that the tip must pass, beside a map of two of its variables."""

from pygame import Rect, Vector2

from envs.classic.acrobot import GOAL_HEIGHT, joints
from gui.scenes.drawing.painter import Painter
from gui.scenes.drawing.palette import mix
from gui.scenes.envs.generic import GenericScene
from gui.scenes.stage import Stage
from gui.scenes.view import OVERLAYS

REACH = 2.2  # metres from the pivot to the picture's nearest edge
TRAIL_STEPS = 12


def _pixel(area: Rect, x: float, y: float) -> Vector2:
    return area.center + Vector2(x, -y) * min(area.size) / (2 * REACH)


def _draw_sky(painter: Painter, area: Rect) -> None:
    palette, line = painter.palette, _pixel(area, 0, GOAL_HEIGHT).y
    painter.gradient(palette.pick("#d9ecfb", "#17263a"), palette.pick("#f6fafe", "#27384e"), area)
    painter.dashes(palette.muted, [(area.left, line), (area.right, line)], 1.5 * painter.unit)
    painter.note("goal", (area.left + 6 * painter.unit, line - painter.unit), "bottomleft")


class AcrobotScene(GenericScene):
    overlays = frozenset(OVERLAYS) - {"optimum"}

    def draw_world(self, stage: Stage, area: Rect) -> Rect:
        place, rest = self.split(stage, area, aspect=1)
        stage.backdrop("world", place, _draw_sky)
        if stage.view.show_agent:
            self._draw_links(stage, place)
        return rest

    @staticmethod
    def _draw_links(stage: Stage, area: Rect) -> None:
        palette, width = stage.palette, max(2, min(area.size) * 0.035)
        if stage.shows("trail") and stage.snapshot.path is not None:
            tips = [
                _pixel(area, *joints(seen)[1]) for seen in stage.snapshot.path[stage.reached][-TRAIL_STEPS:]
            ]
            stage.line(mix(palette.panel, palette.agent, 0.5), tips, 1.5 * stage.unit)
        pivot, elbow, tip = (_pixel(area, *point) for point in ((0, 0), *joints(stage.observation)))
        stage.line(palette.muted, [pivot, elbow], width)
        stage.line(palette.agent, [elbow, tip], width)
        for joint in pivot, elbow:
            stage.disc(palette.ink, joint, width * 0.7)
        if (step := stage.snapshot.step) is not None and step.action != 1:
            push = (tip - elbow).rotate(-90 * (step.action - 1)) * 0.4
            middle = elbow.lerp(tip, 0.55)
            stage.arrow(palette.ink, middle + push * 0.25, middle + push, width * 0.4)
