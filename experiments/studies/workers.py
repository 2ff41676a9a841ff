"""This machine's workers: threads for compiled code, which frees the GIL, and processes for the rest."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Protocol, TypeVar

from engine.errors import InputError

R = TypeVar("R")
POLL = 0.02  # seconds between looks at whether to stop


class Stopped(Exception):
    """The work was cancelled."""


class WorkerCrashed(InputError):
    """Other people's code ended the process that ran it, or raised what nothing expected."""


class Workers(Protocol):
    @property
    def ahead(self) -> int:
        """How many tasks to keep submitted, so that no worker waits."""

    def submit(self, function: Callable[..., R], *arguments: Any, compiles: bool) -> Future[R]:
        """The function takes a `progress` after its arguments, which it may be called without."""

    def delay(self) -> str:
        """Why no task can run just now; empty if one can. It raises once waiting is of no more use."""

    def close(self) -> None:
        """Stop all work. Afterwards no future changes."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _serve(connection: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process; the parent answers it
    sys.stdout = sys.stderr  # what a student prints must stay out of a command's JSON
    with suppress(EOFError, OSError):
        while True:
            function, arguments = connection.recv()
            try:
                answer = function(*arguments)
            except InputError as error:
                answer = InputError(str(error))
            except (Exception, SystemExit) as error:
                answer = WorkerCrashed(f"{type(error).__name__}: {error}")
            connection.send(answer)


class _Child:
    """One process for one thread. A pool would fail every task when one of them crashes."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()

    def call(self, function: Callable[..., R], arguments: tuple[Any, ...], stop: threading.Event) -> R:
        try:
            self._connection.send((function, arguments))
            while not self._connection.poll(POLL):
                if stop.is_set():
                    raise Stopped
            answer = self._connection.recv()
        except (EOFError, OSError):
            self.end()
            if stop.wait(10 * POLL):  # Ctrl-C ends a process that is still starting
                raise Stopped from None
            raise WorkerCrashed(f"its process ended suddenly, with status {self.process.exitcode}.") from None
        if isinstance(answer, InputError):
            raise answer
        return answer

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self._connection.close()


class LocalWorkers:
    def __init__(self, count: int, stop: threading.Event) -> None:
        """Once `stop` is set, every task ends soon: by its own `progress`, or with its process."""
        self.ahead, self._stop = 8 * count, stop
        self._threads = ThreadPoolExecutor(count, "study")
        self._children: dict[int, _Child] = {}

    def progress(self) -> None:
        if self._stop.is_set():
            raise Stopped

    def _in_child(self, function: Callable[..., R], arguments: tuple[Any, ...]) -> R:
        self.progress()
        thread = threading.get_ident()
        if thread not in self._children or not self._children[thread].process.is_alive():
            self._children[thread] = _Child()
        return self._children[thread].call(function, arguments, self._stop)

    def submit(self, function: Callable[..., R], *arguments: Any, compiles: bool) -> Future[R]:
        if compiles:
            return self._threads.submit(function, *arguments, self.progress)
        return self._threads.submit(self._in_child, function, arguments)

    def delay(self) -> str:
        return ""

    def close(self) -> None:
        self._stop.set()
        self._threads.shutdown(cancel_futures=True)
        for child in self._children.values():
            child.end()
