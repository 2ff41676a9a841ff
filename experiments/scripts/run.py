"""A script's recording as a run. Going on beyond what is recorded makes the script itself go on."""

import time
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from engine import limits
from engine.arrays import Ints
from engine.errors import InputError
from engine.loop_runner import NEVER, Engine
from engine.tasks.progress import ProgressCallback, ignore_progress
from experiments.config.env_specs import spec_of
from experiments.config.reading import check
from experiments.config.settings import Parameter
from experiments.runs.branch import SAMPLES, sample_episodes
from experiments.runs.run import Run
from experiments.scripts.diagnosis import Diagnosis, diagnose
from experiments.scripts.findings import Finding
from experiments.scripts.layout import (
    FIRST_ROWS,
    SAMPLE,
    ScriptLayout,
    is_outgrown,
    lay_out,
    planned_episodes,
)
from experiments.scripts.recording import Recording
from experiments.scripts.retelling import retell
from experiments.scripts.session import SLICE, Launch, ScriptSession
from experiments.scripts.stretches import Stretch, Stretches
from experiments.scripts.trainer import TAPE_STEPS, ReplayTrainer, TapeReader

HISTORY_BYTES, CHECKPOINT_BYTES = 48_000_000, 160_000_000
MEASURED = "share"  # in place of ε's symbol: of the actions that were not greedy


def why_nothing_ran(recording: Recording) -> InputError:
    """Of a script that took no step."""
    name = recording.path.name
    advice = "If it only defines an agent, open the script that uses it."
    return InputError(
        recording.error or f"{name} trains nothing: it ended without stepping an environment. {advice}"
    )


def located(finding: Finding) -> str:
    step, line = (
        f"Step {finding.step:,}" if finding.step else "",
        f"{Path(finding.file).name}, line {finding.line}",
    )
    where = ", ".join(filter(None, [step, line if finding.line else ""]))
    return f"{where}: {finding.text}" if where else finding.text


