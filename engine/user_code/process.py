"""tdlab's end of a process that runs users' code."""

import atexit
import codecs
import mmap
import os
import secrets
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from subprocess import TimeoutExpired
from typing import IO, Any, NamedTuple

from engine.errors import InputError
from engine.user_code.child import channel
from engine.user_code.child.messages import CALL, RESULT, call_of, decode, encode
from engine.user_code.console import console
from engine.user_code.containment import Contained
from engine.user_code.errors import Frames, UserCodeError, frames_in, place_of

START = Path(__file__).with_name("child") / "start.py"
BUNDLE_FLAG = "--run-user-code"  # a bundle has no Python but itself; see bundle/start.py
PATIENCE, LOADING, STARTING = 3.0, 15.0, 120.0  # seconds: for a call, for imports, and for Python itself
GLANCE = 0.1
EXITING = 2.0  # seconds in which a process that is not busy may end by itself
MOST_IDLE = 3
NO_CALLBACKS: Mapping[str, Callable[..., Any]] = {}


class Setup(NamedTuple):
    role: str  # the module of `child/` that answers
    folder: str  # the user's, from which their code imports
    shared: int = 0  # bytes of memory, after the channel's, that both processes see
    python: str | None = None  # if not tdlab's own


def _pass_on(pipe: IO[bytes]) -> None:
    """What did not go through Python's `print`, such as a C library's output."""
    with pipe:
        for text in codecs.iterdecode(iter(lambda: pipe.read(8192), b""), "utf-8", "replace"):
            console.write("stderr", text)


