"""Runs a study in the background. Whoever shows it looks at `results` as often as they like."""

import time
from collections import deque
from concurrent.futures import Future, wait
from itertools import islice

from engine.tasks.child_process import ChildFailed
from engine.tasks.job import POLL, Job, check_cancelled, cores
from engine.tasks.progress import Cancelled, ProgressCallback
from experiments.studies.batch import Batch, failed_batch, run_batch
from experiments.studies.cluster import ClusterWorkers
from experiments.studies.plans import VariantPlan, batches, make_plans
from experiments.studies.results import Ledger, Results
from experiments.studies.study import Study
from experiments.studies.workers import LocalWorkers, Workers

_Task = tuple[int, range, Future[Batch]]  # a variant's number, its seeds, and their results to come


class StudyRunner:
    def __init__(self, study: Study, workers: int | None = None, cluster: str | None = None) -> None:
        """It starts at once, on all cores unless told otherwise."""
        self.study = study
        self.results: Results | None = None  # the newest; None until the environments are made
        self.error: Exception | None = None  # what stopped the whole study; InputError is for the user
        self.delay = ""  # why it is waiting, while it cannot go on
        self._workers, self._cluster, self._began = workers or cores(), cluster, time.perf_counter()
        self._job = Job(self._run, "study")

    def cancel(self) -> None:
        """Returns at once. Every finished run is kept."""
        self._job.cancel()

    def wait(self, seconds: float | None = None) -> bool:
        """True once the results are final, and every worker has ended."""
        return self._job.wait(seconds)

    def _run(self, progress: ProgressCallback) -> None:
        try:
            self.study, plans = make_plans(self.study, progress)
            self._ledgers = [Ledger(plan.after, len(self.study.seeds)) for plan in plans]
            self._publish()
            self._map(plans, ClusterWorkers(self._cluster) if self._cluster else LocalWorkers(self._workers))
        except Cancelled:
            pass
        except Exception as error:
            self.error = error

    def _map(self, plans: list[VariantPlan], workers: Workers) -> None:
        waiting = batches(plans, self.study.seeds)
        tasks: deque[_Task] = deque()
        try:
            while True:
                check_cancelled()
                for variant, seeds in islice(waiting, workers.ahead - len(tasks)):
                    plan = plans[variant]
                    tasks.append(
                        (variant, seeds, workers.submit(run_batch, plan, seeds, compiles=plan.compiles))
                    )
                if not tasks:
                    break
                if wait([tasks[0][2]], POLL).done:
                    self._fold(*tasks.popleft())
                self.delay = workers.delay()
        finally:
            workers.close()
            for variant, seeds, future in tasks:
                if future.done() and not future.cancelled() and future.exception() is None:
                    self._fold(variant, seeds, future)

    def _fold(self, variant: int, seeds: range, future: Future[Batch]) -> None:
        try:
            batch = future.result()
        except ChildFailed as error:
            batch = failed_batch(seeds, str(error))
        self._ledgers[variant].add(batch)
        self._publish()

    def _publish(self) -> None:
        outcomes = tuple(ledger.outcome for ledger in self._ledgers)
        self.results = Results(self.study, outcomes, time.perf_counter() - self._began)


def run_study(study: Study, workers: int | None = None, cluster: str | None = None) -> Results:
    """The same, waited for."""
    runner = StudyRunner(study, workers, cluster)
    runner.wait()
    if runner.error:
        raise runner.error
    assert runner.results is not None
    return runner.results
