"""Which scene draws which kind of environment."""

from collections.abc import Callable
from typing import Any

from envs.description import Description
from gui.scenes.bandit import BanditScene
from gui.scenes.blackjack import BlackjackScene
from gui.scenes.cart_pole import CartPoleScene
from gui.scenes.frame import FrameScene
from gui.scenes.grid import GridScene
from gui.scenes.maximisation_bias import MaximisationBiasScene
from gui.scenes.mountain_car import MountainCarScene
from gui.scenes.random_walk import RandomWalkScene
from gui.scenes.scene import Scene
from gui.scenes.taxi import TaxiScene

SCENES: dict[str, Callable[[Any], Scene]] = {
    "grid": GridScene,
    "cart_pole": CartPoleScene,
    "mountain_car": MountainCarScene,
    "taxi": TaxiScene,
    "blackjack": BlackjackScene,
    "bandit": BanditScene,
    "random_walk": RandomWalkScene,
    "maximisation_bias": MaximisationBiasScene,
}


def scene_for(description: Description) -> Scene:
    """A new scene. Give it the description that was drawn for the run's seed."""
    return SCENES.get(description.scene, FrameScene)(description)
