"""What the user does to a run."""

from collections.abc import Iterable
from typing import NamedTuple

from envs.spec import Wall

WALL = "wall."  # and then the state


class Event(NamedTuple):
    """Something that the user did when so many steps were finished."""

    steps: int
    # "action" to take one; a parameter's name to hold it, or with ".rate" to change its pace; or a WALL.
    kind: str
    value: float


def walls_among(events: Iterable[Event]) -> list[Wall]:
    return [
        Wall(e.steps, int(e.kind.removeprefix(WALL)), bool(e.value))
        for e in events
        if e.kind.startswith(WALL)
    ]
