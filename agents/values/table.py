"""The Q-table: a value for each action in each state."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.compilable import compilable
from engine.record import AVERAGED, TRACE, Record
from engine.schedules import ALPHA, ONE_OVER_N, Schedules

FEW_ACTIONS = 4  # each number of actions up to here is compiled on its own


@compilable
class Table(NamedTuple):
    values: Floats
    visits: Ints  # how often each action was taken
    updated: Ints  # how often each cell was updated, counted only while α is 1/n
    choices: Ints  # a state has only its first so many actions
    schedules: Schedules
    record: Record
    layer: int  # 0 for the table that is shown
    unrolled: tuple[int, ...]  # an item for each action, if they are few and every state has them all

    def actions_in(self, state: int) -> int:
        """A tuple's length is known when compiling, so loops over it can be unrolled."""
        return len(self.unrolled) or int(self.choices[state])

    def value(self, state: int, action: int) -> float:
        return float(self.values[state, action])

    def best_value(self, state: int) -> float:
        best = self.value(state, 0)
        for action in range(1, self.actions_in(state)):
            value = self.value(state, action)
            best = value if value > best else best
        return best

    def best_action(self, state: int, draw: float) -> int:
        """An action of the best value. `draw`, from 0 to 1, picks among ties."""
        best, choice, ties = self.value(state, 0), 0, 0
        for action in range(1, self.actions_in(state)):
            value = self.value(state, action)
            choice, best = action if value > best else choice, value if value > best else best
        for action in range(self.actions_in(state)):
            ties += self.value(state, action) == best
        if ties > 1:
            skip = min(int(draw * ties), ties - 1)
            for action in range(self.actions_in(state)):
                tied = self.value(state, action) == best
                choice, skip = action if tied & (skip == 0) else choice, skip - tied
        return choice

    def step_size(self, state: int, action: int) -> float:
        alpha = float(self.schedules.now[ALPHA])
        return 1.0 / max(1, int(self.updated[state, action])) if alpha == ONE_OVER_N else alpha

    def move_towards(self, state: int, action: int, target: float, future: float) -> None:
        """Q ← Q + α · (target − Q). `future` is the value that the target was built on, for the record."""
        if self.schedules.now[ALPHA] == ONE_OVER_N:
            self.updated[state, action] += 1
        alpha, old = self.step_size(state, action), self.value(state, action)
        self.values[state, action] = new = old + alpha * (target - old)
        if self.record.is_on():
            self.record.add_update(state, action, self.layer, old, new)
            update = self.record.last_update()
            update["alpha"], update["target"], update["future"] = alpha, target, future

    def share_error(self, state: int, action: int, td_error: float, trace: float) -> None:
        """Q ← Q + α · δ · trace: an earlier cell's share of this step's error."""
        alpha, old = self.step_size(state, action), self.value(state, action)
        self.values[state, action] = new = old + alpha * td_error * trace
        if self.record.is_on():
            self.record.add_update(state, action, self.layer, old, new)
            update = self.record.last_update()
            update["kind"], update["alpha"], update["trace"] = TRACE, alpha, trace

    def show_mean(self, state: int, action: int, first: float, second: float) -> None:
        """Set a cell to the mean of two others."""
        old = self.value(state, action)
        self.values[state, action] = new = (first + second) / 2
        if self.record.is_on():
            self.record.add_update(state, action, self.layer, old, new)
            self.record.last_update()["kind"] = AVERAGED

    def note_target(self, kind: int, reward: float, discount: float, source: int) -> None:
        """Tell the record that the last target was reward + discount · future, other than the step's own."""
        if self.record.is_on():
            update = self.record.last_update()
            update["kind"], update["source"] = kind, source
            update["reward"], update["discount"] = reward, discount


def make_table(
    values: Floats, choices: Ints, schedules: Schedules, record: Record, unroll: bool = True
) -> Table:
    """Without `unroll`, one compiled loop serves any number of actions."""
    visits, updated = np.zeros(values.shape, np.int64), np.zeros(values.shape, np.int64)
    few = 1 < choices.min() == values.shape[1] <= FEW_ACTIONS
    unrolled = tuple(range(values.shape[1])) if unroll and few else ()
    return Table(
        np.array(values, np.float64, order="C"), visits, updated, choices, schedules, record, 0, unrolled
    )
