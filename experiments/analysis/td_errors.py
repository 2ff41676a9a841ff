"""How large a run's TD errors were. The loop logs none, so stretches of the run are replayed and read."""

from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from agents.registry import ALGORITHMS
from engine.arrays import Floats
from engine.loop_runner import NEVER
from engine.record import DIRECT, QUEUED, REPLAYED
from engine.step import listed_updates
from engine.tasks.progress import ProgressCallback, ignore_progress
from experiments.runs.branch import Branch
from experiments.runs.run import Run

STRETCH = 200  # steps before each sample, at most
WITH_TARGETS = DIRECT, REPLAYED, QUEUED


def has_td_errors(run: Run) -> bool:
    """Whether one of tdlab's rules learns from a target that is built on an estimate."""
    agent = run.experiment.agent
    return run.script is None and not agent.file and bool(ALGORITHMS[agent.algorithm].future)


def for_replay(branch: Branch) -> Branch:
    """A copy that another thread can replay. It has no end, so a replay never adds to the shared log."""
    return replace(branch, steps=NEVER, checkpoints=list(branch.checkpoints))


class TdErrors:
    """The mean size of target − estimate in each step's first update, over the steps before each sample."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._known: WeakKeyDictionary[Branch, dict[int, float]] = WeakKeyDictionary()

    @cached_property
    def _twin(self) -> Run:
        return Run(self.run.experiment, self.run.engine)

    def known(self, branch: Branch) -> dict[int, float]:
        """By the episodes before the sample."""
        return self._known.setdefault(branch, {})

    def forget(self, branch: Branch) -> None:
        self._known.pop(branch, None)

    def missing(self, branch: Branch) -> list[int]:
        known, after = self.known(branch), branch.history.after[: branch.samples].tolist()
        return [sample for sample, episodes in enumerate(after) if episodes not in known]

    def of(self, branch: Branch) -> Floats:
        """At each sample; NaN until it is measured."""
        known = self.known(branch)
        return np.array(
            [known.get(episodes, np.nan) for episodes in branch.history.after[: branch.samples].tolist()]
        )

    @np.errstate(all="ignore")  # diverging values are reported by the diagnosis
    def measure(
        self, copy: Branch, sample: int, progress: ProgressCallback = ignore_progress
    ) -> dict[int, float]:
        """An entry for `known`, from a copy made `for_replay`. It is NaN if the replay drifts."""
        twin, after, sizes = self._twin, copy.history.after, []
        last = copy.start_of(int(after[sample]))
        first = max(last - STRETCH, copy.start_of(int(after[max(0, sample - 1)])))
        twin.experiment, twin.drifts = self.run.experiment, 0
        if twin.branch is not copy or not copy.checkpoint_before(first + 1).steps <= twin.steps <= first:
            twin.stand_on(copy, copy.checkpoint_before(first + 1))
        while twin.steps < last and not twin.drifts:
            is_read = twin.steps >= first
            twin.advance(1 if is_read else first - twin.steps, seconds=0)
            progress()
            for update in listed_updates(twin.trainer.record)[: None if is_read else 0]:
                if update["kind"] in WITH_TARGETS:
                    sizes.append(abs(update["target"] - update["old"]))
                    break
        return {int(after[sample]): float(np.mean(sizes)) if sizes and not twin.drifts else np.nan}