class ScriptRun(Run):
    """It shows one stretch with one table. When it has to be shown otherwise, it is made anew in place."""

    trainer: ReplayTrainer

    def __init__(
        self,
        recording: Recording,
        session: ScriptSession | None = None,
        engine: Engine = "auto",
        wait_for_compile: bool = True,
        stretch: int | None = None,
        table: int | None = None,
    ) -> None:
        """Without a `session`, nothing runs. `stretch` and `table` are the user's choice, if any."""
        self.recording, self.session, self.chosen_table = recording, session, table
        self._options: Any = engine, wait_for_compile
        self.stretches = Stretches(recording)
        if not self.stretches.all:
            raise why_nothing_ran(recording)
        self.stretch = self.stretches.main if stretch is None else self.stretches.all[stretch]
        self.bookmarks: dict[Stretch, dict[int, str]] = {}
        self._laid_out: tuple[object, ...] = ()
        self.diagnosis = Diagnosis("")
        self.diagnosed: object = None  # what that is of, for whoever keeps it up to date
        self._make(self._layout())

    @staticmethod
    def launched(launch: Launch) -> ScriptRun:
        """For the window: the script waits before its first step."""
        session = ScriptSession(launch)
        session.advance(0)
        return ScriptRun(session.recording, session, wait_for_compile=False)

    @property
    def is_live(self) -> bool:
        return self.session is not None and self.session.is_running

    def _table(self) -> int | None:
        if self.chosen_table is not None:
            return self.chosen_table
        return self.recording.likeliest_table(self.stretches.tables_in(self.stretch))

    def _grounds(self) -> tuple[object, ...]:
        """The layout is decided again whenever this changes: ever more seldom."""
        table, size = self._table(), min(len(self.stretch), SAMPLE)
        rows = 0 if table is None else self.recording.tables[table].rows
        room = ((max(rows - 1, 0) // FIRST_ROWS).bit_length() + 1) // 2
        return self.stretch, self.stretch.is_over, table, size.bit_length() // 2, size == SAMPLE, room

    def _layout(self) -> ScriptLayout:
        self._laid_out = self._grounds()
        return lay_out(self.recording, self.stretch.first, self.stretch.stop, self._table())

    def _episodes_needed(self, planned: int) -> int:
        stretch = self.stretch
        if stretch.is_over:
            return max(1, stretch.episodes)
        return planned if stretch.episodes < planned else min(2 * stretch.episodes, limits.EPISODES)

    def _make(self, layout: ScriptLayout) -> None:
        recording, self.layout, self._was_over = self.recording, layout, self.stretch.is_over
        episodes = self._episodes_needed(planned_episodes(recording))
        experiment = check({"env": layout.env, "title": recording.path.name[:200]})
        experiment = experiment.model_copy(update={"episodes": episodes})
        reader = TapeReader(recording, self.stretch, layout, spec_of(experiment.env))
        trainer = ReplayTrainer(reader, experiment.agent.gamma, *self._options)
        super().__init__(experiment, self._options[0], trainer=trainer)
        self.branch.name, self.branch.bookmarks = "This run", self.bookmarks.setdefault(self.stretch, {})
        symbol = "ε" if recording.subjects("epsilon") else MEASURED if layout.table is not None else "none"
        self.parameters = [Parameter("agent", "", each, 0.0) for each in ("α", "γ", symbol)]
        self.tell = lambda step, before: retell(trainer, self.diagnosis, step, before)
        self._spacing = TAPE_STEPS
        self.script = recording.source
        self.has_values = layout.table is not None
        self.can_be_scored = (
            self.has_values and layout.is_builtin and not layout.rows and not self.spec.only_on_gymnasium
        )

    def sampled_episodes(self) -> Ints:
        size = max(self.trainer.agent.parameters.size, self.trainer.agent.visits.size)
        return sample_episodes(self.experiment.episodes, size, min(SAMPLES, HISTORY_BYTES // (16 * size)))

    def consider_checkpoint(self, start: int, spent: float) -> None:
        """Evenly by steps, since the time that they took to record says nothing of a replay's."""
        kept = self.branch.checkpoints
        if self.steps >= kept[-1].steps + self._spacing:
            kept.append(self.trainer.checkpoint(with_updates=False))
            if len(kept) * kept[-1].size > CHECKPOINT_BYTES:
                self.branch.checkpoints, self._spacing = kept[::2], 2 * self._spacing

    def _remake(self, layout: ScriptLayout, steps: int, progress: ProgressCallback) -> None:
        """With all that was recorded played through, standing after so many steps."""
        self._make(layout)
        self.catch_up(progress, steps)

    def catch_up(self, progress: ProgressCallback = ignore_progress, stand_at: int = NEVER) -> None:
        """Play what has been recorded, without the script going on."""
        while self.steps < len(self.stretch):
            self.run_slice(len(self.stretch), NEVER)
            progress()
        self.seek(stand_at, progress)

    def show(self, stretch: int, table: int | None, progress: ProgressCallback = ignore_progress) -> None:
        """Another of the script's environments, or of its tables. None is the likeliest."""
        steps = self.steps if self.stretches.all[stretch] is self.stretch else NEVER
        self.stretch, self.chosen_table = self.stretches.all[stretch], table
        self._remake(self._layout(), steps, progress)

    @property
    def finished(self) -> bool:
        return self.stretch.is_over and self.steps >= len(self.stretch) and not self.is_live

    def advance(
        self,
        steps: int = NEVER,
        episodes: int = NEVER,
        seconds: float = float("inf"),
        progress: ProgressCallback = ignore_progress,
    ) -> None:
        """It also stops where the script goes on to another kind of environment."""
        until_step, until_episode, stretch = self.steps + steps, self.episodes + episodes, self.stretch
        deadline = time.perf_counter() + seconds
        if stretch.is_over and self.steps >= len(stretch) and self.is_live:
            self._record(0, 0)
            return
        while self.steps < until_step and self.episodes < until_episode and not self.finished:
            if self.steps >= len(stretch):
                self._record(until_step - self.steps, until_episode - self.episodes)
            if stretch is not self.stretch:
                return
            if self.steps < len(stretch):
                self.run_slice(min(until_step, len(stretch)), until_episode)
            if time.perf_counter() >= deadline:
                return
            progress()

    def _record(self, steps: int, episodes: int) -> None:
        assert self.session is not None
        shown, here = self.stretch, self.steps
        if not shown.is_over:
            self.session.advance(steps, SLICE, episodes)
            self.stretches.take_in()
        if shown.is_over and here >= len(shown) and self.is_live:
            self.stretch, self.chosen_table, here = self.stretches.all[-1], None, 0
        elif not self.is_live and shown is not self.stretches.main:
            self.stretch, self.chosen_table, here = self.stretches.main, None, NEVER
        if self._grounds() != self._laid_out or self._is_outgrown(here):
            layout = self._layout()
            if layout != self.layout or self.stretch is not shown or shown.is_over != self._was_over:
                self._make(layout)
                while self.steps < min(here, len(self.stretch)):
                    self.run_slice(min(here, len(self.stretch)), NEVER)
        if (needed := self._episodes_needed(self.experiment.episodes)) > self.experiment.episodes:
            self.experiment = self.experiment.model_copy(update={"episodes": needed})
            self.branch.extend(needed, self.sampled_episodes())

    def _is_outgrown(self, known: int) -> bool:
        if self.layout.is_builtin or known >= SAMPLE:
            return False
        steps = self.recording.steps[self.stretch.first + known : self.stretch.stop]
        return is_outgrown(self.spec, np.concatenate(self.recording.observations(steps)), steps["action"])

    def steps_left(self) -> int | None:
        return super().steps_left() if self.episodes < self.branch.episodes else None

    def diagnose(self) -> None:
        self.diagnosis = diagnose(self.recording, self.layout.table)

    def own_findings(self) -> list[str]:
        if not self.diagnosis.summary:
            self.diagnose()
        return [located(finding) for finding in self.diagnosis.findings]

    def go_to_recorded(self, step: int, progress: ProgressCallback = ignore_progress) -> int:
        """Show the stretch with this step of the whole recording, from 1. Returns the step within it."""
        index = max(i for i, stretch in enumerate(self.stretches.all) if stretch.first < step or not i)
        if self.stretches.all[index] is not self.stretch:
            self.show(index, None, progress)
        return step - self.stretch.first

    @property
    def gamma(self) -> float:
        """The script's own, once it is known: the exact answers on show depend on it."""
        gamma = self.diagnosis.gamma
        return gamma if gamma is not None and 0 <= gamma <= 1 else self.experiment.agent.gamma

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(
            "A script's run is the script's own. Change the script and save it, to run it again."
        )

    change = drive = fork = extend = _refuse
