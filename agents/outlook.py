"""What to expect of a table that is played greedily, worked out exactly from the model."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array, Floats
from engine.compilable import compilable
from engine.compiler import compiled
from engine.model import Model
from engine.protocols import GOING_ON
from engine.tick import Tick, no_tick

NEGLIGIBLE = 1e-18  # a chance that cannot show in a score
CIRCLES = 0.5  # a greedy policy does so if more of its episodes than this run out of time
SLICE = 500_000  # states to visit between looks at `tick`


class Outlook(NamedTuple):
    """Of one greedy episode."""

    reward: float
    timed_out: float  # the chance of it


@compilable
class Chain(NamedTuple):
    """Where greedy play leads from each state, with ties split evenly."""

    earns: Floats  # the reward to expect of a step from each state
    ends_at: Array  # a state's links lie between the end of the last state's and its own
    leads_to: Array  # of each link
    odds: Floats

    def link_up(self, model: Model, q: Floats) -> None:
        links = 0
        for state in range(len(self.earns)):
            row, best, ties, first, earns = model.row[state], -np.inf, 0, links, 0.0
            for action in range(model.choices[state]):
                if q[row, action] > best:
                    best, ties = q[row, action], 0
                ties += q[row, action] == best
            for action in range(model.choices[state]):
                for k in range(model.chance.shape[2] if q[row, action] == best else 0):
                    chance = model.chance[state, action, k] / ties
                    earns += chance * model.reward[state, action, k]
                    if chance > 0 and model.ending[state, action, k] == GOING_ON:
                        links = self.add_link(first, links, model.successor[state, action, k], chance)
            self.earns[state], self.ends_at[state + 1] = earns, links

    def add_link(self, first: int, links: int, successor: int, chance: float) -> int:
        """Outcomes that lead to the same state share one. Returns how many links there are now."""
        for link in range(first, links):
            if self.leads_to[link] == successor:
                self.odds[link] += chance
                return links
        self.leads_to[links], self.odds[links] = successor, chance
        return links + 1

    def spread_chances(self, here: Floats, ahead: Floats) -> float:
        """Move the chances of being in each state on by one step. Returns the reward to expect of it."""
        earned = 0.0
        for state in range(len(here)):
            chance, here[state] = here[state], 0.0
            if chance >= NEGLIGIBLE:
                earned += chance * self.earns[state]
                for link in range(self.ends_at[state], self.ends_at[state + 1]):
                    ahead[self.leads_to[np.uint64(link)]] += chance * self.odds[np.uint64(link)]
        return earned


def follow(
    model: Model, q: Floats, chain: Chain, chances: Floats, first: int, last: int
) -> tuple[float, bool]:
    """The reward of the episode's steps from `first` up to `last`, and whether it may still go on.

    The two rows of `chances` take turns at being the present and the next step.
    """
    if first == 0:
        chain.link_up(model, q)
        for state in range(len(model.start)):
            chances[0, state], chances[1, state] = model.start[state], 0.0
    earned = 0.0
    for step in range(first, last):
        ahead, going_on = chances[1 - step % 2], False
        earned += chain.spread_chances(chances[step % 2], ahead)
        for chance in ahead:
            if chance > 0:
                going_on = True
                break
        if not going_on:
            return earned, False
    return earned, True


class Forecaster:
    """For any number of tables, and of models with one shape. It serves one thread at a time."""

    def __init__(self, like: Model) -> None:
        states, most = len(like.start), like.chance.size
        ends_at, leads_to = np.zeros(states + 1, np.uint32), np.zeros(most, np.uint32)
        self._chain = Chain(np.zeros(states), ends_at, leads_to, np.zeros(most))
        self._chances = np.zeros((2, states))
        self._follow: Callable[..., Any] | None = None

    def outlook(self, model: Model, q: Floats, max_steps: int, tick: Tick = no_tick) -> Outlook:
        arguments = model, np.ascontiguousarray(q, np.float64), self._chain, self._chances
        self._follow = self._follow or compiled(follow, *arguments, 0, 0)
        reward, batch = 0.0, max(1, SLICE // len(model.start))
        for first in range(0, max_steps, batch):
            tick()
            earned, going_on = self._follow(*arguments, first, min(first + batch, max_steps))
            reward += earned
            if not going_on:
                return Outlook(reward, 0.0)
        return Outlook(reward, float(self._chances[max_steps % 2].sum()))
