"""An environment whose dynamics are a table of transitions. Without one, it is the recycling robot."""

from typing import Annotated, Any, ClassVar

from pydantic import Field

from engine.arrays import Floats
from engine.errors import InputError
from engine.protocols import Transition
from engine.step import Step
from envs.grids.grid import probability_text
from envs.mdp.csv_text import read_transitions
from envs.mdp.endless import endless_reward
from envs.mdp.transitions import Start, Transitions
from envs.spec import ENDLESS_LIMIT, EnvConfig, EnvSpec, Options
from envs.variables import Variable

MDP_ID = "tdlab/MDP-v0"
# Sutton and Barto's Example 3.3, which leaves the numbers open.
RECYCLING_ROBOT = """state,action,next_state,probability,reward
high,search,high,0.7,4
high,search,low,0.3,4
high,wait,high,1,1
low,search,low,0.4,4
low,search,high,0.6,-3
low,wait,low,1,1
low,recharge,high,1,0
"""
LISTED_ENDS = 8


class MdpOptions(Options):
    layout: dict[
        str, Annotated[list[Annotated[float, Field(ge=0, le=1)]], Field(min_length=2, max_length=2)]
    ] = Field({}, description="Where each state is drawn, as [x, y] from 0 to 1. The graph editor writes it.")


class Mdp(EnvSpec):
    """A subclass with dynamics of its own overrides `make_table` and `default_start`."""

    options_model: ClassVar[type[Options]] = MdpOptions
    scene = "graph"
    in_gymnasium = False
    takes_model = True
    by_discounted_value = True
    default_start: Start = None

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        self.table = table = self.make_table()
        self.actions, self.state_names = table.actions, table.states
        self.variables = (Variable("state", "state", len(table.states)),)
        self.model = table.model(self.default_start if config.start is None else config.start)
        if not table.terminal[table.successor].any():
            self.true_endings, self.default_limit = (), ENDLESS_LIMIT

    def make_table(self) -> Transitions:
        return read_transitions(self.config.model or RECYCLING_ROBOT)

    def check_discount(self, gamma: float) -> None:
        if gamma == 1 and (fault := endless_reward(self.table)):
            raise InputError(f"{fault}, so with γ = 1 its value is infinite. Lower γ.", "agent.gamma")

    @property
    def notes(self) -> list[str]:
        ends = [name for name, ends in zip(self.table.states, self.table.terminal, strict=True) if ends]
        listed = ", ".join(ends[:LISTED_ENDS]) + f" and {len(ends) - LISTED_ENDS:,} more" * (
            len(ends) > LISTED_ENDS
        )
        return [f"States with no rows end the episode: {listed}."] if ends else []

    def state_name(self, state: int) -> str:
        name = self.table.states[state]
        return f"state {name}" if name.lstrip("-").isdecimal() else name

    def action_name(self, state: int, action: int) -> str:
        name = self.actions[action]
        return f"action {name}" if name.lstrip("-").isdecimal() else name

    def _chance(self, step: Step | Transition) -> float:
        rows, table = self.table.outcomes(step.state, step.action), self.table
        fits = (table.successor[rows] == step.next_state) & (table.reward[rows] == step.reward)
        return float(table.probability[rows][fits].sum())

    def info_of(self, step: Transition, observation: Floats) -> dict[str, Any]:
        return {"prob": self._chance(step)}

    def surprise(self, step: Step) -> str:
        way, chance = "stayed in" if step.next_state == step.state else "led to", self._chance(step)
        odds = f" (chance {probability_text(chance)})" if chance < 1 else ""
        return f"{way} {self.state_name(step.next_state)}{odds}"
