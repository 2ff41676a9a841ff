"""A policy that is learned directly: π(a|s) is the softmax of a preference h(s,a) for each action.

∇ ln π(a|s) = ∇h(s,a) − Σ π(b|s) · ∇h(s,b)
"""

import math
from typing import NamedTuple

import numpy as np

from agents.algorithm import AgentContext
from agents.exploration import SOFTMAX, Policy
from agents.memory.trend import Trend, make_trend
from agents.policy_gradient.learner import Learner, learner_of
from agents.value_agent import ValueAgent
from agents.values.action_values import ActionValues
from agents.values.table import Table
from engine.arrays import Floats, constant
from engine.compilable import compilable
from engine.record import LATEST, PROBABILITIES, REINFORCED, UPDATES
from engine.saved_state import Saved
from engine.schedules import ALPHA, EXPLORATION, Schedules


@compilable
class Actor(NamedTuple):
    q: ActionValues  # the preferences
    policy: Policy
    learner: Learner
    schedules: Schedules
    certainty: Trend  # the probability of the likeliest action, at each step learned from

    def saved(self) -> Saved:
        return {"certainty": self.certainty}

    def probabilities_in(self, state: int) -> Floats:
        self.policy.weigh(self.q, state)
        return self.q.record.choice[LATEST, PROBABILITIES:]

    def reinforce(self, state: int, action: int, advantage: float) -> None:
        """θ ← θ + α · advantage · ∇ ln π(action|state)"""
        probabilities, alpha, likeliest = self.probabilities_in(state), self.schedules.now[ALPHA], 0.0
        for other in range(self.q.actions()):
            slope = (other == action) - probabilities[other]
            self.learner.push(state, other, advantage * slope, alpha)
            likeliest = max(likeliest, probabilities[other])
        self.certainty.add_entry(likeliest)
        if self.q.record.is_on():
            self.q.record.add_update(self.q.state_of(state), action, 0, probabilities[action], 0.0)
            update = self.q.record.last_update()
            update["kind"], update["source"] = REINFORCED, state
            update["alpha"], update["target"] = alpha, advantage

    def finish_update(self) -> None:
        record = self.q.record
        self.learner.take_step(self.schedules.now[ALPHA])
        for i in range(record.flags[UPDATES] if record.is_on() else 0):
            update = record.updates[i]
            if update["kind"] == REINFORCED:
                self.learner.encode(update["source"])
                update["new"], update["source"] = (
                    self.probabilities_in(update["source"])[update["action"]],
                    -1,
                )


@compilable
class PolicyAgent(ValueAgent):
    """It shows its probabilities where others show their values."""

    __slots__ = ()

    def tabulate(self, parameters: Floats) -> Floats:
        preferences = np.where(self.rule.q.legal, super().tabulate(parameters), -np.inf)
        with np.errstate(all="ignore"):  # diverging values are reported by the diagnosis
            weights = np.exp(preferences - preferences.max(axis=1, keepdims=True))
            return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def make_actor(context: AgentContext) -> Actor:
    q, first = context.q, context.settings["initial_probability"]
    if first is not None and isinstance(q.function, Table):
        others = np.maximum(q.legal[:, 1:].sum(axis=1), 1)
        q.function.parameters[:, 0] += np.log(others) + math.log(first / (1 - first))
    at_temperature_one = Schedules(constant(np.ones(EXPLORATION + 1)), constant(q.schedules.rows.copy()))
    softmax = q._replace(schedules=at_temperature_one), context.policy._replace(strategy=SOFTMAX)
    return Actor(*softmax, learner_of(q.function), q.schedules, make_trend())
