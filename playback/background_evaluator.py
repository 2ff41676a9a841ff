"""Scores a run on a thread of its own, so that neither the compiler nor a large map holds up a step."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from agents.planning.policy_evaluation import Performance
from engine.arrays import Array
from engine.tasks.job import Job
from engine.tasks.progress import ProgressCallback
from envs.spec import Flipped
from experiments.analysis.diagnosis import Finding, diagnose
from experiments.analysis.evaluation import Evaluator, has_exact_curve
from experiments.analysis.objective import Objective
from experiments.analysis.summary import stored_score
from experiments.analysis.td_errors import TdErrors, for_replay, has_td_errors
from experiments.analysis.verdict import give_verdict
from experiments.runs.branch import Branch
from experiments.runs.run import Run
from playback.messages import Evaluation

BATCH = 0.05  # seconds of scoring samples before the results are handed over
REFRESH = 0.25  # seconds between scores of a table that keeps changing


class BackgroundEvaluator:
    """The worker calls `poll`, which never waits. Jobs get copies, and only `poll` touches the run."""

    def __init__(self, run: Run) -> None:
        self.run, self.evaluation = run, Evaluation()
        self.wants_solution = self.wants_td_errors = False
        self.td_errors = TdErrors(run)
        # With an exact curve, only a verdict plays episodes: too few to be worth a wait for the compiler.
        self._evaluator = Evaluator(run.experiment, wait_for_compile=not has_exact_curve(run.spec))
        self._job: tuple[Job[Any], Callable[[Any], None]] | None = None
        self._warm = self._broken = False
        self._walls: Flipped = frozenset()  # of the world that `evaluation` is about
        self._scored: object = None  # the position that `evaluation.greedy` is of
        self._scored_at = self._rest_until = 0.0
        self._solved: float | None = None  # the γ of `evaluation.solution`
        self._to_test: tuple[Any, float] | None = None
        self._tests = self._jumps = 0
        self._plan: Array | None = None  # a policy that waits to be scored

    def close(self) -> None:
        if self._job:
            self._job[0].cancel()
            self._job[0].wait()

    def test(self, wanted: bool) -> None:
        """Ask for the verdict on the table as it is now, or withdraw it."""
        self._to_test = (self.run.learned.copy(), self.run.gamma) if wanted else None
        self._tests += 1
        self._set(verdict=None)

    def note_jump(self) -> None:
        """The run is suddenly somewhere else, so what was said of its table is no longer true."""
        self._jumps, self._scored, self._scored_at = self._jumps + 1, None, 0.0
        self._set(greedy=None, greedy_text="", findings=())

    def score_plan(self, policy: Array) -> None:
        self._plan = policy
        self._set(plan_text="")

    def _set(self, **parts: Any) -> None:
        self.evaluation = replace(self.evaluation, **parts)

    def _start(self, work: Callable[[ProgressCallback], Any], then: Callable[[Any], None]) -> None:
        self._job = Job(work, "evaluator"), then

    def poll(self, racing: bool) -> bool:
        """Take in a finished job and start the next. False once there is nothing left to do."""
        if self._job is not None:
            if not self._job[0].done:
                return True
            (job, then), self._job = self._job, None
            self._broken = job.failed  # say so once, not at every poll
            then(job.result())
        if self._broken:
            return False
        if racing and time.perf_counter() < self._rest_until:
            return True
        # While training races, scoring gets only a small share of the time, which may be the same core's.
        self._rest_until = time.perf_counter() + (20 if self.run.trainer.can_fail else 2) * BATCH
        busy = self._start_next(racing)
        return (self._job is None and self._measure_td_errors()) or busy

    def _start_next(self, racing: bool) -> bool:
        if self._walls != self.run.trainer.flipped:
            self._walls, self._warm, self._solved, self._scored = self.run.trainer.flipped, False, None, None
        run, evaluator = self.run, self._evaluator.with_walls(self._walls)
        position = id(run.branch), run.steps, len(run.branch.events), self.run.gamma, run.drifts
        unscored = [branch for branch in (run.branch, *run.branches) if len(branch.scores) < branch.samples]
        if run.spec.drifts or (run.spec.hides_truth and not self.wants_solution and self._to_test is None):
            return False
        if run.spec.lacking and self._to_test is None:
            if (stored := stored_score(run)) and self.evaluation.greedy != stored[0].reward:
                text = evaluator.objective().describe(stored[0], None) + stored[1]
                self._set(greedy=stored[0].reward, greedy_text=text)
                return True
            return False
        if not self._warm:
            self._warm = True
            self._start(
                lambda progress: (
                    evaluator.best_reward(progress),
                    evaluator.objective(progress=progress),
                    evaluator.goal_probability(progress),
                ),
                lambda found: self._set(best=found[0], objective=found[1]),
            )
        elif self._to_test is not None:
            (q, gamma), self._to_test, test = self._to_test, None, self._tests
            self._start(
                lambda progress: give_verdict(evaluator, q, gamma, progress=progress),
                lambda verdict: self._set(verdict=verdict if test == self._tests else None),
            )
        elif self._plan is not None:
            q, self._plan, gamma, best = self._plan.astype(float), None, self.run.gamma, self.evaluation.best
            self._start(
                lambda progress: evaluator.objective(gamma, progress).describe(
                    evaluator.performance_of_table(q, gamma, progress), best
                ),
                lambda text: self._set(plan_text=text),
            )
        elif self.wants_solution and self._solved != self.run.gamma:
            self._solved = gamma = self.run.gamma
            self._start(
                lambda progress: evaluator.solution(gamma, progress),
                lambda solution: self._set(solution=solution),
            )
        elif position != self._scored and not racing and time.perf_counter() > self._scored_at + REFRESH:
            self._scored, q, gamma, jumps = position, run.learned.copy(), self.run.gamma, self._jumps
            self._start(
                lambda progress: (
                    evaluator.performance(q, None, progress, gamma),
                    evaluator.objective(gamma, progress),
                ),
                lambda found: self._take_performance(found[0], found[1], gamma, jumps),
            )
        elif unscored:
            self._score(unscored[0], racing)
        else:
            return position != self._scored
        return True

    def _measure_td_errors(self) -> bool:
        run, errors = self.run, self.td_errors
        if not (self.wants_td_errors and has_td_errors(run)) or run.spec.lacking:
            return False
        branch = next(filter(errors.missing, (run.branch, *run.branches)), None)
        if branch is None:
            return False
        copy, samples, known = for_replay(branch), errors.missing(branch), errors.known(branch)

        def work(progress: ProgressCallback) -> dict[int, float]:
            found, deadline = dict[int, float](), time.perf_counter() + 4 * BATCH
            while samples and time.perf_counter() < deadline:
                found |= errors.measure(copy, samples.pop(0), progress)
            return found

        def then(found: dict[int, float]) -> None:
            known.update(found)  # a branch that was cut has another by now
            self._set()

        self._start(work, then)
        return True

    def _take_performance(
        self, performance: Performance, objective: Objective, gamma: float, jumps: int
    ) -> None:
        if jumps != self._jumps:
            return
        self._scored_at = time.perf_counter()
        # Otherwise the diagnosis would solve the model on the worker's own thread.
        if gamma == self.run.gamma and self._walls == self.run.trainer.flipped:
            self._show(
                performance,
                objective,
                diagnose(self.run, self._evaluator.with_walls(self._walls), performance),
            )

    def _show(self, performance: Performance, objective: Objective, findings: list[Finding]) -> None:
        unchanged = any(finding.kind == "unchanged" for finding in findings)
        text = "" if unchanged else objective.describe(performance, self.evaluation.best)
        self._set(greedy=performance.reward, greedy_text=text, findings=tuple(findings))

    def _score(self, branch: Branch, racing: bool) -> None:
        scores, first, last = branch.scores, len(branch.scores), branch.samples
        as_it_is = replace(branch)  # extending the run gives the branch another history

        def work(progress: ProgressCallback) -> list[Performance]:
            found, deadline = [], time.perf_counter() + BATCH / (4 if racing else 1)
            for sample in range(first, last):
                found.append(self._evaluator.score(as_it_is, sample, progress))
                if time.perf_counter() > deadline:
                    break
            return found

        def then(found: list[Performance]) -> None:
            scores[first : first + len(found)] = found  # a branch that was cut or extended has a new list
            if racing and branch is self.run.branch:
                self._show(found[-1], self.evaluation.objective, [])

        self._start(work, then)
