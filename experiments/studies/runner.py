"""Runs a study in the background. Whoever shows it looks at `results` as often as they like."""

import threading
import time
from collections import deque
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from itertools import islice

from experiments.studies.batch import Batch, failed_batch, run_batch
from experiments.studies.cluster import ClusterWorkers
from experiments.studies.jobs import Job, batches, make_jobs
from experiments.studies.results import Ledger, Results
from experiments.studies.study import Study
from experiments.studies.workers import POLL, LocalWorkers, Stopped, WorkerCrashed, Workers, cores

_Task = tuple[int, range, Future[Batch]]  # a variant's number, its seeds, and their results to come


class StudyRunner:
    def __init__(self, study: Study, workers: int | None = None, cluster: str | None = None) -> None:
        """It starts at once, on all cores unless told otherwise."""
        self.study = study
        self.results: Results | None = None  # the newest; None until the environments are made
        self.error: Exception | None = None  # what stopped the whole study; InputError is for the user
        self.delay = ""  # why it is waiting, while it cannot go on
        self._workers, self._cluster, self._began = workers or cores(), cluster, time.perf_counter()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="study", daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        """Returns at once. Every finished run is kept."""
        self._stop.set()

    def wait(self, seconds: float | None = None) -> bool:
        """True once the results are final, and every worker has ended."""
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def _run(self) -> None:
        try:
            with suppress(Stopped), closing(LocalWorkers(self._workers, self._stop)) as local:
                self.study, jobs = make_jobs(self.study, local.progress)
                self._ledgers = [Ledger(job.after, len(self.study.seeds)) for job in jobs]
                self._publish()
                self._map(jobs, local if self._cluster is None else ClusterWorkers(self._cluster))
        except Exception as error:
            self.error = error

    def _map(self, jobs: list[Job], workers: Workers) -> None:
        waiting = batches(jobs, self.study.seeds)
        tasks: deque[_Task] = deque()
        try:
            while not self._stop.is_set():
                for variant, seeds in islice(waiting, workers.ahead - len(tasks)):
                    job = jobs[variant]
                    tasks.append(
                        (variant, seeds, workers.submit(run_batch, job, seeds, compiles=job.compiles))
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
        except WorkerCrashed as error:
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
