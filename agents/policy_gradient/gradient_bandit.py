"""The gradient bandit: prefer an action more when it pays more than usual, and the others less.

H(a) ← H(a) + α · (r − r̄) · (1 − π(a)) for the action taken, and H(b) ← H(b) − α · (r − r̄) · π(b) for the rest

π is the softmax of the preferences H. The baseline r̄ is the mean of the rewards so far, this one included.
"""

from typing import NamedTuple

import numpy as np
from pydantic import create_model

from agents.algorithm import AgentContext, Algorithm
from agents.exploration import Policy
from agents.policy_gradient.actor import Actor, PolicyAgent, make_actor
from agents.policy_gradient.reinforce import ReinforceSettings
from agents.values.action_values import ActionValues
from engine.arrays import Floats
from engine.compilable import compilable
from engine.protocols import Transition
from engine.saved_state import Saved
from engine.settings import Section


@compilable
class GradientBandit(NamedTuple):
    q: ActionValues
    policy: Policy
    actor: Actor
    mean_reward: Floats  # in each state
    pulls: Floats
    baseline: bool

    def learn(self, step: Transition) -> None:
        state = step.state
        if self.baseline:
            self.pulls[state] += 1
            self.mean_reward[state] += (step.reward - self.mean_reward[state]) / self.pulls[state]
        self.actor.reinforce(self.q, state, step.action, step.reward - self.mean_reward[state])
        self.actor.finish_update(self.q)
        if self.q.record.is_on():
            self.q.record.last_update()["future"] = self.mean_reward[state]

    def saved(self) -> Saved:
        return {"actor": self.actor, "mean_reward": self.mean_reward, "pulls": self.pulls}


def build(context: AgentContext) -> GradientBandit:
    q, policy, actor = make_actor(
        context._replace(settings={**context.settings, "initial_probability": None})
    )
    states = len(context.q.legal)
    return GradientBandit(q, policy, actor, np.zeros(states), np.zeros(states), context.settings["baseline"])


ALGORITHM = Algorithm(
    name="gradient-bandit",
    title="Gradient bandit",
    summary="Learns how likely each action should be from its reward alone, and never looks ahead.",
    build=build,
    future="",
    looks_at="none",
    settings=create_model(
        "GradientBanditSettings",
        __base__=Section,
        baseline=(bool, ReinforceSettings.model_fields["baseline"]),
    ),
    agent=PolicyAgent,
    learns_policy=True,
    counts_updates=False,
)
