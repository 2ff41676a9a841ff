"""Gymnasium's Taxi: fetch a passenger from one stand and drop them at another."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import Field

from engine.arrays import Array, Floats, constant
from engine.protocols import FIRST_ENDING, Transition
from engine.step import Step
from envs.grids.grid import probability_text
from envs.spec import EnvConfig, EnvSpec, Options
from envs.table import gymnasium_model
from envs.variables import Variable

STANDS = {"red": (0, 0), "green": (0, 4), "yellow": (4, 0), "blue": (4, 3)}
ABOARD = 4  # the passenger's place when in the taxi
WALLS_EAST_OF = {(0, 1), (1, 1), (3, 0), (4, 0), (3, 2), (4, 2)}
PICK_UP = 4  # and 5 drops off


class TaxiOptions(Options):
    is_rainy: bool = Field(False, title="Rain", description="The taxi may skid to either side.")
    rainy_probability: float = Field(
        0.8, ge=0, le=1, title="Grip", description="In rain, the chance of going where it meant to."
    )
    fickle_passenger: bool = Field(
        False,
        title="Fickle passenger",
        description="The passenger may change destination. Runs on Gymnasium.",
    )
    fickle_probability: float = Field(0.3, ge=0, le=1, description="The chance that a passenger is fickle.")


class Taxi(EnvSpec):
    options_model = TaxiOptions
    scene = "taxi"
    optional_mask = True
    actions = ("south", "north", "east", "west", "pick up", "drop off")
    variables = (
        Variable("row", "row", 5),
        Variable("column", "column", 5),
        Variable("passenger", "passenger", 5),
        Variable("destination", "destination", 4),
    )
    true_endings = ("Delivered",)
    goal = FIRST_ENDING
    default_limit = 200

    @classmethod
    def needs_gymnasium(cls, options: Mapping[str, Any]) -> bool:
        """With a fickle passenger, Gymnasium's table is not the whole truth."""
        return bool(options.get("fickle_passenger"))

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        self.keys = {"down": 0, "up": 1, "right": 2, "left": 3}
        env = self.make_gymnasium()
        self.masks = np.array([env.unwrapped.action_mask(state) for state in range(self.table_shape[0])])
        self.legal = constant((self.masks > 0) | (not config.mask))
        if not self.only_on_gymnasium:  # Gymnasium's own mark of 8 is more than even a steady passenger pays
            self.model = gymnasium_model(env, lambda _: FIRST_ENDING)._replace(legal=self.legal)

    def info_of(self, step: Transition, observation: Floats) -> dict[str, Any]:
        return super().info_of(step, observation) | {"action_mask": self.masks[step.next_state]}

    def decode(self, state: int) -> tuple[int, ...]:
        """Row, column, passenger's place, destination."""
        return tuple(map(int, np.unravel_index(state, self.shape)))

    def state_name(self, state: int) -> str:
        row, column, passenger, destination = self.decode(state)
        who = "passenger aboard" if passenger == ABOARD else f"passenger at {list(STANDS)[passenger]}"
        return f"row {row}, column {column}, {who}, bound for {list(STANDS)[destination]}"

    def surprise(self, step: Step) -> str:
        before, after = self.decode(step.state), self.decode(step.next_state)
        if step.action >= PICK_UP:
            return "not allowed here" if step.reward == -10 else ""
        if before[3] != after[3]:
            return "the passenger changed destination"
        if self.model is not None and step.after[0]:
            probability = probability_text(
                self.model.probability[step.state, step.action, int(step.after[0])]
            )
            return f"skidded to its {'left' if step.after[0] == 1 else 'right'} (chance {probability})"
        return "stayed in place" if before == after else ""

    def ending_remark(self, ending: int) -> str:
        return "Delivered the passenger."

    def as_text(self, state: int, observation: Array) -> str:
        taxi, stands = self.decode(state)[:2], {place: name[0].upper() for name, place in STANDS.items()}

        def cell(place: tuple[int, int]) -> str:
            mark = stands.get(place, ".")
            return (f"[{mark}]" if place == taxi else f" {mark} ") + ("|" if place in WALLS_EAST_OF else " ")

        return "\n".join(
            [*("".join(cell((r, c)) for c in range(5)) for r in range(5)), self.state_name(state)]
        )
