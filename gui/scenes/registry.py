"""Which scene draws which kind of environment."""

from collections.abc import Callable
from typing import Any

from envs.spec import EnvSpec
from gui.scenes.envs.acrobot import AcrobotScene
from gui.scenes.envs.baird import BairdScene
from gui.scenes.envs.bandit import BanditScene
from gui.scenes.envs.blackjack import BlackjackScene
from gui.scenes.envs.car_rental import CarRentalScene
from gui.scenes.envs.cart_pole import CartPoleScene
from gui.scenes.envs.gambler import GamblerScene
from gui.scenes.envs.generic import GenericScene
from gui.scenes.envs.graph import GraphScene
from gui.scenes.envs.grid import GridScene
from gui.scenes.envs.long_walk import LongWalkScene
from gui.scenes.envs.maximisation_bias import MaximisationBiasScene
from gui.scenes.envs.mountain_car import MountainCarScene
from gui.scenes.envs.random_walk import RandomWalkScene
from gui.scenes.envs.short_corridor import ShortCorridorScene
from gui.scenes.envs.taxi import TaxiScene
from gui.scenes.scene import Scene

SCENES: dict[str, Callable[[Any], Scene]] = {
    "grid": GridScene,
    "graph": GraphScene,
    "cart_pole": CartPoleScene,
    "mountain_car": MountainCarScene,
    "acrobot": AcrobotScene,
    "baird": BairdScene,
    "long_walk": LongWalkScene,
    "taxi": TaxiScene,
    "blackjack": BlackjackScene,
    "gambler": GamblerScene,
    "car_rental": CarRentalScene,
    "short_corridor": ShortCorridorScene,
    "bandit": BanditScene,
    "random_walk": RandomWalkScene,
    "maximisation_bias": MaximisationBiasScene,
}


def scene_for(spec: EnvSpec) -> Scene:
    """A new scene. Give it the description that was drawn for the run's seed."""
    return SCENES.get(spec.scene, GenericScene)(spec)
