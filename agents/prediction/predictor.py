"""Prediction: follow a given policy, and learn what each state is worth under it.

V(s) is Q(s,a) where there is only one action, "follow the policy". So a `Predictor` chooses the real actions
itself, and shows a rule of control a world with that one action. SARSA is then TD(0).
"""

from typing import Any, NamedTuple

import numpy as np

from agents.exploration import NONE, Policy
from agents.value_agent import Rule
from agents.values.action_values import ActionValues
from engine.arrays import Array, Floats, Ints, constant, within
from engine.compilable import compilable
from engine.protocols import Transition
from engine.record import FOLLOWED, LATEST, PROBABILITIES, WHY
from engine.saved_state import Bounds, Saved


@compilable
class OneAction(NamedTuple):
    """The policy that such a rule sees."""

    ratio: Floats  # of the latest action's probability under the given policy to that with which it was taken

    def commit(self, q: ActionValues, state: int) -> int:
        return 0

    def importance(self, q: ActionValues, state: int, action: int) -> float:
        return float(self.ratio[0])


class _OneColumn(NamedTuple):
    """Has a rule's arrays checked against a table of one column."""

    rule: Rule

    def saved(self) -> Saved:
        return {"v": self.rule.q, "": self.rule}

    def narrowed(self, bounds: Bounds) -> Bounds:
        return bounds._replace(legal=np.ones((len(bounds.legal), 1), np.bool_))


@compilable
class Predictor(NamedTuple):
    rule: Any  # its values have one column, and its policy is `OneAction`
    policy: Policy  # which draws, and keeps an action that the user has chosen
    given: Floats  # each action's probability in each state
    behaviour: Floats  # the odds of the policy that acts
    legal: Array
    visits: Ints

    def act(self, state: int) -> int:
        if self.policy.promised[0] == NONE:
            self.policy.promised[0] = self.draw_action(self.rule.q.state_of(state))
        return self.policy.select(self.rule.q, state)

    def total_chance(self, probabilities: Array, state: int) -> float:
        """Below 1 where a mask has turned up during the run."""
        total = 0.0
        for action in range(probabilities.shape[1]):
            total += probabilities[state, action] * self.legal[state, action]
        return total

    def chance_in(self, probabilities: Floats, state: int, action: int, total: float) -> float:
        if total > 0:
            return float(probabilities[state, action] * self.legal[state, action] / total)
        return float(self.legal[state, action] / self.total_chance(self.legal, state))

    def draw_action(self, state: int) -> int:
        choice, total = self.policy.record.choice[LATEST], self.total_chance(self.behaviour, state)
        draw, chosen = self.policy.rng.random(), 0
        for action in range(self.behaviour.shape[1]):
            choice[PROBABILITIES + action] = chance = self.chance_in(self.behaviour, state, action, total)
            if chance > 0 and draw >= 0:
                draw, chosen = draw - chance, action
        choice[WHY] = FOLLOWED
        return chosen

    def learn(self, step: Transition) -> None:
        state = self.rule.q.state_of(step.state)
        self.visits[state, step.action] += 1
        wanted = self.chance_in(self.given, state, step.action, self.total_chance(self.given, state))
        taken = self.policy.record.choice[LATEST, PROBABILITIES + step.action]
        self.rule.policy.ratio[0] = wanted / taken
        self.rule.learn(
            Transition(
                step.state, 0, step.reward, step.next_state, step.terminated, step.truncated, step.gamma
            )
        )

    def encode(self, row: int) -> None:
        self.rule.q.function.encode(row)

    def end_episode(self) -> None:
        self.policy.release()

    def copy_to(self, history: Any, sample: int) -> None:
        history.keep(sample, self.rule.q.function.parameters, self.visits)

    def force(self, action: int) -> None:
        self.policy.force(action)

    @property
    def parameters(self) -> Floats:
        return self.rule.q.function.parameters

    def tabulate(self, parameters: Floats) -> Floats:
        """Every action of a state shows that state's value."""
        return np.repeat(self.rule.q.function.tabulate(parameters), self.visits.shape[1], axis=1)

    def saved(self) -> Saved:
        own = {"q.visits": self.visits, "policy": self.policy, "ratio": self.rule.policy.ratio}
        return own | {"": _OneColumn(self.rule)}

    def is_valid(self, bounds: Bounds) -> bool:
        return within(self.visits, 0, 2**62)


def make_predictor(rule: Rule, policy: Policy, given: Floats, behaviour: Floats, legal: Array) -> Predictor:
    return Predictor(
        rule, policy, constant(given), constant(behaviour), legal, np.zeros(legal.shape, np.int64)
    )
