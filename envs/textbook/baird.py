"""Baird's counterexample, Sutton and Barto's Figure 11.1. Nothing ever pays, so every true value is 0."""

import numpy as np

from engine.arrays import Floats, constant
from engine.model import make_model
from engine.protocols import GOING_ON
from envs.spec import ENDLESS_LIMIT, EnvConfig, EnvSpec
from envs.variables import Variable

UPPER = 6  # states; the lower one comes after them
DASHED, SOLID = range(2)


class Baird(EnvSpec):
    """An upper state i is worth 2·wᵢ + w₈, and the lower one w₇ + 2·w₈."""

    scene = "baird"
    in_gymnasium = False
    actions = ("dashed", "solid")
    policies = {"solid": "Always solid"}  # noqa: RUF012
    random_play = (UPPER, 1)  # so that every state is as likely
    default_limit = ENDLESS_LIMIT
    variables = (Variable("state", "state", UPPER + 1),)
    features = constant(np.column_stack([np.diag([2.0] * UPPER + [1.0]), [1.0] * UPPER + [2.0]]))
    first_weights = constant(np.array([1.0] * UPPER + [10.0, 1.0]))

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        self.keys = {"up": DASHED, "down": SOLID}
        shape = UPPER + 1, 2, UPPER
        probability, successor = np.zeros(shape), np.full(shape, UPPER)
        probability[:, DASHED], successor[:, DASHED], probability[:, SOLID, 0] = 1 / UPPER, range(UPPER), 1
        start = np.full(UPPER + 1, 1 / (UPPER + 1))
        self.model = make_model(start, probability, successor, np.zeros(shape), np.full(shape, GOING_ON))

    def policy_named(self, name: str) -> Floats:
        return np.eye(2)[[SOLID] * (UPPER + 1)]

    def state_name(self, state: int) -> str:
        return "the lower state" if state == UPPER else f"upper state {state + 1}"
