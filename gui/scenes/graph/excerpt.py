"""The part of an MDP that is drawn: all of it, or what lies one step from a state."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pygame import Rect

from engine.arrays import Array
from engine.step import Step
from envs.mdp.transitions import Transitions

MOST_STATES, MOST_ARROWS = 36, 110  # of a graph that is drawn whole
NEAR_ACTIONS, NEAR_STATES, NEAR_ARROWS = 5, 7, 12


class Link(NamedTuple):
    dot: int
    node: int
    probability: float
    reward: float


@dataclass(frozen=True)
class Excerpt:
    states: tuple[int, ...]  # of each node. A neighbourhood shows its own state again where it leads back
    actions: tuple[tuple[int, int], ...]  # of each dot: its node, and its action
    links: tuple[Link, ...]
    left_out: int = 0  # outcomes


def fits_whole(table: Transitions) -> bool:
    return len(table.states) <= MOST_STATES and len(table.cell) <= MOST_ARROWS


def whole(table: Transitions) -> Excerpt:
    cells, dots = np.unique(table.cell, return_inverse=True)
    columns = dots, table.successor, table.probability, table.reward
    links = tuple(map(Link, *(column.tolist() for column in columns), strict=True))
    actions = tuple(divmod(cell, len(table.actions)) for cell in cells.tolist())
    return Excerpt(tuple(range(len(table.states))), actions, links)


def _best_actions(table: Transitions, q: Array, state: int, needed: list[int]) -> list[int]:
    legal = np.flatnonzero(table.legal[state])
    ranked = legal[np.argsort(-q[state, legal], kind="stable")[:NEAR_ACTIONS]].tolist()
    return sorted(list(dict.fromkeys([*needed, *ranked]))[:NEAR_ACTIONS])


def neighbourhood(table: Transitions, q: Array, state: int, step: Step | None, sources: list[int]) -> Excerpt:
    """A state's best actions and likeliest outcomes, with the step's own, and its next state's actions."""
    actions = _best_actions(table, q, state, [step.action] if step else [])
    ranked = []
    for dot, action in enumerate(actions):
        rows = table.outcomes(state, action)
        taken = step is not None and step.action == action
        happened = (
            (table.successor[rows] == step.next_state) & (table.reward[rows] == step.reward) if step else 0
        )
        priority = table.probability[rows] + 2 * taken * happened
        for rank, row in enumerate(np.argsort(-priority, kind="stable")[:NEAR_STATES].tolist()):
            ranked.append((rank, -priority[row], dot, rows.start + row))
    kept: list[tuple[int, int]] = []
    reached: set[int] = set()
    for *_, dot, row in sorted(ranked):
        if len(kept) < NEAR_ARROWS and len(reached | {table.successor[row]}) <= NEAR_STATES:
            kept.append((dot, row))
            reached.add(table.successor[row])
    kept.sort()
    ahead = list(dict.fromkeys(int(table.successor[row]) for _, row in kept))
    links = tuple(
        Link(dot, 1 + ahead.index(table.successor[row]), table.probability[row], table.reward[row])
        for dot, row in kept
    )
    dots = [(0, action) for action in actions]
    if step is not None:
        node = 1 + ahead.index(step.next_state)
        dots += [(node, action) for action in _best_actions(table, q, step.next_state, sources[:1])]
    first, last = np.searchsorted(table.cell, np.array([state, state + 1]) * len(table.actions)).tolist()
    return Excerpt((state, *ahead), tuple(dots), links, last - first - len(links))


def in_columns(excerpt: Excerpt, area: Rect, radius: float) -> tuple[Array, Array]:
    """A neighbourhood's nodes and dots, as a backup diagram from left to right."""

    def column(share: float, count: int, height: float, middle: float = area.centery) -> Array:
        pitch = min(area.height / max(1, count), height)
        reach = (area.height - pitch * count) / 2
        middle = min(max(middle, area.centery - reach), area.centery + reach)
        return area.left + share * area.width + 1j * (middle + pitch * (np.arange(count) - (count - 1) / 2))

    nodes = np.append(column(0.07, 1, 0), column(0.68, len(excerpt.states) - 1, 4.5 * radius))
    later = [node for node, _ in excerpt.actions if node]
    own = column(0.27, len(excerpt.actions) - len(later), 5 * radius)
    return nodes, np.append(
        own, column(0.84, len(later), 2.1 * radius, nodes[later[0]].imag) if later else []
    )
