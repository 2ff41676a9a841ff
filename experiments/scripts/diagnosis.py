"""Names the rule that a script follows, with its α and γ, or finds where it goes wrong.

    diagnosis = diagnose(recording)            any time, also while the recording grows; it may take a second
    diagnosis.summary                          one sentence: the rule, or why it cannot be told
    diagnosis.findings                         a wrong update first, if there is one, and then notes
    terms_of(recording, diagnosis, step, q)    the numbers of one step's update

It reads at most the first MOST_STEPS after the table's first change, and says so in `steps`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from agents.registry import ALGORITHMS
from engine.arrays import Floats, Ints
from engine.tasks.progress import ProgressCallback, ignore_progress
from engine.user_code.child.return_uses import GAMMA
from experiments.scripts import stalls
from experiments.scripts.findings import Finding, Place, differing, shown
from experiments.scripts.fitting import MOST_GUESSES, Guesses, expectations, futures_of
from experiments.scripts.multi_step import MultiStep
from experiments.scripts.one_step import OneStep, Verdict
from experiments.scripts.recording import REPLACED, Recording
from experiments.scripts.returns import judge_returns
from experiments.scripts.script_text import ScriptText
from experiments.scripts.transitions import Transitions, history_of, read_transitions

__all__ = ["Diagnosis", "Finding", "Terms", "diagnose", "terms_of"]

MOST_STEPS, MOST_CHANGES, MOST_VALUES = 50_000, 1_000_000, 1_500_000  # the last: steps × actions
_NAMES = {
    "α": re.compile(r"alpha|α|lr|learning_?rate\w*|step_?size", re.I),
    "γ": GAMMA,
}


@dataclass(frozen=True)
class Diagnosis:
    summary: str
    steps: int = 0  # that were read
    table: int | None = None  # indexes `Recording.tables`
    rule: str | None = None  # an algorithm's name; None if it fits none, or several
    alpha: float | None = None  # None if unknown, or if it varies
    gamma: float | None = None
    form: str = ""  # such as "n = 3", or "α changes with the visits"
    passed: bool | None = None  # False only for a wrong update; None where tdlab cannot tell
    findings: tuple[Finding, ...] = ()
    fitting: tuple[str, ...] = ()  # each rule that fits so far
    checked: int = 0  # updates that bear them out; with no rule fitting, returns
    by_observation: bool = False  # whether the table's rows are the observations themselves


class Terms(NamedTuple):
    """new = old + α (reward + γ future − old)."""

    row: int
    action: int
    old: float
    new: float
    alpha: float
    reward: float
    gamma: float
    future: float  # 0 if none was counted
    next_row: int  # -1 if none was counted, or if it is not known
    next_action: int  # whose value the future is; -1 if it is not one action's

    @property
    def target(self) -> float:
        return self.reward + self.gamma * self.future


def _named_values(recording: Recording, symbol: str) -> dict[str, float]:
    """The script's constants that are named like α or γ."""
    return {
        name: samples[0][1]
        for name, samples in list(recording.numbers.items())
        if len(samples) == 1 and _NAMES[symbol].fullmatch(name.rpartition(".")[2]) and 0 <= samples[0][1] <= 1
    }


def _constants(recording: Recording, text: ScriptText) -> list[float]:
    return [
        samples[0][1] for samples in list(recording.numbers.values()) if len(samples) == 1
    ] + text.numbers()


def _guesses(recording: Recording, text: ScriptText, table: int) -> Guesses:
    alphas, gammas = (list(_named_values(recording, symbol).values()) for symbol in "αγ")
    numbers = [1.0, *gammas, *alphas, *_constants(recording, text)]
    shares = list(dict.fromkeys(number for number in numbers if 1e-6 < number <= 1))[:MOST_GUESSES]
    amounts = list(dict.fromkeys([0.0, *map(abs, numbers)]))[:60]
    tolerance = {"float32": 1e-6, "float16": 1e-2}.get(recording.tables[table].dtype, 1e-10)
    return Guesses(
        np.array(shares), np.array(amounts), tolerance, *(next(iter(each), None) for each in (alphas, gammas))
    )


