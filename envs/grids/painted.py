"""tdlab's own grids: any painted map, and the textbook's windy grid and maze."""

from copy import copy
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from engine import limits
from engine.errors import InputError
from envs.grids.grid import GridSpec
from envs.grids.grid_model import grid_model
from envs.grids.maps import CLIFF, EXIT, FLOOR, GOAL, GRID_LETTERS, HOLE, MEANINGS, START, WALL
from envs.spec import ENDLESS_LIMIT, EnvConfig, Flipped, Options, Wall

Wind = list[Annotated[int, Field(ge=-9, le=9)]]
WIND_HELP = "For each column, how many cells it pushes upwards."
CHANGES_HELP = "Cells that become a wall, or with wall = false floor, after so many steps of the run."


class CellReward(Options):
    row: int = Field(ge=0)
    column: int = Field(ge=0)
    reward: float


class Teleport(Options):
    row: int = Field(ge=0)
    column: int = Field(ge=0)
    to_row: int = Field(ge=0)
    to_column: int = Field(ge=0)
    reward: float = 0.0


class WallChange(Options):
    step: int = Field(ge=1, lt=2**62)
    row: int = Field(ge=0)
    column: int = Field(ge=0)
    wall: bool = True


class GridOptions(Options):
    slip: float = Field(0.0, ge=0, le=1, title="Slip chance", description="The chance of sliding sideways.")
    step_reward: float = Field(0.0, title="Step reward", description="For a step onto an ordinary cell.")
    goal_reward: float = Field(1.0, title="Goal reward", description="For reaching a goal.")
    hole_reward: float = Field(0.0, title="Hole reward", description="For falling into a hole.")
    cliff_reward: float = Field(-100.0, title="Cliff reward", description="For a fall, back to the start.")
    bump_reward: float | None = Field(
        None, title="Bump reward", description="For a move that a wall or the edge stops, if it has its own."
    )
    wind: Wind = Field([], description=WIND_HELP)
    rewards: list[CellReward] = Field(
        [], description="Cells with a reward of their own, counted from 0. An exit pays it on being left."
    )
    teleports: list[Teleport] = Field(
        [], description="Cells from which any action leads to another cell, and what that pays."
    )
    changes: list[WallChange] = Field([], description=CHANGES_HELP)


class WindyOptions(GridOptions):
    step_reward: float = Field(-1.0, title="Step reward", description="For a step onto an ordinary cell.")
    goal_reward: float = Field(-1.0, title="Goal reward", description="For reaching a goal.")
    wind: Wind = Field([0, 0, 0, 1, 1, 1, 2, 2, 1, 0], description=WIND_HELP)


class MazeOptions(GridOptions):
    fineness: int = Field(
        1, ge=1, le=16, title="Fineness", description="Cuts each cell into so many by so many."
    )


class GridworldOptions(GridOptions):
    bump_reward: float | None = Field(
        -1.0, title="Bump reward", description="For a move that the edge stops."
    )
    teleports: list[Teleport] = Field(
        [
            Teleport(row=0, column=1, to_row=4, to_column=1, reward=10.0),
            Teleport(row=0, column=3, to_row=2, to_column=3, reward=5.0),
        ],
        description="Cells from which any action leads to another cell, and what that pays.",
    )


