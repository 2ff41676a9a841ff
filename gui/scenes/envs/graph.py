"""An MDP as a graph that the agent walks. A large one shows the neighbourhood of the current state."""

import math
from itertools import pairwise

import numpy as np
from pygame import Rect, Vector2

from engine.arrays import Array
from envs.mdp.spec import Mdp
from experiments.wording import plural
from gui.scenes.drawing import symbols
from gui.scenes.drawing.painter import corners, inset
from gui.scenes.drawing.palette import mix
from gui.scenes.drawing.ramp import unpack
from gui.scenes.graph import excerpt as excerpts
from gui.scenes.graph import parts
from gui.scenes.graph.diagram import (
    Diagram,
    box_at,
    node_area,
    node_radius,
    point,
    to_pixels,
)
from gui.scenes.graph.excerpt import Excerpt
from gui.scenes.graph.placing import place_states
from gui.scenes.overlays import legend
from gui.scenes.overlays.marks import mark_reward, mark_selected, mark_step
from gui.scenes.overlays.policy import wants_arrows
from gui.scenes.overlays.table_view import TableView
from gui.scenes.scene import Scene
from gui.scenes.stage import Stage

# Where on a state's rim the agent may sit, the usual place first. The start's badge has the upper left.
PERCHES = 1.05 * np.exp(-1j * np.pi * np.array([0.3, 0.5, 0.1, -0.3, -0.5, -0.7]))


