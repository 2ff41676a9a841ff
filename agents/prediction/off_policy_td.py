"""Off-policy TD(0): learn the values of one policy, π, from the steps of another, b.

V(s) ← V(s) + α · ρ · (r + γ · V(s′) − V(s)), where ρ = π(a|s) / b(a|s)

With shared weights this can diverge, as it does on Baird's counterexample.
"""

from typing import NamedTuple

from agents.algorithm import LINEAR, Algorithm
from agents.exploration import Policy
from agents.values.action_values import ActionValues
from engine.compilable import compilable
from engine.protocols import Transition


@compilable
class OffPolicyTd(NamedTuple):
    q: ActionValues  # with one column, V
    policy: Policy

    def learn(self, step: Transition) -> None:
        ratio = self.policy.importance(self.q, step.state, step.action)
        future = 0.0 if step.terminated else self.q.value(step.next_state, 0)
        target = step.reward + step.gamma * future
        self.q.move_at_rate(step.state, 0, self.q.step_size(step.state, 0) * ratio, target, future)
        self.q.note_weight(ratio)


RULE = Algorithm(
    name="off-policy-td",
    title="Off-policy TD(0) prediction",
    summary="Learns a given policy's state values from single steps of random play.",
    build=lambda context: OffPolicyTd(context.q, context.policy),
    future="V(s′)",
    looks_at="all",
    rate="αρ",
    approximators=LINEAR,
    plays_at_random=True,
    counts_updates=False,
)
