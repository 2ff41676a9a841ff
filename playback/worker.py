"""The window's end of a worker thread."""

import queue
import threading
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from experiments.runs.run import Run
from playback.messages import Frame, Progress
from playback.server import Command, acknowledge_cancel, serve
from playback.task import Flag

SWITCH_INTERVAL = 0.0005  # so that frames keep coming while another thread interprets or compiles


class Worker:
    def __init__(self, make_run: Callable[[], Run], copy: Path | None) -> None:
        self.sent = 0  # commands so far
        self._news: deque[object] = deque()
        self._latest: deque[Frame | Progress] = deque(maxlen=1)
        self._inbox: Any
        self._cancel: Flag
        self._start(make_run, copy)

    def _start(self, make_run: Callable[[], Run], copy: Path | None) -> None:
        self._inbox, self._cancel = queue.SimpleQueue(), threading.Event()
        arguments = make_run, self._inbox, self._receive, self._cancel, copy
        self._thread = threading.Thread(target=serve, args=arguments, name="worker", daemon=True)
        self._thread.start()

    def _receive(self, message: object) -> None:
        """Only the newest frame is kept, so the window can never fall behind."""
        if isinstance(message, Frame | Progress):
            self._latest.append(message)
        else:
            self._news.append(message)

    def messages(self) -> Iterator[object]:
        latest = self._latest.pop() if self._latest else None  # first, so that it is no newer than the news
        while self._news:
            yield self._news.popleft()
        if latest is not None:
            yield latest

    def send(self, method: Callable[..., Any], *arguments: Any) -> int:
        """Ask for `method(player, *arguments)`. Returns the ticket that its answer will carry."""
        self._inbox.put(Command(method, arguments))
        self.sent += 1
        return self.sent

    def cancel(self) -> None:
        self._cancel.set()
        self.send(acknowledge_cancel)

    def close(self) -> None:
        """Ask it to end after its other commands; it brings its copy up to date first."""
        self._inbox.put(Command(None))

    def join(self, seconds: float) -> bool:
        self._thread.join(seconds)
        return not self._thread.is_alive()
