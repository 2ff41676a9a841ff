"""Sutton and Barto's Example 6.7: going left loses on average, but some of its gambles look lucky."""

import numpy as np
from pydantic import Field

from engine.arrays import Array
from engine.model import make_model
from engine.protocols import FIRST_ENDING, GOING_ON
from engine.rng import Rng
from envs.spec import EnvConfig, EnvSpec, Options
from envs.table import TableEnv, make_table_env
from envs.variables import Variable

A, B, END = range(3)
LEFT, RIGHT = range(2)
WENT_RIGHT, WENT_LEFT = FIRST_ENDING, FIRST_ENDING + 1


class BiasOptions(Options):
    gambles: int = Field(10, ge=2, le=100, title="Actions in B", description="How many gambles B offers.")
    mean: float = Field(-0.1, title="Their mean", description="The mean reward of every gamble.")
    noise: float = Field(1.0, ge=0, title="Noise", description="The standard deviation of a gamble's reward.")


class MaximisationBias(EnvSpec):
    options_model = BiasOptions
    scene = "maximisation_bias"
    in_gymnasium = False
    variables = (Variable("place", "place", 3),)
    true_endings = ("Went right", "Went left")
    default_limit = 10

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        gambles = self.options.gambles
        self.actions = tuple(f"action {i}" for i in range(gambles))
        self.keys = {"left": LEFT, "right": RIGHT}
        shape = 3, gambles, 1
        successor, reward, ending = np.full(shape, END), np.zeros(shape), np.full(shape, WENT_RIGHT)
        successor[A, LEFT], ending[A, LEFT] = B, GOING_ON
        reward[B], ending[B] = self.options.mean, WENT_LEFT
        self.model = make_model(
            np.eye(3)[A],
            np.ones(shape),
            successor,
            reward,
            ending,
            np.arange(gambles) < np.c_[[2, gambles, 1]],
        )

    def own_env(self, rng: Rng) -> TableEnv:
        assert self.model is not None
        return make_table_env(self.model, rng, np.eye(3)[B].reshape(3, 1, 1) * self.options.noise)

    def action_name(self, state: int, action: int) -> str:
        return ("left", "right")[action] if state == A and action <= RIGHT else f"gamble {action}"

    def state_name(self, state: int) -> str:
        return ("A", "B", "the end")[state]

    def as_text(self, state: int, observation: Array) -> str:
        return "end <= {} <- {} -> end".format(
            *(f"[{n}]" if s == state else f" {n} " for s, n in ((B, "B"), (A, "A")))
        )
