"""Holds a script's updates against the one-step rules, and against the usual slips.

A script may be right in a way that tdlab does not know. So an update is called wrong only where one slip
gives nearly all of them to the last digits. One that merely fits no rule is pointed out, and no more.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from engine.arrays import Array, Floats
from engine.tasks.progress import ProgressCallback
from experiments.checking.slips import wrong_formulas, wrong_futures
from experiments.scripts.endings import judge_endings
from experiments.scripts.findings import Finding, differing
from experiments.scripts.fitting import (
    LEAST,
    NEARLY_ALL,
    Fit,
    Future,
    Guesses,
    constant_fit,
    futures_of,
    grid,
    spread,
    varying_fits,
)
from experiments.scripts.transitions import TableHistory, Transitions, of_action

NEEDS = {
    "q-learning": "the best value of the next state",
    "sarsa": "the value of the action that is really taken next",
}


@dataclass
class Verdict:
    rules: list[str] = field(default_factory=list)  # each that fits; several until the steps tell them apart
    fit: Fit | None = None
    alpha: float | None = None  # None if it varies
    gamma: float | None = None
    form: str = ""
    checked: int = 0  # updates that the rule gave
    complete: bool = False  # whether those are all that could be judged
    findings: list[Finding] = field(default_factory=list)


class OneStep:
    def __init__(
        self, t: Transitions, history: TableHistory, guesses: Guesses, twin: Floats | None, judged: Array
    ) -> None:
        """`judged` marks the steps at which the step's own cell should have had just this update."""
        self.t, self.history, self.guesses, self.judged = t, history, guesses, judged
        self.within = judged & t.goes_on & ~t.truncated & ~np.isnan(t.ahead).any(axis=1)
        self.inner = self.within & guesses.telling(t)
        self.futures = list(futures_of(t, guesses, twin))

    @property
    def has_evidence(self) -> bool:
        """While the values ahead are all 0, any γ and any rule give the same."""
        return bool((self.inner & (self.t.ahead != 0).any(axis=1)).sum() >= LEAST)

    def _share(self, expected: Floats) -> float:
        """Of the telling updates. A fit that leaves most of them open has shown nothing."""
        known = self.inner & ~np.isnan(expected)
        enough = known.sum() >= max(LEAST, self.inner.sum() / 2)
        return float(self.guesses.gives(self.t, expected)[known].mean()) if enough else 0.0

    def _rated(self, fit: Fit) -> tuple[float, Fit]:
        bootstraps = (self.inner & (np.nan_to_num(fit.future.values[:, 0]) != 0)).sum() >= LEAST
        return self._share(fit.expected(self.t)) * bootstraps, fit

    def judge(self, wanted: str | None, may_minimise: bool, progress: ProgressCallback) -> Verdict:
        plain: list[tuple[float, Fit]] = []
        for future in self.futures:
            progress()
            if future.form and any(share == 1 for share, _ in plain):
                break
            plain.append(self._rated(constant_fit(self.t, self.inner, future, self.guesses)))
        share, best = max(plain, key=lambda pair: pair[0])
        if share == 1:
            fits = [fit for share, fit in plain if share == 1]
            fit = next((fit for fit in fits if fit.future.rule == wanted), fits[0])
            return self._verdict(fit, list(dict.fromkeys(fit.future.rule for fit in fits)))
        for fit, got, kind, hint in self._slips(may_minimise):
            progress()
            expected = fit.expected(self.t)
            differs = self.inner & self.guesses.gives(self.t, got) & ~self.guesses.gives(self.t, expected)
            if self._share(got) >= max(share, NEARLY_ALL) and (differs & ~np.isnan(expected)).sum() >= LEAST:
                return self._slip(fit, expected, got, kind, hint)
        for _, fit in plain:
            for varying in (
                ()
                if fit.future.form.startswith("for ε")
                else varying_fits(self.t, self.inner, fit, self.guesses)
            ):
                progress()
                if (rated := self._rated(varying))[0] > max(share, NEARLY_ALL):
                    share, best = rated
                if share == 1:
                    return self._verdict(best, [best.future.rule])
        if share < 0.2:
            return Verdict()
        return self._verdict(best, [best.future.rule] if share >= NEARLY_ALL else [])

    def _slip(self, fit: Fit, expected: Floats, got: Floats, kind: str, hint: str) -> Verdict:
        t, gives = self.t, self.guesses.gives
        # At a true ending a wrong formula shows too, and where rewards are rare it shows there first.
        ends = self.judged & t.terminated
        if kind == "formula":
            expected[ends] = (t.old + fit.alpha * (t.reward - t.old))[ends]
        shows = (self.within & gives(t, got) | ends & (kind == "formula") & (t.changes > 0)) & ~gives(
            t, expected
        )
        at = int((shows & ~np.isnan(expected)).argmax())
        finding = differing(kind, t.step[at], expected[at], t.new[at], hint)
        return Verdict([], fit, float(fit.alpha[0]), fit.gamma, findings=[finding])

    def _slips(self, may_minimise: bool) -> Iterator[tuple[Fit, Floats, str, str]]:
        """The right fit with the slip's α and γ, what the slip gives, its kind and its hint."""
        t, guesses, places = self.t, self.guesses, spread(self.inner)
        some, (alpha, gamma), (q_learning, sarsa) = t[places], grid(guesses), self.futures[:2]
        for future in q_learning, sarsa:
            tried = wrong_formulas(some.old, some.reward, future.values[places, 0], alpha, gamma)
            for index, (values, hint) in enumerate(tried):
                hits = guesses.gives(some, values).mean(axis=1)
                if hits.max() >= NEARLY_ALL:
                    pair = self._likeliest(hits, alpha, gamma, index)
                    got = list(wrong_formulas(t.old, t.reward, future.values[:, 0], *pair))[index][0]
                    yield Fit(future, pair[1], np.full(len(t), pair[0]), t.reward), got, "formula", hint
        used = wrong_futures(t.here, t.ahead, of_action(t.ahead, t.action))
        if may_minimise:  # its rewards may be costs
            del used["the lowest next value"]
        needs = f"Q-learning needs {NEEDS['q-learning']}."
        hints = {f"It uses {name}. {needs}": values for name, values in used.items()}
        hints[f"The target has no future in it. {needs}"] = np.zeros(len(t))
        for hint, values in hints.items():
            fit = constant_fit(t, self.inner, Future("", "", values[:, None]), guesses)
            gamma_meant = fit.gamma if values.any() else guesses.gamma
            yield replace(fit, future=q_learning, gamma=gamma_meant), fit.expected(t), "future", hint
        fit = constant_fit(
            t, self.inner, Future("", "", np.column_stack([q_learning.values, t.ahead])), guesses
        )
        hint = (
            "It learns from one next action, and then takes another. SARSA chooses the next action once, "
            "before the update, and keeps it for the next step."
        )
        lowest = replace(fit, future=Future("", "", t.ahead.min(axis=1, keepdims=True)))
        if self._share(lowest.expected(t)) < NEARLY_ALL:
            yield replace(fit, future=sarsa), fit.expected(t), "another action", hint

    def _likeliest(self, hits: Floats, alpha: Floats, gamma: Floats, index: int) -> tuple[float, float]:
        """Where rewards are rare, only the product of α and γ may show. The endings tell them apart."""
        ends = self.t[spread(self.judged & self.t.terminated & self.guesses.telling(self.t))]
        values: Any = list(wrong_formulas(ends.old, ends.reward, 0.0, alpha, gamma))[index][0]
        best = np.lexsort((gamma[:, 0], self.guesses.gives(ends, values).sum(axis=1), hits))[-1]
        return float(alpha[best, 0]), float(gamma[best, 0])

    def _verdict(self, fit: Fit, rules: list[str]) -> Verdict:
        t, expected = self.t, fit.expected(self.t)
        endings = judge_endings(t, self.judged, fit, self.history, self.guesses) if rules else None
        right = self.within & self.guesses.gives(t, expected)
        # Too small a change is lost in rounding, and in a table of low precision that is most of them.
        slight = np.abs(expected - t.new) <= 100 * self.guesses.tolerance * np.abs(t.old)
        odd = self.within & ~np.isnan(expected) & ~right & ~slight
        findings = list(endings.findings) if endings else []
        if endings:
            right, odd = right | endings.right, odd | endings.odd
            expected = np.where(endings.odd, t.old + fit.alpha * (t.reward - t.old), expected)
        if odd.any():
            at = int(odd.argmax())
            hint = (
                f"{odd.sum():,} of its updates fit no rule that tdlab knows, and this is the first. "
                "That may be a slip, or a reward or a step size of its own."
            )
            findings.append(differing("no rule", t.step[at], expected[at], t.new[at], hint, wrong=False))
        own_reward = "with rewards of its own" * bool(endings and endings.own_reward)
        form = ", ".join(filter(None, dict.fromkeys([fit.future.form, fit.form, own_reward])))
        alpha = None if fit.form.startswith("α") else float(fit.alpha[0])
        return Verdict(
            rules, fit, alpha, fit.gamma, form, int((right & (t.changes > 0)).sum()), not odd.any(), findings
        )
