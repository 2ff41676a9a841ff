"""Ending this process while other threads are at work that cannot be stopped."""

import os
import sys
from contextlib import suppress
from typing import NoReturn


def exit_at_once(status: int) -> NoReturn:
    with suppress(OSError):  # whoever was reading may have gone
        print(end="", flush=True)
    if sys.platform == "win32":
        # `_exit` kills the other threads and then lets each library tidy up, which can wait for one for ever.
        import _winapi

        _winapi.TerminateProcess(_winapi.GetCurrentProcess(), status)
    os._exit(status)
