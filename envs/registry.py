"""Every built-in environment, in the order that menus list them."""

from typing import NamedTuple

from engine.errors import InputError, suggest
from envs.bandit import Bandit
from envs.blackjack import Blackjack
from envs.cart_pole import CartPole
from envs.cliff import Cliff, SlipperyCliff
from envs.description import Description, Request
from envs.frozen_lake import FrozenLake
from envs.maximisation_bias import MaximisationBias
from envs.mountain_car import MountainCar
from envs.other import Other
from envs.painted import DynaMaze, Painted, Windy
from envs.random_walk import RandomWalk
from envs.taxi import Taxi


class Entry(NamedTuple):
    title: str
    kind: type[Description]


ENVIRONMENTS = {
    "FrozenLake-v1": Entry("Frozen lake", FrozenLake),
    "FrozenLake8x8-v1": Entry("Frozen lake 8×8", FrozenLake),
    "CliffWalking-v1": Entry("Cliff", Cliff),
    "CliffWalkingSlippery-v1": Entry("Slippery cliff", SlipperyCliff),
    "Taxi-v4": Entry("Taxi", Taxi),
    "Blackjack-v1": Entry("Blackjack", Blackjack),
    "CartPole-v1": Entry("CartPole", CartPole),
    "CartPole-v0": Entry("CartPole, 200 steps", CartPole),
    "MountainCar-v0": Entry("MountainCar", MountainCar),
    "tdlab/Grid-v0": Entry("Painted grid", Painted),
    "tdlab/Windy-v0": Entry("Windy grid", Windy),
    "tdlab/DynaMaze-v0": Entry("Dyna maze", DynaMaze),
    "tdlab/RandomWalk-v0": Entry("Random walk", RandomWalk),
    "tdlab/MaximisationBias-v0": Entry("Maximisation bias", MaximisationBias),
    "tdlab/Bandit-v0": Entry("Bandit", Bandit),
}


def entry_for(env_id: str) -> Entry:
    if env_id in ENVIRONMENTS:
        return ENVIRONMENTS[env_id]
    for known in ENVIRONMENTS:
        name = known.rpartition("-v")[0]
        if env_id.lower().partition("-v")[0] == name.lower():  # retired, misspelt, or without its version
            raise InputError(f"there is no {env_id} now. Use {known}.", "env.id")
    if env_id.lower().startswith("tdlab/"):
        raise InputError(f"there is no environment {env_id}. {suggest(env_id, ENVIRONMENTS)}", "env.id")
    return Entry(env_id, Other)


def describe(request: Request) -> Description:
    description = entry_for(request.id).kind(request)
    description.check_size()
    return description
