"""Draws a policy as arrows on the places of a sheet."""

import math

import numpy as np

from engine.arrays import Array
from gui.scenes.drawing import symbols
from gui.scenes.overlays.table_view import TableView
from gui.scenes.stage import Stage

LEAST_ARROW = 7  # pixels
SPARSE_ARROW = 10  # units
MOST_ARROWS = 5000
JUDGED = 0.66  # of its picture that an arrow fills, when the optimal ways may stand around it


def looks_of(table: TableView) -> Array:
    """How each action's arrow looks, by action and place."""
    looks = np.where(table.known, symbols.PLAIN, symbols.FAINT) * table.chosen
    if table.stage.shows("optimum"):
        looks[table.wrong] = symbols.WRONG
        looks[table.optimal & ~table.chosen & table.wrong.any(axis=0)] = symbols.MISSED
    return looks


def wants_arrows(table: TableView) -> bool:
    return table.stage.shows("policy") or table.stage.shows("optimum")


def draw_arrows(
    table: TableView, ways: tuple[str, ...], centres: Array, size: float, faint: bool = True
) -> None:
    """`centres` has an x and a y for each place. Where arrows are tiny, untried states get none."""
    stage, size = table.stage, round(size)
    if size < LEAST_ARROW or len(centres) > MOST_ARROWS or not wants_arrows(table):
        return
    looks, share = looks_of(table), JUDGED if stage.shows("optimum") else 1.0
    places = np.flatnonzero(table.known | (faint and size >= 16 * stage.scale))
    codes = (5 ** np.arange(len(ways)) @ looks)[places]
    _, first, kinds = np.unique(codes, return_index=True, return_inverse=True)
    pictures = [
        symbols.arrows(size / share, stage.palette, ways, tuple(look), share)
        for look in looks.T[places[first]].tolist()
    ]
    spots = (centres[places] - round(size / share) / 2).round().astype(int).tolist()
    stage.surface.fblits(zip(map(pictures.__getitem__, kinds.tolist()), spots, strict=True))


def sparse_stride(stage: Stage, cell: float) -> int:
    """Every how many cells of this size an arrow fits."""
    return math.ceil(1.45 * SPARSE_ARROW * stage.unit / cell)


def draw_sparse_arrows(
    table: TableView, ways: tuple[str, ...], places: Array, centres: Array, cell: float
) -> None:
    """For a sample of cells too small for an arrow each, so that colour is not the only cue."""
    if len(places):
        least = SPARSE_ARROW * table.stage.unit
        sample = TableView(table.stage, table.legal, table.states[places])
        draw_arrows(sample, ways, centres, min(max(least, cell * 0.7), least * 1.6), cell >= 2 * least)
