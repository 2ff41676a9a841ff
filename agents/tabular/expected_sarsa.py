"""Expected SARSA: SARSA without the luck of the next choice.

Q(s,a) ← Q(s,a) + α · (r + γ · Σ π(a′|s′) Q(s′,a′) − Q(s,a))
"""

from typing import NamedTuple

from agents.algorithm import LINEAR, Algorithm
from agents.exploration import Policy
from agents.values.action_values import ActionValues
from engine.compilable import compilable
from engine.protocols import Transition


@compilable
class ExpectedSarsa(NamedTuple):
    q: ActionValues
    policy: Policy

    def learn(self, step: Transition) -> None:
        future = 0.0 if step.terminated else self.policy.expected_value(self.q, step.next_state)
        target = step.reward + step.gamma * future
        self.q.move_towards(step.state, step.action, target, future)


ALGORITHM = Algorithm(
    name="expected-sarsa",
    title="Expected SARSA",
    summary="Learns from all next actions, each weighed by its chance.",
    build=lambda context: ExpectedSarsa(context.q, context.policy),
    future="Σ π(a′|s′) Q(s′,a′)",
    looks_at="all",
    approximators=LINEAR,
)
