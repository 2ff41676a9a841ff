"""Tile coding: several grids lie over the observations, each shifted a little from the last.

Q(s,a) is the sum of one weight from each grid: that of the tile in which s lies. An update gives each of
them an equal share, so it also moves every state that has some of those tiles. State aggregation is one grid.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from agents.values.approximator import Approximator, FunctionContext
from agents.values.observations import Observations
from engine.arrays import Array, Floats, Ints, constant, within
from engine.compilable import compilable
from engine.saved_state import Bounds, Saved
from engine.settings import Section


class AggregationSettings(Section):
    tiles: int = Field(
        8, ge=1, le=1000, title="Tiles", description="Into how many tiles, or groups, each variable is cut."
    )


class TileSettings(AggregationSettings):
    tilings: int = Field(
        8, ge=1, le=64, title="Tilings", description="How many shifted grids overlap. They share α."
    )


@compilable
class Tiles(NamedTuple):
    parameters: Floats  # [tile, action]
    observations: Observations
    active: Array  # [row, tiling]: the tiles in which each row's observation lies
    low: Floats
    fineness: Floats  # slivers to a unit. A sliver is a tile's width over the number of tilings
    addends: Array  # [variable, sliver, tiling]: summed over the variables, they number a tile
    centre_slivers: Ints  # [state, variable]

    def saved(self) -> Saved:
        return {"active": self.active}

    def is_valid(self, bounds: Bounds) -> bool:
        return within(self.active, 0, len(self.parameters) - 1)

    def state_of(self, state: int) -> int:
        return int(self.observations.env_states[state])

    def encode(self, row: int) -> None:
        for tiling in range(self.active.shape[1]):
            self.active[row, tiling] = 0
        for i in range(len(self.low)):
            place = (self.observations.inputs[row, i] - self.low[i]) * self.fineness[i]
            sliver = int(min(place, self.addends.shape[1] - 1.0)) if place > 0.0 else 0
            for tiling in range(self.active.shape[1]):
                self.active[row, tiling] += self.addends[i, sliver, tiling]

    def estimate(self, state: int, action: int) -> float:
        total = 0.0
        for tiling in range(self.active.shape[1]):
            total += self.parameters[self.active[state, tiling], action]
        return float(total)

    def adjust(self, state: int, action: int, amount: float) -> None:
        share = amount / self.active.shape[1]
        for tiling in range(self.active.shape[1]):
            self.parameters[self.active[state, tiling], action] += share

    def tabulate(self, parameters: Floats) -> Floats:
        tiles = self.addends[np.arange(len(self.low)), self.centre_slivers].sum(axis=1)
        return sum((parameters[column] for column in tiles.T[1:]), parameters[tiles[:, 0]])


def shifts(tilings: int, variables: int) -> Ints:
    """[tiling, variable], in slivers. Odd multiples keep the grids from lining up along a diagonal."""
    return np.outer(np.arange(tilings), 2 * np.arange(variables) + 1) % tilings


def side(tilings: int, tiles: int) -> int:
    """A shifted grid needs one more tile to cover the range."""
    return tiles + (tilings > 1)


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
        *map(constant, (space.low, fineness, addends.astype(np.uint32, "C"), centres.astype(np.int64, "C"))),
    )


def _count(tilings: int, settings: Mapping[str, Any], variables: int, actions: int) -> int:
    return int(tilings * side(tilings, settings["tiles"]) ** variables * actions)


AGGREGATION = Approximator(
    name="aggregation",
    title="State aggregation",
    build=lambda context: make_tiles(context, 1),
    count_weights=lambda *sizes: _count(1, *sizes),
    settings=AggregationSettings,
)
TILE_CODING = Approximator(
    name="tiles",
    title="Tile coding",
    build=lambda context: make_tiles(context, context.settings["tilings"]),
    count_weights=lambda settings, *sizes: _count(settings["tilings"], settings, *sizes),
    settings=TileSettings,
)
