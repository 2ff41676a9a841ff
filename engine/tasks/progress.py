"""How long work lets its caller show progress, and cancel it."""

from typing import Protocol


class ProgressCallback(Protocol):
    def __call__(self, share: float | None = None, /) -> None:
        """Called now and then, with the share that is done if that is known. It may raise `Cancelled`."""


class Cancelled(Exception):
    pass


def ignore_progress(share: float | None = None, /) -> None:
    pass
