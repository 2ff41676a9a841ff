"""Dyna's model of the environment: what each action has led to, and how often.

Where the environment is certain, this is the textbook's model of the last outcome. On ice, a single
remembered outcome would be rehearsed as if it were certain, so several are kept and drawn by their counts.
In a world that changes, old outcomes mislead, so the last can be kept alone.
"""

from typing import NamedTuple

import numpy as np

from agents.values.action_values import ActionValues
from engine.arrays import Array, Ints, within
from engine.compilable import compilable
from engine.protocols import Transition
from engine.rng import Rng
from engine.saved_state import Bounds, Saved

OUTCOMES = 4  # a further one replaces the rarest
OUTCOME = np.dtype([("times", np.int64), ("reward", np.float64), ("successor", np.int64)])
ENDED = -1  # the successor of a true ending
STATES, STEPS = range(2)


@compilable
class LearnedModel(NamedTuple):
    outcomes: Array  # [state, action, outcome]
    last_tried: Ints  # the step, from 1, at which each action was last taken; 0 for never
    states: Ints  # those acted in so far
    totals: Ints
    last_only: bool

    def saved(self) -> Saved:
        counts = {"last_tried": self.last_tried, "states": self.states, "totals": self.totals}
        return {"outcomes": self.outcomes, **counts}

    def is_valid(self, bounds: Bounds) -> bool:
        tried, listed = np.flatnonzero((self.last_tried > 0).any(axis=1)), self.states[: self.totals[STATES]]
        agree = self.totals[STATES] == len(tried) and np.array_equal(np.sort(listed), tried)
        return bool(agree and self.totals[STEPS] >= 0) and within(
            self.outcomes["successor"], ENDED, len(self.states) - 1
        )

    def remember(self, step: Transition) -> None:
        if self.tried_actions(step.state) == 0:
            self.states[self.totals[STATES]] = step.state
            self.totals[STATES] += 1
        self.totals[STEPS] += 1
        self.last_tried[step.state, step.action] = self.totals[STEPS]
        successor = ENDED if step.terminated else step.next_state
        known, slot = self.outcomes[step.state, step.action], 0
        for k in range(OUTCOMES):
            if known[k]["times"] > 0 and known[k]["successor"] == successor:
                slot = k
                break
            if known[k]["times"] < known[slot]["times"]:
                slot = k
        outcome = known[0 if self.last_only else slot]
        if outcome["successor"] != successor or self.last_only:
            outcome["times"], outcome["reward"], outcome["successor"] = 0, 0.0, successor
        outcome["times"] += 1
        outcome["reward"] += (step.reward - outcome["reward"]) / outcome["times"]

    def tried_actions(self, state: int) -> int:
        tried = 0
        for action in range(self.last_tried.shape[1]):
            tried += int(self.last_tried[state, action] > 0)
        return tried

    def some_state(self, rng: Rng) -> int:
        return int(self.states[int(rng.random() * self.totals[STATES])])

    def some_tried_action(self, state: int, rng: Rng) -> int:
        skip, choice = int(rng.random() * self.tried_actions(state)), 0
        for action in range(self.last_tried.shape[1]):  # to the end, since a random exit costs more
            skip -= int(self.last_tried[state, action] > 0)
            choice += int(skip >= 0)
        return choice

    def imagine(self, state: int, action: int, rng: Rng) -> tuple[float, int]:
        """A reward and a successor. An action that was never tried is imagined to do nothing."""
        known, total = self.outcomes[state, action], 0
        for k in range(OUTCOMES):
            total += int(known[k]["times"])
        skip, choice = int(rng.random() * total), 0
        if total == 0:
            return 0.0, state
        for k in range(OUTCOMES - 1):
            skip -= int(known[k]["times"])
            choice += int(skip >= 0)
        return float(known[choice]["reward"]), int(known[choice]["successor"])

    def expect(self, q: ActionValues, state: int, action: int) -> tuple[float, float]:
        """The mean reward of a tried action, and the mean of the best value that follows it."""
        known, times, reward, future = self.outcomes[state, action], 0, 0.0, 0.0
        for k in range(OUTCOMES):
            if known[k]["times"] > 0:
                successor = int(known[k]["successor"])
                times += int(known[k]["times"])
                share = known[k]["times"] / times
                reward += share * (known[k]["reward"] - reward)
                future += share * ((0.0 if successor == ENDED else q.best_value(successor)) - future)
        return reward, future

    def steps_since(self, state: int, action: int) -> int:
        return int(self.totals[STEPS] - self.last_tried[state, action])


def make_learned_model(states: int, actions: int, last_only: bool = False) -> LearnedModel:
    outcomes, tried = np.zeros((states, actions, OUTCOMES), OUTCOME), np.zeros((states, actions), np.int64)
    return LearnedModel(outcomes, tried, np.zeros(states, np.int64), np.zeros(2, np.int64), last_only)
