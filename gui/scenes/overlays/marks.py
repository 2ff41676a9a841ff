"""Ties a step to the scene: each term of the equation is marked, in its colour, on the cell that it is."""

from collections.abc import Callable, Sequence

import numpy as np
from pygame import Vector2

from engine.record import PLANNED, QUEUED, TRACE
from gui.scenes.drawing import symbols
from gui.scenes.drawing.numerals import signed
from gui.scenes.drawing.painter import Position
from gui.scenes.stage import Stage

Outline = Callable[[int, int], Sequence[Vector2] | None]  # of a state's action, if it is in view
MOST_BADGES = 200  # further updates only flash


def mark_step(
    stage: Stage, outline_of: Outline, width: float, badge: float = 0, sources_of: Outline | None = None
) -> None:
    """The updated cell's outline is solid and its sources' are dashed. `badge` is the size of the others'."""
    step, told, palette = stage.step, stage.snapshot.explanation, stage.palette
    if step is None:
        _mark_backup(stage, outline_of, width)
        return
    if stage.phase != "learn":
        if stage.phase == "choose" and (points := outline_of(step.state, step.action)):
            stage.outline(palette.agent, points, width)
        return
    if badge and stage.snapshot.generalisation is None:  # a weight's update has no cell
        _badges(stage, outline_of, badge)
    if told is None:
        return
    updated = outline_of(*told.updated) if told.updated else None
    done: list[Sequence[Vector2]] = []
    for cell in told.sources:
        if (points := (sources_of or outline_of)(*cell)) and points not in done:
            done.append(points)
            around = points == updated and len(points) > 3
            stage.outline(palette.future, _grown(points, 2 * width) if around else points, width, True)
    if updated:
        # A cell that is its own source gets both outlines. A triangle has room inside it, a box outside.
        inside = updated in done and len(updated) == 3
        stage.outline(palette.old, _grown(updated, -2.4 * width) if inside else updated, width)


def _mark_backup(stage: Stage, outline_of: Outline, width: float) -> None:
    """A backup is of whole states, so all their actions are outlined."""
    if (backup := stage.snapshot.backup) is None:
        return
    for state in (*backup.successors, backup.state):
        actions = np.flatnonzero(stage.snapshot.visits[state]).tolist()
        outlines = (outline_of(state, action) for action in actions)
        for points in {str(points): points for points in outlines if points}.values():
            own = state == backup.state
            stage.outline(stage.palette.old if own else stage.palette.future, points, width, not own)


def _middle(points: Sequence[Vector2]) -> Vector2:
    return sum(points, Vector2()) / len(points)


def _grown(points: Sequence[Vector2], by: float) -> list[Vector2]:
    middle = _middle(points)
    return [point.move_towards(middle, -by) for point in points]


def _badges(stage: Stage, outline_of: Outline, size: float) -> None:
    """Where a value changed, a trace leaves a dot as large as it is strong, and a plan a diamond."""
    assert stage.step is not None
    updates = stage.step.updates[1 : 1 + MOST_BADGES]
    updates = updates[updates["old"] != updates["new"]]
    for state, action, kind, trace in updates[["state", "action", "kind", "trace"]].tolist():
        if kind in (TRACE, PLANNED, QUEUED) and (points := outline_of(state, action)):
            at = points[0].lerp(points[1], 0.25)  # on the edge, clear of the number
            strength = 0.5 + round(4 * min(abs(trace), 1) ** 0.5) / 8 if kind == TRACE else 1.15
            stage.put((symbols.dot if kind == TRACE else symbols.diamond)(size * strength, stage.palette), at)


def mark_reward(stage: Stage, at: Position, size: float = 0) -> None:
    if stage.step is not None and stage.rewarded:
        rise = 20 * stage.unit * (1 - stage.travelled)
        reward = stage.step.reward
        stage.pill(signed(reward), (at[0], at[1] + rise), stage.palette.of_reward(reward), size)


def mark_selected(stage: Stage, points: Sequence[Vector2], width: float) -> None:
    """Brackets at the corners, which no other mark has."""
    for colour, thickness in (stage.palette.panel, width * 1.9), (stage.palette.ink, width):
        for i, corner in enumerate(points):
            arms = [corner.lerp(points[(i + turn) % len(points)], 0.25) for turn in (-1, 1)]
            stage.line(colour, [arms[0], corner, arms[1]], thickness)
