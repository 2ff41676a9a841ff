"""Marks a class: checks each file apart, in a scratch folder and under a time limit, several at a time."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from engine.errors import InputError
from engine.tasks.job import Job
from engine.tasks.progress import Cancelled, ProgressCallback
from engine.user_code.console import console
from experiments.checking.check import Checked, check_code
from experiments.checking.trial import SHAPE
from experiments.files.access import read_text
from experiments.marking.script_check import check_script, is_script
from experiments.marking.submissions import Submission, scratch_copy
from experiments.user_agents.agent_code import AgentCode
from experiments.wording import plural

SECONDS = 20.0  # for one file
VERDICTS = {True: "passed", False: "failed", None: "not judged"}


class Rubric(NamedTuple):
    algorithm: str | None = None  # any that tdlab knows
    python: str | None = None  # for scripts, if not tdlab's own
    seconds: float = SECONDS


def _check_agent(file: Path, rubric: Rubric, progress: ProgressCallback) -> Checked:
    code = AgentCode(str(file), read_text(file), SHAPE)

    def in_time(share: float | None = None, /) -> None:
        progress()
        if monotonic() > deadline:
            raise InputError(f"It is too slow: the check's steps took over {rubric.seconds:g} seconds.")

    try:
        code.process.call("work_in", str(file.parent))
        deadline = monotonic() + rubric.seconds  # starting Python is not the student's time
        return check_code(code, rubric.algorithm, in_time)
    finally:
        code.process.end()


def check_apart(submission: Submission, rubric: Rubric, progress: ProgressCallback) -> Checked:
    if submission.problem:
        return Checked(None, 0, hint=submission.problem)
    try:
        with scratch_copy(submission.path) as file, console.muted():
            if is_script(file):
                return check_script(file, *rubric, progress)
            return _check_agent(file, rubric, progress)
    except Cancelled:
        raise
    except InputError as error:
        return Checked(None, 0, hint=str(error))
    except Exception as error:  # whatever a file does to the check, it costs one row
        return Checked(None, 0, hint=f"tdlab failed on this file: {type(error).__name__}: {error}")


def remark(result: Checked) -> str:
    """All that there is to say beside the verdict and the step, on one line."""
    numbers = "" if result.got is None else f"Expected {result.expected:.6g}, got {result.got:.6g}."
    summary = result.summary[:1].upper() + result.summary[1:] if result.passed else ""
    return " ".join(" ".join([summary, result.hint, numbers, *result.notes]).split())


class Marking:
    """It starts at once. `results` fills as the files are done."""

    def __init__(self, files: Sequence[Submission], rubric: Rubric, workers: int) -> None:
        self.files, self.rubric = files, rubric
        self.results: list[Checked | None] = [None] * len(files)
        self._waiting = deque(range(len(files)))
        self._jobs = [Job(self._work, "marking") for _ in range(min(workers, len(files)))]

    def _work(self, progress: ProgressCallback) -> None:
        with suppress(IndexError):
            while True:
                progress()
                place = self._waiting.popleft()
                self.results[place] = check_apart(self.files[place], self.rubric, progress)

    @property
    def marked(self) -> list[tuple[str, Checked]]:
        """The names and results of those that are done."""
        return [(file.name, result) for file, result in zip(self.files, self.results, strict=True) if result]

    @property
    def tally(self) -> str:
        verdicts = [result.passed for _, result in self.marked]
        counts = ", ".join(f"{verdicts.count(key):,} {word}" for key, word in VERDICTS.items())
        share = f"{len(verdicts):,} of " * (len(verdicts) < len(self.files))
        return f"{share}{plural(len(self.files), 'file')}: {counts}."

    def wait(self, seconds: float | None = None) -> bool:
        """True once it has ended."""
        return all(job.wait(seconds) for job in self._jobs)

    def cancel(self) -> None:
        for job in self._jobs:
            job.cancel()
