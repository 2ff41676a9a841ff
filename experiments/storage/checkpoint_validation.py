"""Checks that the checkpoints, log and events in a file fit together. Each part checks its own arrays."""

from itertools import pairwise

import numpy as np

from engine import limits
from engine.arrays import Array, within
from engine.errors import InputError
from engine.loop import EPISODE_STEP
from experiments.runs.branch import Branch
from experiments.runs.checkpoint import Checkpoint
from experiments.runs.events import WALL, Event
from experiments.runs.run import Run


def check_samples(after: Array, episodes: int, table_size: int) -> None:
    """Before room is made for a table after each of these episodes."""
    if not len(after) or after[0] or np.any(np.diff(after) <= 0) or not within(after, 0, episodes):
        raise ValueError("its samples are out of order")
    if 16 * len(after) * table_size > limits.ARCHIVE_BYTES:
        raise ValueError("it lists more samples than a run can hold")


def lies_on(checkpoint: Checkpoint, branch: Branch) -> bool:
    """Whether its counts of steps and episodes agree with the branch's log."""
    episode_step = int(checkpoint.arrays["cursor.place"][EPISODE_STEP])
    reached = checkpoint.steps <= branch.steps and checkpoint.episodes == branch.episodes_at(checkpoint.steps)
    return reached and checkpoint.steps == branch.start_of(checkpoint.episodes) + episode_step


def _can_happen(event: Event, run: Run) -> bool:
    name, _, part = event.kind.partition(".")
    if event.kind == "action":
        return 0 <= event.value < len(run.spec.actions)
    try:
        if event.kind.startswith(WALL):
            run.spec.check_flippable(int(part))
            return event.value in (0, 1)
        run.row_of(name) if part == "rate" else run.check_value(event.kind, event.value)
    except InputError:
        return False
    return bool(name) and 0 <= event.value <= 1e300


def check_branch(branch: Branch, run: Run) -> None:
    log, finished, spec = branch.log, slice(branch.episodes), run.spec
    lengths = np.diff(log.end_step[finished], prepend=0)
    known_endings = within(log.ending[finished], min(spec.endings), max(spec.endings))
    if not known_endings or not within(lengths, 1, spec.max_steps):
        raise ValueError("its log holds an episode that cannot happen")
    rising = all(a.steps <= b.steps for a, b in pairwise(branch.checkpoints))
    placed = all(lies_on(checkpoint, branch) for checkpoint in (branch.tip, *branch.checkpoints))
    if branch.checkpoints[0].steps or not rising or not placed:
        raise ValueError("its states do not agree with its log")
    for event in branch.events:
        if not _can_happen(event, run):
            raise ValueError(f"it sets {event.kind} to {event.value}")
    if not all(0 <= at < 2**62 for at in (branch.fork, *branch.bookmarks, *(e.steps for e in branch.events))):
        raise ValueError("it marks a step that cannot exist")
