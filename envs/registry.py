"""Every built-in environment, in the order that menus list them."""

from typing import NamedTuple

from engine.errors import InputError, suggest
from envs.classic.acrobot import Acrobot
from envs.classic.blackjack import Blackjack
from envs.classic.cart_pole import CartPole
from envs.classic.mountain_car import MountainCar
from envs.classic.taxi import Taxi
from envs.generic import GenericEnv
from envs.grids.changing_mazes import BlockingMaze, ShortcutMaze
from envs.grids.cliff import Cliff, SlipperyCliff
from envs.grids.frozen_lake import FrozenLake
from envs.grids.painted import DynaMaze, Gridworld, Painted, Windy
from envs.gym.ids import names_code
from envs.mdp.spec import MDP_ID, Mdp
from envs.recorded import RECORDED, Recorded
from envs.spec import EnvConfig, EnvSpec
from envs.textbook.baird import Baird
from envs.textbook.bandit import Bandit
from envs.textbook.car_rental import CarRental
from envs.textbook.gambler import Gambler
from envs.textbook.long_walk import LongWalk
from envs.textbook.maximisation_bias import MaximisationBias
from envs.textbook.random_walk import RandomWalk
from envs.textbook.short_corridor import ShortCorridor


class RegisteredEnv(NamedTuple):
    title: str
    kind: type[EnvSpec]


ENVIRONMENTS = {
    "FrozenLake-v1": RegisteredEnv("Frozen lake", FrozenLake),
    "FrozenLake8x8-v1": RegisteredEnv("Frozen lake 8×8", FrozenLake),
    "CliffWalking-v1": RegisteredEnv("Cliff", Cliff),
    "CliffWalkingSlippery-v1": RegisteredEnv("Slippery cliff", SlipperyCliff),
    "Taxi-v4": RegisteredEnv("Taxi", Taxi),
    "Blackjack-v1": RegisteredEnv("Blackjack", Blackjack),
    "CartPole-v1": RegisteredEnv("CartPole", CartPole),
    "CartPole-v0": RegisteredEnv("CartPole, 200 steps", CartPole),
    "MountainCar-v0": RegisteredEnv("MountainCar", MountainCar),
    "Acrobot-v1": RegisteredEnv("Acrobot", Acrobot),
    "tdlab/Grid-v0": RegisteredEnv("Painted grid", Painted),
    MDP_ID: RegisteredEnv("MDP, as a graph", Mdp),
    "tdlab/Gridworld-v0": RegisteredEnv("Gridworld with teleports", Gridworld),
    "tdlab/Gambler-v0": RegisteredEnv("Gambler", Gambler),
    "tdlab/CarRental-v0": RegisteredEnv("Car rental", CarRental),
    "tdlab/Windy-v0": RegisteredEnv("Windy grid", Windy),
    "tdlab/DynaMaze-v0": RegisteredEnv("Dyna maze", DynaMaze),
    "tdlab/BlockingMaze-v0": RegisteredEnv("Blocking maze", BlockingMaze),
    "tdlab/ShortcutMaze-v0": RegisteredEnv("Shortcut maze", ShortcutMaze),
    "tdlab/RandomWalk-v0": RegisteredEnv("Random walk", RandomWalk),
    "tdlab/LongWalk-v0": RegisteredEnv("Walk of 1,000 states", LongWalk),
    "tdlab/Baird-v0": RegisteredEnv("Baird's counterexample", Baird),
    "tdlab/MaximisationBias-v0": RegisteredEnv("Maximisation bias", MaximisationBias),
    "tdlab/ShortCorridor-v0": RegisteredEnv("Short corridor", ShortCorridor),
    "tdlab/Bandit-v0": RegisteredEnv("Bandit", Bandit),
}


def entry_for(env_id: str) -> RegisteredEnv:
    if env_id in ENVIRONMENTS:
        return ENVIRONMENTS[env_id]
    if env_id == RECORDED:
        return RegisteredEnv("A script's environment", Recorded)
    for known in () if names_code(env_id) else ENVIRONMENTS:
        name = known.rpartition("-v")[0]
        if env_id.lower().partition("-v")[0] == name.lower():  # retired, misspelt, or without its version
            raise InputError(f"there is no {env_id} now. Use {known}.", "env.id")
    if env_id.lower().startswith("tdlab/"):
        raise InputError(f"there is no environment {env_id}. {suggest(env_id, ENVIRONMENTS)}", "env.id")
    return RegisteredEnv(env_id, GenericEnv)


def describe(config: EnvConfig) -> EnvSpec:
    spec = entry_for(config.id).kind(config)
    spec.check_size()
    return spec
