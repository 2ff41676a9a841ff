"""Scores a run on a thread of its own, so that neither the compiler nor a large map holds up a step."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from agents.outlook import Outlook
from engine.arrays import Array
from engine.dials import GAMMA
from experiments.branch import Branch
from experiments.diagnosis import Finding, diagnose
from experiments.evaluation import Judge, has_exact_curve
from experiments.objective import Objective
from experiments.run import Run
from experiments.verdict import give_verdict
from gui.playback.messages import Assessment

BATCH = 0.05  # seconds of scoring samples before the results are handed over
REFRESH = 0.25  # seconds between scores of a table that keeps changing


class _Abandoned(Exception):
    pass


class Assessor:
    """The worker calls `poll`, which never waits. Jobs get copies, and only `poll` touches the run."""

    def __init__(self, run: Run) -> None:
        self.run, self.assessment = run, Assessment()
        self.wants_solution = False
        # With an exact curve, only a verdict plays episodes: too few to be worth a wait for the compiler.
        self._judge = Judge(run.experiment, patient=not has_exact_curve(run.description))
        self._job: tuple[Future[Any], Callable[[Any], None]] | None = None
        self._thread: threading.Thread | None = None
        self._closed = self._warm = self._broken = False
        self._scored: object = None  # the position that `assessment.greedy` is of
        self._scored_at = self._rest_until = 0.0
        self._solved: float | None = None  # the γ of `assessment.solution`
        self._to_test: tuple[Any, float] | None = None
        self._tests = 0
        self._plan: Array | None = None  # a policy that waits to be scored

    def close(self) -> None:
        self._closed = True
        if self._thread:
            self._thread.join(0.2)  # it ends at its next tick, unless it is waiting for the compiler

    def test(self, wanted: bool) -> None:
        """Ask for the verdict on the table as it is now, or withdraw it."""
        self._to_test = (self.run.q.copy(), self._gamma) if wanted else None
        self._tests += 1
        self._set(verdict=None)

    def score_plan(self, policy: Array) -> None:
        self._plan = policy
        self._set(plan_text="")

    @property
    def _gamma(self) -> float:
        return float(self.run.machine.dials.now[GAMMA])

    def _set(self, **parts: Any) -> None:
        self.assessment = replace(self.assessment, **parts)

    def _tick(self) -> None:
        if self._closed:
            raise _Abandoned

    def _start(self, work: Callable[[], Any], then: Callable[[Any], None]) -> None:
        future: Future[Any] = Future()

        def run() -> None:
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

        self._job = future, then
        self._thread = threading.Thread(target=run, name="assessor", daemon=True)
        self._thread.start()

    def poll(self, racing: bool) -> bool:
        """Take in a finished job and start the next. False once there is nothing left to do."""
        if self._job is not None:
            if not self._job[0].done():
                return True
            (future, then), self._job = self._job, None
            self._broken = future.exception() is not None  # say so once, not at every poll
            then(future.result())
        if self._broken:
            return False
        if racing and time.perf_counter() < self._rest_until:
            return True
        # While training races, scoring gets only a small share of the time, which may be the same core's.
        self._rest_until = time.perf_counter() + (20 if self.run.machine.can_fail else 2) * BATCH
        return self._start_next(racing)

    def _start_next(self, racing: bool) -> bool:
        run, judge = self.run, self._judge
        position = id(run.branch), run.steps, len(run.branch.events), self._gamma, run.drifts
        unscored = [branch for branch in (run.branch, *run.branches) if len(branch.scores) < branch.samples]
        if not self._warm:
            self._warm = True
            self._start(
                lambda: (
                    judge.best_reward(self._tick),
                    judge.objective(tick=self._tick),
                    judge.goal_chance(self._tick),
                ),
                lambda found: self._set(best=found[0], objective=found[1]),
            )
        elif self._to_test is not None:
            (q, gamma), self._to_test, test = self._to_test, None, self._tests
            self._start(
                lambda: give_verdict(judge, q, gamma, tick=self._tick),
                lambda verdict: self._set(verdict=verdict if test == self._tests else None),
            )
        elif self._plan is not None:
            q, self._plan, gamma, best = self._plan.astype(float), None, self._gamma, self.assessment.best
            self._start(
                lambda: judge.objective(gamma, self._tick).describe(
                    judge.outlook(q, None, self._tick, gamma), best
                ),
                lambda text: self._set(plan_text=text),
            )
        elif self.wants_solution and self._solved != self._gamma:
            self._solved = gamma = self._gamma
            self._start(
                lambda: judge.solution(gamma, self._tick), lambda solution: self._set(solution=solution)
            )
        elif position != self._scored and not racing and time.perf_counter() > self._scored_at + REFRESH:
            self._scored, q, gamma = position, run.q.copy(), self._gamma
            self._start(
                lambda: (judge.outlook(q, None, self._tick, gamma), judge.objective(gamma, self._tick)),
                lambda found: self._take_outlook(found[0], found[1], gamma),
            )
        elif unscored:
            self._score(unscored[0], racing)
        else:
            return position != self._scored
        return True

    def _take_outlook(self, outlook: Outlook, objective: Objective, gamma: float) -> None:
        self._scored_at = time.perf_counter()
        if gamma == self._gamma:  # or the diagnosis would solve the model on the worker's own thread
            self._show(outlook, objective, diagnose(self.run, self._judge, outlook))

    def _show(self, outlook: Outlook, objective: Objective, findings: list[Finding]) -> None:
        unchanged = any(finding.kind == "unchanged" for finding in findings)
        text = "" if unchanged else objective.describe(outlook, self.assessment.best)
        self._set(greedy=outlook.reward, greedy_text=text, findings=tuple(findings))

    def _score(self, branch: Branch, racing: bool) -> None:
        history, scores, first, last = branch.history, branch.scores, len(branch.scores), branch.samples

        def work() -> list[Outlook]:
            found, deadline = [], time.perf_counter() + BATCH / (4 if racing else 1)
            for sample in range(first, last):
                found.append(self._judge.score(history, sample, self._tick))
                if time.perf_counter() > deadline:
                    break
            return found

        def then(found: list[Outlook]) -> None:
            scores[first : first + len(found)] = found  # a branch that was cut or extended has a new list
            if racing and branch is self.run.branch:
                self._show(found[-1], self.assessment.objective, [])

        self._start(work, then)
