"""Where a graph's states go, so that their distances on the page follow those along its arrows."""

from collections.abc import Iterable

import numpy as np

from engine.arrays import Floats

ROUNDS = 120
CHAIN = 0.06  # a layout that is no thicker than this share of its length is a line
ZIGZAG = 5


def _distances(count: int, links: Iterable[tuple[int, int]]) -> Floats:
    steps = np.full((count, count), np.inf)
    for start, end in links:
        steps[start, end] = steps[end, start] = 1
    np.fill_diagonal(steps, 0)
    for via in range(count):
        steps = np.minimum(steps, steps[:, via, None] + steps[via])
    return np.where(np.isinf(steps), steps[np.isfinite(steps)].max() + 1, steps)


def _least_stress(wanted: Floats) -> Floats:
    """Stress majorisation, from classical scaling."""
    centring = np.eye(len(wanted)) - 1 / len(wanted)
    sizes, axes = np.linalg.eigh(-0.5 * centring @ wanted**2 @ centring)
    places = axes[:, -2:] * np.sqrt(np.abs(sizes[-2:]))
    places += np.random.default_rng(0).normal(0, 1e-3, places.shape)  # twins must not start on one spot
    weight = np.divide(1, wanted**2, np.zeros_like(wanted), where=wanted > 0)
    inverse = np.linalg.pinv(np.diag(weight.sum(axis=1)) - weight)
    for _ in range(ROUNDS):
        pull = weight * wanted / np.maximum(np.linalg.norm(places[:, None] - places, axis=2), 1e-9)
        places = inverse @ (np.diag(pull.sum(axis=1)) - pull) @ places
    return places


def _folded(order: Floats) -> Floats:
    """A chain as a zigzag, or a long one in rows that turn at each end."""
    rank = np.argsort(np.argsort(order))
    if len(rank) <= ZIGZAG:
        return np.stack([rank, (1 - rank % 2) * (len(rank) > 2)], axis=1).astype(float)
    across = round((1.5 * len(rank)) ** 0.5)
    row, column = np.divmod(rank, across)
    return np.stack([np.where(row % 2, across - 1 - column, column), row], axis=1).astype(float)


def place_states(count: int, links: Iterable[tuple[int, int]], first: int = 0) -> Floats:
    """An x and a y from 0 to 1 for each. The graph lies on its long side, with the `first` state top left."""
    if count < 2:
        return np.full((count, 2), 0.5)
    places = _least_stress(_distances(count, links))
    turns = np.exp(1j * np.radians(np.arange(180)))[:, None] * (places @ [1, 1j])
    width, height = np.ptp(turns.real, axis=1), np.ptp(turns.imag, axis=1)
    best = turns[np.argmin(height * (width + height))]
    places = np.stack([best.real, best.imag], axis=1)
    places *= np.where(places[first] > 1e-2, -1, 1)
    if np.ptp(places[:, 1]) < CHAIN * np.ptp(places[:, 0]):
        places = _folded(places[:, 0])
    span = np.ptp(places, axis=0)
    return np.where(span > 0, (places - places.min(axis=0)) / np.where(span > 0, span, 1), 0.5)