class GraphScene(Scene):
    spec: Mdp

    def __init__(self, spec: Mdp) -> None:
        super().__init__(spec)
        table = self.table = spec.table
        self.whole = excerpts.whole(table) if excerpts.fits_whole(table) else None
        if self.whole:
            links = zip((table.cell // len(table.actions)).tolist(), table.successor.tolist(), strict=True)
            self.places = place_states(len(table.states), links, table.first)
            drawn = getattr(spec.options, "layout", {})
            if drawn.keys() >= set(table.states):
                self.places = np.array([drawn[name] for name in table.states])

    def paint(self, stage: Stage) -> None:
        area, below = legend.make_room(stage)
        shown = self.whole or self._near(stage)
        if not self.whole:
            more = f", without {plural(shown.left_out, 'more outcome')}" * bool(shown.left_out)
            title = f"One step from {self.spec.state_name(shown.states[0])}{more}"
            stage.note(
                f"{title} · {plural(len(self.table.states), 'state')} in all",
                area.midtop,
                "midtop",
                area.width,
            )
            area = inset(area, top=20 * stage.unit)
        diagram = stage.keep("diagram", (shown, area), lambda: self._lay_out(stage, shown, area))
        table = TableView(stage, self.table.legal, np.unique(shown.states))
        taken, size = self._taken(stage, shown), parts.text_size(stage, diagram.radius)
        stage.surface.blit(
            stage.keep("arrows", diagram, lambda: parts.arrow_layer(stage, shown.links, diagram)), area, area
        )
        if stage.shows("trail") and stage.view.show_agent:
            self._draw_trail(stage, shown, diagram)
        if taken is not None and stage.phase != "choose":
            colour = stage.palette.agent if stage.phase == "move" else stage.palette.ink
            parts.draw_curve(stage, colour, diagram.curves[taken], 3 * stage.unit)
        for link, rect in enumerate(diagram.arrow_labels):
            if diagram.fitting[len(shown.actions) + link] or (link == taken and stage.phase != "choose"):
                parts.draw_outcome_label(stage, rect, parts.outcome_texts(*shown.links[link][2:]), size)
        boxes = self._draw_actions(table, shown, diagram, taken)
        self._draw_states(table, shown, diagram)
        mark_step(
            stage,
            lambda *cell: boxes[0].get(cell) if stage.step else None,
            2.6 * stage.unit,
            11 * stage.unit,
            lambda *cell: boxes[-1].get(cell),
        )
        if stage.view.show_agent:
            self._draw_agent(stage, shown, diagram, taken)
        legend.draw_legend(table, below, arrows=False, by_action=not stage.view.by_state)

    def _near(self, stage: Stage) -> Excerpt:
        step, told, state = stage.step, stage.snapshot.explanation, stage.snapshot.state
        if step is not None:
            state = step.state
        elif stage.snapshot.backup:
            state = stage.snapshot.backup.state
        elif stage.view.selected is not None:
            state = stage.view.selected
        elif stage.ended and stage.snapshot.step:
            step, state = stage.snapshot.step, stage.snapshot.step.state
        sources = [action for _, action in told.sources] if told and step else []
        return excerpts.neighbourhood(self.table, stage.snapshot.q, state, step, sources)

    def _lay_out(self, stage: Stage, shown: Excerpt, area: Rect) -> Diagram:
        if self.whole:
            radius = node_radius(len(shown.states), area, stage.unit)
            nodes, dots = to_pixels(self.places, node_area(len(shown.states), area, stage.unit)), None
        else:
            radius = max(2, min(area.height / (2.3 * excerpts.NEAR_STATES), area.width * 0.055))
            nodes, dots = excerpts.in_columns(shown, area, radius)
        names = [self.table.states[state] for state in shown.states]
        actions = [(node, self.table.actions[action]) for node, action in shown.actions]
        return parts.arrange(stage, area, nodes, radius, names, actions, shown.links, dots)

    @staticmethod
    def _taken(stage: Stage, shown: Excerpt) -> int | None:
        """The arrow of the step that is being told."""
        if (step := stage.step) is None:
            return None
        for number, link in enumerate(shown.links):
            node, action = shown.actions[link.dot]
            told = shown.states[node], action, shown.states[link.node], link.reward
            if told == (step.state, step.action, step.next_state, step.reward):
                return number
        return None

    @staticmethod
    def _draw_trail(stage: Stage, shown: Excerpt, diagram: Diagram) -> None:
        """The ways between the states that it has been through, by whichever action."""
        walked = set(pairwise(stage.snapshot.trail[stage.reached]))
        for link, curve in zip(shown.links, diagram.curves, strict=True):
            if (shown.states[shown.actions[link.dot][0]], shown.states[link.node]) in walked:
                parts.draw_curve(
                    stage, mix(stage.palette.panel, stage.palette.agent, 0.6), curve, 3 * stage.unit
                )

    def _draw_actions(
        self, table: TableView, shown: Excerpt, diagram: Diagram, taken: int | None
    ) -> list[dict[tuple[int, int], list[Vector2]]]:
        """Returns each action's outline: first as the one that is updated, and then as a source."""
        stage, palette, told = table.stage, table.stage.palette, table.stage.snapshot.explanation
        size, texts = parts.text_size(stage, diagram.radius), table.texts(table.measure, by_action=True)
        active = None if taken is None else shown.links[taken].dot
        named = {told.updated, *told.sources} if told and stage.phase == "learn" else set()
        labels, outlines = [], []
        for dot, (node, action) in enumerate(shown.actions):
            state, rect = shown.states[node], diagram.action_labels[dot]
            place = int(np.searchsorted(table.states, state))
            chosen = bool(wants_arrows(table) and table.known[place] and table.chosen[action, place])
            wrong, acting = table.wrong[action, place], dot == active and stage.phase != "learn"
            colour = (
                palette.agent
                if acting
                else palette.bad
                if wrong
                else palette.ink
                if chosen
                else palette.muted
            )
            width = (4 if chosen or acting else 1.4) * stage.unit
            parts.draw_stem(stage, diagram.nodes[node], diagram.dots[dot], diagram.radius, colour, width)
            if diagram.fitting[dot] or dot == active or (state, action) in named:
                name = (
                    "✕ " * int(wrong) + "✓ " * int(table.optimal[action, place]) + self.table.actions[action]
                )
                valued = not stage.view.by_state
                value = texts[action * len(table.states) + place] if table.measures and valued else ""
                if valued and table.measures[:1] == ["values"] and (state, action) in named:
                    value = value or "0"  # never tried, but the equation has it
                fill = unpack(int(table.action_colours[action, place, 0])) if valued else palette.panel
                labels.append((not diagram.fitting[dot], (rect, name, value, size, fill, chosen)))
                stage.clickable(rect.inflate(4 * size // 3, 4 * size // 3), state)
            else:
                rect = box_at(diagram.dots[dot], (size, size))
            outlines.append(((state, action), corners(rect.inflate(4 * stage.unit, 4 * stage.unit))))
        for _, label in sorted(labels, key=lambda label: label[0]):
            parts.draw_action_label(stage, *label)
        return [dict(reversed(outlines)), dict(outlines)]

    def _draw_states(self, table: TableView, shown: Excerpt, diagram: Diagram) -> None:
        stage, radius, texts = table.stage, diagram.radius, table.texts(table.measure, by_action=False)
        assert self.spec.model is not None
        for state, at in zip(shown.states, diagram.nodes.tolist(), strict=True):
            place, name = int(np.searchsorted(table.states, state)), self.table.states[state]
            if self.table.terminal[state]:
                parts.draw_terminal(stage, at, radius, name)
            else:
                colours = map(unpack, table.state_colours[place].tolist())
                parts.draw_state(stage, at, radius, name, texts[place] if table.measures else "", *colours)
            if self.spec.model.start[state]:
                parts.draw_start_badge(stage, at, radius)
            box = box_at(at, (2.3 * radius,) * 2)
            stage.targets.insert(0, (box, lambda x, y, state=state: state))  # type: ignore[misc]
            if (backup := stage.snapshot.backup) and state in (backup.state, *backup.successors):
                colour = stage.palette.old if state == backup.state else stage.palette.future
                stage.outline(colour, corners(box), 2.4 * stage.unit, state != backup.state)
            if stage.view.selected == state:
                mark_selected(stage, corners(box), 2.4 * stage.unit)

    def _draw_agent(self, stage: Stage, shown: Excerpt, diagram: Diagram, taken: int | None) -> None:
        size, gaze = max(16 * stage.unit, diagram.radius * 0.85), (0, 0)
        perches = stage.keep("perches", diagram, lambda: _perches(diagram, size))
        if taken is not None:
            link = shown.links[taken]
            start = perches[shown.actions[link.dot][0]]
            at = _along(
                np.concatenate([[start], diagram.curves[taken], [perches[link.node]]]), stage.travelled
            )
            heading = diagram.dots[link.dot] - at if stage.phase == "choose" else 0j
            gaze = round(heading.real / (abs(heading) or 1)), round(heading.imag / (abs(heading) or 1))
        elif stage.snapshot.state in shown.states:
            at = perches[shown.states.index(stage.snapshot.state)]
        else:
            return
        stage.put(symbols.agent(size, stage.palette, gaze), point(at))
        if taken is not None:  # over the arrow's own, which it is
            label, text = diagram.arrow_labels[taken], parts.text_size(stage, diagram.radius)
            paid = parts.outcome_label_size(parts.outcome_texts(1, shown.links[taken].reward), text)
            mark_reward(stage, (label.right - paid[0] / 2 + 0.3 * text, label.centery), text)


def _perches(diagram: Diagram, size: float) -> Array:
    """For each state, the place at which the agent covers least of any label."""
    labels = [*diagram.action_labels, *diagram.arrow_labels]

    def covered(spot: complex) -> int:
        return sum(math.prod(box_at(spot, (size, size)).clip(label).size) for label in labels)

    return np.array([min(node + PERCHES * diagram.radius, key=covered) for node in diagram.nodes])


def _along(path: Array, share: float) -> complex:
    lengths = np.append(0, np.abs(np.diff(path)).cumsum())
    return complex(np.interp(share * lengths[-1], lengths, path))
