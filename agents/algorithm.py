"""How an algorithm presents itself to the rest of tdlab."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from agents.exploration import Policy
from agents.value_agent import Rule, ValueAgent
from agents.values.action_values import ActionValues, ValueFunction
from engine.arrays import Floats
from engine.protocols import Agent
from engine.settings import Section, fields_of

LINEAR = ("table", "aggregation", "tiles", "fourier", "features")  # a table is the simplest linear function


class AgentContext(NamedTuple):
    """What an agent is built from."""

    q: ActionValues
    policy: Policy
    max_steps: int
    observation: Floats  # the environment's, live
    settings: Mapping[str, Any]  # the experiment's [agent] section
    scheduled: Mapping[str, int]  # where in `q.schedules.now` each setting is that can follow a schedule
    make_function: Callable[[int], ValueFunction]  # another of the kind in `q`, for so many actions


@dataclass(frozen=True)
class Algorithm:
    name: str
    title: str
    summary: str
    build: Callable[[AgentContext], Rule]
    future: str  # the term that the target bootstraps from, as the equation writes it; empty for none
    looks_at: Literal["best", "next", "all", "none"]  # the next state's cells that this term reads
    reward: str = "r"  # the equation's other symbols
    discount: str = "γ"
    rate: str = "α"
    waiting: str = ""  # what to say of a step that updates nothing
    settings: type[Section] = Section  # its own keys of [agent]
    approximators: tuple[str, ...] = ("table",)  # the kinds of value function that it works with
    # From its settings and the step limit: how many steps old a state can be when the rule still uses it.
    looks_back: Callable[[Mapping[str, Any], int], int] = lambda settings, max_steps: 1
    predicts: bool = False  # a given policy's state values: see `agents.prediction`
    plays_at_random: bool = False  # in prediction, in place of following the policy
    off_policy_returns: bool = False  # whether it averages returns by importance, and so needs no α
    agent: Callable[[Any], Agent] = ValueAgent  # makes the loop's agent of what `build` gives
    learns_policy: bool = False  # whether it draws from probabilities that it learns, and needs no strategy
    counts_updates: bool = True  # whether α can be 1/n

    @property
    def setting_names(self) -> tuple[str, ...]:
        return tuple(fields_of(self.settings))
