"""A worker in a child process, for a run that is interpreted and would take the GIL from the window."""

import multiprocessing
import queue
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.tasks.child_process import ChildProcess
from engine.tasks.exiting import exit_at_once
from engine.user_code.process import STARTING, UserProcess, end_all
from experiments.runs.run import Run
from playback.messages import Failed
from playback.server import Command, serve
from playback.task import Flag
from playback.worker import SWITCH_INTERVAL, Worker

HEARTBEAT = 0.5  # seconds
MOST_MISSED = 40  # heartbeats, after which the process counts as stuck


class _SharedFlag:
    """An Event between processes that needs no semaphore, which a killed process would leave behind."""

    def __init__(self) -> None:
        self._value = multiprocessing.get_context("spawn").RawValue("b")

    def is_set(self) -> bool:
        return bool(self._value.value)

    def set(self) -> None:
        self._value.value = 1

    def clear(self) -> None:
        self._value.value = 0


class _PipeEnd:
    """One end of a pipe, used as a queue."""

    def __init__(self, connection: Any) -> None:
        self.connection = connection

    def put(self, command: Command) -> None:
        with suppress(OSError):  # the process has ended, which its last message says
            self.connection.send(command)

    def get(self, block: bool = True, timeout: float | None = None) -> Command:
        if not self.connection.poll(timeout):
            raise queue.Empty
        try:
            return Command(*self.connection.recv())
        except EOFError, OSError:
            return Command(None)


def _child(pipe: Any, make_run: Callable[[], Run], cancel: Flag, copy: Path | None) -> None:
    UserProcess.is_abandoned = cancel.is_set
    sys.setswitchinterval(SWITCH_INTERVAL)
    lock = threading.Lock()

    def send(message: object) -> None:
        with lock:
            pipe.send(message)

    def beat() -> None:
        with suppress(OSError):
            while True:
                send(None)
                time.sleep(HEARTBEAT)
        exit_at_once(1)  # the window is gone

    threading.Thread(target=beat, daemon=True).start()
    serve(make_run, _PipeEnd(pipe), send, cancel, copy)
    end_all()
    exit_at_once(0)


class ProcessWorker(Worker):
    def _start(self, make_run: Callable[[], Run], copy: Path | None) -> None:
        self._cancel, self._closing = _SharedFlag(), False
        self._child = ChildProcess(_child, make_run, self._cancel, copy)
        self._inbox = _PipeEnd(self._child.connection)
        self._thread = threading.Thread(target=self._listen, name="worker", daemon=True)
        self._thread.start()

    def _listen(self) -> None:
        self._child.start()
        pipe, cause, refused = self._child.connection, "stopped responding", False
        beats = round(STARTING / HEARTBEAT)  # there is none until the imports are done, which can be slow
        try:
            while any(pipe.poll(HEARTBEAT) for _ in range(beats)):  # a suspension costs only one
                beats = MOST_MISSED
                if (message := pipe.recv()) is not None:
                    refused = isinstance(message, Failed) and message.fatal
                    self._receive(message)
        except EOFError, OSError:
            cause = "ended its process"
        self._child.close()
        if not self._closing and not refused:
            self._receive(
                Failed(InputError(f"The code of the agent or the environment {cause}."), fatal=True)
            )

    def close(self) -> None:
        self._closing = True
        super().close()

    def join(self, seconds: float) -> bool:
        if seconds and not super().join(seconds):
            self._child.kill()
        return super().join(seconds)
