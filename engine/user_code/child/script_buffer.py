"""The shared memory into which a script's steps are written. What is there outlives the script's process."""

from __future__ import annotations

import struct
from typing import Any

import numpy as np

from . import channel

# A step's flags.
TERMINATED, TRUNCATED = 1, 2  # as the environment said
FIRST, LAST = 4, 8  # of an episode. LAST alone: the script left the episode by itself
NO_RESET = 16  # the script went on after an ending without calling reset
# A change's flags.
BORN = 1  # its row was new to a dict, so `old` is only the table's usual first value
LATE = 2  # it was made at this step or some steps before, perhaps in several updates
REPLACED = 4  # the variable was given another table

STEP_FIELDS = [
    ("reward", "d"), ("epsilon", "d"), ("action", "i"), ("seen", "I"), ("line", "I"), ("row", "i"),
    ("row_table", "B"), ("file", "B"), ("env", "B"), ("flags", "B"),
]  # fmt: skip
CHANGE_FIELDS = [
    ("old", "d"), ("new", "d"), ("step", "I"), ("row", "I"), ("action", "H"), ("table", "B"), ("flags", "B"),
]  # fmt: skip
STEP_ROW, CHANGE_ROW = (np.dtype([(n, f"<{c}") for n, c in each]) for each in (STEP_FIELDS, CHANGE_FIELDS))
STEP, CHANGE = (struct.Struct("<" + "".join(c for _, c in each)) for each in (STEP_FIELDS, CHANGE_FIELDS))

WIDEST = 12  # numbers of an observation that are kept
MOST_STEPS, MOST_CHANGES = 2**13, 2**16
STEPS, SEEN, CHANGES = range(3)  # the counts
SIZE = 24 + MOST_STEPS * (STEP.size + 16 * WIDEST) + MOST_CHANGES * CHANGE.size


class StepBuffer:
    def __init__(self, memory: Any) -> None:
        whole: Any = memoryview(memory)[channel.SIZE :]
        seen_end = 24 + MOST_STEPS * 16 * WIDEST
        steps_end = seen_end + MOST_STEPS * STEP.size
        self.counts, self.seen = whole[:24].cast("q"), whole[24:seen_end].cast("d")
        self.steps, self.changes = whole[seen_end:steps_end], whole[steps_end:SIZE]

    def take(self, which: int) -> Any:
        """The rows of one kind, which makes room for more."""
        part, kind = ((self.steps, STEP_ROW), (self.seen, np.dtype(float)), (self.changes, CHANGE_ROW))[which]
        count, self.counts[which] = self.counts[which], 0
        return np.frombuffer(part, kind, count).copy()
