"""Tells tdlab where a slow or crashing call stands, since it cannot be asked once it is stuck."""

from __future__ import annotations

import faulthandler
import threading
from collections.abc import Callable
from time import sleep

EVERY = 0.4  # seconds


def report(pipe: int, current_call: Callable[[], int | None]) -> None:
    def watch() -> None:
        before = None
        while True:
            # This fires only if one long C call keeps the GIL, and with it this thread, from coming back.
            faulthandler.dump_traceback_later(4 * EVERY, file=pipe)
            sleep(EVERY)
            call = current_call()
            if call is not None and call == before:
                faulthandler.dump_traceback(pipe)
            before = call

    faulthandler.enable(pipe)
    threading.Thread(target=watch, name="tdlab", daemon=True).start()
