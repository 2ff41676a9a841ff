"""`print`, `input` and `breakpoint` go through tdlab, which knows whether there is a terminal or a window."""

from __future__ import annotations

import io
import os
import sys
import threading
from typing import Any

from .imports import without_users_folder

BUFFER = 8192  # characters


def take_pipes() -> tuple[int, int]:
    """The standard input and output, which are tdlab's. What C code prints then joins the standard error."""
    pipes = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, server: Any, name: str, original: Any) -> None:
        self._server, self.name, self._held = server, name, ""
        self.buffer = getattr(original, "buffer", None)
        self._owner = os.getpid(), threading.get_ident()

    def _has_the_turn(self) -> bool:
        return self._server.busy and self._owner == (os.getpid(), threading.get_ident())

    def reconfigure(self, **_: Any) -> None:
        """Text travels as text, so there is no encoding to choose."""

    def fileno(self) -> int:
        return ("stdin", "stdout", "stderr").index(self.name)

    def write(self, text: str) -> int:
        if not self._has_the_turn():
            os.write(2, text.encode(errors="replace"))
            return len(text)
        self._held += text
        if "\n" in text or len(self._held) > BUFFER:
            self.flush()
        elif self.flush not in self._server.unfinished:
            self._server.unfinished.append(self.flush)
        return len(text)

    def flush(self) -> None:
        if self._held and self._has_the_turn():
            text, self._held = self._held, ""
            self._server.call("write", self.name, text)

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        sys.stdout.flush()
        return str(self._server.call("read_line")) if self._has_the_turn() else ""


def redirect(server: Any) -> None:
    for name in "stdin", "stdout", "stderr":
        setattr(sys, name, _Stream(server, name, getattr(sys, name)))
    passed = set()

    def debug(*_: Any, **__: Any) -> None:
        frame = sys._getframe(1)
        place = f"{frame.f_code.co_filename.rpartition(os.sep)[2]}, line {frame.f_lineno}"
        if place in passed or os.environ.get("PYTHONBREAKPOINT") == "0":
            return
        if not server.call("may_debug", place):
            passed.add(place)
            return
        with without_users_folder():
            import pdb

            debugger = pdb.Pdb(stdin=sys.stdin, stdout=sys.stdout, nosigint=True)
        # Stepping past the end of their function must not lead into these modules.
        server.unfinished.append(lambda: sys.settrace(None))
        debugger.skip = {f"{__package__}.*", "pickle", "traceback"}
        debugger.set_trace(frame)

    sys.breakpointhook = debug
