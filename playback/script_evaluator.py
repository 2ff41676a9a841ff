"""The background work on a script's run: its diagnosis, and where its table can be played, its scores."""

import time

from experiments.runs.run import Run
from experiments.scripts.diagnosis import MOST_STEPS, Diagnosis, diagnose
from experiments.scripts.run import ScriptRun
from playback.background_evaluator import BackgroundEvaluator

PAUSE = 8  # times as long as a diagnosis took passes before the next, while the script goes on


class ScriptEvaluator(BackgroundEvaluator):
    run: ScriptRun

    def __init__(self, run: ScriptRun) -> None:
        super().__init__(run)
        self._diagnose_at = 0.0

    def _start_next(self, racing: bool) -> bool:
        run, began = self.run, time.perf_counter()
        steps, table = len(run.recording), run.layout.table
        # Beyond what a diagnosis reads, more steps seldom change it.
        subject = table, steps if steps < 2 * MOST_STEPS or not run.is_live else -steps.bit_length()
        is_stale = steps > 0 and subject != run.diagnosed

        def take(diagnosis: Diagnosis) -> None:
            run.diagnosis, run.diagnosed = diagnosis, subject
            self._diagnose_at = began + PAUSE * (time.perf_counter() - began)
            self._set()

        if is_stale and (began > self._diagnose_at or not run.is_live):
            self._start(lambda progress: diagnose(run.recording, table, None, progress), take)
            return True
        return (run.can_be_scored and super()._start_next(racing)) or is_stale


def evaluator_for(run: Run) -> BackgroundEvaluator:
    return ScriptEvaluator(run) if isinstance(run, ScriptRun) else BackgroundEvaluator(run)
