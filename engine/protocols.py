"""What the loop asks of an environment and of an agent."""

from typing import Any, NamedTuple, Protocol, runtime_checkable

from engine.arrays import Floats, Ints
from engine.compilable import compilable

# How a step ends. Numbers from FIRST_ENDING up are true endings, which each environment names.
GOING_ON, TIMED_OUT, FIRST_ENDING = 0, 1, 2


@compilable
class Transition(NamedTuple):
    """One step, as the agent learns from it."""

    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool  # a true ending: nothing follows it
    truncated: bool  # only the time limit: the future still counts
    gamma: float


class Env(Protocol):
    @property
    def observation(self) -> Floats:
        """What there is to see beyond the state's number. It changes in place."""

    def reset(self) -> int:
        """Begin an episode and return its first state."""

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        """Return the next state, the reward and the ending."""


class Values(Protocol):
    @property
    def values(self) -> Floats: ...

    @property
    def visits(self) -> Ints: ...


class Chooser(Protocol):
    def act(self, q: Any, state: int) -> int:
        """The action to take now."""

    def release(self) -> None:
        """Drop the action committed to, if any."""

    def force(self, action: int) -> None:
        """Take this action next, whatever would have been chosen."""


class Agent(Protocol):
    @property
    def q(self) -> Values:
        """The table that is acted on, shown and exported."""

    @property
    def policy(self) -> Chooser: ...

    def learn(self, step: Transition) -> None: ...


@runtime_checkable
class Foreign(Protocol):
    """An environment or agent that wraps other people's Python, and so has state outside its arrays.

    Like a NamedTuple, it lists the attributes that hold its arrays in `_fields`.
    """

    def store(self) -> None:
        """Bring the arrays up to date, before they are copied."""

    def resume(self) -> bool:
        """Go on from the arrays, which were overwritten. False if only a replay from the start can."""
