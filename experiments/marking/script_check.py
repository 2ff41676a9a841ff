"""Checks a script: runs it until its updates have shown enough, and gives the verdict of its diagnosis."""

from pathlib import Path
from time import monotonic

from engine.tasks.progress import ProgressCallback
from experiments.checking.check import Checked
from experiments.scripts.diagnosis import Diagnosis, Finding, diagnose
from experiments.scripts.kinds import kind_of
from experiments.scripts.recording import TERMINATED, Recording
from experiments.scripts.returns import WRONG_RETURNS
from experiments.scripts.session import Launch, ScriptSession
from experiments.wording import plural

LOOKS = 10_000, 30_000, 100_000, 300_000  # steps after which it may have seen enough
ENOUGH_UPDATES, ENOUGH_ENDINGS = 1000, 20
SEED = 0  # so that a file gets the same verdict each time
MISSING = {
    "ImportError",
    "DependencyNotInstalled",
    "FileNotFoundError",
    "SystemExit",
    "EOFError",
    "SyntaxError",
}


def is_script(file: Path) -> bool:
    return kind_of(file) not in (None, "agent")


def _where(recording: Recording, finding: Finding) -> str:
    return f"{Path(finding.file).name or recording.path.name}, line {finding.line}"


def _is_settled(recording: Recording, diagnosis: Diagnosis) -> bool:
    if diagnosis.passed is False or diagnosis.table is None or diagnosis.steps < len(recording):
        return True
    endings = (recording.steps[:]["flags"] & TERMINATED != 0).sum()
    updates = recording.tables[diagnosis.table].changes
    is_open = len(diagnosis.fitting) > 1 and len(recording) == LOOKS[0]
    return updates >= ENOUGH_UPDATES and endings >= ENOUGH_ENDINGS and not is_open


def check_script(
    file: Path, algorithm: str | None, python: str | None, seconds: float, progress: ProgressCallback
) -> Checked:
    session, deadline = (
        ScriptSession(Launch(file, python=python, seed=SEED, patience=seconds)),
        monotonic() + seconds,
    )
    recording = session.recording
    try:
        for steps in LOOKS:
            while session.is_running and len(recording) < steps and monotonic() < deadline:
                progress()
                session.advance(steps - len(recording))
            diagnosis = diagnose(recording, None, algorithm, progress)
            if len(recording) < steps or _is_settled(recording, diagnosis):
                break
    finally:
        session.stop()
    return _checked(recording, diagnosis, algorithm)


def _checked(recording: Recording, diagnosis: Diagnosis, algorithm: str | None) -> Checked:
    steps, rule, form = len(recording), diagnosis.rule, diagnosis.form
    notes = tuple(f"{_where(recording, each)}: {each.text}" for each in diagnosis.findings if not each.wrong)
    if diagnosis.passed is False:
        wrong = diagnosis.findings[0]
        situation, against = f"{_where(recording, wrong)}.", algorithm or rule or "a right update"
        if wrong.kind == WRONG_RETURNS:
            against = "the right return"
        return Checked(
            False,
            steps,
            wrong.step,
            situation,
            wrong.expected,
            wrong.got,
            wrong.hint,
            rule,
            form,
            against,
            notes,
        )
    if recording.error:
        # What it lacks here, or a file that does not load, is no fault that the check has seen.
        is_fault = recording.outcome == "raised" and not MISSING & set(recording.error_kinds)
        passed, step = (False, steps + 1 if steps else None) if is_fault else (None, None)
        return Checked(passed, steps, step, hint=recording.error, rule=rule, form=form, notes=notes)
    if not steps:
        hint = (
            "It trains nothing: it takes no step in an environment. Open the script that uses it. "
            "An agent needs a function learn(q, step)."
        )
        return Checked(None, steps, hint=hint)
    if diagnosis.passed is None:
        return Checked(None, steps, hint=diagnosis.summary, rule=rule, form=form, notes=notes)
    checked = plural(diagnosis.checked, "update" if diagnosis.fitting else "return")
    summary = f"{diagnosis.summary} tdlab checked {checked}."
    return Checked(True, steps, rule=rule, form=form, notes=notes, summary=summary)
