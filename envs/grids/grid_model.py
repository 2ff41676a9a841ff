"""The exact model of a map: where each move leads, through ice and wind, and what it pays."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.arrays import Array, Floats, Ints
from engine.model import Model, make_model
from engine.protocols import GOING_ON
from envs.grids.grid import EXITED, MOVES, GridSpec
from envs.grids.maps import CLIFF, EXIT, GOAL, HOLE, START, WALL


def _shift(cells: Array, states: Ints, down: Array | int, right: int) -> Ints:
    """One cell on, unless the edge or a wall is in the way."""
    height, width = cells.shape
    row, column = np.divmod(states, width)
    aim = np.clip(row + down, 0, height - 1) * width + np.clip(column + right, 0, width - 1)
    return np.where((cells == WALL).ravel()[aim], states, aim)


def _landings(cells: Array, winds: Sequence[int]) -> Ints:
    """For each state and direction, the cell reached: the move, then the wind of the column left."""
    (height, width), states = cells.shape, np.arange(cells.size)
    wind, row = np.array(winds or [0] * width)[states % width], states // width
    columns = []
    for down, right in MOVES.values():
        at = _shift(cells, states, down, right)
        # As in the textbook, move and wind add up before the edge stops them.
        at_edge = row == (height - 1 if down > 0 else 0)
        left_to_blow = wind - np.where((down * wind > 0) & at_edge, down, 0)
        for gust in range(int(np.abs(wind).max())):
            at = _shift(cells, at, np.where(np.abs(left_to_blow) > gust, -np.sign(wind), 0), 0)
        columns.append(at)
    return np.stack(columns, axis=1)


def grid_model(
    grid: GridSpec,
    pay: Floats,
    probabilities: Sequence[float],
    leaving: Mapping[int, float] | None = None,
    bump: float | None = None,
) -> Model:
    """Three `probabilities` are of left, straight on and right.

    `pay` is for entering each cell. In its place, exits and teleports pay for `leaving` them, and a move
    that ends where it began pays `bump`.
    """
    letters, turns = grid.cells.ravel(), [-1, 0, 1] if len(probabilities) == 3 else [0]
    landing = _landings(grid.cells, grid.wind)[:, (np.arange(4)[:, None] + turns) % 4]
    starts, states = letters == START, np.arange(len(letters))
    exits = letters == EXIT
    landing[exits] = states[exits, None, None]
    for state, destination in grid.teleports.items():
        landing[state] = destination
    successor = np.where(letters == CLIFF, starts.argmax(), states)[landing]
    ending = np.where(np.isin(letters, [GOAL, HOLE]), grid.ending_at(states), GOING_ON)[landing]
    reward = pay.ravel()[landing]
    if bump is not None:
        reward[landing == states[:, None, None]] = bump
    for state, paid in (leaving or {}).items():
        reward[state] = paid
    ending[exits] = EXITED
    never = np.isin(letters, [GOAL, HOLE, WALL, CLIFF])  # nobody acts here
    never[list(grid.flipped)] = False  # an agent may stand where a wall rises, and walks out of it
    reward[never], ending[never] = 0.0, grid.ending_at(states[never])[:, None, None]
    probability = np.broadcast_to(probabilities, landing.shape)
    legal = ~exits[:, None] | (np.arange(len(MOVES)) == 0)
    return make_model(starts / starts.sum(), probability, successor, reward, ending, legal)