class Painted(GridSpec):
    options_model: ClassVar[type[Options]] = GridOptions
    letters = GRID_LETTERS
    in_gymnasium = False
    takes_walls = True
    default_map: ClassVar[tuple[str, ...]] = ("SFFFFF", "FWWFHF", "FFFFFF", "FHFWWF", "FFFFFG")

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        self._build(self._first_map())
        changes = self.options.changes
        self.wall_changes = tuple(
            Wall(c.step, self._state_at(c.row, c.column, "changes", FLOOR + WALL), c.wall) for c in changes
        )
        for wall in self.wall_changes:
            self.check_flippable(wall.state)

    def _first_map(self) -> tuple[str, ...]:
        return self.config.map or self.default_map

    def is_wall(self, state: int) -> bool:
        return bool(self.cells.flat[state] == WALL)

    def check_flippable(self, state: int) -> None:
        linked = *self.teleports, *self.teleports.values()
        if not 0 <= state < self.cells.size or self.cells.flat[state] not in (FLOOR, WALL) or state in linked:
            raise InputError("Only plain floor can become a wall.")

    def with_flipped(self, flipped: Flipped) -> Painted:
        other, cells = copy(self), self.cells.copy()
        for state in flipped:
            cells.flat[state] = FLOOR if self.is_wall(state) else WALL
        other.flipped = flipped
        other._build(tuple(map("".join, cells.tolist())))
        return other

    def _build(self, rows: tuple[str, ...]) -> None:
        self.lay_out(rows)
        width = self.shape[1]
        self.wind, self.icy = tuple(self.options.wind), self.options.slip > 0
        if self.wind and len(self.wind) != width:
            raise InputError(f"it has {len(self.wind)} numbers for {width} columns.", "env.options.wind")
        special = {
            GOAL: self.options.goal_reward,
            HOLE: self.options.hole_reward,
            CLIFF: self.options.cliff_reward,
            EXIT: self.options.goal_reward,
        }
        pay = np.full(self.shape, self.options.step_reward)
        for letter, reward in special.items():
            pay[self.cells == letter] = reward
        for cell in self.options.rewards:
            pay.flat[self._state_at(cell.row, cell.column, "rewards")] = cell.reward
        leaving = {int(state): float(pay.flat[state]) for state in np.flatnonzero(self.cells == EXIT)}
        pay[self.cells == EXIT] = self.options.step_reward
        self.teleports = teleports = {}
        for link in self.options.teleports:
            state = self._state_at(link.row, link.column, "teleports", START + FLOOR)
            ends = link.to_row, link.to_column
            teleports[state] = self._state_at(*ends, "teleports", START + FLOOR + GOAL + HOLE + EXIT)
            leaving[state] = link.reward
        self.prizes = {int(s): float(pay.flat[s]) for s in np.flatnonzero(pay != self.options.step_reward)}
        self.prizes |= leaving
        slip, bump = self.options.slip, self.options.bump_reward
        self.model = grid_model(self, pay, [slip / 2, 1 - slip, slip / 2] if slip else [1.0], leaving, bump)
        if GOAL not in self.cells or EXIT in self.cells:
            self.goal, self.by_discounted_value = None, True
        if not self.true_endings:
            self.default_limit = ENDLESS_LIMIT

    def _state_at(self, row: int, column: int, option: str, letters: str = GRID_LETTERS) -> int:
        (height, width), place = self.shape, f"row {row}, column {column}"
        if row >= height or column >= width:
            raise InputError(f"{place} is outside the {height} × {width} map.", f"env.options.{option}")
        if (letter := self.rows[row][column]) not in letters:
            raise InputError(f"the {MEANINGS[letter]} in {place} cannot have one.", f"env.options.{option}")
        return row * width + column


class Windy(Painted):
    """Sutton and Barto's Example 6.5."""

    options_model = WindyOptions
    default_map = ("F" * 10,) * 3 + ("SFFFFFFGFF",) + ("F" * 10,) * 3


class Gridworld(Painted):
    """Sutton and Barto's Example 3.5, which never ends."""

    options_model = GridworldOptions
    default_map = ("FFFFF", "FFFFF", "FFSFF", "FFFFF", "FFFFF")


class DynaMaze(Painted):
    """Sutton and Barto's Figure 8.2."""

    default_map = ("FFFFFFFWG", "FFWFFFFWF", "SFWFFFFWF", "FFWFFFFFF", "FFFFFWFFF", "FFFFFFFFF")
    default_limit = 10_000  # a first, blind episode can take thousands of steps
    options_model = MazeOptions

    def _first_map(self) -> tuple[str, ...]:
        """A finer maze has one start still, and a goal that covers as much as before."""
        if self.config.map:
            return self.config.map
        side, cells = self.options.fineness, np.array([list(row) for row in self.default_map])
        finer = np.where(cells == START, FLOOR, cells).repeat(side, axis=0).repeat(side, axis=1)
        finer[::side, ::side] = cells
        self.default_limit = min(DynaMaze.default_limit * side**2, limits.EPISODE_STEPS)
        return tuple(map("".join, finer.tolist()))
