"""What each usual slip would make of a script's steps, with the α and γ that suit it best."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats
from experiments.checking.slips import wrong_formulas, wrong_futures
from experiments.scripts.fitting import LEAST, NEARLY_ALL, Fit, Future, Guesses, constant_fit, grid, spread
from experiments.scripts.transitions import Transitions, of_action

NEEDS = "Q-learning needs the best value of the next state."
ANOTHER_ACTION = (
    "It learns from one next action, and then takes another. SARSA chooses the next action once, before the "
    "update, and keeps it for the next step."
)


class Slip(NamedTuple):
    meant: Fit  # the right rule, with the same α and γ
    values: Floats
    kind: str
    hint: str


@dataclass(frozen=True)
class Slips:
    t: Transitions
    inner: Array  # the telling updates within episodes
    ends: Array  # and at true endings
    q_learning: Future
    sarsa: Future
    guesses: Guesses

    def formulas(self) -> Iterator[Slip]:
        t, (alpha, gamma) = self.t, grid(self.guesses)
        for future in self.q_learning, self.sarsa:
            ahead = np.where(t.terminated, 0.0, future.values[:, 0])
            within, at_ends = (self._hits(ahead, chosen, alpha, gamma) for chosen in (self.inner, self.ends))
            for index, (hits, ending_hits) in enumerate(zip(within, at_ends, strict=True)):
                # Where rewards are rare, only the product of α and γ may show. The endings tell them apart.
                best = np.lexsort((gamma[:, 0], ending_hits, hits))[-1]
                if hits[best] >= NEARLY_ALL:
                    fit = Fit(future, float(gamma[best, 0]), np.full(len(t), alpha[best, 0]), t.reward)
                    values, hint = list(wrong_formulas(t.old, t.reward, ahead, fit.alpha, fit.gamma))[index]
                    yield Slip(fit, values, "formula", hint)

    def _hits(self, ahead: Floats, chosen: Array, alpha: Floats, gamma: Floats) -> list[Floats]:
        """For each formula, the share of a sample that it gives with each pair of α and γ."""
        places = spread(chosen)
        some = self.t[places]
        formulas = wrong_formulas(some.old, some.reward, ahead[places], alpha, gamma)
        return [self.guesses.gives(some, values).sum(axis=1) / max(1, len(some)) for values, _ in formulas]

    def _fit(self, futures: Floats) -> Fit:
        return constant_fit(self.t, self.inner, Future("", "", futures), self.guesses)

    def futures(self, may_minimise: bool) -> Iterator[Slip]:
        t = self.t
        used = wrong_futures(t.here, t.ahead, of_action(t.ahead, t.action))
        if may_minimise:  # its rewards may be costs
            del used["the lowest next value"]
        for name, values in used.items():
            fit = self._fit(values[:, None])
            yield Slip(
                replace(fit, future=self.q_learning), fit.expected(t), "future", f"It uses {name}. {NEEDS}"
            )
        if self.guesses.gamma != 0:
            fit = self._fit(np.zeros((len(t), 1)))
            meant = replace(fit, future=self.q_learning, gamma=self.guesses.gamma or 1.0)
            yield Slip(meant, fit.expected(t), "future", f"The target has no future in it. {NEEDS}")
        fit = self._fit(np.column_stack([self.q_learning.values, t.ahead]))
        if self._is_drawn(fit):
            yield Slip(replace(fit, future=self.sarsa), fit.expected(t), "another action", ANOTHER_ACTION)

    def _is_drawn(self, fit: Fit) -> bool:
        """Whether the action that it learns from is not simply the best, or the worst, of some legal ones."""
        t, target = self.t, self.t.reward[:, None] + fit.gamma * self.t.ahead
        values = t.old[:, None] + fit.alpha[:, None] * (target - t.old[:, None])
        matches = self.guesses.gives(t, values.T).T
        clear = self.inner & (matches.sum(axis=1) == 1)
        rows, used, ahead = t.next_row[clear], matches[clear].argmax(axis=1), t.ahead[clear]
        legal = np.zeros((rows.max(initial=0) + 1, ahead.shape[1]), bool)
        legal[rows, used] = True
        lead = np.where(legal[rows], ahead - of_action(ahead, used)[:, None], 0.0)
        return bool(min((lead > 0).any(axis=1).sum(), (lead < 0).any(axis=1).sum()) >= LEAST)
