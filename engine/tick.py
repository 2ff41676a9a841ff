"""How long work lets its caller show progress, and cancel it."""

from collections.abc import Callable

Tick = Callable[[], None]  # called now and then in long work, which it may cancel by raising


def no_tick() -> None:
    pass
