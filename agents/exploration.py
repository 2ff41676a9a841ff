"""How an agent chooses its actions: ε-greedy, softmax or upper confidence bounds. Ties go by chance."""

import math
from typing import NamedTuple

import numpy as np

from agents.values.table import Table
from engine import record as why
from engine.arrays import Ints
from engine.compilable import compilable
from engine.record import EXPLORATION_VALUE, LATEST, PROBABILITIES, TAKEN, WHY, Record, copy_into
from engine.rng import Rng
from engine.schedules import EPSILON

EPSILON_GREEDY, SOFTMAX, UCB = range(3)
# Acting at random is ε-greedy with ε held at 1.
STRATEGIES = {"epsilon-greedy": EPSILON_GREEDY, "random": EPSILON_GREEDY, "softmax": SOFTMAX, "ucb": UCB}
NONE = -1


@compilable
class Policy(NamedTuple):
    strategy: int
    confidence: float
    rng: Rng
    promised: Ints  # the action committed to, or NONE
    record: Record

    def act(self, q: Table, state: int) -> int:
        action = int(self.promised[0])
        committed = action != NONE
        if committed:
            self.release()
        else:
            action = self.choose(q, state)
        if self.record.is_on():
            self.record.facts[0]["committed"] = committed
            copy_into(self.record.choice[TAKEN], self.record.choice[LATEST])
        return action

    def commit(self, q: Table, state: int) -> int:
        """Choose the next action now, and promise to take it."""
        self.promised[0] = action = self.choose(q, state)
        if self.record.is_on():
            self.record.facts[0]["next_action"] = action
        return action

    def release(self) -> None:
        self.promised[0] = NONE

    def force(self, action: int) -> None:
        choice = self.record.choice[LATEST]
        choice[:] = 0.0
        choice[WHY] = why.DRIVEN if self.promised[0] in (NONE, action) else why.OVERRIDDEN
        choice[PROBABILITIES + action] = 1.0
        self.promised[0] = action

    def choose(self, q: Table, state: int) -> int:
        draw, epsilon = self.rng.random(), float(q.schedules.now[EPSILON])
        if self.strategy != EPSILON_GREEDY:
            self.weigh(q, state)
            probabilities, action = self.record.choice[LATEST, PROBABILITIES:], 0
            while action + 1 < q.actions_in(state) and draw >= probabilities[action]:
                draw, action = draw - probabilities[action], action + 1
            reason = why.SOFTMAX if self.strategy == SOFTMAX else why.UCB
        elif draw < epsilon:  # where the draw falls within its range is as good as a second draw
            action, reason = int(draw / epsilon * q.actions_in(state)), why.EXPLORED
        else:
            action, reason = q.best_action(state, (draw - epsilon) / (1.0 - epsilon)), why.EXPLOITED
        if self.record.is_on():
            if self.strategy == EPSILON_GREEDY:
                self.weigh(q, state)
            if reason == why.EXPLOITED and q.best_action(state, 0.0) != q.best_action(state, 0.999999):
                reason = why.TIE
            self.record.choice[LATEST, WHY], self.record.choice[LATEST, EXPLORATION_VALUE] = reason, epsilon
        return action

    def weigh(self, q: Table, state: int) -> None:
        """Work out each action's probability of being chosen, into the record's latest choice."""
        probabilities, count = self.record.choice[LATEST, PROBABILITIES:], q.actions_in(state)
        parameter, tries = float(q.schedules.now[EPSILON]), 0
        if self.strategy == UCB:
            for action in range(count):
                tries += int(q.visits[state, action])
        best, total = -math.inf, 0.0
        for action in range(count):
            score = q.value(state, action)
            if self.strategy == UCB:
                tried = int(q.visits[state, action])
                score += self.confidence * math.sqrt(math.log(tries) / tried) if tried else math.inf
            probabilities[action] = score
            best = score if score > best else best
        for action in range(count):
            if self.strategy == SOFTMAX:
                probabilities[action] = math.exp((probabilities[action] - best) / parameter)
            else:
                probabilities[action] = 1.0 if probabilities[action] == best else 0.0
            total += probabilities[action]
        spread = parameter if self.strategy == EPSILON_GREEDY else 0.0
        floor, scale = spread / count, (1.0 - spread) / max(total, 1.0)
        for action in range(len(q.unrolled) or len(probabilities)):
            probabilities[action] = floor + scale * probabilities[action] if action < count else 0.0

    def expected_value(self, q: Table, state: int) -> float:
        """The state's action values, averaged by their probabilities of being chosen."""
        count, total = q.actions_in(state), 0.0
        if self.strategy == EPSILON_GREEDY:
            epsilon = float(q.schedules.now[EPSILON])
            for action in range(count):
                total += q.value(state, action)
            return (1.0 - epsilon) * q.best_value(state) + epsilon / count * total
        self.weigh(q, state)
        probabilities = self.record.choice[LATEST, PROBABILITIES:]
        for action in range(count):
            total += probabilities[action] * q.value(state, action)
        return total


def make_policy(strategy: str, confidence: float, rng: Rng, record: Record) -> Policy:
    return Policy(STRATEGIES[strategy], float(confidence), rng, np.full(1, NONE, np.int64), record)
