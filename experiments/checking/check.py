"""Feeds a student's agent made-up steps, and finds the first update that an algorithm would not make."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from engine.tasks.progress import ProgressCallback, ignore_progress
from engine.user_code.errors import UserCodeError
from experiments.checking.acting import check_act
from experiments.checking.mistakes import NEEDED, RULES_IN_WORDS, hint_for, known_mistake
from experiments.checking.rules import RULES, Difference, Trial, one_step_table
from experiments.checking.trial import SHAPE, Update, run_trial
from experiments.user_agents.agent_code import AgentCode

CHECKED = tuple(RULES)
CONSISTENT = 0.7  # the share of its wrong updates that one mistake must explain
CANNOT_TELL = "tdlab cannot tell which rule it follows."
NEVER_CHANGED = (
    "q never changed: there was no update at all. tdlab acts on q and scores it, so a table of your own is "
    "not seen. Change q in place: q[step.state, step.action] += …"
)


@dataclass(frozen=True)
class Checked:
    passed: bool | None  # None if nothing could be judged
    steps: int  # up to the first fault
    step: int | None = None  # of the first fault, from 1
    situation: str = ""
    expected: float | None = None
    got: float | None = None
    hint: str = ""
    rule: str | None = None  # the algorithm that all its updates follow
    form: str = ""  # in which they do, such as "n = 3"
    against: str = ""  # the algorithm that gives `expected`
    notes: tuple[str, ...] = ()  # which fail nothing
    summary: str = ""  # of what passed

    def report(self) -> str:
        if self.passed is None:
            lines = ["It could not be checked.", self.hint]
        elif self.passed:
            lines = [f"Passed: {self.summary}"]
        elif self.got is None:
            lines = [f"Fails at step {self.step}." if self.step else "Fails.", self.hint]
        else:
            numbers = f"Expected {self.expected:.6g}, got {self.got:.6g}."
            lines = [f"Differs from {self.against} at step {self.step}.", self.situation, numbers, self.hint]
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])


def _named(algorithm: str, form: str) -> str:
    return f"{algorithm} ({form})" if form else algorithm


def check_agent(
    file: str, source: str, algorithm: str | None, progress: ProgressCallback = ignore_progress
) -> Checked:
    """Without an `algorithm`, any rule that tdlab knows is right."""
    return check_code(AgentCode(file, source, SHAPE), algorithm, progress)


def check_code(code: AgentCode, algorithm: str | None, progress: ProgressCallback) -> Checked:
    trial = list[Update]()
    code.seed = [0]
    try:
        code.load()
        for update in run_trial(code):
            trial.append(update)
            progress()
    except UserCodeError as error:
        return _failure(error, code, len(trial))
    with np.errstate(all="ignore"):  # a wrong rule may overflow
        result = _compare(trial, algorithm or _nearest(trial), code.remembers)
    if algorithm is None and result.hint.startswith(CANNOT_TELL):
        return Checked(None, len(trial), hint=result.hint)
    return _with_act(result, code, progress) if result.passed and code.acts else result


def _nearest(trial: Trial) -> str:
    """The rule that holds longest. Of equals, the simplest from which it differs by a usual mistake."""
    scores = {}
    for name, fit in RULES.items():
        if (wrong := fit(trial).difference) is None:
            return name
        scores[name] = wrong.at, name in NEEDED and _is_one_mistake(trial, trial[wrong.at], name)
    # A richer rule has forms that absorb a one-step rule's slip for a while.
    return max(scores, key=lambda name: (scores[name][1], scores[name][0]))


def _with_act(result: Checked, code: AgentCode, progress: ProgressCallback) -> Checked:
    try:
        fault, note = check_act(code, progress)
    except UserCodeError as error:
        if not error.kinds or {"ImportError", "BdbQuit"} & set(error.kinds):
            return replace(result, passed=None, hint=str(error))
        fault, note = str(error), ""
    if fault:
        return replace(result, passed=False, hint=f"Its updates are right, but act is not.\n{fault}")
    if note:
        return replace(result, notes=(note,))
    return replace(result, summary=f"{result.summary} Its act is ε-greedy.")


def _failure(error: UserCodeError, code: AgentCode, steps: int) -> Checked:
    if not code.is_loaded or not error.kinds or {"ImportError", "BdbQuit"} & set(error.kinds):
        return Checked(None, steps, hint=str(error))
    if re.search(r"\.(observation|next_observation|info)\b", code.source):
        why = "The check's made-up steps have a state's number as the observation, which this may not suit."
        return Checked(None, steps, hint=f"{error}\n{why}")
    return Checked(False, steps + 1, steps + 1, hint=str(error))


def _compare(trial: Trial, algorithm: str, remembers: bool) -> Checked:
    wrong, form, trivial = RULES[algorithm](trial)
    if wrong is None and not trivial:
        summary = (
            f"all {len(trial)} steps match {_named(algorithm, form)}, at true endings and time limits too."
        )
        return Checked(True, len(trial), rule=algorithm, form=form, summary=summary)
    fits = ((name, fit(trial)) for name, fit in RULES.items() if name != algorithm)
    rule, its_form = next(((name, fit.form) for name, fit in fits if fit.difference is None), (None, ""))
    if wrong is None:
        hint = f"It follows plain {rule}, which is {algorithm} only with {form}. Check it with more."
        return Checked(None, len(trial), hint=hint, rule=rule)
    form = its_form
    update, number = trial[wrong.at], wrong.at + 1
    if not any(update.writes for update in trial):
        hint = NEVER_CHANGED
    elif rule:
        hint = f"All its updates are right for {_named(rule, form)}. If you meant that, check it as {rule}."
        if rule in NEEDED and algorithm in NEEDED:
            hint += f" If not: {hint_for(update, algorithm)}"
    elif algorithm not in NEEDED:
        rule_in_words = f"{_clue(trial, wrong, algorithm)}{RULES_IN_WORDS[algorithm]}"
        hint = f"{CANNOT_TELL} If you meant {algorithm}: {rule_in_words}"
    elif not remembers or _is_one_mistake(trial, update, algorithm):
        hint = hint_for(update, algorithm)
    else:  # it may be right in a way of its own, which advice would break
        others = ", ".join(name for name in RULES if name not in NEEDED)
        hint = f"{CANNOT_TELL} If you meant one of these, check it as that: {others}."
    situation = _situation(update, wrong)
    return Checked(False, number, number, situation, wrong.expected, wrong.got, hint, rule, form, algorithm)


def _is_one_mistake(trial: Trial, first: Update, algorithm: str) -> bool:
    """Whether it is a one-step rule, and the mistake that explains its first wrong update explains most."""
    wrong = [update for update in trial if not np.allclose(update.after, one_step_table(algorithm, update))]
    mistakes = Counter(known_mistake(update, algorithm) for update in wrong)
    mistake = known_mistake(first, algorithm)
    return mistake is not None and mistakes[mistake] >= CONSISTENT * len(wrong)


def _clue(trial: Trial, wrong: Difference, algorithm: str) -> str:
    update = trial[wrong.at]
    if (
        algorithm.endswith("lambda")
        and wrong.at
        and trial[wrong.at - 1].is_last
        and wrong.cell != update.cell
    ):
        return "A cell of the episode before has changed: clear the traces when an episode ends, either way. "
    if update.step.truncated and algorithm != "monte-carlo":
        return "This step is at a time limit, where the episode ends but the future still counts. "
    return ""


def _situation(update: Update, wrong: Difference) -> str:
    step, cell = update.step, wrong.cell
    ending = ", a true ending" if step.terminated else ", at the time limit" if step.truncated else ""
    values = ", ".join(f"{value:.6g}" for value in update.before[step.next_state])
    move = f"State {step.state}, action {step.action}, reward {step.reward:g}, next state {step.next_state}"
    table = f"q{list(cell)} = {update.before[cell]:.6g}, q[{step.next_state}] = [{values}]"
    schedules = f"α = {update.alpha:g}, γ = {step.gamma:g}, next action {update.next_action}"
    return f"{move}{ending}.\nBefore: {table}, {schedules}."
