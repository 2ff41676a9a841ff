"""This machine's workers: threads for compiled code, which frees the GIL, and processes for the rest."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol

from engine.tasks.child_process import ChildFailed, ChildProcess
from engine.tasks.job import POLL, cancel_on, check_cancelled
from engine.tasks.progress import Cancelled


class Workers(Protocol):
    @property
    def ahead(self) -> int:
        """How many tasks to keep submitted, so that no worker waits."""

    def submit[R](self, function: Callable[..., R], *arguments: Any, compiles: bool) -> Future[R]:
        """The function takes a `progress` after its arguments, which it may be called without."""

    def delay(self) -> str:
        """Why no task can run just now; empty if one can. It raises once waiting is of no more use."""

    def close(self) -> None:
        """Stop all work. Afterwards no future changes."""


class LocalWorkers:
    def __init__(self, count: int) -> None:
        self.ahead, self._stop = 8 * count, threading.Event()
        self._threads = ThreadPoolExecutor(count, "study", cancel_on, (self._stop,))
        self._children: dict[int, ChildProcess] = {}  # by thread: a pool would fail every task at a crash

    def _in_child(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        check_cancelled()
        thread = threading.get_ident()
        if thread not in self._children or not self._children[thread].is_alive:
            self._children[thread] = ChildProcess().start()
        try:
            return self._children[thread].call(function, *arguments)
        except ChildFailed:
            if self._stop.wait(10 * POLL):  # Ctrl-C ends a process that is still starting
                raise Cancelled from None
            raise

    def submit[R](self, function: Callable[..., R], *arguments: Any, compiles: bool) -> Future[R]:
        if compiles:
            return self._threads.submit(function, *arguments, check_cancelled)
        return self._threads.submit(self._in_child, function, arguments)

    def delay(self) -> str:
        return ""

    def close(self) -> None:
        """Every task ends soon: by its own `progress`, or with its process."""
        self._stop.set()
        self._threads.shutdown(cancel_futures=True)
        for child in self._children.values():
            child.close()
