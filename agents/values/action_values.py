"""Q, as the update rules use it, over any value function. It keeps to the legal actions."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from engine.arrays import Array, Floats, Ints, within
from engine.compilable import compilable
from engine.record import AVERAGED, TRACE, Record
from engine.saved_state import Bounds, Saved
from engine.schedules import ALPHA, ONE_OVER_N, Schedules

FEW_ACTIONS = 4  # each number of actions up to here is compiled on its own


class ValueFunction(Protocol):
    """A table, linear weights or a network."""

    @property
    def parameters(self) -> Floats:
        """A matrix of all that it has learned."""

    def state_of(self, state: int) -> int:
        """The environment's state or bin. Only a table's `state` is that already: see `Observations`."""

    def estimate(self, state: int, action: int) -> float: ...

    def adjust(self, state: int, action: int, amount: float) -> None:
        """Change the parameters by so much along this estimate's gradient."""

    def tabulate(self, parameters: Floats) -> Floats:
        """The estimates that these parameters give, as states × actions. This is not compiled."""


@compilable
class ActionValues(NamedTuple):
    function: ValueFunction
    visits: Ints  # how often each action was taken
    updated: Ints  # how often each cell was updated, counted only while α is 1/n
    legal: Array  # whether each state has each action
    masked: bool  # whether any state lacks one
    unrolled: tuple[int, ...]  # an item for each action, if they are few and none is masked
    schedules: Schedules
    record: Record
    layer: int  # 0 for the values that are shown

    def saved(self) -> Saved:
        return {"values": self.function.parameters, "visits": self.visits, "updated": self.updated} | {
            "function": self.function
        }

    def is_valid(self, bounds: Bounds) -> bool:
        return within(self.visits, 0, 2**62) and within(self.updated, 0, 2**62)

    def actions(self) -> int:
        """Legal or not. A tuple's length is known when compiling, so loops over it can be unrolled."""
        return len(self.unrolled) or self.legal.shape[1]

    def state_of(self, state: int) -> int:
        return self.function.state_of(state)

    def allows(self, state: int, action: int) -> bool:
        return len(self.unrolled) > 0 or not self.masked or bool(self.legal[self.state_of(state), action])

    def legal_count(self, state: int) -> int:
        count = 0
        for action in range(self.actions()):
            count += self.allows(state, action)
        return count

    def random_action(self, state: int, draw: float) -> int:
        """A legal one, picked by a `draw` from 0 to 1."""
        if len(self.unrolled) > 0 or not self.masked:
            return int(draw * self.actions())
        skip, choice = int(draw * self.legal_count(state)), 0
        for action in range(self.actions() - 1):
            skip -= int(self.legal[self.state_of(state), action])
            choice += skip >= 0
        return choice

    def value(self, state: int, action: int) -> float:
        """−inf for an action that is not legal."""
        return self.function.estimate(state, action) if self.allows(state, action) else -math.inf

    def best_value(self, state: int) -> float:
        best = self.value(state, 0)
        for action in range(1, self.actions()):
            value = self.value(state, action)
            best = value if value > best else best
        return best

    def best_action(self, state: int, draw: float) -> int:
        """An action of the best value. `draw`, from 0 to 1, picks among ties."""
        best, choice, ties = self.value(state, 0), 0, 0
        for action in range(1, self.actions()):
            value = self.value(state, action)
            choice, best = action if value > best else choice, value if value > best else best
        if len(self.unrolled) == 0 and self.masked and best == -math.inf:  # every legal value has diverged
            return self.random_action(state, draw)
        for action in range(self.actions()):
            ties += self.value(state, action) == best
        if ties > 1:
            skip = min(int(draw * ties), ties - 1)
            for action in range(self.actions()):
                tied = self.value(state, action) == best
                choice, skip = action if tied & (skip == 0) else choice, skip - tied
        return choice

    def greedy_share(self, state: int, action: int) -> float:
        """The probability that the greedy policy takes this action."""
        best, ties = self.best_value(state), 0
        for other in range(self.actions()):
            ties += self.value(state, other) == best
        return 1.0 / ties if self.value(state, action) == best else 0.0

    def step_size(self, state: int, action: int) -> float:
        alpha = float(self.schedules.now[ALPHA])
        return 1.0 / max(1, int(self.updated[self.state_of(state), action])) if alpha == ONE_OVER_N else alpha

    def move_towards(self, state: int, action: int, target: float, future: float) -> None:
        """Q ← Q + α · (target − Q). `future` is the value that the target was built on, for the record."""
        if self.schedules.now[ALPHA] == ONE_OVER_N:
            self.updated[self.state_of(state), action] += 1
        self.move_at_rate(state, action, self.step_size(state, action), target, future)

    def move_at_rate(self, state: int, action: int, alpha: float, target: float, future: float) -> None:
        old = self.function.estimate(state, action)
        self.function.adjust(state, action, alpha * (target - old))
        if self.record.is_on():
            new = self.function.estimate(state, action)
            self.record.add_update(self.state_of(state), action, self.layer, old, new)
            update = self.record.last_update()
            update["alpha"], update["target"], update["future"] = alpha, target, future

    def share_error(self, state: int, action: int, td_error: float, trace: float) -> None:
        """Q ← Q + α · δ · trace: an earlier cell's share of this step's error."""
        alpha, old = self.step_size(state, action), self.function.estimate(state, action)
        self.function.adjust(state, action, alpha * td_error * trace)
        if self.record.is_on():
            new = self.function.estimate(state, action)
            self.record.add_update(self.state_of(state), action, self.layer, old, new)
            update = self.record.last_update()
            update["kind"], update["alpha"], update["trace"] = TRACE, alpha, trace

    def show_mean(self, state: int, action: int, first: float, second: float) -> None:
        """Set a table's cell to the mean of two others."""
        old = self.function.estimate(state, action)
        self.function.parameters[state, action] = new = (first + second) / 2
        if self.record.is_on():
            self.record.add_update(state, action, self.layer, old, new)
            self.record.last_update()["kind"] = AVERAGED

    def note_weight(self, weight: float) -> None:
        """Tell the record the importance weight of the last update."""
        if self.record.is_on():
            self.record.last_update()["trace"] = weight

    def note_target(self, kind: int, reward: float, discount: float, source: int) -> None:
        """Tell the record that the last target was reward + discount · future, other than the step's own."""
        if self.record.is_on():
            update = self.record.last_update()
            update["kind"], update["source"] = kind, source
            update["reward"], update["discount"] = reward, discount


def make_action_values(
    function: ValueFunction, legal: Array, schedules: Schedules, record: Record, unroll: bool = True
) -> ActionValues:
    """Without `unroll`, one compiled loop serves any number of actions. A writeable `legal` may change."""
    visits, updated = np.zeros(legal.shape, np.int64), np.zeros(legal.shape, np.int64)
    masked, actions = legal.flags.writeable or not legal.all(), legal.shape[1]
    unrolled = tuple(range(actions)) if unroll and not masked and 1 < actions <= FEW_ACTIONS else ()
    return ActionValues(function, visits, updated, legal, masked, unrolled, schedules, record, 0)
