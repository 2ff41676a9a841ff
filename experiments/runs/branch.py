"""One line of a run's history: what the user did on it, and what came of that."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace

import numpy as np

from agents.planning.policy_evaluation import Performance
from engine.arrays import Ints
from engine.log import History, Log, make_history, make_log
from engine.loop_runner import NEVER
from experiments.runs.checkpoint import Checkpoint, bytes_held
from experiments.runs.events import Event

SAMPLES = 200  # of the table, over a run
HISTORY_BYTES = 256_000_000
FIRST_GAP = 0.004  # seconds of training between checkpoints, until they must be thinned


def sample_episodes(episodes: int, table_size: int, most: int, fewest: int = NEVER) -> Ints:
    """After which episodes the table is kept: evenly spread, and fewer for a large table.

    If the run may end after the `fewest` episodes already, the gaps beyond those grow with the run.
    """
    count = max(2, min(most, episodes, HISTORY_BYTES // (16 * table_size) - 1))
    if fewest >= episodes:
        return np.unique(np.linspace(0, episodes, count + 1).round().astype(np.int64))
    even = min(episodes, max(1, fewest, count // 8))
    share = max(1, round(count / (1 + np.log(episodes / even))))
    spread = np.append(np.linspace(0, even, share + 1), np.geomspace(even, episodes, count - share + 1))
    return np.unique(spread.round().astype(np.int64))


@dataclass(eq=False)
class Branch:
    name: str
    log: Log
    history: History
    tip: Checkpoint  # the furthest that it has been computed; stale while the run stands past it
    checkpoints: list[Checkpoint]  # by rising step, from step 0
    fork: int = 0  # the step at which it left its parent
    events: list[Event] = field(default_factory=list)  # by rising step
    scores: list[Performance] = field(default_factory=list)  # greedy, of the first so many samples
    bookmarks: dict[int, str] = field(default_factory=dict)  # the user's, by step
    steps: int = 0  # computed so far
    episodes: int = 0
    gap: float = FIRST_GAP

    @property
    def samples(self) -> int:
        """How many of the history's are filled."""
        return int(np.searchsorted(self.history.after, self.episodes, "right"))

    def events_at(self, steps: int) -> list[Event]:
        first = bisect_left(self.events, steps, key=lambda event: event.steps)
        return self.events[first : bisect_right(self.events, steps, key=lambda event: event.steps)]

    def next_event(self, steps: int) -> int:
        """The first step after this one at which the user did something."""
        index = bisect_right(self.events, steps, key=lambda event: event.steps)
        return self.events[index].steps if index < len(self.events) else NEVER

    def checkpoint_before(self, steps: int) -> Checkpoint:
        return self.checkpoints[max(0, bisect_left(self.checkpoints, steps, key=lambda c: c.steps) - 1)]

    def checkpoint_after(self, steps: int) -> Checkpoint:
        index = bisect_right(self.checkpoints, steps, key=lambda c: c.steps)
        return self.checkpoints[index] if index < len(self.checkpoints) else self.tip

    def keep(self, checkpoint: Checkpoint, budget: int) -> None:
        """Add a checkpoint, and drop every other one while they are over the budget."""
        self.checkpoints.insert(
            bisect_left(self.checkpoints, checkpoint.steps, key=lambda c: c.steps), checkpoint
        )
        self.thin(budget)

    def thin(self, budget: int) -> None:
        surely_fit = max(2, budget // self.checkpoints[0].size)  # even if they shared nothing
        while len(self.checkpoints) > surely_fit and bytes_held(self.checkpoints) > budget:
            self.checkpoints, self.gap = self.checkpoints[::2], self.gap * 2

    def start_of(self, episode: int) -> int:
        """The steps that were finished when this episode, counted from 0, began."""
        return int(self.log.end_step[episode - 1]) if episode else 0

    def episodes_at(self, steps: int) -> int:
        """The episodes that were finished after so many steps."""
        return int(np.searchsorted(self.log.end_step[: self.episodes], steps, "right"))

    def copied(self, finished: int, episodes: int, after: Ints) -> tuple[Log, History]:
        """A log and history of new sizes, which hold what these knew after `finished` episodes."""
        log, history = (
            make_log(episodes),
            make_history(after, self.history.parameters.shape[1:], self.history.visits.shape[1:]),
        )
        for new, old in zip(log, self.log, strict=True):
            new[:finished] = old[:finished]
        kept = np.searchsorted(self.history.after, after[after <= finished])
        history.parameters[: len(kept)], history.visits[: len(kept)] = (
            self.history.parameters[kept],
            self.history.visits[kept],
        )
        return log, history

    def forked(self, name: str, here: Checkpoint) -> Branch:
        steps, episodes = here.steps, here.episodes
        log, history = self.copied(episodes, len(self.log.reward), self.history.after)
        child = replace(self, name=name, log=log, history=history, tip=here, fork=steps)
        child.cut(steps, episodes)
        return child

    def cut(self, steps: int, episodes: int) -> None:
        """Forget what lies beyond. Each list is made anew, since a parent or a scorer may hold the old."""
        self.steps, self.episodes = steps, episodes
        self.checkpoints = [c for c in self.checkpoints if c.steps < steps] or self.checkpoints[:1]
        self.events = [e for e in self.events if e.steps < steps or (e.steps == steps and e.kind != "action")]
        self.scores = self.scores[: self.samples]
        self.bookmarks = {at: name for at, name in self.bookmarks.items() if at <= steps}

    def extend(self, episodes: int, spread: Ints) -> None:
        """Make room for more episodes. Old samples stay where they are nearest to the new `spread`."""
        old = self.history.after
        nearest = np.unique(np.searchsorted(old, spread[spread <= old[-1]]))
        self.scores = [self.scores[i] for i in nearest if i < len(self.scores)]
        after = np.concatenate([old[nearest], spread[spread > old[-1]]])
        self.log, self.history = self.copied(self.episodes, episodes, after)