def _stretch(recording: Recording, table: int) -> int:
    """How many steps to read. A table that is replaced begins another run, perhaps by another rule."""
    count, changes = len(recording), recording.changes[:MOST_CHANGES]
    own = changes[changes["table"] == table]
    ends = [count, MOST_VALUES // recording.tables[table].actions]
    ends += [int(own["step"][0]) + MOST_STEPS] if len(own) else []
    ends += [int(changes["step"][-1])] if len(changes) == MOST_CHANGES else []
    ends += [int(step) for step in own["step"][(own["flags"] & REPLACED != 0) & (own["step"] > 1000)][:1]]
    return max(1, min(ends))


def _twin(recording: Recording, table: int, t: Transitions) -> tuple[Floats, Ints] | None:
    """Double Q's other table: its values ahead, and the next rows, which its changes name too."""
    own = recording.tables[table]
    for number, other in enumerate(recording.tables):
        alike = (other.shape, other.keys, other.actions) == (own.shape, own.keys, own.actions)
        if number != table and alike and other.fractions:
            history = history_of(recording, number, 0, len(t), other.first_values())
            rows = np.full(len(t), -1)
            rows[history.at] = history.row
            if ((rows >= 0) & (t.changes > 0)).sum() <= 0.01 * len(history.at):
                next_row = np.where((t.next_row < 0) & t.goes_on, np.roll(rows, -1), t.next_row)
                return history.before(next_row), next_row
    return None


def _unlike_variables(recording: Recording, verdict: Verdict, t: Transitions) -> Iterator[Finding]:
    """A rule with α and γ swapped, or with one left out, is still that rule, but not as it was meant."""
    fitted = {"α": verdict.alpha, "γ": verdict.gamma}
    named = {symbol: _named_values(recording, symbol) for symbol in fitted}
    off = {
        symbol: next(iter(named[symbol].items()))
        for symbol, value in fitted.items()
        if value is not None and named[symbol] and not np.isclose(list(named[symbol].values()), value).any()
    }
    if off and verdict.rules:
        swapped = len(off) == 2 and np.isclose(off["α"][1], verdict.gamma or 0)
        said = " ".join(
            f"{name} is {shown(value)}, but the updates use {symbol} = {shown(fitted[symbol] or 0)}."
            for symbol, (name, value) in off.items()
        )
        words = said + (" They are swapped." if swapped else " Is it missing from the update, or misplaced?")
        yield Finding("unused", words, int(t.step[(t.changes > 0).argmax()]) + 1, hint=words)


def _other_rule(verdict: Verdict, wanted: str, t: Transitions, guesses: Guesses) -> Finding:
    hint = f"Its updates are right for {_title(verdict.rules[0])}, and not for {_title(wanted)}."
    future = next((future for future in futures_of(t, guesses) if future.rule == wanted), None)
    if verdict.fit and future:
        expected = replace(verdict.fit, future=future).expected(t)
        differs = (
            t.learning & t.goes_on & guesses.gives(t, verdict.fit.expected(t)) & ~guesses.gives(t, expected)
        )
        for at in np.flatnonzero(differs & ~np.isnan(expected))[:1]:
            return differing("another rule", t.step[at], expected[at], t.new[at], hint)
    return Finding("another rule", hint, int(t.step[(t.changes > 0).argmax()]) + 1, wrong=True, hint=hint)


def _title(rule: str) -> str:
    return ALGORITHMS[rule].title


def _summary(verdict: Verdict, name: str, has_evidence: bool, wrong: Finding | None) -> str:
    if not verdict.rules:
        if wrong:
            return f"Its update at step {wrong.step:,} is wrong."
        if has_evidence and not verdict.too_soon:
            return f"tdlab cannot tell which rule changes {name}. It may be right in a way of its own."
        return f"tdlab cannot tell the rule yet: its table, {name}, has changed too little."
    numbers = [
        f"{symbol} = {shown(value)}"
        for symbol, value in (("α", verdict.alpha), ("γ", verdict.gamma))
        if value
    ]
    details = ", ".join([*numbers, *filter(None, [verdict.form])])
    rules = " or ".join(map(_title, verdict.rules))
    if len(verdict.rules) > 1:
        return f"It follows {rules} ({details}). tdlab cannot tell which yet, since so far they agree."
    if wrong and wrong.kind != "another rule":
        return f"It follows {rules} ({details}), but its update at step {wrong.step:,} is wrong."
    if not verdict.complete:
        return f"It looks like {rules} ({details}), but tdlab cannot tell whether every update is right."
    return f"It follows {rules} ({details})."


def _placed(recording: Recording, finding: Finding, update: Place | None) -> Finding:
    """On the line of the update, or else on that of its step."""
    if finding.line is not None or finding.step is None:
        return finding
    step = recording.steps[finding.step - 1 : finding.step][0]
    own = Place(recording.files[step["file"]], int(step["line"]))
    file, line = (
        own
        if update is None or finding.kind in ("ties", "option", "epsilon stuck", "epsilon reset")
        else update
    )
    return replace(finding, file=file, line=line)


def diagnose(
    recording: Recording,
    table: int | None = None,
    algorithm: str | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Diagnosis:
    """`table` defaults to the likeliest. With an `algorithm`, following another rule is wrong too."""
    if not len(recording):
        return Diagnosis("It has taken no step in an environment.")
    table, text = recording.likeliest_table() if table is None else table, ScriptText(recording.sources)
    with np.errstate(all="ignore"):  # unknown values are NaN, and a wrong rule may overflow
        if table is None:
            stop = min(len(recording), 10 * MOST_STEPS)
            notes = *stalls.idle_options(recording, text), *stalls.exploration(recording, text, None, stop)
            summary = "tdlab found no table of action values, so it cannot tell the rule."
            found = Diagnosis(summary, stop, findings=tuple(_placed(recording, note, None) for note in notes))
        else:
            found = _diagnose_table(recording, table, text, algorithm, progress)
        return (
            found
            if found.passed is not None or found.fitting
            else _by_returns(recording, text, found, algorithm)
        )


def _by_returns(recording: Recording, text: ScriptText, found: Diagnosis, algorithm: str | None) -> Diagnosis:
    """For a script whose rule cannot be told."""
    named = [
        value
        for name, samples in list(recording.numbers.items())
        if GAMMA.fullmatch(name.rpartition(".")[2])
        for _, value in samples[:2]
    ]
    verdict = judge_returns(recording, text, named, _constants(recording, text))
    if verdict is None:
        return found
    if verdict.wrong:
        findings = verdict.wrong, *found.findings
        return replace(found, summary=verdict.summary, gamma=verdict.gamma, passed=False, findings=findings)
    if algorithm or (found.table is not None and recording.tables[found.table].is_named_like_q):
        return replace(found, summary=f"{found.summary} {verdict.summary}")  # there was more to judge
    return replace(found, summary=verdict.summary, gamma=verdict.gamma, passed=True, checked=verdict.checked)


def _diagnose_table(
    recording: Recording, table: int, text: ScriptText, algorithm: str | None, progress: ProgressCallback
) -> Diagnosis:
    stop, facts = _stretch(recording, table), recording.tables[table]
    history = history_of(recording, table, 0, stop, facts.first_values())
    t, by_observation = read_transitions(recording, table, history, 0, stop)
    findings, verdict = list(stalls.idle_options(recording, text)), Verdict()
    if recording.subjects("unfollowed"):
        summary = "It steps several environments in turn, so tdlab cannot tell which step an update is of."
        return Diagnosis(summary, stop, table, findings=tuple(_placed(recording, f, None) for f in findings))
    guesses, judged, twin = _guesses(recording, text, table), t.alone & t.learning, None
    if other := _twin(recording, table, t):
        twin, next_row = other
        t, judged = replace(t, next_row=next_row, ahead=history.before(next_row)), judged & (t.changes > 0)
    one_step = OneStep(t, history, guesses, twin, judged)
    if misplaced := stalls.misplaced_updates(t, facts, text):
        findings.append(misplaced)
    else:
        one_at_a_time = (t.changes[t.exact] > 1).sum() <= 0.02 * (t.changes > 0).sum()
        if one_at_a_time and one_step.has_evidence and not facts.whole:
            verdict = one_step.judge(algorithm, any(env.id is None for env in recording.envs), progress)
        if not verdict.rules and not any(finding.wrong for finding in verdict.findings):
            verdict = MultiStep(t, history, guesses).judge() or verdict
        findings += *verdict.findings, *_unlike_variables(recording, verdict, t), *stalls.unchanged(t, facts)
    if algorithm and verdict.rules and verdict.complete and algorithm not in verdict.rules:
        findings.append(_other_rule(verdict, algorithm, t, guesses))
    findings += *stalls.exploration(recording, text, t, stop), *stalls.ties(t)
    update = text.update_of(facts.name)
    findings = sorted(
        (_placed(recording, each, update) for each in findings), key=lambda f: (not f.wrong, f.step)
    )
    wrong = findings[0] if findings and findings[0].wrong else None
    has_evidence = one_step.has_evidence or int((t.changes > 0).sum()) > 500
    known = bool(verdict.rules or wrong)
    return Diagnosis(
        _summary(verdict, facts.name, has_evidence, wrong),
        stop,
        table,
        verdict.rules[0] if len(verdict.rules) == 1 else None,
        verdict.alpha if known else None,
        verdict.gamma if known else None,
        verdict.form,
        False if wrong else bool(verdict.rules and verdict.complete) or None,
        tuple(findings),
        tuple(verdict.rules),
        verdict.checked,
        by_observation,
    )


def terms_of(recording: Recording, diagnosis: Diagnosis, step: int, q: Floats) -> Terms | None:
    """`step` counts from 0, and `q` is the diagnosed table before it, as [row, action].

    None unless the diagnosed one-step rule gives just this update. Then show only the old and the new value.
    """
    rules = {"q-learning", "sarsa", "expected-sarsa"}.intersection(diagnosis.fitting)
    if diagnosis.table is None or diagnosis.gamma is None or not rules or not 0 <= step < len(recording):
        return None
    stop, gamma = min(step + 2, len(recording)), diagnosis.gamma
    with np.errstate(all="ignore"):
        history = history_of(recording, diagnosis.table, step, stop, q)
        t, _ = read_transitions(recording, diagnosis.table, history, step, stop, diagnosis.by_observation)
        ahead, old, new, reward = t.ahead[0], float(t.old[0]), float(t.new[0]), float(t.reward[0])
        futures: list[tuple[float, int, int]] = []
        if "expected-sarsa" in rules:
            futures += [
                (float(value[0]), int(t.next_row[0]), -1) for value in expectations(t.ahead, t.epsilon)
            ]
        else:
            chosen = (
                [int(t.next_action[0])]
                if rules == {"sarsa"} and t.goes_on[0]
                else np.argsort(-ahead).tolist()
            )
            futures += [(float(ahead[action]), int(t.next_row[0]), action) for action in chosen]
        futures.insert(0 if t.terminated[0] else len(futures), (0.0, -1, -1))
        for future, *cell in futures if t.alone[0] else ():
            error = reward + gamma * future - old
            alpha = diagnosis.alpha or float(np.divide(new - old, error))
            if 0 < alpha <= 1 + 1e-9 and np.isclose(new, old + alpha * error, 1e-6, 1e-6 * abs(old)):
                return Terms(int(t.row[0]), int(t.action[0]), old, new, alpha, reward, gamma, future, *cell)
    return None
