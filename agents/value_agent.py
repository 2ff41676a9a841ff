"""The agent that an update rule makes: it acts on the rule's values, by the rule's policy."""

from typing import Any, NamedTuple, Protocol

from agents.exploration import Policy
from agents.values.action_values import ActionValues
from engine.arrays import Floats, Ints
from engine.compilable import compilable
from engine.protocols import Transition
from engine.saved_state import Saved


class Rule(Protocol):
    """One with arrays of its own names them in `saved()` too: see `engine.saved_state`."""

    @property
    def q(self) -> ActionValues: ...

    @property
    def policy(self) -> Policy: ...

    def learn(self, step: Transition) -> None: ...


@compilable
class ValueAgent(NamedTuple):
    rule: Rule

    def act(self, state: int) -> int:
        return self.rule.policy.select(self.rule.q, state)

    def learn(self, step: Transition) -> None:
        self.rule.q.visits[self.rule.q.state_of(step.state), step.action] += 1
        self.rule.learn(step)

    def encode(self, row: int) -> None:
        """Asked only where the values are not a table."""
        self.rule.q.function.encode(row)  # type: ignore[attr-defined]

    def end_episode(self) -> None:
        self.rule.policy.end_episode()

    def copy_to(self, history: Any, sample: int) -> None:
        history.keep(sample, self.rule.q.function.parameters, self.rule.q.visits)

    def force(self, action: int) -> None:
        self.rule.policy.force(action)

    @property
    def parameters(self) -> Floats:
        return self.rule.q.function.parameters

    @property
    def visits(self) -> Ints:
        return self.rule.q.visits

    def tabulate(self, parameters: Floats) -> Floats:
        return self.rule.q.function.tabulate(parameters)

    def saved(self) -> Saved:
        return {"q": self.rule.q, "policy": self.rule.policy, "": self.rule}
