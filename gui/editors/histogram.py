"""One variable's bin edges as handles, over a histogram of what the agent has seen."""

import math

import numpy as np
import pygame
from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QKeyEvent, QMouseEvent

from engine.arrays import Floats
from envs.variables import Variable
from experiments.wording import number
from gui.scenes.drawing.painter import Painter, inset
from gui.scenes.drawing.palette import mix
from gui.widgets.canvas import Canvas
from gui.widgets.theme import theme

BARS = 96
GRIP = 8  # logical pixels within which an edge can be grabbed
MOST_HANDLES = 400  # more edges are only counted


class Histogram(Canvas):
    """All numbers are in the unit that people see."""

    edited = pyqtSignal(list, int)  # the edges, and the number of the gesture

    def __init__(self, variable: Variable, seen: Floats) -> None:
        super().__init__()
        self.seen = np.sort(seen[np.isfinite(seen)]) * variable.scale
        self.chosen, self._gesture, self._dragging = 0, 0, False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.show_variable(variable)

    def show_variable(self, variable: Variable) -> None:
        self.edges = np.array(variable.edges or (), float) * variable.scale
        self.chosen = max(0, min(self.chosen, len(self.edges) - 1))
        if not self._dragging:  # or the ground would move under the mouse
            low, high = (end * variable.scale for end in variable.shown_range)
            self.low, self.high = min([low, *self.seen[:1]]), max([high, *self.seen[-1:]])
        self._announce()

    def _announce(self) -> None:
        said = (
            f"Edge {self.chosen + 1} of {len(self.edges)}, at {number(self.edges[self.chosen])}"
            if len(self.edges)
            else "No edges"
        )
        self.setAccessibleDescription(said)
        self.update()

    @property
    def notch(self) -> float:
        """A round step, a few pixels long, that dragged edges keep to."""
        return float(10 ** math.floor(math.log10((self.high - self.low) / 100)))

    def x_of(self, value: float) -> float:
        """In logical pixels."""
        return GRIP + (value - self.low) / (self.high - self.low) * (self.width() - 2 * GRIP)

    def _value_at(self, x: float) -> float:
        share = min(max((x - GRIP) / (self.width() - 2 * GRIP), 0), 1)
        return round((self.low + share * (self.high - self.low)) / self.notch) * self.notch

    def draw(self, surface: pygame.Surface) -> None:
        palette, unit, ratio = theme.palette, self.scale, self.devicePixelRatioF()
        surface.fill(palette.window)
        painter, whole = Painter(surface, palette, unit, {}, unit), surface.get_rect()
        painter.box(palette.accent if self.hasFocus() else palette.line, whole, 6 * unit)
        painter.box(palette.panel, inset(whole, *[round(ratio * (1 + self.hasFocus()))] * 4), 5 * unit)
        plot = inset(whole, GRIP * ratio, 18 * unit, GRIP * ratio, 22 * unit)
        self._draw_seen(painter, plot)
        painter.box(palette.muted, pygame.Rect(plot.left, plot.bottom, plot.width, ratio))
        if len(self.edges) > MOST_HANDLES:
            painter.note(
                f"{len(self.edges):,} edges are too many to draw", (plot.centerx, plot.bottom + 11 * unit)
            )
        else:
            self._draw_edges(painter, plot, [self.x_of(edge) * ratio for edge in self.edges.tolist()])

    def _draw_seen(self, painter: Painter, plot: pygame.Rect) -> None:
        ends = np.linspace(self.low, np.nextafter(self.high, math.inf), BARS + 1)
        counts = np.diff(np.searchsorted(self.seen, ends))
        colour = mix(painter.palette.panel, painter.palette.accent, 0.5)
        for bar in np.flatnonzero(counts).tolist():
            height = max(1, round(plot.height * counts[bar] / counts.max()))
            left, right = (plot.left + round(i * plot.width / BARS) for i in (bar, bar + 1))
            painter.box(colour, pygame.Rect(left, plot.bottom - height, right - left - 1, height))

    def _draw_edges(self, painter: Painter, plot: pygame.Rect, xs: list[float]) -> None:
        palette, unit = painter.palette, painter.unit
        counts = np.diff([0, *np.searchsorted(self.seen, self.edges), len(self.seen)])
        for left, right, count in zip([plot.left, *xs], [*xs, plot.right], counts.tolist(), strict=True):
            if len(self.seen) and right - left > 36 * unit:
                share = count / len(self.seen)
                painter.note("<1%" if 0 < share < 0.01 else f"{share:.0%}", ((left + right) / 2, 10 * unit))
        for x in xs:
            painter.line(palette.ink, [(x, plot.top), (x, plot.bottom)], unit * (1.6 if len(xs) < 30 else 1))
            painter.disc(palette.ink, (x, plot.bottom), min(4 * unit, plot.width / len(xs) / 3))
        taken, y = [], plot.bottom + 12 * unit
        if xs and self.hasFocus():
            x = xs[self.chosen]
            painter.line(palette.accent, [(x, plot.top), (x, plot.bottom)], 4 * unit)
            taken.append(
                painter.pill(
                    number(self.edges[self.chosen], 5), (x, y - 2 * unit), palette.accent, painter.small
                )
            )
        for x, edge in zip(xs, self.edges.round(12).tolist(), strict=True):
            room = pygame.Rect(0, 0, (len(number(edge)) * 7.4 + 8) * unit, unit).move_to(center=(x, y))
            if room.collidelist(taken) < 0 and painter.surface.get_rect().contains(room):
                painter.text(number(edge), (x, y), painter.small)
                taken.append(room)

    def _edge_near(self, x: float) -> int | None:
        distances = np.abs(self.x_of(self.edges) - x)
        return int(np.argmin(distances)) if len(self.edges) and np.min(distances) <= GRIP else None

    def _emit_alone(self, edges: list[float]) -> None:
        """As a gesture of its own, to be undone apart from the moves before and after."""
        self._gesture += 2
        self.edited.emit(edges, self._gesture - 1)

    def _move_edge(self, value: float) -> None:
        """It stops short of its neighbours."""
        edges = self.edges.tolist()
        below, above = [-math.inf, *edges][self.chosen], [*edges, math.inf][self.chosen + 1]
        value = min(max(value, below + self.notch), above - self.notch)
        if below < value < above:
            edges[self.chosen] = value
            self.edited.emit(edges, self._gesture)

    def add_edge(self, value: float | None = None) -> None:
        """Without a value, it halves the bin above the chosen edge."""
        edges = self.edges.tolist()
        if value is None:
            ends = [*edges, self.high][self.chosen : self.chosen + 2] if edges else [self.low, self.high]
            value = sum(ends) / 2
        self.chosen = int(np.searchsorted(self.edges, value))
        self._emit_alone(sorted({*edges, value}))

    def remove_edge(self) -> None:
        if len(self.edges):
            self._emit_alone(np.delete(self.edges, self.chosen).tolist())

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        if (near := self._edge_near(event.position().x())) is not None:
            self.chosen, self._gesture = near, self._gesture + 1
            self._dragging = event.button() == Qt.MouseButton.LeftButton
            self._announce()
            if event.button() == Qt.MouseButton.RightButton:
                self.remove_edge()

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        if event.button() == Qt.MouseButton.LeftButton and self._edge_near(event.position().x()) is None:
            self.add_edge(self._value_at(event.position().x()))

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        if self._dragging and len(self.edges):
            self._move_edge(self._value_at(event.position().x()))
        else:
            grabs = self._edge_near(event.position().x()) is not None
            self.setCursor(Qt.CursorShape.SplitHCursor if grabs else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        self._dragging = False

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        assert event is not None
        key = event.key()
        way = (key == Qt.Key.Key_Right) - (key == Qt.Key.Key_Left)
        if way and len(self.edges) and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._move_edge((round(self.edges[self.chosen] / self.notch) + way) * self.notch)
        elif way:
            self.chosen = max(0, min(self.chosen + way, len(self.edges) - 1))
            self._gesture += 1
            self._announce()
        elif key in (Qt.Key.Key_Insert, Qt.Key.Key_Plus):
            self.add_edge()
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace, Qt.Key.Key_Minus):
            self.remove_edge()
        else:
            event.ignore()
