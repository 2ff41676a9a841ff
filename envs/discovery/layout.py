"""Works out how an environment's states lie in space, from the steps and pictures of a trial."""

import math
import re
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from engine import limits
from engine.arrays import Array
from envs.discovery.trial import RandomTrial

HEADINGS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}  # across and down the screen
COMPASS = {"west": "left", "east": "right", "north": "up", "south": "down"}
ACROSS_NAMES, DOWN_NAMES = r"(.* )?(x|col|column)", r"(.* )?(y|row)"
MOSTLY = 0.75


class Layout(BaseModel, frozen=True):
    """Variables are those that are shown: a single number that stands for a grid is a row and a column."""

    grid: tuple[int, int] | None = None  # then, the sizes of those two
    axes: tuple[int, int] | None = None  # the variables across and down; None if only one varies
    reverse: tuple[bool, bool] = False, False  # whether they grow leftwards, and upwards
    moves: list[list[int]] = []  # by action and variable: −1, 0 or 1 for the way in which it mostly changes


def heading_of(name: str) -> str | None:
    word = re.sub(r"^(move|go|walk|step) ", "", name.lower())
    return word if word in HEADINGS else COMPASS.get(word)


def grid_of(states: int, trial: RandomTrial) -> tuple[int, int] | None:
    """The rows and columns in which most of its moves are to a neighbouring cell."""
    moves = np.array(sorted({(int(step.before[0]), int(step.after[0])) for step in trial.steps})).reshape(
        -1, 2
    )
    moves = moves[moves[:, 0] != moves[:, 1]]
    if len(moves) < 2 or states > limits.TABLE_VALUES:
        return None

    def fit(width: int) -> tuple[float, int]:
        rows, columns = (np.abs(np.diff(part, axis=1))[:, 0] for part in np.divmod(moves, width))
        near = np.mean((rows + columns == 1) + 0.8 * ((rows <= 3) & (columns <= 1) & (rows + columns > 1)))
        return round(float(near), 9), width

    sides = [side for side in range(1, math.isqrt(states) + 1) if states % side == 0]
    share, width = max(map(fit, {*sides, *(states // side for side in sides)} - {1}))
    return (states // width, width) if share >= MOSTLY else None


def _moves(change: Array, actions: Array, count: int) -> Array:
    moved, moves = change.any(axis=1), np.zeros((count, change.shape[1]), int)
    for action in np.unique(actions[moved]):
        signs = np.sign(change[moved & (actions == action)])
        drift = signs.mean(axis=0)
        sure = np.abs(drift) > np.minimum(0.7, 0.15 + 3 / math.sqrt(len(signs)))
        moves[action] = np.sign(drift) * (sure & (np.abs(drift) > 0.7 * np.abs(drift).max()))
    return moves


def _by_picture(middles: Array, trial: RandomTrial) -> dict[int, tuple[int, bool]]:
    """For each side of the screen, the variable that goes with where the picture changes, and if against."""
    if len(trial.changes) < 8:
        return {}
    places, middles = np.array(list(trial.changes.values())), middles[list(trial.changes)]
    with np.errstate(all="ignore"):
        links = np.nan_to_num(np.corrcoef(places.T, middles.T)[:2, 2:])
    found: dict[int, tuple[int, bool]] = {}
    for side in np.argsort(-np.abs(links).max(axis=1)).tolist():
        if abs(links[side, axis := int(np.abs(links[side]).argmax())]) > 0.8:
            found[side], links[:, axis] = (axis, bool(links[side, axis] < 0)), 0
    return found


def _by_actions(moves: Array, actions: Sequence[str]) -> dict[int, tuple[int, bool]]:
    found = {}
    for name, move in zip(actions, moves, strict=True):
        if (heading := heading_of(name)) and np.count_nonzero(move) == 1:
            side, axis = int(heading in ("up", "down")), int(np.abs(move).argmax())
            found[side] = axis, bool(move[axis] != HEADINGS[heading][side])
    return found


def _by_labels(labels: Sequence[str], among: Sequence[int]) -> dict[int, tuple[int, bool]]:
    return {
        side: (axis, False)
        for axis in reversed(among)
        for side, pattern in enumerate((ACROSS_NAMES, DOWN_NAMES))
        if re.fullmatch(pattern, labels[axis].lower())
    }


def find_layout(
    trial: RandomTrial,
    labels: Sequence[str],
    whole: Sequence[bool],
    actions: Sequence[str],
    grid: tuple[int, int] | None,
) -> Layout:
    """The picture decides first, then the actions' names, the variables' names, and what changes."""
    before, after = (
        np.array([getattr(step, side) for step in trial.steps]).reshape(len(trial.steps), len(labels))
        for side in ("before", "after")
    )
    if grid:
        before, after = (np.concatenate(np.divmod(part, grid[1]), axis=1) for part in (before, after))
        labels, whole = ("row", "column"), (True, True)
    if len(labels) < 2:
        return Layout()
    change = np.nan_to_num(after - before)
    moves = _moves(change * whole, np.array([step.action for step in trial.steps], int), len(actions))
    # Of those that change, the ones that take more than two values, in the order in which they are given.
    ranked = sorted(
        range(len(labels)), key=lambda a: (not change[:, a].any(), len(np.unique(after[:, a])) <= 2, a)
    )
    found: dict[int, tuple[int, bool]] = {}
    for clue in (
        _by_picture((before + after) / 2, trial),
        _by_actions(moves, actions),
        _by_labels(labels, ranked),
    ):
        for side, (axis, reverse) in clue.items():
            if side not in found and axis not in (taken for taken, _ in found.values()):
                found[side] = axis, reverse
    spare = [axis for axis in ranked if axis not in (taken for taken, _ in found.values())]
    is_grid = all(whole[axis] and change[:, axis].any() for axis in spare[:2])
    for side in (1, 0) if is_grid else (0, 1):  # a row and a column, or else x and y
        if side not in found:
            axis = spare.pop(0)
            found[side] = axis, side == 1 and not whole[axis]
    axes, reversals = zip(found[0], found[1], strict=True)
    return Layout(grid=grid, axes=axes, reverse=reversals, moves=moves.tolist())
