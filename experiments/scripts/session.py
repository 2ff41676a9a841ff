"""Runs a script in a process of its own, a few steps at a time, and fills its recording."""

import math
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from engine.tasks.job import Job
from engine.user_code.child import script_buffer
from engine.user_code.child.messages import RESULT, call_of, encode
from engine.user_code.child.script_buffer import CHANGES, SEEN, STEPS, StepBuffer
from engine.user_code.console import KEPT
from engine.user_code.errors import UserCodeError, place_of
from engine.user_code.process import Setup, UserProcess
from experiments.scripts.recording import NumbersUsed, Outcome, Recording, ScriptEnv, ScriptNote, ScriptTable
from experiments.scripts.source import read_script

PATIENCE = 20.0  # seconds that a script may spend between two steps
STARTING = 60.0  # and before its first, on imports
MOST_STEPS, MOST_BYTES = 20_000_000, 1_800_000_000  # of a recording
FAR = 2 * script_buffer.MOST_STEPS  # steps, which two calls cannot overrun
SLICE = 0.05  # seconds
MOST_SAMPLES = 2000  # of a numeric variable
_ESCAPES = re.compile(r"\x1b(\[[0-9;?]*[A-Za-z]|c)")


@dataclass(frozen=True)
class Launch:
    """How to run a script."""

    path: Path
    arguments: Sequence[str] = ()
    python: str | None = None  # if not tdlab's own
    folder: Path | None = None  # to work in, if not the script's
    seed: int | None = None  # for every generator that the script does not seed itself
    patience: float | None = None  # seconds without a step, after which it is taken to hang


