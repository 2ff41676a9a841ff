"""`tdlab-window`: the same as `tdlab`, but what stops it from starting is said in a dialog."""

import io
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from typing import TextIO

from cli.output import INTERRUPTED
from gui.alert import alert

KEPT = 2000  # characters, which still fit a small screen


class _Tail(io.TextIOBase):
    """Remembers the end of what is written. Without a console, Windows has no stream to pass it on to."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream, self.text = stream, ""

    def write(self, text: str) -> int:
        self.text = (self.text + text)[-KEPT:]
        return self._stream.write(text) if self._stream else len(text)

    def flush(self) -> None:
        if self._stream:
            self._stream.flush()


def run() -> None:
    errors = _Tail(sys.stderr)
    with redirect_stdout(sys.stdout or _Tail(None)), redirect_stderr(errors):
        try:
            from cli import app  # here, so that a broken installation is reported too

            app.run()
        except SystemExit as stop:
            if stop.code not in (None, 0, INTERRUPTED) and errors.text:
                alert(errors.text.strip())
            raise
        except Exception:
            traceback.print_exc()
            alert(f"tdlab could not start.\n\n{errors.text.strip()}")
            sys.exit(1)
