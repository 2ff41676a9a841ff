"""Draws a policy as arrows on the places of a sheet."""

import numpy as np

from engine.arrays import Array
from gui.scenes import symbols
from gui.scenes.sheet import Sheet

LEAST_ARROW = 7  # pixels
MOST_ARROWS = 5000


def looks_of(sheet: Sheet) -> Array:
    """How each action's arrow looks, by action and place."""
    looks = np.where(sheet.known, symbols.PLAIN, symbols.FAINT) * sheet.chosen
    if sheet.stage.shows("optimum"):
        looks[sheet.wrong] = symbols.WRONG
        looks[sheet.optimal & ~sheet.chosen & sheet.wrong.any(axis=0)] = symbols.MISSED
    return looks


def wants_arrows(sheet: Sheet) -> bool:
    return sheet.stage.shows("policy") or sheet.stage.shows("optimum")


def draw_arrows(sheet: Sheet, ways: tuple[str, ...], centres: Array, size: float) -> None:
    """`centres` has an x and a y for each place. Where arrows are tiny, untried states get none."""
    stage, size = sheet.stage, round(size)
    if size < LEAST_ARROW or len(centres) > MOST_ARROWS or not wants_arrows(sheet):
        return
    looks = looks_of(sheet)
    places = np.flatnonzero(sheet.known | (size >= 16 * stage.scale))
    codes = (5 ** np.arange(len(ways)) @ looks)[places]
    _, first, kinds = np.unique(codes, return_index=True, return_inverse=True)
    pictures = [
        symbols.arrows(size, stage.palette, ways, tuple(look)) for look in looks.T[places[first]].tolist()
    ]
    spots = (centres[places] - size / 2).round().astype(int).tolist()
    stage.surface.fblits(zip(map(pictures.__getitem__, kinds.tolist()), spots, strict=True))
