"""Off-policy Monte Carlo: learn the values of one policy, π, from the episodes of another, b.

A return G counts as much as the actions behind it are likelier under π: W = Π π(a|s) / b(a|s).

weighted:  Q(s,a) ← Q(s,a) + W / ΣW · (G − Q(s,a))
ordinary:  Q(s,a) ← Q(s,a) + 1 / n · (W · G − Q(s,a))

In control, π is the greedy policy.
"""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from agents.algorithm import AgentContext, Algorithm
from agents.exploration import Policy
from agents.memory.trajectory import TrajectoryBuffer, make_trajectory
from agents.values.action_values import ActionValues
from engine.arrays import Floats
from engine.compilable import compilable
from engine.protocols import Transition
from engine.record import DIRECT
from engine.saved_state import Saved
from engine.settings import Section

HEAVIEST = 1e150  # W stops here, since a long episode would take it to infinity


class ImportanceSettings(Section):
    weighted: bool = Field(
        True,
        title="Weighted sampling",
        description="Divide by the sum of the importance weights, and not by the number of returns.",
    )


@compilable
class OffPolicyMonteCarlo(NamedTuple):
    q: ActionValues
    policy: Policy
    episode: TrajectoryBuffer
    ratios: Floats  # each step's π / b; in control 1 / b, since π changes as the values do
    weight_sums: Floats  # ΣW or n, of each value
    weighted: bool
    of_states: bool  # then a state's own action is part of what is weighed

    def saved(self) -> Saved:
        return {"trajectory": self.episode, "ratios": self.ratios, "weight_sums": self.weight_sums}

    def learn(self, step: Transition) -> None:
        self.ratios[self.episode.length()] = self.policy.importance(self.q, step.state, step.action)
        self.episode.remember(step)
        if step.terminated or step.truncated:
            target, weight = 0.0, 1.0
            for i in range(self.episode.length() - 1, -1, -1):
                state, action, reward = self.episode.recall(i)
                target = reward + step.gamma * target
                self.average_in(state, action, target, weight * self.ratios[i] if self.of_states else weight)
                weight = min(weight * self.ratios[i] * self.q.greedy_share(state, action), HEAVIEST)
            self.episode.forget(self.episode.length())

    def average_in(self, state: int, action: int, target: float, weight: float) -> None:
        count, target = (weight, target) if self.weighted else (1.0, weight * target)
        if count > 0:
            self.weight_sums[state, action] += count
            self.q.move_at_rate(state, action, count / self.weight_sums[state, action], target, 0.0)
            self.q.note_target(DIRECT, target, 0.0, -1)
            self.q.note_weight(weight)


def build(context: AgentContext, of_states: bool = False) -> OffPolicyMonteCarlo:
    steps = context.max_steps
    return OffPolicyMonteCarlo(
        context.q,
        context.policy,
        make_trajectory(steps),
        np.zeros(steps),
        np.zeros(context.q.legal.shape),
        context.settings["weighted"],
        of_states,
    )


ALGORITHM = Algorithm(
    name="off-policy-monte-carlo",
    title="Off-policy Monte Carlo",
    summary="Learns the greedy policy's values from whole episodes that explore, by importance sampling.",
    build=build,
    future="",
    looks_at="none",
    settings=ImportanceSettings,
    reward="G",
    waiting="No update yet: Monte Carlo waits for the episode to end.",
    off_policy_returns=True,
)
