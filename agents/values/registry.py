"""Every kind of value function other than the table, in the order that menus list them."""

from agents.values import fourier, given_features, network, tiles
from agents.values.approximator import Approximator

TABLE = "table"
APPROXIMATORS: dict[str, Approximator] = {
    approximator.name: approximator
    for approximator in (
        tiles.AGGREGATION,
        tiles.TILE_CODING,
        fourier.FOURIER,
        given_features.GIVEN_FEATURES,
        network.NETWORK,
    )
}
