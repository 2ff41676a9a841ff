"""Dyna-Q: after each real step, learn from some imagined ones too.

Every update is Q-learning's. With a bonus κ it is Dyna-Q+: an imagined reward grows by κ · √τ when the
action has not been tried for τ steps.
"""

import math
from typing import NamedTuple

from agents.algorithm import AgentContext, Algorithm
from agents.exploration import Policy
from agents.memory.learned_model import ENDED, LearnedModel, make_learned_model
from agents.values.table import Table
from engine.compilable import compilable
from engine.protocols import Transition
from engine.record import PLANNED


@compilable
class DynaQ(NamedTuple):
    q: Table
    policy: Policy
    model: LearnedModel
    planning_steps: int
    bonus: float

    def learn(self, step: Transition) -> None:
        future = 0.0 if step.terminated else self.q.best_value(step.next_state)
        self.q.move_towards(step.state, step.action, step.reward + step.gamma * future, future)
        self.model.remember(step)
        for _ in range(self.planning_steps):
            self.plan(step.gamma)

    def plan(self, gamma: float) -> None:
        rng = self.policy.rng
        state = self.model.some_state(rng)
        if self.bonus > 0:
            action = int(rng.random() * self.q.choices[state])
        else:
            action = self.model.some_tried_action(state, rng)
        reward, next_state = self.model.imagine(state, action, rng)
        if self.bonus > 0:
            reward += self.bonus * math.sqrt(self.model.steps_since(state, action))
        future = 0.0 if next_state == ENDED else self.q.best_value(next_state)
        self.q.move_towards(state, action, reward + gamma * future, future)
        self.q.note_target(PLANNED, reward, gamma, -1)


def build(context: AgentContext) -> DynaQ:
    model = make_learned_model(*context.q.values.shape)
    return DynaQ(
        context.q, context.policy, model, context.settings["planning_steps"], float(context.settings["bonus"])
    )


ALGORITHM = Algorithm(
    name="dyna-q",
    title="Dyna-Q",
    summary="Q-learning that also rehearses remembered steps.",
    build=build,
    future="max Q(s′,·)",
    looks_at="best",
    settings=("planning_steps", "bonus"),
)
