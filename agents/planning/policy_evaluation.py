"""What to expect of a table that is played greedily, worked out exactly from the model."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array, Floats
from engine.compilable import compilable
from engine.jit.compiler import compiled
from engine.model import Model
from engine.protocols import GOING_ON
from engine.tasks.progress import ProgressCallback, ignore_progress

NEGLIGIBLE = 1e-18  # a probability that cannot show in a score
CIRCLES = 0.5  # a greedy policy does so if more of its episodes than this run out of time
SLICE = 500_000  # links to follow between looks at `progress`
SETTLED = 1e-8  # the most by which skipping steps may change a result, as a share of what goes into it
type Stretch = tuple[float, float, float, bool]  # of some steps: reward, count, return, and if more follow


class Performance(NamedTuple):
    """What to expect of one episode, within the step limit."""

    reward: float
    timed_out: float  # the probability of it
    steps: float
    discounted: float  # the return; NaN where it is not known
    error: float | None = (
        None  # of predicted state values: the root mean square, where the exact ones are known
    )


@compilable
class Chain(NamedTuple):
    """Where a policy leads from each state."""

    earns: Floats  # the reward to expect of a step from each state
    ends_at: Array  # a state's links lie between the end of the last state's and its own
    leads_to: Array  # of each link
    probability: Floats
    last_link: Array  # to each state, of those made so far

    def link_up(self, model: Model, table: Floats, greedy: bool) -> None:
        """`table` holds each action's probability, or if `greedy` its value, with ties split evenly."""
        links = 0
        for state in range(len(self.earns)):
            row, best, ties, first, earns = model.row[state], -np.inf, 0, links, 0.0
            for action in range(table.shape[1]):
                if model.legal[state, action] and table[row, action] >= best:
                    best, ties = table[row, action], 1 if table[row, action] > best else ties + 1
            for action in range(table.shape[1]):
                taken = (table[row, action] == best) / max(1, ties) if greedy else table[row, action]
                blocks = 1 + model.more[state + 1] - model.more[state]
                for n in range(blocks if taken > 0 and model.legal[state, action] else 0):
                    block = model.more[state] + n - 1 if n else state
                    for k in range(model.probability.shape[2]):
                        probability = model.probability[block, action, k] * taken
                        earns += probability * model.reward[block, action, k]
                        if probability > 0 and model.ending[block, action, k] == GOING_ON:
                            links = self.add_link(
                                first, links, model.successor[block, action, k], probability
                            )
            self.earns[state], self.ends_at[state + 1] = earns, links

    def add_link(self, first: int, links: int, successor: int, probability: float) -> int:
        """Outcomes that lead to the same state share one. Returns how many links there are now."""
        link = self.last_link[successor]
        if first <= link < links and self.leads_to[link] == successor:
            self.probability[link] += probability
            return links
        self.leads_to[links], self.probability[links] = successor, probability
        self.last_link[successor] = links
        return links + 1

    def advance(self, here: Floats, ahead: Floats) -> tuple[float, float]:
        """Move the distribution over states on by a step. Returns the step's reward, and its probability."""
        earned, alive = 0.0, 0.0
        for state in range(len(here)):
            probability, here[state] = here[state], 0.0
            if probability >= NEGLIGIBLE:
                earned, alive = earned + probability * self.earns[state], alive + probability
                for link in range(self.ends_at[state], self.ends_at[state + 1]):
                    ahead[self.leads_to[np.uint64(link)]] += probability * self.probability[np.uint64(link)]
        return earned, alive


