"""Tile coding: several grids lie over the observations, each shifted a little from the last.

Q(s,a) is the sum of one weight from each grid: that of the tile in which s lies. An update gives each of
them an equal share, so it also moves every state that has some of those tiles. State aggregation is one grid.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from agents.values.approximator import Approximator, FunctionContext
from agents.values.observations import InputSpace, Observations
from engine.arrays import INDEX, Array, Floats, Ints, constant, within
from engine.compilable import compilable
from engine.saved_state import Bounds, Saved
from engine.settings import Section

USUAL_TILINGS = 8  # this number is compiled on its own


class AggregationSettings(Section):
    tiles: int = Field(
        8, ge=1, le=1000, title="Tiles", description="Into how many tiles, or groups, each variable is cut."
    )


class TileSettings(AggregationSettings):
    tilings: int = Field(
        USUAL_TILINGS,
        ge=1,
        le=64,
        title="Tilings",
        description="How many shifted grids overlap. They share α.",
    )


@compilable
class Tiles(NamedTuple):
    """A tile is numbered by the place of its first weight among all the weights, which saves a product."""

    parameters: Floats  # [tile, action]
    observations: Observations
    active: Array  # [row, tiling]: the tiles in which each row's observation lies
    low: Floats
    fineness: Floats  # slivers to a unit. A sliver is a tile's width over the number of tilings
    addends: Array  # [variable, sliver, tiling]: summed over the variables, they number a tile
    centre_slivers: Ints  # [state, variable]
    unrolled: tuple[int, ...]  # an item for each tiling, if they are the usual number

    @property
    def is_binary(self) -> bool:
        return True

    @property
    def last_feature(self) -> int:
        return int(self.parameters.size - self.parameters.shape[1])

    def saved(self) -> Saved:
        return {"active": self.active}

    def is_valid(self, bounds: Bounds) -> bool:
        return within(self.active, 0, self.last_feature)

    def state_of(self, state: int) -> int:
        return int(self.observations.env_states[state]) & INDEX

    def active_count(self) -> int:
        return len(self.unrolled) or self.active.shape[1]

    def feature_at(self, state: int, place: int) -> tuple[int, float]:
        return int(np.int64(self.active[state, place])), 1.0

    def nudge(self, feature: int, action: int, amount: float) -> None:
        self.parameters.flat[feature + action] += amount / self.active_count()

    def sliver_of(self, row: int, axis: int) -> int:
        place = (self.observations.inputs[row, axis] - self.low[axis]) * self.fineness[axis]
        return int(min(place, self.addends.shape[1] - 1.0)) & INDEX if place > 0.0 else 0

    def encode(self, row: int) -> None:
        """The first and last variables go together, which spares two variables a second pass."""
        last = (len(self.low) - 1) & INDEX
        active, first = self.active[row], self.addends[0, self.sliver_of(row, 0)]
        more = self.addends[last, self.sliver_of(row, last)]
        for tiling in range(self.active_count()):
            active[tiling] = first[tiling] + (more[tiling] if last else np.uint32(0))
        for i in range(1, last):
            more = self.addends[i, self.sliver_of(row, i)]
            for tiling in range(self.active_count()):
                active[tiling] += more[tiling]

    def estimate(self, state: int, action: int) -> float:
        active, weights, action = self.active[state], self.parameters.flat, action & INDEX
        total = weights[active[0] + action]
        for tiling in range(1, self.active_count()):
            total += weights[active[tiling] + action]
        return float(total)

    def adjust(self, state: int, action: int, amount: float) -> None:
        for tiling in range(self.active_count()):
            self.nudge(self.active[state, tiling], action, amount)

    def tabulate(self, parameters: Floats) -> Floats:
        tiles = self.addends[np.arange(len(self.low)), self.centre_slivers].sum(axis=1) // parameters.shape[1]
        return sum((parameters[column] for column in tiles.T[1:]), parameters[tiles[:, 0]])


def shifts(tilings: int, variables: int) -> Ints:
    """[tiling, variable], in slivers. Odd multiples keep the grids from lining up along a diagonal."""
    return np.outer(np.arange(tilings), 2 * np.arange(variables) + 1) % tilings


def side(tilings: int, tiles: int) -> int:
    """A shifted grid needs one more tile to cover the range."""
    return tiles + (tilings > 1)


@dataclass(frozen=True, eq=False)
class Tilings:
    low: Floats
    high: Floats
    tilings: int
    tiles: int

    @property
    def shifts(self) -> Ints:
        return shifts(self.tilings, len(self.low))

    @property
    def arrays(self) -> dict[str, Array]:
        return {"low": self.low, "high": self.high, "tiles": np.array(self.tiles), "shifts": self.shifts}

    @property
    def update_rule(self) -> str:
        if self.tilings == 1:
            return "The one weight of this group moved by α · δ = {step}, for every state in it."
        return f"α · δ = {{step}} was shared among the {self.tilings} active tiles: {{share}} each."

    def places(self, points: Floats) -> Ints:
        """[…, tiling, variable]: the column of tiles in which each point lies."""
        count = self.tiles * self.tilings
        slivers = np.nan_to_num((points - self.low) * (count / (self.high - self.low))).clip(0, count - 1)
        return np.asarray((slivers.astype(np.int64)[..., None, :] + self.shifts) // self.tilings)

    def reach(self, origin: Floats, points: Floats) -> Floats:
        return np.asarray((self.places(points) == self.places(origin)).all(axis=-1).mean(axis=-1))


def _tilings(tilings: int, space: InputSpace, settings: Mapping[str, Any]) -> Tilings:
    return Tilings(space.low, space.high, tilings, settings["tiles"])


def make_tiles(context: FunctionContext, tilings: int) -> Tiles:
    space, tiles, variables = context.space, context.settings["tiles"], len(context.space.low)
    across, slivers = side(tilings, tiles), tiles * tilings
    places = (np.arange(slivers)[None, :, None] + shifts(tilings, variables).T[:, None, :]) // tilings
    addends = places * across ** np.arange(variables)[::-1, None, None]
    addends[0] += np.arange(tilings) * across**variables
    fineness = slivers / (space.high - space.low)
    centres = np.clip((space.centres.astype(np.float32) - space.low) * fineness, 0, slivers - 1)
    return Tiles(
        np.full((tilings * across**variables, space.actions), context.settings["initial_value"] / tilings),
        context.observations,
        np.zeros((len(context.observations.inputs), tilings), np.uint32),
        space.low,
        constant(fineness),
        constant((addends * space.actions).astype(np.uint32, "C")),
        constant(centres.astype(np.int64, "C")),
        tuple(range(tilings)) if tilings == USUAL_TILINGS else (),
    )


def _count(tilings: int, settings: Mapping[str, Any], variables: int, actions: int) -> int:
    return int(tilings * side(tilings, settings["tiles"]) ** variables * actions)


AGGREGATION = Approximator(
    name="aggregation",
    title="State aggregation",
    build=lambda context: make_tiles(context, 1),
    count_weights=lambda *sizes: _count(1, *sizes),
    settings=AggregationSettings,
    usual_weights=50_000,
    basis=lambda space, settings: _tilings(1, space, settings),
)
TILE_CODING = Approximator(
    name="tiles",
    title="Tile coding",
    build=lambda context: make_tiles(context, context.settings["tilings"]),
    count_weights=lambda settings, *sizes: _count(settings["tilings"], settings, *sizes),
    settings=TileSettings,
    usual_weights=1_000_000,
    basis=lambda space, settings: _tilings(settings["tilings"], space, settings),
)
