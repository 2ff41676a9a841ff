"""The agent of a test: it learns nothing, and notes how far each observed variable went."""

from typing import NamedTuple

import numpy as np

from agents.algorithm import AgentContext
from agents.exploration import Policy
from agents.values.action_values import ActionValues
from engine.arrays import Array, Floats
from engine.compilable import compilable
from engine.protocols import Transition
from engine.saved_state import Saved


@compilable
class Greedy(NamedTuple):
    q: ActionValues
    policy: Policy
    observation: Floats
    lowest: Floats
    highest: Floats
    reached: Array  # whether each state was met

    def saved(self) -> Saved:
        return {"lowest": self.lowest, "highest": self.highest, "reached": self.reached}

    def learn(self, step: Transition) -> None:
        self.reached[self.q.state_of(step.state)] = self.reached[self.q.state_of(step.next_state)] = True
        for i in range(len(self.observation)):
            self.lowest[i] = min(self.lowest[i], self.observation[i])
            self.highest[i] = max(self.highest[i], self.observation[i])


def make_greedy(context: AgentContext) -> Greedy:
    lowest, highest = (np.full(len(context.observation), bound) for bound in (np.inf, -np.inf))
    return Greedy(
        context.q,
        context.policy,
        context.observation,
        lowest,
        highest,
        np.zeros(len(context.q.legal), np.bool_),
    )
