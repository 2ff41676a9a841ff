"""The transitions just drawn from a replay buffer, on their way through a network."""

import math
from typing import NamedTuple

import numpy as np

from agents.memory.replay_buffer import ACTION, NEXT_STATE, STATE, TERMINATED, ReplayBuffer
from agents.memory.trend import Trend, make_trend
from agents.values.action_values import ActionValues
from agents.values.network import Network
from engine.arrays import Array, Floats, Ints, within
from engine.compilable import compilable
from engine.record import REPLAYED
from engine.saved_state import Bounds, Saved
from engine.schedules import ALPHA, GAMMA

FUTURE, TARGET, OLD = range(3)


@compilable
class Minibatch(NamedTuple):
    """`i` counts through the batch."""

    buffer: ReplayBuffer
    network: Network
    next_actions: Ints
    terms: Floats  # [i, FUTURE or TARGET or OLD]
    losses: Trend

    def saved(self) -> Saved:
        return {"next_actions": self.next_actions, "terms": self.terms, "losses": self.losses}

    def is_valid(self, bounds: Bounds) -> bool:
        return within(self.next_actions, 0, bounds.legal.shape[1] - 1)

    def batch_length(self) -> int:
        return len(self.terms)

    def feed(self, weights: Array, column: int) -> None:
        """Run each STATE, or each NEXT_STATE, through a network with these weights."""
        for i in range(self.batch_length()):
            slot = self.buffer.drawn[i]
            self.network.put_in_batch(i, self.buffer.observed[slot, column], self.buffer.cells[slot, column])
        self.network.run_batch(weights, self.batch_length())

    def pick_next_actions(self, legal: Array) -> None:
        """The best legal ones, by the next states that were just fed."""
        for i in range(self.batch_length()):
            state, best, choice = self.buffer.cells[self.buffer.drawn[i], NEXT_STATE], -math.inf, 0
            for action in range(legal.shape[1]):
                value = self.network.batch_output(i, action) if legal[state, action] else -math.inf
                choice, best = action if value > best else choice, value if value > best else best
            self.next_actions[i] = choice

    def outcome_of(self, i: int) -> tuple[float, bool]:
        """Its reward, and whether it was a true ending."""
        slot = self.buffer.drawn[i]
        return np.float64(self.buffer.rewards[slot]), self.buffer.cells[slot, TERMINATED] != 0

    def next_value(self, i: int) -> float:
        return self.network.batch_output(i, self.next_actions[i])

    def aim_at(self, i: int, target: float, future: float) -> None:
        self.terms[i, TARGET], self.terms[i, FUTURE] = target, future

    def fit_targets(self, q: ActionValues) -> None:
        """One step down the gradient of the loss: half the mean of (target − Q(s,a))²."""
        network, count, squares = self.network, self.batch_length(), 0.0
        self.feed(network.parameters, STATE)
        for i in range(count):
            action = self.buffer.cells[self.buffer.drawn[i], ACTION]
            self.terms[i, OLD] = network.batch_output(i, action)
            td_error = self.terms[i, TARGET] - self.terms[i, OLD]
            network.add_error(i, action, td_error / count)
            squares += td_error * td_error
        network.backpropagate(count)
        network.take_step(q.schedules.now[ALPHA])
        self.losses.add_entry(squares / (2 * count))
        if q.record.is_on():
            self.record_first(q)

    def record_first(self, q: ActionValues) -> None:
        cells, terms = self.buffer.cells[self.buffer.drawn[0]], self.terms[0]
        self.network.run_batch(self.network.parameters, 1)
        new = self.network.batch_output(0, cells[ACTION])
        q.record.add_update(int(cells[STATE]), int(cells[ACTION]), 0, terms[OLD], new)
        update = q.record.last_update()
        update["alpha"], update["target"], update["future"] = (
            q.schedules.now[ALPHA],
            terms[TARGET],
            terms[FUTURE],
        )
        reward, terminated = self.outcome_of(0)
        discount, source = (0.0, -1) if terminated else (q.schedules.now[GAMMA], self.next_actions[0])
        q.note_target(REPLAYED, reward, discount, source)


def make_minibatch(buffer: ReplayBuffer, network: Network) -> Minibatch:
    count = len(buffer.drawn)
    return Minibatch(buffer, network, np.zeros(count, np.int64), np.zeros((count, 3)), make_trend())
