"""The workers of a Dask scheduler. Dask itself runs a task again when its worker is lost."""

import logging
import pickle
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from engine.errors import InputError
from engine.tasks.child_process import ChildFailed
from engine.tasks.job import Job

PATIENCE = 10  # seconds for the scheduler to answer, and again for its first worker
RETURN_WAIT = 60  # seconds for a worker to join, once the last is lost
FETCH_WAIT = 15  # seconds for a finished task's result to arrive, at the first try
COUNT_EVERY = 1  # seconds between counts of the workers


class _Task[R]:
    """One pickled call, until its result or its failure is in `future`."""

    def __init__(self, client: Any, address: str, pickled: bytes) -> None:
        self._client, self._address, self._pickled = client, address, pickled
        self.future = Future[R]()

    def hand_out(self, wait: float) -> None:
        def call(pickled: bytes) -> bytes:
            """Dask sends a local function whole. Our packages can be imported only after the entry point."""
            __import__("tdlab.main")
            function, arguments = pickle.loads(pickled)
            return pickle.dumps(function(*arguments))

        remote = self._client.submit(call, self._pickled, pure=False)
        # All of Dask's callbacks share one thread, which a lost worker's result would hold for good.
        remote.add_done_callback(lambda done: Job(lambda _: self._settle(done, wait), "cluster"))

    def _fetch(self, remote: Any, wait: float) -> None:
        try:
            self.future.set_result(pickle.loads(remote.result(wait)))
        except TimeoutError:
            if remote.status == "error":
                raise
            self.hand_out(2 * wait)  # Dask can wait for ever for a result that went with its worker

    def _settle(self, remote: Any, wait: float) -> None:
        from distributed import KilledWorker

        try:
            self._fetch(remote, wait)
        except KilledWorker:
            self.future.set_exception(ChildFailed("it ended every worker that tried to run it."))
        except BaseException as error:  # a cancelled task raises outside Exception
            advice = "Is it still up, with this release of tdlab on the scheduler and every worker?"
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            failure = InputError(f"the cluster at {self._address} failed ({cause}). {advice}")
            self.future.set_exception(failure)


class ClusterWorkers:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                '--cluster needs Dask. Install tdlab with its extra: "tdlab[cluster]".'
            ) from None
        self._address = address
        # It logs tracebacks for the same failures that it raises, and those get one message here.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        try:
            self._client = Client(address, timeout=PATIENCE, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"no Dask scheduler answers at {address}: {error}.") from None
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            self._client.close()
            raise InputError(f"the Dask scheduler at {address} has no workers.") from None
        self.ahead = max(32, 4 * sum(self._client.nthreads().values()))
        self._counted, self._empty_counts = time.monotonic(), 0

    def delay(self) -> str:
        # Counts are added up, not the clock's time, since the trainer may have been suspended between two.
        if time.monotonic() - self._counted >= COUNT_EVERY:
            try:
                workers = self._client.nthreads(callback_timeout=RETURN_WAIT)
            except Exception as error:  # as in `submit`
                raise InputError(f"the cluster at {self._address} was lost: {error!r}") from None
            self._counted, self._empty_counts = time.monotonic(), 0 if workers else self._empty_counts + 1
        lost = f"the cluster at {self._address} has lost its last worker"
        if self._empty_counts * COUNT_EVERY > RETURN_WAIT:
            raise InputError(f"{lost}, and none came back within {RETURN_WAIT} s.")
        return f"{lost}. Waiting up to {RETURN_WAIT} s for one to join." if self._empty_counts else ""

    def submit[R](self, function: Callable[..., R], *arguments: Any, compiles: bool) -> Future[R]:
        task = _Task[R](self._client, self._address, pickle.dumps((function, arguments)))
        try:
            task.hand_out(FETCH_WAIT)
        except Exception as error:  # Dask has no narrower one for a closed connection
            raise InputError(f"the cluster at {self._address} was lost: {error}") from None
        return task.future

    def close(self) -> None:
        self._client.close()
