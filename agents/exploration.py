"""How an agent chooses its actions: ε-greedy, softmax or upper confidence bounds. Ties go by chance."""

import math
from typing import NamedTuple

import numpy as np

from agents.values.action_values import ActionValues
from engine import record as why
from engine.arrays import Ints
from engine.compilable import compilable, compilable_function
from engine.record import EXPLORATION_VALUE, LATEST, PROBABILITIES, TAKEN, WHY, Record, copy_into
from engine.rng import Rng
from engine.saved_state import Bounds, Saved
from engine.schedules import EXPLORATION

EPSILON_GREEDY, SOFTMAX, UCB = range(3)
# Acting at random is ε-greedy with ε held at 1.
STRATEGIES = {"epsilon-greedy": EPSILON_GREEDY, "random": EPSILON_GREEDY, "softmax": SOFTMAX, "ucb": UCB}
STRATEGIES["exploring-starts"] = EPSILON_GREEDY  # with ε held at 0, after a first action at random
NONE, ANY = -1, -2


@compilable_function
def upper_bonus(confidence: float, tries: int, tried: int) -> float:
    """UCB's c · √(ln t / n), of an action that was `tried` so often in so many `tries` of its state."""
    return confidence * math.sqrt(math.log(tries) / tried) if tried else math.inf


@compilable
class Policy(NamedTuple):
    strategy: int
    confidence: float
    rng: Rng
    promised: Ints  # the action committed to, or NONE
    record: Record
    opening: tuple[int, ...]  # (ANY,) for exploring starts. Its length is known when compiling

    def saved(self) -> Saved:
        return {"rng": self.rng, "promised": self.promised}

    def is_valid(self, bounds: Bounds) -> bool:
        return int(self.promised[0]) in (NONE, *self.opening, *np.flatnonzero(bounds.legal[bounds.state]))

    def select(self, q: ActionValues, state: int) -> int:
        action = int(self.promised[0])
        committed = action != NONE
        if committed:
            self.release()
            if len(self.opening) > 0 and action == ANY:
                action, committed = self.start_at_random(q, state), False
        else:
            action = self.choose(q, state)
        if self.record.is_on():
            self.record.facts[0]["committed"] = committed
            copy_into(self.record.choice[TAKEN], self.record.choice[LATEST])
        return action

    def start_at_random(self, q: ActionValues, state: int) -> int:
        choice = self.record.choice[LATEST]
        choice[WHY] = why.STARTED
        for action in range(q.actions()):
            choice[PROBABILITIES + action] = q.allows(state, action) / q.legal_count(state)
        return q.random_action(state, self.rng.random())

    def importance(self, q: ActionValues, state: int, action: int) -> float:
        """One over the probability of the action just taken. One that was not left to chance had 1."""
        if self.strategy == UCB:
            return 1.0
        self.weigh(q, state)
        probability = float(self.record.choice[LATEST, PROBABILITIES + action])
        return 1.0 / probability if probability > 0 else 1.0

    def end_episode(self) -> None:
        self.promised[0] = ANY if len(self.opening) > 0 else NONE

    def commit(self, q: ActionValues, state: int) -> int:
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
        choice[WHY] = why.DRIVEN if self.promised[0] in (NONE, ANY, action) else why.OVERRIDDEN
        choice[PROBABILITIES + action] = 1.0
        self.promised[0] = action

    def choose(self, q: ActionValues, state: int) -> int:
        draw, epsilon = self.rng.random(), float(q.schedules.now[EXPLORATION])
        if self.strategy != EPSILON_GREEDY or self.record.is_on():
            self.weigh(q, state)
        if self.strategy != EPSILON_GREEDY:
            action = 0
            for candidate in range(q.actions()):
                if q.allows(state, candidate) and draw >= 0:
                    draw, action = draw - self.record.choice[LATEST, PROBABILITIES + candidate], candidate
            reason = why.SOFTMAX if self.strategy == SOFTMAX else why.UCB
        elif draw < epsilon:  # where the draw falls within its range is as good as a second draw
            action, reason = q.random_action(state, draw / epsilon), why.EXPLORED
        else:
            action, reason = q.best_action(state, (draw - epsilon) / (1.0 - epsilon)), why.EXPLOITED
        if self.record.is_on():
            for other in range(q.actions() if reason == why.EXPLOITED else 0):
                if (
                    other != action
                    and q.allows(state, other)
                    and q.value(state, other) == q.value(state, action)
                ):
                    reason = why.TIE
            self.record.choice[LATEST, WHY], self.record.choice[LATEST, EXPLORATION_VALUE] = reason, epsilon
        return action

    def weigh(self, q: ActionValues, state: int) -> None:
        """Work out each action's probability of being chosen, into the record's latest choice."""
        probabilities, count = self.record.choice[LATEST, PROBABILITIES:], q.actions()
        parameter, tries = float(q.schedules.now[EXPLORATION]), 0
        if self.strategy == UCB:
            for action in range(count):
                tries += int(q.visits[q.state_of(state), action])
        best, total = -math.inf, 0.0
        for action in range(count):
            score = q.value(state, action)
            if self.strategy == UCB and q.allows(state, action):
                tried = int(q.visits[q.state_of(state), action])
                score += upper_bonus(self.confidence, tries, tried)
            probabilities[action] = score
            best = score if score > best else best
        for action in range(count):
            if self.strategy == SOFTMAX:
                probabilities[action] = math.exp((probabilities[action] - best) / parameter)
            else:
                probabilities[action] = 1.0 if probabilities[action] == best else 0.0
            total += probabilities[action]
        spread = parameter if self.strategy == EPSILON_GREEDY else 0.0
        floor, scale = spread / q.legal_count(state), (1.0 - spread) / max(total, 1.0)
        for action in range(count):
            probabilities[action] = floor + scale * probabilities[action] if q.allows(state, action) else 0.0

    def expected_value(self, q: ActionValues, state: int) -> float:
        """The state's action values, averaged by their probabilities of being chosen."""
        count, total = q.actions(), 0.0
        if self.strategy == EPSILON_GREEDY:
            epsilon = float(q.schedules.now[EXPLORATION])
            for action in range(count):
                total += q.value(state, action) if q.allows(state, action) else 0.0
            return (1.0 - epsilon) * q.best_value(state) + epsilon / q.legal_count(state) * total
        self.weigh(q, state)
        probabilities = self.record.choice[LATEST, PROBABILITIES:]
        for action in range(count):
            total += probabilities[action] * q.function.estimate(state, action)
        return total


def make_policy(strategy: str, confidence: float, rng: Rng, record: Record) -> Policy:
    opening = (ANY,) if strategy == "exploring-starts" else ()
    promised = np.array(opening or [NONE], np.int64)
    return Policy(STRATEGIES[strategy], float(confidence), rng, promised, record, opening)
