"""The graph in the editor, which turns the mouse into new states, moves and links."""

from typing import NamedTuple

from gui.widgets.canvas import Canvas

# isort: split
import numpy as np
import pygame
from PyQt6.QtCore import QPoint, Qt, pyqtSignal
from PyQt6.QtGui import QMouseEvent

from experiments.wording import number
from gui.editors.graph_plan import GraphPlan, Place, number_in
from gui.editors.graph_values import GraphValues
from gui.scenes.drawing.painter import Memory, Painter, corners
from gui.scenes.drawing.ramp import ramp, shade, unpack
from gui.scenes.graph import parts
from gui.scenes.graph.diagram import Diagram, box_at, node_area, node_radius, point, to_pixels
from gui.scenes.graph.excerpt import Link
from gui.widgets.theme import theme

HANDLE = np.exp(0.25j * np.pi)  # where on a state's rim an action is pulled out
SLACK = 5  # pixels that a click may wander


class GraphPart(NamedTuple):
    """A state, one of its actions, or the row of one of that action's arrows."""

    state: str = ""
    action: str = ""
    row: int | None = None


class GraphCanvas(Canvas):
    added = pyqtSignal(tuple)  # a state's place
    dragged = pyqtSignal(str, tuple, int)  # a state, its place, and the number of the gesture
    linked = pyqtSignal(
        GraphPart, str, tuple
    )  # from a state or action; to a state, or else to a new one there
    picked = pyqtSignal(GraphPart)
    opened = pyqtSignal(GraphPart)

    def __init__(self) -> None:
        super().__init__()
        self.plan, self.chosen = GraphPlan(), GraphPart()
        self.values: GraphValues | None = None
        self.diagram: Diagram | None = None
        self._drawn: tuple[tuple[str, ...], list[GraphPart], list[GraphPart]] = (), [], []
        self._memory: Memory = {}
        self._frame = pygame.Rect(0, 0, 1, 1)
        self._held, self._linking, self._gesture = GraphPart(), False, 0
        self._pressed = self._pointer = self._grip = 0j
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def draw(self, surface: pygame.Surface) -> None:
        surface.fill(theme.palette.panel)
        painter, plan = Painter(surface, theme.palette, self.scale, self._memory), self.plan
        arrows = [GraphPart(*row[:2], n) for n, row in enumerate(plan.rows) if row.is_arrow]
        actions = list(dict.fromkeys(GraphPart(*arrow[:2]) for arrow in arrows))
        links = [
            Link(
                actions.index(GraphPart(*row[:2])),
                plan.states.index(row.next_state),
                *map(number_in, row[3:]),
            )
            for row in plan.rows
            if row.is_arrow
        ]
        self._frame, self._drawn = (
            node_area(len(plan.states), painter.area, painter.unit),
            (plan.states, actions, arrows),
        )
        if not plan.states:
            self.diagram = None
            painter.note("Double-click to add a state.", painter.area.center)
            return

        def lay_out() -> Diagram:
            nodes = to_pixels(np.array([plan.places[name] for name in plan.states]), self._frame)
            named = [(plan.states.index(action.state), action.action) for action in actions]
            radius = node_radius(len(nodes), painter.area, painter.unit)
            return parts.arrange(painter, painter.area, nodes, radius, plan.states, named, links)

        self.diagram = diagram = painter.keep("diagram", (plan, surface.size), lay_out)
        painter.surface.blit(
            painter.keep("arrows", diagram, lambda: parts.arrow_layer(painter, links, diagram))
        )
        size = parts.text_size(painter, diagram.radius)
        for n, (arrow, link) in enumerate(zip(arrows, links, strict=True)):
            if arrow == self.chosen:
                parts.draw_curve(painter, theme.palette.accent, diagram.curves[n], 3.2 * painter.unit)
            if diagram.fitting[len(actions) + n] or arrow == self.chosen:
                parts.draw_outcome_label(
                    painter, diagram.arrow_labels[n], parts.outcome_texts(*link[2:]), size
                )
        self._draw_actions(painter, diagram, size)
        self._draw_states(painter, diagram)
        if self._linking and abs(self._pointer - self._pressed) > SLACK:
            painter.arrow(theme.palette.accent, point(self._pressed), point(self._pointer), 3 * painter.unit)

    def _look(self, value: float | None) -> tuple[str, str]:
        """Its text and colour."""
        if self.values is None or value is None:
            return "", theme.palette.window
        low, high = min(0, *self.values.states.values()), max(self.values.states.values())
        share = np.array([(value - low) / ((high - low) or 1)])
        return number(value), unpack(int(shade(ramp("values", theme.palette), share)[0]))

    def _draw_actions(self, painter: Painter, diagram: Diagram, size: int) -> None:
        palette, (states, actions, _) = painter.palette, self._drawn
        for n, action in enumerate(actions):
            best = self.values is not None and action[:2] in self.values.best
            node, colour = diagram.nodes[states.index(action.state)], palette.ink if best else palette.muted
            parts.draw_stem(
                painter, node, diagram.dots[n], diagram.radius, colour, (4 if best else 1.4) * painter.unit
            )
            if diagram.fitting[n] or action == self.chosen:
                text, fill = self._look(self.values.actions.get(action[:2]) if self.values else None)
                parts.draw_action_label(
                    painter, diagram.action_labels[n], action.action, text, size, fill, best
                )
            if action == self.chosen:
                painter.outline(
                    palette.accent, corners(diagram.action_labels[n].inflate(6, 6)), 2 * painter.unit
                )

    def _draw_states(self, painter: Painter, diagram: Diagram) -> None:
        radius, acting = diagram.radius, {row.state for row in self.plan.rows}
        for name, at in zip(self.plan.states, diagram.nodes.tolist(), strict=True):
            if GraphPart(name) == self.chosen:
                painter.outline(
                    painter.palette.accent, corners(box_at(at, (2.3 * radius,) * 2)), 2 * painter.unit
                )
            if name in acting:
                value = self.values.states.get(name) if self.values else None
                parts.draw_state(painter, at, radius, name, *self._look(value))
            else:
                parts.draw_terminal(painter, at, radius, name)
            if name in self.plan.starts:
                parts.draw_start_badge(painter, at, radius)
            painter.pill("+", point(at + 1.05 * radius * HANDLE), painter.palette.accent, painter.small)

    def _at(self, event: QMouseEvent) -> complex:
        return complex(*self.to_pixels(event.position()))

    def _place(self, at: complex) -> Place:
        frame = self._frame
        x, y = np.clip(
            [(at.real - frame.left) / frame.width, (at.imag - frame.top) / frame.height], 0, 1
        ).tolist()
        return x, y

    def _part_at(self, at: complex) -> tuple[GraphPart, bool]:
        """And whether a drag from there makes a link."""
        if (diagram := self.diagram) is None:
            return GraphPart(), False
        (states, actions, arrows), near = self._drawn, 11 * self.scale
        for name, node in zip(states, diagram.nodes.tolist(), strict=True):
            on_handle = abs(at - node - 1.05 * diagram.radius * HANDLE) < near
            if on_handle or abs(at - node) < 1.1 * diagram.radius:
                return GraphPart(name), on_handle
        labels = [*diagram.action_labels, *diagram.arrow_labels]
        for part, label, fits in zip([*actions, *arrows], labels, diagram.fitting, strict=True):
            if fits and label.collidepoint(point(at)):
                return part, part.row is None
        lines = [*([dot] for dot in diagram.dots), *(curve[3:] for curve in diagram.curves)]
        gaps = [np.abs(np.array(line) - at).min() for line in lines]
        part = next(
            (part for part, gap in zip([*actions, *arrows], gaps, strict=True) if gap < near), GraphPart()
        )
        return part, bool(part.action) and part.row is None

    def centre_of(self, part: GraphPart) -> QPoint:
        """Of a state or an action's label, in the widget's own coordinates."""
        self.repaint()
        states, actions, _ = self._drawn
        if self.diagram is None or part.state not in states:
            return self.rect().center()
        at = point(self.diagram.nodes[states.index(part.state)])
        x, y = self.diagram.action_labels[actions.index(part)].center if part in actions else at
        return QPoint(round(x / self.devicePixelRatioF()), round(y / self.devicePixelRatioF()))

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        self._pressed = self._pointer = self._at(event)
        self._held, self._linking = self._part_at(self._pressed)
        self._gesture += 1
        if self.diagram and self._held.state:
            self._grip = self.diagram.nodes[self._drawn[0].index(self._held.state)] - self._pressed
        self.picked.emit(self._held)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        at = self._at(event)
        if self._pointer == self._pressed and abs(at - self._pressed) <= SLACK:
            return
        self._pointer = at
        if self._held.state and not self._held.action and not self._linking:
            self.dragged.emit(self._held.state, self._place(at + self._grip), self._gesture)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        held, linking, at = self._held, self._linking, self._at(event)
        self._held, self._linking = GraphPart(), False
        if linking and abs(at - self._pressed) > SLACK and self.rect().contains(event.pos()):
            target = self._part_at(at)[0]
            if target != held or not held.action:
                self.linked.emit(held, target.state, self._place(at))
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        part = self._part_at(self._at(event))[0]
        if part.state:
            self.opened.emit(part)
        else:
            self.added.emit(self._place(self._at(event)))
