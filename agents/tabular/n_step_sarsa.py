"""n-step SARSA: wait for n rewards before trusting an estimate.

Q(s,a) ← Q(s,a) + α · (r₁ + γ r₂ + … + γⁿ⁻¹ rₙ + γⁿ · Q(s′,a′) − Q(s,a)), for the s and a of n steps ago
"""

from typing import NamedTuple

from pydantic import Field

from agents.algorithm import LINEAR, AgentContext, Algorithm
from agents.exploration import Policy
from agents.memory.trajectory import TrajectoryBuffer, make_trajectory
from agents.values.action_values import ActionValues
from engine.compilable import compilable
from engine.protocols import Transition
from engine.record import DIRECT
from engine.saved_state import Saved
from engine.settings import Section


class NStepSettings(Section):
    n: int = Field(
        4, ge=1, le=10_000, title="Steps n", description="How many real rewards go into each target."
    )


@compilable
class NStepSarsa(NamedTuple):
    q: ActionValues
    policy: Policy
    trajectory: TrajectoryBuffer  # the steps that still wait for their update
    n: int

    def saved(self) -> Saved:
        return {"trajectory": self.trajectory}

    def learn(self, step: Transition) -> None:
        self.trajectory.remember(step)
        future = 0.0
        if not step.terminated:
            future = self.q.value(step.next_state, self.policy.commit(self.q, step.next_state))
        may_wait = 0 if step.terminated or step.truncated else self.n - 1
        while self.trajectory.length() > may_wait:
            rewards, discount = 0.0, 1.0
            for i in range(self.trajectory.length()):
                rewards += discount * self.trajectory.recall(i)[2]
                discount *= step.gamma
            state, action, _ = self.trajectory.recall(0)
            self.q.move_towards(state, action, rewards + discount * future, future)
            self.q.note_target(DIRECT, rewards, discount, -1)
            self.trajectory.forget(1)


def build(context: AgentContext) -> NStepSarsa:
    n = context.settings["n"]
    return NStepSarsa(context.q, context.policy, make_trajectory(n), n)


ALGORITHM = Algorithm(
    name="n-step-sarsa",
    title="n-step SARSA",
    summary="Learns from the next n rewards, and only then from an estimate.",
    build=build,
    future="Q(s′,a′)",
    looks_at="next",
    approximators=LINEAR,
    looks_back=lambda settings, max_steps: min(settings["n"], max_steps),
    settings=NStepSettings,
    reward="Σ γᵏrₖ",
    discount="γⁿ",
    waiting="No update yet: each step waits until it has seen n rewards.",
)
