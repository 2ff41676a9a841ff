"""What an agent is really after, and so what its policy is judged by.

That is reward, unless a policy that wanders earns as much as the optimal one, as in a maze where every way
ends at the goal. Then it is the steps that it takes, or else its discounted return. A task with
nothing to arrive at is always judged by that return, without the step limit.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from agents.planning.optimum import can_happen
from agents.planning.policy_evaluation import Performance
from engine.arrays import Array, Floats
from engine.model import Model
from engine.protocols import GOING_ON
from experiments.wording import number

Measure = Literal["reward", "steps", "discounted"]
NEAR = 0.05  # the share of the optimal policy's score by which a table may fall short
ROUNDING = 1e-9  # a smaller share of a score is no difference


def _gain(performance: Performance, measure: Measure) -> float:
    """More is better."""
    return -performance.steps if measure == "steps" else float(getattr(performance, measure))


@dataclass(frozen=True)
class Objective:
    measure: Measure = "reward"
    optimal: Performance | None = (
        None  # of the policy that is greedy on the exact values, if the model is known
    )
    random: Performance | None = None  # of an untrained table
    longer_is_better: bool = False  # as when balancing a pole
    predicts: bool = False  # then the policy is given, and what counts is the error of its values

    @property
    def subject(self) -> str:
        return "Given policy" if self.predicts else "Greedy policy"

    def lead(self, measure: Measure) -> float:
        """Of the optimal policy over random play."""
        assert self.optimal is not None and self.random is not None
        optimal, random = _gain(self.optimal, measure), _gain(self.random, measure)
        return optimal - random if abs(optimal - random) > ROUNDING * abs(optimal) else 0.0

    def mark(self, measure: Measure) -> float:
        """Within 5% of the optimal policy, and at least half way to it from random play."""
        assert self.optimal is not None
        optimal, lead = _gain(self.optimal, measure), self.lead(measure)
        allowance = NEAR * abs(optimal)
        if measure == self.measure and lead > 0:
            allowance = min(allowance, lead / 2)
        mark = float(f"{optimal - allowance:.13g}") if allowance else optimal
        return -mark if measure == "steps" else mark

    def deciding(self, performance: Performance) -> Measure:
        """Few steps count only if they end at the goal, and not in the nearest hole."""
        stops_short = self.measure == "steps" and self.optimal and performance.reward < self.mark("reward")
        return "reward" if stops_short else self.measure

    def is_met(self, performance: Performance) -> bool:
        measure = self.deciding(performance)
        mark = self.mark(measure)
        return performance.steps <= mark if measure == "steps" else _gain(performance, measure) >= mark

    def describe(self, performance: Performance, best_reward: float | None) -> str:
        """A policy's score beside the best, to follow the `subject`."""
        if self.predicts:
            off = (
                ""
                if performance.error is None
                else f"; its values have an RMS error of {number(performance.error)}"
            )
            return f"earns {number(performance.reward)}{off}"
        measure = self.deciding(performance)
        if measure == "steps" and self.optimal is not None:
            return f"takes {number(performance.steps)} steps, the optimal one {number(self.optimal.steps)}"
        if measure == "steps":
            return f"lasts {number(performance.steps)} steps"
        if measure == "discounted" and self.optimal is not None and not np.isnan(performance.discounted):
            scores = f"{number(performance.discounted)}, the optimal one {number(self.optimal.discounted)}"
            return f"has a discounted return of {scores}"
        return number(performance.reward) + (
            "" if best_reward is None else f" of a possible {number(best_reward)}"
        )


def _only_arrival_pays(model: Model, gamma: float) -> bool:
    """Whether sooner is all that can make one rewarded episode better than another."""
    happens = can_happen(model)
    prizes = np.unique(model.reward[happens & (model.reward > 0)])
    free = not model.reward[happens & (model.ending == GOING_ON)].any()
    return free and (len(prizes) == 1 or (len(prizes) > 1 and gamma == 1))


def find_objective(
    model: Model, best: Array, gamma: float, evaluate: Callable[[Floats], Performance], by_value: bool = False
) -> Objective:
    """`best` marks the optimal actions, and `evaluate` takes each action's probability."""
    exists = model.legal[: len(best)]
    optimal, random = (actions / actions.sum(axis=1, keepdims=True) for actions in (best, exists))
    ideal, untrained = evaluate(optimal), evaluate(random)
    if by_value and gamma < 1:
        return Objective("discounted", ideal, untrained)
    wandering = evaluate((optimal + random) / 2)
    by_reward = Objective("reward", ideal, untrained)
    if max(untrained.reward, wandering.reward) < ideal.reward - NEAR * abs(ideal.reward):
        return by_reward
    if ideal.reward > 0 and by_reward.lead("steps") > 0 and _only_arrival_pays(model, gamma):
        return Objective("steps", ideal, untrained)
    if gamma < 1 and by_reward.lead("discounted") > 0 and untrained.steps > 1:
        return Objective("discounted", ideal, untrained)
    return by_reward
