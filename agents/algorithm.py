"""How an algorithm presents itself to the rest of tdlab."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from agents.exploration import Policy
from agents.values.table import Table
from engine.arrays import Floats
from engine.protocols import Agent


class AgentContext(NamedTuple):
    """What an agent is built from."""

    q: Table
    policy: Policy
    max_steps: int
    observation: Floats  # the environment's, live
    settings: Mapping[str, Any]  # the experiment's [agent] section


@dataclass(frozen=True)
class Algorithm:
    name: str
    title: str
    summary: str
    build: Callable[[AgentContext], Agent]
    future: str  # the term that the target bootstraps from, as the equation writes it; empty for none
    looks_at: Literal["best", "next", "all", "none"]  # the next state's cells that this term reads
    settings: tuple[str, ...] = ()  # the keys of [agent] that only this algorithm reads
    reward: str = "r"  # the equation's other symbols
    discount: str = "γ"
    waiting: str = ""  # what to say of a step that updates nothing
