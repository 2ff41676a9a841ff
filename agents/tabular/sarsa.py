"""SARSA: learn the value of acting as the agent really does, exploration included.

Q(s,a) ← Q(s,a) + α · (r + γ · Q(s′,a′) − Q(s,a)), where a′ is the action that it takes next
"""

from typing import NamedTuple

from agents.algorithm import LINEAR, Algorithm
from agents.exploration import Policy
from agents.values.action_values import ActionValues
from engine.compilable import compilable
from engine.protocols import Transition


@compilable
class Sarsa(NamedTuple):
    q: ActionValues
    policy: Policy

    def learn(self, step: Transition) -> None:
        future = 0.0
        if not step.terminated:
            next_action = self.policy.commit(self.q, step.next_state)
            future = self.q.value(step.next_state, next_action)
        target = step.reward + step.gamma * future
        self.q.move_towards(step.state, step.action, target, future)


ALGORITHM = Algorithm(
    name="sarsa",
    title="SARSA",
    summary="Learns from the action that it really takes next.",
    build=lambda context: Sarsa(context.q, context.policy),
    future="Q(s′,a′)",
    looks_at="next",
    approximators=LINEAR,
)
