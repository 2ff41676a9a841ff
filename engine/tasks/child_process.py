"""tdlab's own code in a process that can be killed. Users' code has another: see `engine.user_code`."""

import ctypes
import multiprocessing
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from engine.errors import InputError
from engine.tasks.job import POLL, check_cancelled


class ChildFailed(InputError):
    """The process ended, or raised what nothing expected."""


def answer_calls(connection: Any, idle: float | None = None) -> None:
    """The child's side of `call`. It ends after so many seconds without one."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process; the parent answers it
    sys.stdout = sys.stderr  # what a student prints must stay out of a command's JSON
    with suppress(EOFError, OSError):
        while connection.poll(idle):
            function, arguments = connection.recv()
            try:
                answer = function(*arguments)
            except InputError as error:
                answer = InputError(str(error))
            except (Exception, SystemExit) as error:
                answer = ChildFailed(f"{type(error).__name__}: {error}")
            connection.send(answer)


def when_idle(connection: Any) -> None:
    """`answer_calls`, giving way to every other process."""
    if sys.platform == "win32":
        kernel = ctypes.windll.kernel32
        kernel.SetPriorityClass(ctypes.c_void_p(-1), subprocess.IDLE_PRIORITY_CLASS)  # -1 is this process
    else:
        os.nice(19)
    answer_calls(connection)


class ChildProcess:
    def __init__(self, main: Callable[..., None] = answer_calls, *arguments: Any) -> None:
        """`main` gets the child's end of the `connection`, and then the arguments."""
        context = multiprocessing.get_context("spawn")
        self.connection, self._theirs = context.Pipe()
        self._process = context.Process(target=main, args=(self._theirs, *arguments), daemon=True)

    def start(self) -> ChildProcess:
        """This waits until the child has read its arguments."""
        self._process.start()
        self._theirs.close()
        return self

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def call(
        self, function: Callable[..., Any], *arguments: Any, meanwhile: Callable[[], object] = lambda: None
    ) -> Any:
        """The function's result in the child. The wait ends if this thread's job is cancelled."""
        try:
            self.connection.send((function, arguments))
            meanwhile()
            while not self.connection.poll(POLL):
                check_cancelled()
            answer = self.connection.recv()
        except EOFError, OSError:
            self.close()
            raise ChildFailed(f"its process ended suddenly, with status {self._process.exitcode}.") from None
        if isinstance(answer, InputError):
            raise answer
        return answer

    def kill(self) -> None:
        if self._process.pid:
            self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.join()
        self.connection.close()
