"""Dyna-Q: after each real step, learn from some imagined ones too.

Every update is Q-learning's. With a bonus κ it is Dyna-Q+: an imagined reward grows by κ · √τ when the
action has not been tried for τ steps.
"""

import math
from typing import NamedTuple

from pydantic import Field

from agents.algorithm import AgentContext, Algorithm
from agents.exploration import Policy
from agents.memory.learned_model import ENDED, LearnedModel, make_learned_model
from agents.values.action_values import ActionValues
from engine import limits
from engine.compilable import compilable
from engine.protocols import Transition
from engine.record import PLANNED
from engine.saved_state import Saved
from engine.settings import Section


class ModelSettings(Section):
    planning_steps: int = Field(
        5,
        ge=0,
        le=limits.PLANNING_STEPS,
        title="Planning steps",
        description="How many remembered steps to rehearse after a real one.",
    )
    last_outcome: bool = Field(
        False,
        title="Last outcome only",
        description="The model forgets what an action did before. That suits a world that changes, not ice.",
    )


class DynaSettings(ModelSettings):
    bonus: float = Field(
        0.0, ge=0, title="Bonus κ", description="Above 0, long-untried actions grow tempting: Dyna-Q+."
    )


@compilable
class DynaQ(NamedTuple):
    q: ActionValues
    policy: Policy
    model: LearnedModel
    planning_steps: int
    bonus: float

    def saved(self) -> Saved:
        return {"model": self.model}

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
            action = self.q.random_action(state, rng.random())
        else:
            action = self.model.some_tried_action(state, rng)
        reward, next_state = self.model.imagine(state, action, rng)
        if self.bonus > 0:
            reward += self.bonus * math.sqrt(self.model.steps_since(state, action))
        future = 0.0 if next_state == ENDED else self.q.best_value(next_state)
        self.q.move_towards(state, action, reward + gamma * future, future)
        self.q.note_target(PLANNED, reward, gamma, -1)


def build(context: AgentContext) -> DynaQ:
    model = make_learned_model(len(context.q.legal), context.q.actions(), context.settings["last_outcome"])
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
    settings=DynaSettings,
)
