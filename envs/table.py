"""Any environment whose dynamics are a table. It draws numbers exactly as Gymnasium's toy_text does."""

from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints, constant
from engine.compilable import compilable
from engine.model import Model, make_model, owners
from engine.protocols import GOING_ON
from engine.rng import Rng

# One row holds all that a step reads. A draw under `below` picks the outcome.
OUTCOME = np.dtype(
    [("below", "f8"), ("reward", "f8"), ("noise", "f8"), ("successor", "u4"), ("ending", "u4")]
)


@compilable
class TableEnv(NamedTuple):
    starts: Ints
    start_below: Floats
    outcomes: Array  # [state, action, outcome]
    more: Ints  # see Model
    rng: Rng
    observation: Floats  # which of its action's outcomes the last step had
    alike: bool  # whether every action has the same probabilities, of up to three outcomes
    shared: tuple[float, float]  # if so, their `below`

    def reset(self) -> int:
        draw, low, high = self.rng.random(), 0, len(self.starts) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if self.start_below[middle] <= draw else (low, middle)
        return int(self.starts[low])

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        draw, which = self.rng.random(), 0
        if self.alike:  # then the processor can work this out before it knows the action
            which = int(self.shared[0] <= draw) + int(self.shared[1] <= draw)
        else:
            if self.outcomes[state, action, -1]["below"] <= draw:
                state = self.further_block(state, action, draw)
            for k in range(self.outcomes.shape[2] - 1):
                which += int(self.outcomes[state, action, k]["below"] <= draw)
        self.observation[0] = which
        outcome = self.outcomes[state, action, which]
        reward = float(outcome["reward"])
        if outcome["noise"] > 0.0:
            reward += float(outcome["noise"]) * self.rng.normal()
        return int(outcome["successor"]), reward, int(outcome["ending"])

    def further_block(self, state: int, action: int, draw: float) -> int:
        low, high = int(self.more[state]), int(self.more[state + 1]) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (
                (middle + 1, high) if self.outcomes[middle, action, -1]["below"] <= draw else (low, middle)
            )
        return low


def _thresholds(model: Model) -> Floats:
    """An action's last outcome takes any draw, since its probabilities may fall short of 1."""
    below, more = model.probability.cumsum(axis=2), model.more
    for state in np.flatnonzero(np.diff(more)).tolist():
        blocks = np.r_[state, more[state] : more[state + 1]]
        below[blocks[1:]] += below[blocks[:-1], :, -1:].cumsum(axis=0)
    last = np.where(np.diff(more), more[1:] - 1, np.arange(len(more) - 1))
    return np.where(below == below[last[owners(more)], :, -1:], np.inf, below)


def make_table_env(model: Model, rng: Rng, noise: Floats | float = 0.0) -> TableEnv:
    outcomes = np.empty(model.probability.shape, OUTCOME)
    outcomes["below"] = _thresholds(model)
    outcomes["reward"], outcomes["noise"] = model.reward, noise
    outcomes["successor"], outcomes["ending"] = model.successor, model.ending
    starts = np.flatnonzero(model.start).astype(np.int64)
    acting = np.concatenate([starts, model.successor[(model.probability > 0) & (model.ending == GOING_ON)]])
    first = outcomes["below"][starts[0], 0]
    alike = len(first) <= 3 and bool((outcomes["below"] == first).all(axis=(1, 2))[acting].all())
    alike &= len(outcomes) == len(model.start)
    low, high = np.append(first, np.inf)[:2].tolist()
    below_start = constant(model.start[starts].cumsum())
    return TableEnv(
        constant(starts), below_start, constant(outcomes), model.more, rng, np.zeros(1), alike, (low, high)
    )


def gymnasium_model(env: Any, ending_of: Callable[[Array], Array | int]) -> Model:
    """From a toy_text environment's own `P`. `ending_of` numbers the true endings by their successors."""
    source = env.unwrapped
    lists = [outcomes for row in source.P.values() for outcomes in row.values()]
    width = max(map(len, lists))
    rows = (row for outcomes in lists for row in (*outcomes, *[(0, 0, 0, 0)] * (width - len(outcomes))))
    table = np.fromiter(chain.from_iterable(rows), np.float64).reshape(len(source.P), -1, width, 4)
    probability, successor, reward, ended = np.moveaxis(table, 3, 0)
    ending = np.where(ended, ending_of(successor.astype(np.int64)), GOING_ON)
    return make_model(source.initial_state_distrib, probability, successor, reward, ending)
