"""The transitions just drawn from a replay buffer, on their way through a network."""

import math
from typing import NamedTuple

import numpy as np

from agents.memory.replay_buffer import ACTION, NEXT_STATE, STATE, TERMINATED, ReplayBuffer
from agents.memory.trend import Trend, make_trend
from agents.values.network import Network
from engine.arrays import Array, Floats, Ints, within
from engine.compilable import compilable
from engine.record import REPLAYED, Record
from engine.saved_state import Bounds, Saved

FUTURE, TARGET, OLD = range(3)


@compilable
class Minibatch(NamedTuple):
    """`i` counts through the batch."""

    buffer: ReplayBuffer
    next_actions: Ints
    terms: Floats  # [i, FUTURE or TARGET or OLD]
    losses: Trend

    def saved(self) -> Saved:
        own = {"next_actions": self.next_actions, "terms": self.terms, "losses": self.losses}
        return {"buffer": self.buffer} | own

    def is_valid(self, bounds: Bounds) -> bool:
        return within(self.next_actions, 0, bounds.legal.shape[1] - 1)

    def batch_length(self) -> int:
        return len(self.terms)

    def feed(self, network: Network, weights: Array, column: int) -> None:
        """Run each STATE, or each NEXT_STATE, through a network with these weights."""
        for i in range(self.batch_length()):
            slot = self.buffer.drawn[i]
            network.put_in_batch(i, self.buffer.observed[slot, column], self.buffer.cells[slot, column])
        network.run_batch(weights, self.batch_length())

    def pick_next_actions(self, network: Network, legal: Array) -> None:
        """The best legal ones, by the next states that were just fed."""
        for i in range(self.batch_length()):
            state, best, choice = self.buffer.cells[self.buffer.drawn[i], NEXT_STATE], -math.inf, 0
            for action in range(legal.shape[1]):
                value = network.batch_output(i, action) if legal[state, action] else -math.inf
                choice, best = action if value > best else choice, value if value > best else best
            self.next_actions[i] = choice

    def outcome_of(self, i: int) -> tuple[float, bool]:
        """Its reward, and whether it was a true ending."""
        slot = self.buffer.drawn[i]
        return np.float64(self.buffer.rewards[slot]), self.buffer.cells[slot, TERMINATED] != 0

    def next_value(self, network: Network, i: int) -> float:
        return network.batch_output(i, self.next_actions[i])

    def aim_at(self, i: int, target: float, future: float) -> None:
        self.terms[i, TARGET], self.terms[i, FUTURE] = target, future

    def fit_targets(self, network: Network, alpha: float) -> None:
        """One step down the gradient of the loss: half the mean of (target − Q(s,a))²."""
        count, squares = self.batch_length(), 0.0
        self.feed(network, network.parameters, STATE)
        for i in range(count):
            action = self.buffer.cells[self.buffer.drawn[i], ACTION]
            self.terms[i, OLD] = network.batch_output(i, action)
            td_error = self.terms[i, TARGET] - self.terms[i, OLD]
            network.add_error(i, action, td_error / count)
            squares += td_error * td_error
        network.backpropagate(count)
        network.take_step(alpha)
        self.losses.add_entry(squares / (2 * count))

    def record_first(self, network: Network, record: Record, alpha: float, gamma: float) -> None:
        """What became of the batch's first transition."""
        cells, terms = self.buffer.cells[self.buffer.drawn[0]], self.terms[0]
        network.run_batch(network.parameters, 1)
        new = network.batch_output(0, cells[ACTION])
        record.add_update(int(cells[STATE]), int(cells[ACTION]), 0, terms[OLD], new)
        update = record.last_update()
        update["alpha"], update["target"], update["future"] = (
            alpha,
            terms[TARGET],
            terms[FUTURE],
        )
        reward, terminated = self.outcome_of(0)
        discount, source = (0.0, -1) if terminated else (gamma, self.next_actions[0])
        update["kind"], update["reward"], update["discount"], update["source"] = (
            REPLAYED,
            reward,
            discount,
            source,
        )


def make_minibatch(buffer: ReplayBuffer) -> Minibatch:
    count = len(buffer.drawn)
    return Minibatch(buffer, np.zeros(count, np.int64), np.zeros((count, 3)), make_trend())
