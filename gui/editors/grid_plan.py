"""A map as it is being edited. It may be unfinished, and every edit gives a new one."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from engine.errors import InputError
from envs.grids.cliff import Cliff
from envs.grids.frozen_lake import FrozenLake
from envs.grids.grid import GridSpec
from envs.grids.maps import CLIFF, EXIT, FLOOR, GOAL, HOLE, LAKE_LETTERS, START, WALL
from envs.grids.painted import Painted, WallChange
from envs.registry import entry_for
from experiments.config.env_specs import spec_of
from experiments.config.reading import check

Cell = tuple[int, int]  # row and column
LAKE_ID, GRID_ID = "FrozenLake-v1", "tdlab/Grid-v0"
LAKE_SLIP = 2 / 3  # Gymnasium's slippery ice
LEAST_LIMIT, STEPS_A_CELL = 100, 25  # as Gymnasium's lakes have: 100 steps for a side of 4, 200 for 8
USUAL_PAY = {FLOOR: 0.0, GOAL: 1.0, HOLE: 0.0, CLIFF: -100.0}
PAY_OPTIONS = {FLOOR: "step_reward", GOAL: "goal_reward", HOLE: "hole_reward", CLIFF: "cliff_reward"}


@dataclass(frozen=True)
class GridPlan:
    rows: tuple[str, ...]
    max_steps: int = LEAST_LIMIT
    slip: float = 0.0
    wind: Mapping[int, int] = field(default_factory=dict)  # by column, where it blows
    rewards: Mapping[Cell, float] = field(default_factory=dict)  # of cells that have their own
    pay: Mapping[str, float] = field(default_factory=lambda: USUAL_PAY)  # for entering each kind of cell
    teleports: Mapping[Cell, tuple[Cell, float]] = field(default_factory=dict)  # where to, and for what
    bump: float | None = None
    changes: tuple[WallChange, ...] = ()  # not edited here, and kept while their cells can take them
    env_id: str = field(default=LAKE_ID, compare=False)  # that it came from, and stays while it can

    @classmethod
    def from_env(cls, section: Any) -> Self:
        """Only a built-in grid is ever made here, so a section that names a module cannot run it."""
        env = check({"env": section}).env
        kind = entry_for(env.id).kind
        if not issubclass(kind, GridSpec):
            raise InputError(f"{env.id} is not a grid, so it has no map to edit.")
        grid = spec_of(env)
        assert isinstance(grid, GridSpec)
        plan, options = cls(grid.rows, grid.max_steps, env_id=env.id), grid.options
        if isinstance(grid, FrozenLake):
            pay = dict(zip((GOAL, HOLE, FLOOR), map(float, options.reward_schedule), strict=True))
            return replace(plan, slip=options.is_slippery * (1 - options.success_rate), pay=USUAL_PAY | pay)
        if isinstance(grid, Cliff):
            return replace(
                plan, slip=options.is_slippery * LAKE_SLIP, pay=USUAL_PAY | {FLOOR: -1.0, GOAL: -1.0}
            )
        return replace(
            plan,
            slip=options.slip,
            wind={column: strength for column, strength in enumerate(options.wind) if strength},
            rewards={(cell.row, cell.column): cell.reward for cell in options.rewards},
            pay={letter: getattr(options, option) for letter, option in PAY_OPTIONS.items()},
            teleports={(t.row, t.column): ((t.to_row, t.to_column), t.reward) for t in options.teleports},
            bump=options.bump_reward,
            changes=tuple(options.changes),
        )

    @property
    def shape(self) -> Cell:
        return len(self.rows), len(self.rows[0])

    @property
    def winds(self) -> tuple[int, ...]:
        return tuple(self.wind.get(column, 0) for column in range(self.shape[1])) if self.wind else ()

    @property
    def has_extras(self) -> bool:
        """Whether it has wind, teleports or rewards, which letters cannot say."""
        paid = any(self.pay[letter] != USUAL_PAY[letter] for letter in (FLOOR, GOAL, HOLE))
        steep = self.pay[CLIFF] != USUAL_PAY[CLIFF] and any(CLIFF in row for row in self.rows)
        return bool(self.wind or self.rewards or self.teleports or self.bump is not None or paid or steep)

    @property
    def is_lake(self) -> bool:
        return not self.has_extras and {GOAL} <= set("".join(self.rows)) <= set(LAKE_LETTERS)

    def grid_options(self, env_id: str = GRID_ID) -> dict[str, Any]:
        """For one of tdlab's own grids, which can be any map: those that differ from its defaults."""
        model = entry_for(env_id).kind.options_model
        assert model is not None
        rewards = [{"row": r, "column": c, "reward": pay} for (r, c), pay in sorted(self.rewards.items())]
        options: dict[str, Any] = {PAY_OPTIONS[letter]: pay for letter, pay in self.pay.items()}
        options |= {"slip": self.slip, "wind": list(self.winds), "rewards": rewards}
        options["bump_reward"] = self.bump
        linked = {*self.teleports, *(to for to, _ in self.teleports.values())}
        options["changes"] = [
            change.model_dump()
            for change in self.changes
            if "".join(row[change.column : change.column + 1] for row in self.rows[change.row :][:1])
            in (FLOOR, WALL)
            and (change.row, change.column) not in linked
        ]
        options["teleports"] = [
            {"row": row, "column": column, "to_row": to[0], "to_column": to[1], "reward": pay}
            for (row, column), (to, pay) in sorted(self.teleports.items())
        ]
        return {name: value for name, value in options.items() if value != model.model_fields[name].default}

    def to_env(self) -> dict[str, Any]:
        section = {"map": list(self.rows), "max_steps": self.max_steps}
        kind = entry_for(self.env_id).kind
        if issubclass(kind, Painted) or not self.is_lake:
            env_id = self.env_id if issubclass(kind, Painted) else GRID_ID
            return {"id": env_id, **section, "options": self.grid_options(env_id)}
        options: dict[str, Any] = {"is_slippery": self.slip > 0}
        if self.slip and not math.isclose(self.slip, LAKE_SLIP):
            options["success_rate"] = round(1 - self.slip, 12)
        return {"id": self.env_id if kind is FrozenLake else LAKE_ID, **section, "options": options}

    def painted(self, cells: Sequence[Cell], letter: str) -> Self:
        """Painting a cell takes its reward and teleports away. The start moves, rather than multiplies."""
        rows = list(self.rows)
        if letter == START:
            rows, cells = [row.replace(START, FLOOR) for row in rows], cells[-1:]
        for row, column in cells:
            rows[row] = rows[row][:column] + letter + rows[row][column + 1 :]
        gone = set(cells)
        teleports = {c: link for c, link in self.teleports.items() if c not in gone or letter == START}
        rewards = {c: r for c, r in self.rewards.items() if c not in gone}
        return replace(self, rows=tuple(rows), rewards=rewards).with_teleports(teleports)

    def with_teleports(self, teleports: Mapping[Cell, tuple[Cell, float]]) -> Self:
        """Those of them that lead from ordinary ground to a cell where the agent can be."""

        def letter(row: int, column: int) -> str:
            return self.rows[row][column] if row < self.shape[0] and column < self.shape[1] else WALL

        possible = {
            cell: link
            for cell, link in teleports.items()
            if letter(*cell) in (START, FLOOR) and letter(*link[0]) not in (WALL, CLIFF)
        }
        return replace(self, teleports=possible)

    def with_exits(self, exits: Mapping[Cell, float]) -> Self:
        plan = self.painted(list(exits), EXIT)
        return replace(plan, rewards={**plan.rewards, **exits})

    def with_wind(self, cells: Iterable[Cell], strength: int) -> Self:
        wind = {**self.wind, **{column: strength for _, column in cells}}
        return replace(self, wind={column: blows for column, blows in wind.items() if blows})

    def with_reward(self, cells: Iterable[Cell], reward: float) -> Self:
        entered = [(row, column) for row, column in cells if self.rows[row][column] != WALL]
        return replace(self, rewards={**self.rewards, **dict.fromkeys(entered, reward)})

    def with_rows(self, rows: Sequence[str]) -> Self:
        """Other letters. Wind and cell rewards stay if the size does, and a larger map gets more steps."""
        if (len(rows), len(rows[0])) == self.shape:
            return replace(self, rows=tuple(rows)).with_teleports(self.teleports)
        limit, side = self.max_steps, max(len(rows), len(rows[0]))
        if limit == _limit_for(max(self.shape)):
            limit = _limit_for(side)
        elif side > max(self.shape):
            limit = max(limit, _limit_for(side))
        return replace(self, rows=tuple(rows), max_steps=limit, wind={}, rewards={}, teleports={})

    def resized(self, height: int, width: int) -> Self:
        """A start or goal that would be cut off moves in with the edge."""
        rows = [row[:width].ljust(width, FLOOR) for row in self.rows[:height]]
        plan = replace(
            self.with_rows(rows + [FLOOR * width] * (height - len(rows))),
            wind={column: strength for column, strength in self.wind.items() if column < width},
            rewards={(r, c): pay for (r, c), pay in self.rewards.items() if r < height and c < width},
        ).with_teleports(self.teleports)
        for letter in START, GOAL:
            if letter not in "".join(plan.rows) and (at := "".join(self.rows).find(letter)) >= 0:
                row, column = divmod(at, self.shape[1])
                cell = min(row, height - 1), min(column, width - 1)
                if plan.rows[cell[0]][cell[1]] not in (START, GOAL):
                    plan = plan.painted([cell], letter)
        return plan

    def cleared(self) -> Self:
        return self.scattered(FLOOR, 0.0, np.random.default_rng(0))

    def scattered(self, letter: str, share: float, rng: np.random.Generator) -> Self:
        """With about this share of obstacles, and a way between opposite corners kept free."""
        height, width = self.shape
        cells = np.where(rng.random(self.shape) < share, letter, FLOOR)
        downs = rng.permutation(height + width - 2) < height - 1
        cells[np.cumsum(downs), np.cumsum(~downs)] = FLOOR
        cells[-1, -1], cells[0, 0] = GOAL, START
        return replace(
            self, rows=tuple("".join(row) for row in cells.tolist()), wind={}, rewards={}, teleports={}
        )


def _limit_for(side: int) -> int:
    return max(LEAST_LIMIT, STEPS_A_CELL * side)
