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
from engine.arrays import Array, Floats, constant
from engine.compilable import compilable
from engine.record import REINFORCED, UPDATES
from engine.saved_state import Saved
from engine.schedules import ALPHA, EXPLORATION, Schedules


@compilable
class Actor(NamedTuple):
    """`q` holds the preferences."""

    learner: Learner
    probabilities: Floats  # in the state that was last weighed
    certainty: Trend  # the probability of the likeliest action, at each step learned from

    def saved(self) -> Saved:
        return {"probabilities": self.probabilities, "certainty": self.certainty}

    def softmax(self, q: ActionValues, state: int) -> float:
        """Returns the highest probability."""
        best, total = q.best_value(state), 0.0
        for action in range(q.actions()):
            self.probabilities[action] = math.exp(q.value(state, action) - best)
            total += self.probabilities[action]
        for action in range(q.actions()):
            self.probabilities[action] /= total
        return 1.0 / total

    def reinforce(self, q: ActionValues, state: int, action: int, advantage: float) -> None:
        """θ ← θ + α · advantage · ∇ ln π(action|state)"""
        self.certainty.add_entry(self.softmax(q, state))
        for other in range(len(self.probabilities)):
            slope = (other == action) - self.probabilities[other]
            self.learner.ascend(q.function, state, other, advantage * slope)
        if q.record.is_on():
            q.record.add_update(q.state_of(state), action, 0, self.probabilities[action], 0.0)
            update = q.record.last_update()
            update["kind"], update["source"] = REINFORCED, state
            update["alpha"], update["target"] = self.learner.now[ALPHA], advantage

    def finish_update(self, q: ActionValues) -> None:
        self.learner.complete(q.function)
        for i in range(q.record.flags[UPDATES] if q.record.is_on() else 0):
            update = q.record.updates[i]
            if update["kind"] == REINFORCED:
                q.function.encode(update["source"])  # type: ignore[attr-defined]
                self.softmax(q, update["source"])
                update["new"], update["source"] = self.probabilities[update["action"]], -1


@compilable
class PolicyAgent(ValueAgent):
    """It shows its probabilities where others show their values."""

    __slots__ = ()

    def tabulate(self, parameters: Floats) -> Floats:
        return probabilities_of(super().tabulate(parameters), self.rule.q.legal)


@np.errstate(all="ignore")  # diverging values are reported by the diagnosis
def probabilities_of(preferences: Floats, legal: Array) -> Floats:
    allowed = np.where(legal, preferences, -np.inf)
    weights = np.exp(allowed - allowed.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def make_actor(context: AgentContext) -> tuple[ActionValues, Policy, Actor]:
    q, first = context.q, context.settings["initial_probability"]
    if first is not None and isinstance(q.function, Table):
        others = np.maximum(q.legal[:, 1:].sum(axis=1), 1)
        q.function.parameters[:, 0] += np.log(others) + math.log(first / (1 - first))
    at_temperature_one = Schedules(constant(np.ones(EXPLORATION + 1)), constant(q.schedules.rows.copy()))
    softmax = q._replace(schedules=at_temperature_one), context.policy._replace(strategy=SOFTMAX)
    learner = learner_of(q.function, q.schedules, ALPHA)
    return *softmax, Actor(learner, np.zeros(q.legal.shape[1]), make_trend())
