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


class Agent(Protocol):
    """The first four methods are the loop's, and are compiled. The rest is for whoever shows or steers it."""

    def act(self, state: int) -> int: ...

    def learn(self, step: Transition) -> None: ...

    def end_episode(self) -> None: ...

    def copy_to(self, history: Any, sample: int) -> None:
        """Keep its parameters and visits in the `History`."""

    def force(self, action: int) -> None:
        """Take this action next, whatever would have been chosen."""

    @property
    def parameters(self) -> Floats:
        """All that it acts on, live: a table's values, or weights."""

    @property
    def visits(self) -> Ints:
        """How often each action was taken in each of the environment's states."""

    def tabulate(self, parameters: Floats) -> Floats:
        """The action values that these parameters give in each of the environment's states."""


@runtime_checkable
class Foreign(Protocol):
    """An environment or agent that wraps other people's Python, and so has state outside its arrays."""

    def store(self) -> None:
        """Bring the arrays up to date, before they are copied."""

    def resume(self) -> bool:
        """Go on from the arrays, which were overwritten. False if only a replay from the start can."""
