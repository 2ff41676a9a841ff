"""Recognises the rules that change other cells than the step's own. It names them, and accuses none."""

from dataclasses import replace

import numpy as np

from engine.arrays import Array, Floats, Ints
from experiments.scripts.fitting import (
    LEAST,
    NEARLY_ALL,
    Guesses,
    constant_fit,
    futures_of,
    grid,
    occurrence,
    spread,
)
from experiments.scripts.one_step import Verdict
from experiments.scripts.transitions import TableHistory, Transitions, of_action

LONGEST = 64  # n, of n-step SARSA
MOST_STEPS = 20_000


class MultiStep:
    def __init__(self, t: Transitions, history: TableHistory, guesses: Guesses) -> None:
        self.t, self.history, self.guesses = t, history, guesses
        self.cell = np.where(t.row >= 0, t.row * t.here.shape[1] + t.action, -1)
        self.in_episode = t.episode * history.first.size + self.cell
        self.exact = history.flags == 0

    def judge(self) -> Verdict | None:
        return self._monte_carlo() or self._n_step() or self._traces_or_planning()

    def _step_of(self, keys: Ints, wanted: Ints) -> Ints:
        """The first step with each wanted key; -1 if there is none."""
        known, first = np.unique(keys, return_index=True)
        places = np.searchsorted(known, wanted).clip(0, len(known) - 1)
        return np.where(known[places] == wanted, first[places], -1)

    def _returns(self, gamma: float, count: int) -> Floats:
        returns, total = np.zeros(count), 0.0
        for at, reward, goes_on in zip(
            range(count)[::-1],
            self.t.reward[:count][::-1].tolist(),
            self.t.goes_on[:count][::-1].tolist(),
            strict=True,
        ):
            returns[at] = total = reward + gamma * total * goes_on
        return returns

    def _monte_carlo(self) -> Verdict | None:
        t, h, guesses = self.t, self.history, self.guesses
        if not len(h.at) or t.goes_on[h.at].mean() > 1 - NEARLY_ALL:
            return None
        visit = self._step_of(self.in_episode, t.episode[h.at] * h.first.size + h.cell)
        once = np.bincount(self._step_of(self.in_episode, self.in_episode), minlength=len(t))[visit] == 1
        chosen = (visit >= 0) & once & self.exact & t.terminated[h.at] & (h.at < h.at[0] + MOST_STEPS)
        if (chosen & t.goes_on[visit]).sum() < LEAST:
            return None
        old, new = h.old[chosen], h.new[chosen]
        first_visits = np.where(occurrence(self.in_episode) == 0, self.cell, -1)
        averages = {"first": occurrence(first_visits), "every": occurrence(self.cell)}
        for gamma in guesses.shares.tolist():
            error = self._returns(gamma, int(h.at[chosen].max()) + 1)[visit[chosen]] - old
            for alpha in *guesses.shares.tolist(), *(1 / (n[visit[chosen]] + 1) for n in averages.values()):
                if guesses.close(new, old + alpha * error, old).all():
                    constant = isinstance(alpha, float)
                    form = "" if constant else "averaged"
                    return Verdict(
                        ["monte-carlo"], None, alpha if constant else None, gamma, form, len(new), True
                    )
        return None

    def _n_step(self) -> Verdict | None:
        """Also one-step rules that learn a step late. The first change of an episode gives the lag away."""
        t, h, guesses = self.t, self.history, self.guesses
        single = (t.changes[h.at] == 1) & t.goes_on[h.at] & self.exact
        if single.sum() < 10 * LEAST:
            return None
        at, age = h.at[single], np.arange(len(t)) - np.searchsorted(t.episode, t.episode)
        lags = [
            ((age[at] >= lag) & (t.action[at - lag] == h.action[single])).mean()
            for lag in range(1, min(LONGEST, len(t)))
        ]
        if max(lags) < NEARLY_ALL:
            return None
        lag = int(np.argmax(lags)) + 1
        # The cell that changes names the state of `lag` steps before, however the script bins its states.
        rows = np.full(len(t), -1)
        rows[at - lag] = h.row[single]
        next_rows = np.where(t.seen_next_row == t.next_row, t.next_row, -1)
        next_rows = np.where(next_rows >= 0, next_rows, np.roll(rows, -1))
        future = of_action(h.before(next_rows), t.next_action)[at]
        chosen = spread(np.isfinite(future) & (age[at] >= lag))
        rewards = t.reward[at[chosen, None] + np.arange(-lag, 1)]
        old, new, (alpha, gamma) = h.old[single][chosen], h.new[single][chosen], grid(guesses)
        target = gamma ** np.arange(lag + 1) @ rewards.T + gamma ** (lag + 1) * future[chosen]
        fits = guesses.close(new, old + alpha * (target - old), old).all(axis=1)
        if (future[chosen] != 0).sum() < LEAST or not fits.any():
            return None
        best = int(fits.argmax())
        return Verdict(
            ["n-step-sarsa"],
            None,
            float(alpha[best, 0]),
            float(gamma[best, 0]),
            f"n = {lag + 1}",
            len(chosen),
            True,
        )

    def _traces_or_planning(self) -> Verdict | None:
        """Both give the step's own cell a one-step update, at least when it is new to the episode."""
        t, h, guesses = self.t, self.history, self.guesses
        fresh = occurrence(self.in_episode) == 0
        inner = fresh & t.exact & t.goes_on & guesses.telling(t) & np.isfinite(t.ahead).all(axis=1)
        if (inner & (t.changes > 1) & t.ahead.any(axis=1)).sum() < 4 * LEAST:
            return None
        fits = [constant_fit(t, inner, future, guesses) for future in list(futures_of(t, guesses))[:2]]
        shares = [
            float(guesses.gives(t, fit.expected(t))[inner & t.ahead.any(axis=1)].mean()) for fit in fits
        ]
        fit = fits[int(np.argmax(shares))]
        if not fit.shows_future(t, inner, guesses):
            return Verdict(too_soon=True)
        found = Verdict([], None, float(fit.alpha[0]), fit.gamma, checked=int(max(shares) * inner.sum()))
        earlier = self._step_of(self.in_episode, t.episode[h.at] * h.first.size + h.cell)
        if max(shares) >= NEARLY_ALL and ((earlier >= 0) & (earlier <= h.at))[self.exact].all():
            decay = self._decays(inner, fresh) / fit.gamma
            if len(decay) >= LEAST and np.isclose(decay, np.median(decay), 1e-3).mean() >= NEARLY_ALL:
                named = zip(("q-lambda", "sarsa-lambda"), shares, strict=True)
                rules = [rule for rule, share in named if share == max(shares)]
                return replace(
                    found, rules=rules, form=f"λ = {np.median(decay):.4g}", complete=max(shares) == 1
                )
        seen = self._step_of(self.cell, h.cell)
        if shares[0] > 0.3 and ((seen >= 0) & (seen <= h.at))[self.exact].all() and (earlier < 0).any():
            return replace(found, rules=["dyna-q"]) if fit is fits[0] else None
        return None

    def _decays(self, inner: Array, fresh: Array) -> Floats:
        """Where a step's cell and the one before are both new to the episode, their changes differ by γλ."""
        t, h = self.t, self.history
        chosen = inner[h.at] & (h.at > 0) & (fresh & t.goes_on)[h.at - 1] & (h.cell == self.cell[h.at - 1])
        return (h.new - h.old)[chosen] / (t.new - t.old)[h.at[chosen]]