def follow(
    model: Model,
    table: Floats,
    greedy: bool,
    gamma: float,
    chain: Chain,
    probabilities: Floats,
    first: int,
    last: int,
) -> Stretch:
    """The episode's steps from `first` up to `last`.

    The two rows of `probabilities` take turns at being the present and the next step.
    """
    if first == 0:
        chain.link_up(model, table, greedy)
        for state in range(len(model.start)):
            probabilities[0, state], probabilities[1, state] = model.start[state], 0.0
    reward, steps, discounted, discount = 0.0, 0.0, 0.0, gamma ** float(first)
    for step in range(first, last):
        earned, alive = chain.advance(probabilities[step % 2], probabilities[1 - step % 2])
        if alive == 0:
            return reward, steps, discounted, False
        reward, steps, discounted = reward + earned, steps + alive, discounted + discount * earned
        discount = discount * gamma if discount > 1e-290 else 0.0  # subnormal numbers are slow
    return reward, steps, discounted, True


class ExactEvaluator:
    """For any number of tables, and of models with one shape. It serves one thread at a time."""

    def __init__(self, like: Model) -> None:
        states, most = len(like.start), like.probability.size
        ends_at, leads_to = np.zeros(states + 1, np.uint32), np.zeros(most, np.uint32)
        self._chain = Chain(np.zeros(states), ends_at, leads_to, np.zeros(most), np.zeros(states, np.uint32))
        self._probabilities = np.zeros((2, states))
        # Even, so that it ends in the row it began in, and holds whole rounds of a walk to and fro.
        self._slice = 2 * max(2, SLICE * like.probability.shape[1] // (2 * most))
        self._follow: Callable[..., Any] | None = None

    def performance(
        self,
        model: Model,
        q: Floats,
        max_steps: int,
        gamma: float,
        progress: ProgressCallback = ignore_progress,
        greedy: bool = True,
        horizon: int = 0,
    ) -> Performance:
        """Unless `greedy`, `q` holds each action's probability. The return may count on to a `horizon`."""
        table = np.ascontiguousarray(q, np.float64)
        arguments = model, table, greedy, float(gamma), self._chain, self._probabilities
        self._follow = self._follow or compiled(follow, *arguments, 0, 0)
        walk = partial(self._walk, partial(self._follow, *arguments), gamma, progress)
        reward, steps, discounted, going_on = walk(0, max_steps)
        if not going_on:
            return Performance(reward, 0.0, steps, discounted)
        timed_out = float(self._probabilities[max_steps % 2].sum())
        return Performance(reward, timed_out, steps, discounted + walk(max_steps, horizon)[2])

    def _walk(
        self,
        follow: Callable[[int, int], Stretch],
        gamma: float,
        progress: ProgressCallback,
        step: int,
        last: int,
    ) -> Stretch:
        """Slice by slice. Once a slice only scales the distribution, the next ones are a geometric series."""
        reward, steps, discounted, next_look = 0.0, 0.0, 0.0, 1
        tolerance = SETTLED / max(gamma**step, 1e-4)  # of steps past the limit, only the faded return is used
        while step < last:
            progress()
            end = min(step + self._slice, last)
            now, repeats = self._probabilities[end % 2], (last - end) // self._slice
            before = now.copy() if repeats and step >= next_look else None
            earned, taken, worth, going_on = follow(step, end)
            if before is not None:
                next_look = step + step // 4
                if scale := _scaling(before, now, tolerance / repeats):
                    again, faded = (_series(s, repeats) for s in (scale, scale * gamma**self._slice))
                    earned, taken, worth = earned * again, taken * again, worth * faded
                    now *= scale**repeats
                    end += repeats * self._slice
            reward, steps, discounted, step = reward + earned, steps + taken, discounted + worth, end
            if not going_on:
                return reward, steps, discounted, False
        return reward, steps, discounted, True


def _scaling(before: Floats, after: Floats, tolerance: float) -> float:
    """The one factor by which every state's probability has changed, or 0 if there is none."""
    scale = float(after.sum() / max(before.sum(), NEGLIGIBLE))
    return scale if np.all(np.abs(after - scale * before) <= tolerance * after + NEGLIGIBLE) else 0.0


def _series(ratio: float, last: int) -> float:
    """1 + ratio + ratio² + … up to this power."""
    return float(np.sum(ratio ** np.arange(last + 1.0)))
