"""Jack's car rental: Sutton and Barto's Example 4.2. States count the second lot fastest."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from engine.arrays import Floats
from engine.errors import InputError
from engine.model import make_model
from engine.step import Step
from envs.spec import ENDLESS_LIMIT, EnvConfig, EnvSpec, Options
from envs.variables import Variable

Means = Annotated[list[Annotated[float, Field(gt=0, le=20)]], Field(min_length=2, max_length=2)]


class CarRentalOptions(Options):
    cars: int = Field(20, ge=1, le=20, title="Cars a lot", description="Any more go back to the company.")
    most_moved: int = Field(
        5, ge=1, le=5, title="Most moved", description="Cars between the lots in a night."
    )
    rent: float = Field(10.0, ge=0, le=1e6, title="Rent", description="What a rented car earns.")
    move_cost: float = Field(2.0, ge=0, le=1e6, title="Cost of a move", description="For each car moved.")
    requests: Means = Field([3.0, 4.0], description="The mean number a day, at each lot.")
    returns: Means = Field([3.0, 2.0], description="The mean number a day, at each lot.")


def _poisson_up_to(mean: float, most: int) -> Floats:
    """The probability of each count. That of `most` takes the whole tail."""
    below = [math.exp(-mean) * mean**count / math.factorial(count) for count in range(most)]
    return np.array([*below, max(0.0, 1 - math.fsum(below))])


def _day(cars: int, requests: float, returns: float) -> tuple[Floats, Floats]:
    """By a lot's cars in the morning and in the evening: the probability, and the mean number rented."""
    probability, rented = np.zeros((2, cars + 1, cars + 1))
    for morning in range(cars + 1):
        for out, chance in enumerate(_poisson_up_to(requests, morning).tolist()):
            left = morning - out
            evening = chance * _poisson_up_to(returns, cars - left)
            probability[morning, left:] += evening
            rented[morning, left:] += out * evening
    return probability, np.divide(rented, probability, out=rented, where=probability > 0)


class CarRental(EnvSpec):
    """A step pays the mean rent of the days that lead to its next state, which leaves every value exact."""

    options_model = CarRentalOptions
    scene = "car_rental"
    in_gymnasium = False
    true_endings = ()
    default_limit = ENDLESS_LIMIT
    policies = {"never-move": "Never move a car"}  # noqa: RUF012 - a Mapping, which nobody changes
    first_policy = "never-move"

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        options, cars = self.options, self.options.cars
        self.moves = moves = np.arange(-options.most_moved, options.most_moved + 1)  # to the second lot
        self.actions = tuple(f"move {move}".replace("-", "−") for move in moves.tolist())
        self.variables = tuple(Variable(lot, f"{lot} lot", cars + 1) for lot in ("first", "second"))
        states = (cars + 1) ** 2
        first, second = np.divmod(np.arange(states)[:, None], cars + 1)
        mornings = first - moves, second + moves
        (chance_1, rented_1), (chance_2, rented_2) = (
            [table[morning.clip(0, cars)] for table in _day(cars, *means)]
            for morning, *means in zip(mornings, options.requests, options.returns, strict=True)
        )
        legal, shape = (mornings[0] >= 0) & (mornings[1] >= 0), (states, len(moves), states)
        probability = (chance_1[..., None] * chance_2[..., None, :]).reshape(shape) * legal[..., None]
        earned = options.rent * (rented_1[..., None] + rented_2[..., None, :]).reshape(shape)
        reward = earned - options.move_cost * np.abs(moves)[:, None]
        successor, start = np.broadcast_to(np.arange(states), shape), np.full(states, 1 / states)
        self.model = make_model(start, probability, successor, reward, np.zeros(shape, np.uint8), legal)

    def check_discount(self, gamma: float) -> None:
        if gamma == 1:
            raise InputError(
                "the business never closes, so with γ = 1 its value is infinite. Lower γ.", "agent.gamma"
            )

    def policy_named(self, name: str) -> Floats:
        return np.tile(self.moves == 0, (len(self.legal), 1)).astype(np.float64)

    def state_name(self, state: int) -> str:
        return "{} and {} cars".format(*divmod(state, self.shape[1]))

    def surprise(self, step: Step) -> str:
        return f"and the day ends with {self.state_name(step.next_state)}"