class UserProcess:
    """It starts at the first call, and again after it was ended. One thread uses it at a time."""

    # Whether the user is leaving, so that a slow call is not worth waiting for.
    is_abandoned: Callable[[], bool] = staticmethod(lambda: False)

    def __init__(self, setup: Setup) -> None:
        self.setup, self._size = setup, channel.SIZE + setup.shared
        self.sources: dict[str, str] = {}  # the text of files that may differ from what is on disk
        self._files: list[int] = []
        if sys.platform == "win32":
            self._name = f"tdlab-{secrets.token_hex(16)}"
        else:
            with tempfile.TemporaryFile() as file:
                file.truncate(self._size)
                self._files.append(os.dup(file.fileno()))
            self._name = str(self._files[0])
            weakref.finalize(self, os.close, self._files[0])
        self.memory: mmap.mmap = channel.open_memory(self._name, self._size)
        self._child: Contained | None = None
        self._lock = threading.RLock()  # between ending the process and the watcher's killing it
        self._calls, self._waiting, self._patience, self._verdict = 0, False, PATIENCE, ""

    @property
    def is_running(self) -> bool:
        return self._child is not None

    def _start(self) -> None:
        own = [sys.executable, BUNDLE_FLAG] if getattr(sys, "frozen", False) else [sys.executable]
        python = [self.setup.python] if self.setup.python else own
        self.memory[: channel.SIZE] = bytes(channel.SIZE)
        spins = channel.ORDERED and not self.setup.python  # another may be built for another processor
        arguments = START, self.setup.role, self._name, self._size, spins
        try:
            child = Contained([*python, *map(str, arguments)], self._files)
        except OSError as error:
            raise InputError(f"{python[0]} could not be started: {error.strerror}.") from None
        self._child, self._verdict, self._ended, process = child, "", threading.Event(), child.process
        _running.add(self)
        assert process.stdin and process.stdout
        self._channel = channel.Channel(
            self.memory, 0, process.stdout.fileno(), process.stdin.fileno(), spins
        )
        self._output = threading.Thread(target=_pass_on, args=(process.stderr,), daemon=True)
        self._output.start()
        threading.Thread(target=self._watch, args=(child, self._ended), daemon=True).start()
        self.request(None, STARTING)

    def _watch(self, child: Contained, ended: threading.Event) -> None:
        """Counting glances, and not the clock, forgives a machine that was suspended."""
        seen, waited = -1, 0.0
        while not ended.wait(GLANCE):
            waited, seen = (waited + GLANCE * self._waiting if seen == self._calls else 0.0), self._calls
            if self._waiting and waited >= self._patience:
                self._verdict = "It is still running after several seconds. Does a loop never end?"
            elif self._waiting and waited > GLANCE and UserProcess.is_abandoned():
                self._verdict = "It was stopped."
            elif child.process.poll() is None:
                continue
            with self._lock:  # also if it has died, since a process that it started may hold the pipe open
                if not ended.is_set():
                    child.kill()
            return

    def end(self, grace: float = 0.0) -> None:
        with self._lock:
            child, self._child = self._child, None
            if child is None:
                return
            self._ended.set()
        _running.discard(self)
        assert child.process.stdin and child.process.stdout
        child.process.stdin.close()
        with suppress(TimeoutExpired):
            child.process.wait(grace)
        child.close()
        child.process.stdout.close()
        if threading.current_thread() is not self._output:
            self._output.join(EXITING)  # for its last words

    def call(self, name: str, *arguments: Any, patience: float = PATIENCE) -> Any:
        """One of the role's functions."""
        return self.request(call_of(name, *arguments), patience)

    def request(
        self,
        message: bytes | None,
        patience: float = PATIENCE,
        callbacks: Mapping[str, Callable[..., Any]] = NO_CALLBACKS,
    ) -> Any:
        """Send it, and wait for the result. Meanwhile the child may use the console and the `callbacks`."""
        if self._child is None:
            self._start()
        child, line = self._child, self._channel
        self._calls += 1
        self._patience, line.aside = patience, b""
        try:
            while True:
                self._waiting = True
                if message is not None:
                    line.send(message)
                answer = line.receive()
                self._waiting = False
                if answer == RESULT:
                    return None
                if answer[:1] != CALL:
                    break
                name, arguments = decode(answer[1:])
                message = RESULT + encode((callbacks.get(name) or getattr(console, name))(*arguments))
                self._calls += name == "read_line"  # time at a prompt does not count
        except EOFError, OSError:
            assert child is not None
            raise self._death(child) from None
        except BaseException:
            self.end()  # it is in the middle of a call
            raise
        if answer[:1] == RESULT:
            return decode(answer[1:])
        kinds, text, frames = decode(answer[1:])
        words = {"SystemExit": "It called exit().", "BdbQuit": "The debugger was left."}
        error = self._error(frames, words.get(kinds[0], f"{kinds[0]}: {text}"))
        error.kinds = kinds
        raise error

    def _death(self, child: Contained) -> UserCodeError:
        self.end(EXITING)  # its pipes close a moment before it has a status
        status = child.process.returncode
        crashed = (
            self._verdict or b"fatal" in self._channel.aside.lower()
        )  # else the last stack may be an old one
        frames = frames_in(self._channel.aside) if crashed else ()
        return self._error(frames, self._verdict or f"It ended its process, with status {status}.")

    def _error(self, frames: Frames, what: str) -> UserCodeError:
        place = place_of(frames, self.setup.folder, self.sources)
        return UserCodeError((place or "".join(f"{Path(file).name}: " for file in self.sources)) + what)


_running: set[UserProcess] = set()
_idle: list[UserProcess] = []
_idle_lock = threading.RLock()


def borrow(setup: Setup) -> UserProcess:
    """One that has been given back, if there is one: starting Python costs more than a short run."""
    with _idle_lock:
        process = next((process for process in _idle if process.setup == setup), None)
        if process is None:
            return UserProcess(setup)
        _idle.remove(process)
    return process


def give_back_after(owner: object, process: UserProcess) -> None:
    """Once nothing refers to `owner` any more."""
    weakref.finalize(owner, _give_back, process).atexit = False


def _give_back(process: UserProcess) -> None:
    with _idle_lock:
        _idle.append(process)
        surplus = _idle.pop(0) if len(_idle) > MOST_IDLE else None
    if surplus:
        surplus.end(EXITING)


@atexit.register
def end_all() -> None:
    """Each gets a moment to close its environment and its files."""
    for process in list(_running):
        process.end(EXITING)
