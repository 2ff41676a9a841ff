"""Where what users' code prints goes, and where its `input` and its debugger read from."""

import multiprocessing
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

KEPT = 4000  # characters


class Console:
    def __init__(self) -> None:
        self.printed = ""  # the end of it, for the window
        self._muted: set[int] = set()  # threads

    @contextmanager
    def muted(self) -> Iterator[None]:
        """For steps that are run again, and have had their say."""
        self._muted.add(threading.get_ident())
        try:
            yield
        finally:
            self._muted.discard(threading.get_ident())

    def write(self, stream_name: str, text: str) -> None:
        if threading.get_ident() in self._muted:
            return
        self.printed = (self.printed + text)[-KEPT:]
        if stream := getattr(sys, stream_name):  # a windowed program on Windows has none
            with suppress(OSError, ValueError):
                stream.write(text)
                stream.flush()

    @property
    def has_keyboard(self) -> bool:
        """Only a command's own thread has: not the window's workers, nor a study's."""
        in_front = multiprocessing.parent_process() is None
        return in_front and threading.current_thread() is threading.main_thread() and sys.stdin is not None

    def read_line(self) -> str:
        if self.has_keyboard:
            return sys.stdin.readline()
        self.write("stderr", "\nNothing can be typed here. Use `tdlab train` in a terminal.\n")
        return ""

    def may_debug(self, place: str) -> bool:
        if not self.has_keyboard:
            advice = "For the debugger's prompt, use `tdlab train` in a terminal."
            self.write("stderr", f"{place}: breakpoint() is skipped here. {advice}\n")
        return self.has_keyboard


console = Console()