class ScriptSession:
    """Nothing runs before the first `advance`. Trouble ends up in the recording, and is not raised."""

    def __init__(self, launch: Launch, echo: Callable[[str], None] | None = None) -> None:
        """`echo` is given what the script prints."""
        self.launch, self._echo, path = launch, echo, launch.path.absolute()
        self.recording = Recording(path, {str(path): read_script(path)})
        self._process = UserProcess(Setup("script", str(path.parent), script_buffer.SIZE, launch.python))
        self._process.sources = self.recording.sources
        self._buffer = StepBuffer(self._process.memory)
        self._started, self._exit_place = False, ""
        self.seconds = 0.0  # since its first step, while it was wanted to go on
        self._changes: list[Any] = []
        self._ahead: Job[Any] | None = None
        self._callbacks: dict[str, Callable[..., Any]] = {
            "write": self._write,
            "read_line": lambda: "\n",
            "may_debug": lambda place: False,
            "note": lambda *note: self.recording.notes.append(ScriptNote(*note)),
            "note_exit": self._note_exit,
            "add_env": lambda facts: self.recording.envs.append(ScriptEnv(**facts)),
            "add_table": self._add_table,
            "add_file": self.recording.files.append,
            "add_source": self.recording.sources.__setitem__,
            "add_news": self._add_news,
            "take_changes": self._take_changes,
        }

    @property
    def is_running(self) -> bool:
        return self.recording.outcome == "running"

    def advance(self, steps: int, seconds: float = SLICE, episodes: int = MOST_STEPS) -> None:
        """By at most so many steps and episodes, in about so long. The first call stops before step 0.

        When many more are wanted, the script goes straight on, and the next call takes in what it did.
        """
        if not self.is_running:
            return
        launch, recording = self.launch, self.recording
        if self._started:
            message, patience = (
                RESULT + encode((min(steps, MOST_STEPS - len(recording)), episodes, seconds)),
                PATIENCE,
            )
        else:
            where = str(launch.folder or recording.path.parent)
            given = str(recording.path), recording.source, list(launch.arguments), where, launch.seed
            message, patience, self._started = call_of("run", *given), STARTING, True
        began = time.perf_counter() if recording.upcoming else math.inf
        try:
            news = self._ahead.result() if self._ahead else self._request(message, patience)
        except UserCodeError as error:
            self._fail(error)
        except BaseException:
            self._end("stopped")
            raise
        else:
            if news is None:
                self._end("finished", 2.0)  # time to write its own files out
            else:
                self._add_news(news)
                self._take_steps()
                self._keep_within_limits()
                self._ahead = None
                if self.is_running and patience == PATIENCE and steps > FAR and episodes > 1:
                    self._ahead = Job(lambda _: self._request(message, PATIENCE), "script")
        self.seconds += max(0.0, time.perf_counter() - began)

    def _request(self, message: bytes, patience: float) -> Any:
        return self._process.request(message, self.launch.patience or patience, self._callbacks)

    def _keep_within_limits(self) -> None:
        recording = self.recording
        size = sum(
            len(each) * each.dtype.itemsize for each in (recording.steps, recording.changes, recording.seen)
        )
        if len(recording) >= MOST_STEPS or size >= MOST_BYTES:
            last = recording.steps[-1:][0]
            place = place_of(
                [(recording.files[last["file"]], int(last["line"]))],
                self._process.setup.folder,
                recording.sources,
            )
            full = f"{len(recording):,} steps, which is all that a recording holds"
            recording.error = f"{place}It is still running after {full}. Does a loop never end?"
            self._end("hung")

    def stop(self) -> None:
        if self.is_running:
            self._end("stopped")

    def _end(self, outcome: Outcome, grace: float = 0.0) -> None:
        self._process.end(grace)
        if self._ahead:
            self._ahead.wait()
        self._take_steps()
        self.recording.outcome = outcome

    def _fail(self, error: UserCodeError) -> None:
        text, name = str(error), self.recording.path.name
        text = re.sub(r"^(\S+\.(py|ipynb): )+", self._exit_place or f"{name}: ", text)
        if "ModuleNotFoundError" in error.kinds or "DependencyNotInstalled" in error.kinds:
            where = self.launch.python or "tdlab's own Python"
            text += (
                f"\nIt ran in {where}. To run it in a Python that has your packages, use "
                "File ▸ Python for Scripts, or --python PATH."
            )
        elif self.launch.python and not error.kinds and not self.recording.envs and "ended its" in text:
            text += f" {self.launch.python} must be Python 3.8 or later, with numpy."
        self.recording.error, self.recording.error_kinds = text, tuple(error.kinds)
        self._end("raised" if error.kinds else "died" if "ended its process" in text else "hung", 0.5)

    def _note_exit(self, file: str, line: int) -> None:
        self._exit_place = place_of([(file, line)], self._process.setup.folder, self.recording.sources)

    def _write(self, stream_name: str, text: str) -> None:
        text = _ESCAPES.sub("", text)
        self.recording.printed = (self.recording.printed + text)[-KEPT:]
        if self._echo:
            self._echo(text)

    def _add_table(self, facts: dict[str, Any]) -> None:
        self.recording.tables.append(ScriptTable(**facts, rows=len(facts["start"])))

    def _add_news(self, news: dict[str, Any]) -> None:
        recording = self.recording
        recording.upcoming = news.get("upcoming")
        for number, keys in news["keys"]:
            table = recording.tables[number]
            table.keys += keys
            table.rows = max(table.rows, len(table.keys))
        recording.uses += [NumbersUsed(*use) for use in news["uses"]]
        for step, name, value in news["numbers"]:
            samples = recording.numbers.setdefault(name, [])
            samples.append((step, value))
            if len(samples) > MOST_SAMPLES:
                del samples[1:-1:2]

    def _take_changes(self) -> None:
        self._changes.append(self._buffer.take(CHANGES))

    def _take_steps(self) -> None:
        recording, steps = self.recording, self._buffer.take(STEPS)
        self._take_changes()
        changes, self._changes = np.concatenate(self._changes), []
        taken = np.append(steps["action"], -1).take(changes["step"].astype(int) - len(recording), mode="clip")
        for number in np.unique(changes["table"]).tolist():
            table, own = recording.tables[number], changes["table"] == number
            table.rows = max(table.rows, int(changes["row"][own].max()) + 1)
            table.changes += int(own.sum())
            table.fractions += int((own & (changes["new"] != np.round(changes["new"]))).sum())
            table.on_action += int((own & (changes["action"] == taken)).sum())
        recording.seen.append(self._buffer.take(SEEN))
        recording.changes.append(changes)
        recording.steps.append(steps)  # last, since another thread goes by its length


def record(launch: Launch, steps: int, seconds: float = math.inf) -> Recording:
    """Run a script until it ends, has taken so many steps, or has had so long. See `Recording.outcome`."""
    session, deadline = ScriptSession(launch), time.monotonic() + seconds
    try:
        while session.is_running and len(session.recording) < steps and time.monotonic() < deadline:
            session.advance(steps - len(session.recording))
    finally:
        session.stop()
    return session.recording
