"""Double Q-learning: one table picks the best next action, and the other says what it is worth.

A(s,a) ← A(s,a) + α · (r + γ · B(s′, argmax A(s′,·)) − A(s,a))

A coin decides each step which table is A. The agent acts on their mean.
"""

from typing import NamedTuple

from agents.algorithm import AgentContext, Algorithm
from agents.exploration import Policy
from agents.values.action_values import ActionValues
from agents.values.table import Table
from engine.compilable import compilable
from engine.protocols import Transition
from engine.record import DIRECT
from engine.saved_state import Bounds, Saved


@compilable
class DoubleQ(NamedTuple):
    q: ActionValues
    policy: Policy
    first: ActionValues
    second: ActionValues

    def saved(self) -> Saved:
        tables = {"first": self.first, "second": self.second}
        return {
            f"{name}.{key}": q.saved()[key] for name, q in tables.items() for key in ("values", "updated")
        }

    def is_valid(self, bounds: Bounds) -> bool:
        return self.first.is_valid(bounds) and self.second.is_valid(bounds)

    def learn(self, step: Transition) -> None:
        coin = 2.0 * self.policy.rng.random()
        if coin < 1.0:
            self.teach(self.first, self.second, step, coin)
        else:
            self.teach(self.second, self.first, step, coin - 1.0)
        state, action = step.state, step.action
        self.q.show_mean(state, action, self.first.value(state, action), self.second.value(state, action))

    def teach(
        self, learner: ActionValues, evaluator: ActionValues, step: Transition, tie_draw: float
    ) -> None:
        pick = learner.best_action(step.next_state, tie_draw)
        future = 0.0 if step.terminated else evaluator.value(step.next_state, pick)
        target = step.reward + step.gamma * future
        learner.move_towards(step.state, step.action, target, future)
        learner.note_target(DIRECT, step.reward, step.gamma, pick)


def build(context: AgentContext) -> DoubleQ:
    q = context.q
    first, second = (
        q._replace(function=Table(q.function.parameters.copy()), updated=q.updated.copy(), layer=n)
        for n in (1, 2)
    )
    return DoubleQ(q, context.policy, first, second)


ALGORITHM = Algorithm(
    name="double-q",
    title="Double Q-learning",
    summary="Keeps two tables, so that lucky values do not pick themselves.",
    build=build,
    future="{other}(s′, argmax {table})",
    looks_at="best",
)
