"""Fits α, γ and a one-step rule to a script's updates.

A fit is no regression. It counts the updates that it gives to the last digits, so a wrong rule gets none.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints
from experiments.scripts.transitions import Transitions, of_action

SAMPLE = 200  # updates on which guesses are tried
LEAST = 5  # updates that must bear something out
NEARLY_ALL = 0.98
MOST_GUESSES = 14  # at each of α and γ


class Guesses(NamedTuple):
    """Numbers that the script has, and the precision of its table."""

    shares: Floats  # above 0 and up to 1
    amounts: Floats
    tolerance: float
    alpha: float | None  # by the names of its variables, for where its updates cannot tell
    gamma: float | None

    def close(self, got: Any, expected: Any, scale: Any = 0.0) -> Array:
        return np.abs(got - expected) <= self.tolerance * (np.abs(got) + np.abs(expected) + np.abs(scale))

    def gives(self, t: Transitions, expected: Any) -> Array:
        return self.close(t.new, expected, t.old)

    def telling(self, t: Transitions) -> Array:
        """Updates that are large enough to tell one rule from another."""
        return np.isfinite(t.new) & (np.abs(t.new - t.old) > 100 * self.tolerance * np.abs(t.old))


class Future(NamedTuple):
    rule: str
    form: str
    values: Floats  # [step, choice]: what the rule may bootstrap from, the likeliest first; else NaN


@dataclass(frozen=True)
class Fit:
    """Its arrays have an entry for each step. An α or a reward that cannot be told is NaN."""

    future: Future
    gamma: float
    alpha: Floats
    reward: Floats
    form: str = ""  # how α or the reward departs from the plain rule

    def expected(self, t: Transitions) -> Floats:
        """As if no step ended an episode. Of several futures, the nearest."""
        target = self.reward[:, None] + self.gamma * self.future.values
        return nearest(t.old[:, None] + self.alpha[:, None] * (target - t.old[:, None]), t.new)

    def shows_future(self, t: Transitions, among: Array, guesses: Guesses) -> bool:
        """Whether its future is a visible part of enough updates. Until then, any γ would do."""
        part = np.abs(self.alpha * self.gamma * self.future.values[:, 0])
        return bool((among & (part > 100 * guesses.tolerance * np.abs(t.new))).sum() >= LEAST)


def nearest(choices: Floats, got: Floats) -> Floats:
    return of_action(choices, np.nan_to_num(np.abs(choices - got[:, None]), nan=np.inf).argmin(axis=1))


def expectations(ahead: Floats, epsilon: Any) -> list[Floats]:
    """Exploring may pick among all actions, or among those that are not the best."""
    best, count = ahead.max(axis=1), ahead.shape[1]
    means = ahead.mean(axis=1), (ahead.sum(axis=1) - best) / (count - 1)
    return [best + epsilon * (mean - best) for mean in means]


def futures_of(t: Transitions, guesses: Guesses, twin: Floats | None = None) -> Iterator[Future]:
    """The simplest first. `twin` is `t.ahead` in a second table."""
    best = t.ahead.max(axis=1, keepdims=True)
    yield Future("q-learning", "", best)
    yield Future("sarsa", "", of_action(t.ahead, t.next_action)[:, None])
    if twin is not None:
        choices = np.where(t.ahead == best, twin, np.nan)
        yield Future("double-q", "", np.column_stack([of_action(twin, t.ahead.argmax(axis=1)), choices]))
    if np.isfinite(t.epsilon).any():
        # Its variable may be read before or after it falls, and may be the probability of being greedy.
        now_or_next = t.epsilon, np.roll(t.epsilon, -1), np.where(t.epsilon < 1, 1 - t.epsilon, np.nan)
        yield Future(
            "expected-sarsa", "", np.column_stack([f for e in now_or_next for f in expectations(t.ahead, e)])
        )
    # A mask is not recorded, but an action that was ever taken in a state is legal there.
    taken = np.zeros((max(t.row.max(), t.next_row.max()) + 2, t.ahead.shape[1]), bool)
    known = np.isfinite(t.old) | np.isinf(t.old)
    taken[t.row[known], t.action[known]] = True
    floor = np.where(taken[t.next_row], t.ahead, -np.inf).max(axis=1, keepdims=True)
    legal = np.column_stack(
        [np.where(np.isinf(floor), best, floor), np.where(t.ahead >= floor, t.ahead, np.nan)]
    )
    if (legal[:, :1] < best).any():
        yield Future("q-learning", "with the best of the legal actions", legal)
    for epsilon in guesses.shares:
        yield Future(
            "expected-sarsa", f"for ε = {epsilon:g}", np.column_stack(expectations(t.ahead, epsilon))
        )


def spread(chosen: Array) -> Ints:
    """The places of a sample of those chosen, from all over."""
    places = np.flatnonzero(chosen)
    return places[:: max(1, len(places) // SAMPLE)]


def _commonest(values: Floats, count: int) -> list[float]:
    rounded = Counter(float(f"{value:.6g}") for value in values[(values > 1e-6) & (values < 1 + 1e-6)])
    return [value for value, times in rounded.most_common(count) if times > 1]


def _solved(t: Transitions, future: Floats) -> tuple[list[float], list[float]]:
    """Two updates give α and γ, which the script may work out and never name."""
    error, change = t.reward - t.old, t.new - t.old
    error2, change2, future2 = (np.roll(each, 1) for each in (error, change, future))
    determinant = error * future2 - error2 * future
    alpha = (change * future2 - change2 * future) / determinant
    gamma = (error * change2 - error2 * change) / determinant / alpha

    def exact(values: Floats) -> list[float]:
        return [float(np.median(values[np.abs(values / near - 1) < 1e-5])) for near in _commonest(values, 1)]

    return exact(alpha), exact(gamma)


def grid(
    guesses: Guesses, alphas: Iterable[float] = (), gammas: Iterable[float] = ()
) -> tuple[Floats, Floats]:
    """Every pair of α and γ, as two columns."""

    def with_new(found: Iterable[float]) -> list[float]:
        return [*guesses.shares, *(x for x in found if not np.isclose(guesses.shares, x, 1e-5, 0).any())]

    alpha, gamma = np.meshgrid(with_new(alphas), with_new(gammas))
    return alpha.reshape(-1, 1), gamma.reshape(-1, 1)


def constant_fit(t: Transitions, inner: Array, future: Future, guesses: Guesses) -> Fit:
    """`inner` marks the telling updates within episodes. Endings only settle a tie between α and γ."""
    places = spread(inner)
    some, values = t[places], future.values[places]
    alpha, gamma = grid(guesses, *_solved(some, values[:, 0]))
    hits = np.zeros((len(alpha), len(some)), bool)
    for value in values.T:
        hits |= guesses.gives(some, some.old + alpha * (some.reward + gamma * value - some.old))
    ends = t[spread(t.terminated & t.alone & guesses.telling(t))]
    ending_hits = guesses.gives(ends, ends.old + alpha * (ends.reward - ends.old)).sum(axis=1)
    best = np.lexsort((ending_hits, hits.sum(axis=1)))[-1]
    return Fit(future, float(gamma[best, 0]), np.full(len(t), alpha[best, 0]), t.reward)


def shared_by_key(values: Floats, keys: Ints) -> Floats:
    """For each entry, the median of the known values with its key. NaN if they are too few to agree."""
    known = np.isfinite(values)
    order = np.lexsort((values[known], keys[known]))
    sorted_keys, ordered = keys[known][order], np.append(values[known][order], np.nan)
    first, end = np.searchsorted(sorted_keys, keys), np.searchsorted(sorted_keys, keys, "right")
    return np.where(end - first > 1, ordered[(first + end) // 2], np.nan)


def occurrence(keys: Ints) -> Ints:
    """How often each key has come up before."""
    order = np.argsort(keys, kind="stable")
    counts = np.empty(len(keys), np.int64)
    counts[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return counts


def _falling(implied: Floats) -> Floats:
    """An α that falls a little at each step bears itself out, by lying between its neighbours."""
    places, smooth = np.flatnonzero(np.isfinite(implied)), np.full(len(implied), np.nan)
    values = implied[places]
    steady = (
        (np.diff(values) <= 1e-7 * values[1:]).mean() >= NEARLY_ALL if len(values) > 10 * LEAST else False
    )
    smooth[places] = values if steady else np.nan
    return smooth


def varying_fits(t: Transitions, inner: Array, plain: Fit, guesses: Guesses) -> Iterator[Fit]:
    """With an α that follows a schedule, or with rewards of the script's own making."""
    future, actions = plain.future, t.here.shape[1]
    places = np.flatnonzero(inner)[-SAMPLE:]
    some, ahead = t[places], future.values[places, 0]
    visits = occurrence(t.row * actions + t.action)
    gammas = np.append(guesses.shares, plain.gamma)[:, None]
    implied = (some.new - some.old) / (some.reward + gammas * ahead - some.old)
    # Whatever the schedule, the right γ leaves α between 0 and 1.
    possible = ((implied > 0) & (implied < 1 + 1e-6)).mean(axis=1) >= NEARLY_ALL
    for gamma in dict.fromkeys(gammas[possible, 0].tolist()):
        alpha = np.where(inner, (t.new - t.old) / (t.reward + gamma * future.values[:, 0] - t.old), np.nan)
        for form, keys in (
            ("the episode", t.episode),
            ("the visits", visits),
            ("the visits", occurrence(t.row)),
        ):
            yield Fit(future, gamma, shared_by_key(alpha, keys), t.reward, f"α changes with {form}")
        yield Fit(future, gamma, _falling(alpha), t.reward, "α falls at each step")
    alpha, gamma = grid(guesses, plain.alpha[:1], [plain.gamma])
    rewards = np.sort((some.new - some.old) / alpha + some.old - gamma * ahead, axis=1)
    best = int(
        (np.diff(rewards, axis=1) <= 1e3 * guesses.tolerance * np.abs(rewards[:, 1:]).clip(1e-3))
        .sum(axis=1)
        .argmax()
    )
    shaped = replace(plain, gamma=float(gamma[best, 0]), alpha=np.full(len(t), alpha[best, 0]))
    reward = np.where(
        inner, (t.new - t.old) / shaped.alpha + t.old - shaped.gamma * future.values[:, 0], np.nan
    )
    by_reward = np.unique(t.reward, return_inverse=True)[1]
    for keys in (
        by_reward,
        by_reward * (t.next_row.max() + 2) + t.next_row,
        t.row * (t.next_row.max() + 2) + t.next_row,
    ):
        yield replace(shaped, reward=shared_by_key(reward, keys), form="with rewards of its own")
