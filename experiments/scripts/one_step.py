"""Holds a script's updates against the one-step rules, and against the usual slips.

A script may be right in a way that tdlab does not know. So an update is called wrong only where one slip
gives nearly all of them to the last digits. One that merely fits no rule is pointed out, and no more.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from engine.arrays import Array, Floats
from engine.tasks.progress import ProgressCallback
from experiments.scripts.endings import judge_endings
from experiments.scripts.findings import Finding, differing
from experiments.scripts.fitting import (
    LEAST,
    NEARLY_ALL,
    Fit,
    Guesses,
    constant_fit,
    futures_of,
    varying_fits,
)
from experiments.scripts.slip_fitting import Slip, Slips
from experiments.scripts.transitions import TableHistory, Transitions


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
    too_soon: bool = False


class OneStep:
    def __init__(
        self, t: Transitions, history: TableHistory, guesses: Guesses, twin: Floats | None, judged: Array
    ) -> None:
        """`judged` marks the steps at which the step's own cell should have had just this update."""
        self.t, self.history, self.guesses, self.judged = t, history, guesses, judged
        self.within = judged & t.goes_on & ~t.truncated & ~np.isnan(t.ahead).any(axis=1)
        self.inner = self.within & guesses.telling(t)
        self.futures = list(futures_of(t, guesses, twin))
        self._ends = judged & t.terminated & guesses.telling(t)
        self._slips = Slips(t, self.inner, self._ends, self.futures[0], self.futures[1], guesses)

    @property
    def has_evidence(self) -> bool:
        """While the values ahead are all 0, any γ and any rule give the same."""
        return bool((self.inner & (self.t.ahead != 0).any(axis=1)).sum() >= LEAST)

    def _share(self, expected: Floats, among: Array) -> float:
        """Of the telling updates. A fit that leaves most of them open has shown nothing."""
        known = among & ~np.isnan(expected)
        enough = known.sum() >= max(LEAST, among.sum() / 2)
        return float(self.guesses.gives(self.t, expected)[known].mean()) if enough else 0.0

    def _rated(self, fit: Fit) -> tuple[float, Fit]:
        bootstraps = fit.shows_future(self.t, self.inner, self.guesses)
        return self._share(fit.expected(self.t), self.inner) * bootstraps, fit

    def judge(self, wanted: str | None, may_minimise: bool, progress: ProgressCallback) -> Verdict:
        plain: list[tuple[float, Fit]] = []
        for future in self.futures:
            progress()
            if future.form and any(share == 1 for share, _ in plain):
                break
            fit = constant_fit(self.t, self.inner, future, self.guesses)
            plain.append(self._rated(fit))
            if len(plain) == 1 and not plain[0][0] and self._share(fit.expected(self.t), self.inner) == 1:
                return Verdict(too_soon=True)  # Q-learning, with every best value ahead still 0
        share, best = max(plain, key=lambda pair: pair[0])
        if share == 1:
            fits = [fit for share, fit in plain if share == 1]
            fit = next((fit for fit in fits if fit.future.rule == wanted), fits[0])
            verdict = self._verdict(fit, list(dict.fromkeys(fit.future.rule for fit in fits)))
            # Where only endings pay, a wrong formula can pass for a right one with a reward of its own.
            if verdict.form or not verdict.complete:
                return self._first_slip(self._slips.formulas(), 1.0, self.inner | self._ends) or verdict
            return verdict
        slips = chain(self._slips.formulas(), self._slips.futures(may_minimise))
        if slipped := self._first_slip(slips, max(share, NEARLY_ALL), self.inner):
            return slipped
        for fit in (fit for _, fit in plain if not fit.future.form.startswith("for ε")):
            for varying in varying_fits(self.t, self.inner, fit, self.guesses):
                progress()
                if (rated := self._rated(varying))[0] > max(share, NEARLY_ALL):
                    share, best = rated
                if share == 1:
                    return self._verdict(best, [best.future.rule])
        if share < 0.2:  # then only the script's own names say what it meant
            alpha, gamma = self.guesses.alpha, self.guesses.gamma
            if alpha is None or gamma is None:
                return Verdict()
            best = Fit(self.futures[0], gamma, np.full(len(self.t), alpha), self.t.reward)
        return self._verdict(best, [best.future.rule] if share >= NEARLY_ALL else [])

    def _first_slip(self, slips: Iterable[Slip], least: float, among: Array) -> Verdict | None:
        """The first that gives at least this share of those updates, where the right rule does not."""
        t, gives = self.t, self.guesses.gives
        for fit, got, kind, hint in slips:
            expected = np.where(t.terminated, t.old + fit.alpha * (t.reward - t.old), fit.expected(t))
            shows = gives(t, got) & ~gives(t, expected) & ~np.isnan(expected)
            if self._share(got, among) >= least and (shows & among).sum() >= LEAST:
                at = int((shows & (self.within | self._ends & (kind == "formula"))).argmax())
                finding = differing(kind, t.step[at], expected[at], t.new[at], hint)
                return Verdict([], fit, float(fit.alpha[0]), fit.gamma, findings=[finding])
        return None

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
