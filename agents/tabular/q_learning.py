"""Q-learning: learn the value of acting greedily, however the agent really acts.

Q(s,a) ← Q(s,a) + α · (r + γ · max Q(s′,·) − Q(s,a))
"""

from typing import NamedTuple

from agents.algorithm import LINEAR, Algorithm
from agents.exploration import Policy
from agents.values.action_values import ActionValues
from engine.compilable import compilable
from engine.protocols import Transition


@compilable
class QLearning(NamedTuple):
    q: ActionValues
    policy: Policy

    def learn(self, step: Transition) -> None:
        future = 0.0 if step.terminated else self.q.best_value(step.next_state)
        target = step.reward + step.gamma * future
        self.q.move_towards(step.state, step.action, target, future)


ALGORITHM = Algorithm(
    name="q-learning",
    title="Q-learning",
    summary="Learns from the best action in the next state.",
    build=lambda context: QLearning(context.q, context.policy),
    future="max Q(s′,·)",
    looks_at="best",
    approximators=LINEAR,
)
