"""Small charts of an agent's own learning: its buffer, its advantages, and curves over the run."""

from collections.abc import Callable, Sequence

import numpy as np
from pygame import Rect

from engine.arrays import Floats
from experiments.runs.internals import Replay
from experiments.wording import number
from gui.scenes.drawing.painter import Painter, inset
from gui.scenes.drawing.palette import mix

MOST_BARS = 100
GUTTER = 40  # units, for a curve's scale


def titled(painter: Painter, area: Rect, *parts: tuple[str, str]) -> Rect:
    """Write these texts, each in its colour, and return the room below them."""
    x = float(area.left)
    for text, colour in parts:
        if x < area.right - painter.small:
            written = painter.text(
                text, (x, area.top), painter.small, colour, False, "topleft", area.right - x
            )
            x = written.right + 4 * painter.unit
    return inset(area, top=17 * painter.unit)


def draw_buffer(painter: Painter, area: Rect, replay: Replay, lit: bool) -> None:
    """Oldest on the left. With `lit`, its batch has just been drawn."""
    palette, filled = painter.palette, min(replay.added, replay.capacity)
    title = [(f"Buffer: {filled:,} of {replay.capacity:,}", palette.ink)]
    if len(replay.drawn):
        title.append((f"| {'this' if lit else 'the last'} batch", palette.future if lit else palette.muted))
    bar = titled(painter, area, *title, *[("| the equation's", palette.old)] * lit)
    painter.box(mix(palette.panel, palette.muted, 0.12), bar)
    painter.box(
        mix(palette.panel, palette.accent, 0.25), inset(bar, right=bar.width * (1 - filled / replay.capacity))
    )
    places = (replay.drawn - (replay.added - filled)) % replay.capacity
    xs = (bar.left + (places + 0.5) / replay.capacity * (bar.width - 1)).astype(int).tolist()
    for x in set(xs):
        painter.box(palette.future if lit else palette.muted, Rect(x, bar.top, 1, bar.height))
    if lit:
        painter.box(palette.old, Rect(xs[0] - painter.unit, bar.top - 2, 3 * painter.unit, bar.height + 4))


def draw_advantages(painter: Painter, area: Rect, advantages: Floats) -> None:
    """A bar for each step of the episode, or for each few."""
    palette = painter.palette
    title = ("Steps:", palette.ink), ("likelier", palette.reward), ("less so", palette.bad)
    plot = titled(painter, area, *title)
    parts = np.array_split(np.nan_to_num(advantages), min(len(advantages), MOST_BARS))
    means = np.array([part.mean() for part in parts])
    low, high = min(0.0, means.min()), max(0.0, means.max())
    tops = plot.bottom - (np.append(means, 0) - low) / ((high - low) or 1) * plot.height
    width = plot.width / len(means)
    for i, top in enumerate(tops[:-1].tolist()):
        bar = Rect(plot.left + i * width, min(top, tops[-1]), max(1, width - 1), max(1, abs(top - tops[-1])))
        painter.box(palette.reward if means[i] > 0 else palette.bad, bar)


def draw_curves(
    painter: Painter,
    area: Rect,
    curves: Sequence[tuple[str, Floats, str]],
    write: Callable[[float], str] = number,
    logarithmic: bool = False,
) -> None:
    """Each has a name, its points from the run's start until now, and a colour."""
    palette = painter.palette
    named = [(f"{name} {write(points[-1])}" if len(points) else name, c) for name, points, c in curves]
    plot = inset(titled(painter, area, *named), left=GUTTER * painter.unit)
    painter.box(mix(palette.panel, palette.muted, 0.07), plot)
    if len(curves[0][1]) < 2:
        return
    values = np.nan_to_num([points for _, points, _ in curves], posinf=1e300, neginf=-1e300)
    heights = np.log10(np.maximum(values, 1e-12)) if logarithmic else values
    shares = (heights - heights.min()) / (np.ptp(heights) or 1)
    xs = np.linspace(plot.left, plot.right - 1, values.shape[1])
    for row, (_, _, colour) in zip(shares, curves, strict=True):
        points = np.stack([xs, plot.bottom - 2 - row * (plot.height - 4)], axis=1)
        painter.line(colour, points.tolist(), 1.6 * painter.unit)
    for value, y, anchor in (values.max(), plot.top, "topright"), (values.min(), plot.bottom, "bottomright"):
        at, room = (plot.left - 2 * painter.unit, y), (GUTTER - 2) * painter.unit
        painter.text(write(value), at, painter.small * 0.85, palette.muted, False, anchor, room)
