"""Eligibility traces of a linear function: one for each weight, in place of one for each cell.

z ← γλ · z + x(s,a), and w ← w + α · δ · z. A replacing trace is set back to x instead of growing, which
makes sense only for features that are 0 or 1. Only live traces are listed.
"""

import math
from typing import NamedTuple

import numpy as np

from agents.values.action_values import ActionValues
from agents.values.linear import LinearFunction
from engine.arrays import Floats, Ints, within
from engine.compilable import compilable
from engine.protocols import Transition
from engine.record import TRACE
from engine.saved_state import Bounds, Saved

PLACE, FEATURE, ACTION = range(3)  # a feature's place among a state's active ones never changes


@compilable
class FeatureTraces(NamedTuple):
    listed: Ints
    strength: Floats
    live: Ints  # how many are in use
    carried: Floats  # within a step: what each active feature keeps of its old trace
    decay: float  # λ
    accumulate: bool
    faded: float
    last_feature: int

    def saved(self) -> Saved:
        return {"listed": self.listed, "strength": self.strength, "live": self.live, "carried": self.carried}

    def is_valid(self, bounds: Bounds) -> bool:
        most = np.array([len(self.carried) - 1, self.last_feature, bounds.legal.shape[1] - 1])
        return within(self.live, 0, len(self.listed)) and within(self.listed, 0, most)

    def spread(self, q: ActionValues, step: Transition, td_error: float) -> None:
        """The rule has moved the active weights by their x. Give every weight its share by γλ · z."""
        function: LinearFunction = q.function  # type: ignore[assignment]
        amount = q.step_size(step.state, step.action) * td_error
        old = function.estimate(step.state, step.action) if q.record.is_on() else 0.0
        kept, reached = 0, 0
        for i in range(self.live[0]):
            place, feature, action = self.listed[i, PLACE], self.listed[i, FEATURE], self.listed[i, ACTION]
            trace = self.strength[i] * step.gamma * self.decay
            again = action == step.action and function.feature_at(step.state, place)[0] == feature
            if abs(trace) < self.faded or (again and not self.accumulate):
                continue
            function.nudge(feature, action, amount * trace)
            reached += 1
            if again:
                self.carried[place] = trace
            else:
                kept = self.list_trace(kept, place, feature, action, trace)
        for place in range(len(self.carried)):
            feature, value = function.feature_at(step.state, place)
            kept = self.list_trace(kept, place, feature, step.action, self.carried[place] + value)
            self.carried[place] = 0.0
        self.live[0] = kept
        if q.record.is_on() and reached:
            new = function.estimate(step.state, step.action)
            q.record.add_update(q.state_of(step.state), step.action, q.layer, old, new)
            update = q.record.last_update()
            update["kind"], update["source"] = TRACE, reached

    def list_trace(self, count: int, place: int, feature: int, action: int, trace: float) -> int:
        if count == len(self.strength):  # only a damaged file leads here
            return count
        self.listed[count, PLACE], self.listed[count, FEATURE] = place, feature
        self.listed[count, ACTION], self.strength[count] = action, trace
        return count + 1

    def clear(self) -> None:
        self.live[0] = 0


def make_feature_traces(
    function: LinearFunction, decay: float, accumulate: bool, faded: float, max_steps: int
) -> FeatureTraces:
    strongest = 1 / (1 - decay) if decay < 1 else 1
    lifetime = math.log(faded / strongest) / math.log(max(decay, faded)) + 2 if decay < 1 else math.inf
    active, weights = function.active_count(), function.parameters
    most = int(min(weights.size, active * min(max_steps, lifetime))) if function.is_binary else weights.size
    listed, live = np.zeros((most, 3), np.int64), np.zeros(1, np.int64)
    accumulate = accumulate or not function.is_binary
    return FeatureTraces(
        listed, np.zeros(most), live, np.zeros(active), decay, accumulate, faded, function.last_feature
    )
