"""Prioritized sweeping's queue, drawn on the cells that wait."""

from gui.scenes.overlays.marks import Outline
from gui.scenes.stage import Stage

NUMBERED, MOST_MARKED = 9, 300


def mark_queue(stage: Stage, outline_of: Outline, size: float) -> None:
    """The most urgent get their place in it, and the rest a dot."""
    queue, palette = stage.snapshot.queue, stage.palette
    if queue is None or stage.phase in ("choose", "move"):
        return
    for place, (state, action) in reversed(list(enumerate(queue[:MOST_MARKED].tolist(), 1))):
        if points := outline_of(state, action):
            at = points[0].lerp(points[1], 0.82)  # on the edge, clear of the number
            numbered = place <= NUMBERED and size >= 11 * stage.unit
            stage.disc(palette.ink, at, size * (0.5 if numbered else 0.2))
            if numbered:
                stage.text(str(place), at, size * 0.7, palette.panel, True)
