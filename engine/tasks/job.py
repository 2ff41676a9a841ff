"""Work on a thread of its own, which can be cancelled."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager

from engine.tasks.progress import Cancelled, ProgressCallback, ignore_progress

POLL = 0.02  # seconds between looks at whether to stop waiting
_current = threading.local()


def cores() -> int:
    return os.process_cpu_count() or 1


def cancel_on(flag: threading.Event) -> None:
    """Once it is set, `check_cancelled` and each wait for a job raise `Cancelled` on this thread."""
    _current.flag = flag


def check_cancelled(share: float | None = None, /) -> None:
    """The progress callback of a job's work."""
    if hasattr(_current, "flag") and _current.flag.is_set():
        raise Cancelled


class Job[R]:
    def __init__(self, work: Callable[[ProgressCallback], R], name: str) -> None:
        """It starts at once. `name` is its thread's."""
        self.cancelled = threading.Event()
        self._future: Future[R] = Future()
        self._thread = threading.Thread(target=self._run, args=(work,), name=name, daemon=True)
        self._thread.start()

    def _run(self, work: Callable[[ProgressCallback], R]) -> None:
        cancel_on(self.cancelled)
        try:
            self._future.set_result(work(check_cancelled))
        except BaseException as error:
            self._future.set_exception(error)

    @property
    def done(self) -> bool:
        return self._future.done()

    @property
    def failed(self) -> bool:
        return self.done and self._future.exception() is not None

    def cancel(self) -> None:
        """It ends at its next progress callback, or within a moment if it is waiting for another job."""
        self.cancelled.set()

    def wait(self, seconds: float | None = None) -> bool:
        """True once it has ended."""
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def result(self) -> R:
        """Waits for it, and raises what it raised."""
        while not self.done:
            check_cancelled()
            wait([self._future], POLL)
        return self._future.result()


@contextmanager
def alongside[R](
    works: Iterable[Callable[[ProgressCallback], R]], name: str, progress: ProgressCallback = ignore_progress
) -> Iterator[list[R]]:
    """Each is a job while the block runs. After the block, the list holds their results."""
    jobs, results = [Job(work, name) for work in works], list[R]()
    try:
        yield results
        for job in jobs:
            while not job.wait(POLL):
                progress()
            results.append(job.result())
    finally:
        for job in jobs:
            job.cancel()
