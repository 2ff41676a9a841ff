"""Judges a script's updates at the ends of episodes, once its rule is known from those within them."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats
from experiments.scripts.findings import Finding, differing
from experiments.scripts.fitting import NEARLY_ALL, SAMPLE, Fit, Guesses, nearest
from experiments.scripts.transitions import TableHistory, Transitions

LEAST = 3  # endings that must bear a slip out
PAST_THE_END = "It counts a future past the end. At a true ending, the target is the reward alone."
UNLEARNED = "The last step of an episode gets no update. That step must be learned from too."
TIME_LIMIT = (
    "It takes the time limit for a true ending. Strictly, the future still counts there: leave it out only "
    "when the episode has terminated."
)


class Endings(NamedTuple):
    right: Array  # for each step
    odd: Array  # neither right nor a known slip
    own_reward: bool  # whether the script puts a reward of its own in place of the environment's
    findings: list[Finding]


class _TrueEndings:
    def __init__(
        self, t: Transitions, places: Array, fit: Fit, history: TableHistory, guesses: Guesses
    ) -> None:
        self.t, self.alpha, self.gamma, self.guesses = t[places], fit.alpha[places], fit.gamma, guesses
        self._futures = np.column_stack([fit.future.values[places], self.t.ahead])
        self._held = np.unique(np.concatenate([[0.0], history.first.ravel(), history.new]))
        self._held = self._held[np.isfinite(self._held)]

    def plain(self, reward: Floats) -> Floats:
        return self.t.old + self.alpha * (reward - self.t.old)

    def with_future(self, reward: Floats) -> Array:
        """Where it added γ times a value of the table. The bin after a fall is never seen, so any will do."""
        t = self.t
        implied = (t.new - self.plain(reward)) / (self.alpha * self.gamma)
        around = np.searchsorted(self._held, implied)[:, None] + np.array([-1, 0])
        held = nearest(self._held.take(around, mode="clip"), implied)
        future = np.where(t.next_row < 0, held, nearest(self._futures, implied))
        return self.guesses.gives(t, self.plain(reward + self.gamma * future))

    def explained(self, reward: Floats) -> Array:
        return self.guesses.gives(self.t, self.plain(reward)) | self.with_future(reward)


def _rewards(t: Transitions, places: Array, fit: Fit, history: TableHistory, guesses: Guesses) -> Floats:
    """A script often puts one of its own numbers in place of a last reward, or adds it."""
    rewards = t.reward[places]
    kinds, counts = np.unique(rewards, return_counts=True)
    for given in kinds[np.argsort(-counts)][:5]:
        alike = t.reward[places] == given
        some = _TrueEndings(t, places[alike][:SAMPLE], fit, history, guesses)
        tried = [
            given,
            *(base + sign * amount for base in (0, given) for amount in guesses.amounts for sign in (-1, 1)),
        ]
        if not some.explained(np.full(len(some.t), given)).all():
            rewards[alike] = max(tried, key=lambda reward: some.explained(np.full(len(some.t), reward)).sum())
    return rewards


def judge_endings(
    t: Transitions, judged: Array, fit: Fit, history: TableHistory, guesses: Guesses
) -> Endings:
    right, odd, findings = np.zeros(len(t), bool), np.zeros(len(t), bool), list[Finding]()
    places = np.flatnonzero(judged & t.terminated & np.isfinite(fit.alpha))
    rewards = _rewards(t, places, fit, history, guesses)
    ends = _TrueEndings(t, places, fit, history, guesses)
    expected, e = ends.plain(rewards), ends.t
    right[places] = guesses.gives(e, expected)
    left = ~right[places] & (np.abs(expected - e.new) > 100 * guesses.tolerance * np.abs(e.old))
    counted, skipped = left & ends.with_future(rewards) & (e.changes > 0), left & (e.changes == 0)
    # A value that is found anywhere in the table may be there by chance, but not several different ones.
    is_sure = (counted & (e.next_row >= 0)).any() or len(
        np.unique(np.round((e.new - expected)[counted], 9))
    ) >= LEAST
    always_skipped = skipped.sum() >= LEAST and not e.changes.any()
    for kind, slip, hint, holds in (
        ("past the end", counted, PAST_THE_END, is_sure and counted.sum() >= (NEARLY_ALL - 0.2) * left.sum()),
        ("last step", skipped, UNLEARNED, always_skipped),
    ):
        if holds:
            at = int(slip.argmax())
            findings.append(differing(kind, e.step[at], expected[at], e.new[at], hint))
            left &= ~slip
    odd[places] = left

    cut_off = judged & t.truncated & ~t.terminated & (t.changes > 0)
    bootstrapped = fit.expected(t)
    stopped = cut_off & guesses.gives(t, t.old + fit.alpha * (fit.reward - t.old))
    right |= cut_off & guesses.gives(t, bootstrapped)
    best = t.old + fit.alpha * (fit.reward + fit.gamma * t.ahead.max(axis=1) - t.old)
    if (cut := stopped & ~right & (t.ahead != 0).all(axis=1) & ~np.isnan(best)).any():
        at = int(cut.argmax())
        hoped = best[at] if np.isnan(bootstrapped[at]) else bootstrapped[at]
        findings.append(differing("time limit", t.step[at], hoped, t.new[at], TIME_LIMIT, wrong=False))
    return Endings(right, odd, bool((rewards != e.reward).any()), findings)
