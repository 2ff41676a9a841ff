"""Interrupts a student's code that never returns."""

import ctypes
import threading
import time

PATIENCE = 3.0  # seconds for one call
GLANCE = 0.1


class Stuck(BaseException):
    """Not an Exception, so that the stuck code's own `except Exception` lets it through."""


class Watchdog:
    """A context for calls. Its thread lives only while calls keep coming, and entering costs no lock."""

    def __init__(self) -> None:
        self._calls, self._depth, self._patience, self._caller = 0, 0, PATIENCE, 0
        self._watching = False

    def guard(self, patience: float) -> "Watchdog":
        self._patience = patience
        return self

    def __enter__(self) -> None:
        self._calls += 1
        self._depth += 1
        self._caller = threading.get_ident()
        if not self._watching:
            self._watching = True
            threading.Thread(target=self._watch, name="watchdog", daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self._depth -= 1

    def _watch(self) -> None:
        seen, waited = -1, 0.0
        while True:
            time.sleep(GLANCE)  # counting glances, not the clock, forgives a laptop that slept
            waited = waited + GLANCE if seen == self._calls else 0.0
            if seen == self._calls and not self._depth:
                self._watching = False
                if not self._depth:
                    return
                self._watching = True
            seen = self._calls
            if self._depth and waited >= self._patience:
                waited = 0.0
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self._caller), ctypes.py_object(Stuck)
                )
