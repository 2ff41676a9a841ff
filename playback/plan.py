"""Planning as something to step through: by sweep or by state, forwards and back."""

from collections import deque
from collections.abc import Callable
from functools import partial

import numpy as np

from agents.planning.dynamic_programming import Sweep
from agents.planning.optimum import reachable
from engine.arrays import Array
from engine.tasks.progress import ProgressCallback
from experiments.runs.backup import Backup, backup_of
from experiments.runs.planning import sweeps_on
from experiments.runs.run import Run
from experiments.runs.snapshot import Snapshot
from playback.messages import PlanPlace, Subject
from playback.playables import FOLLOWED, Playable

KEPT_VALUES = 4_000_000  # of the latest sweeps. Going back further starts from the first again


class Plan(Playable):
    """A sweep is computed whole. By state, it is then uncovered in the order in which it was made."""

    subject = Subject.PLAN

    def __init__(
        self, run: Run, method: str, by_state: bool, in_place: bool, on_done: Callable[[Array], None]
    ) -> None:
        self.method, self.by_state, self.in_place = method, by_state, in_place
        self.selected: int | None = None  # a state whose backup is told between whole sweeps
        self._spec, self._gamma, self._on_done = run.spec, run.gamma, on_done  # given the last policy
        self._begin = partial(sweeps_on, run, method, run.gamma, in_place)
        self._sweeps = self._begin()
        model = self._spec.model
        assert model is not None
        self._rows = self._spec.table_shape[0]
        self._order = np.flatnonzero(reachable(model)[: self._rows])
        self._kept: deque[Sweep] = deque(maxlen=max(3, KEPT_VALUES // model.legal.size))
        self._state, self._observation = run.trainer.upcoming()
        self._number, self._backups = 0, len(self._order)  # the sweep, and its states that are done

    def _numbered(self, number: int) -> Sweep | None:
        return self._kept[number - self._kept[0].number] if number > 0 else None

    def _go_to(self, number: int, backups: int, progress: ProgressCallback) -> None:
        """Cancelled, it stays at the last sweep that it has reached."""
        if self._kept and number and max(1, number - 1) < self._kept[0].number:
            self._sweeps, self._number, self._backups = self._begin(), 0, len(self._order)
            self._kept.clear()
        while (self._kept[-1].number if self._kept else 0) < number:
            progress()
            self._kept.append(next(self._sweeps))
            self._number, self._backups = self._kept[-1].number, len(self._order)
        self._number, self._backups = number, backups

    @property
    def sweep(self) -> Sweep | None:
        return self._numbered(self._number)

    @property
    def sweep_steps(self) -> int:
        """How many steps make a sweep."""
        return len(self._order) if self.by_state else 1

    @property
    def _is_whole(self) -> bool:
        return self._backups == len(self._order)

    @property
    def position(self) -> int:  # type: ignore[override]
        return (self._number - 1) * len(self._order) + self._backups if self.by_state else self._number

    @property
    def done(self) -> bool:
        return self._is_whole and self.sweep is not None and self.sweep.last

    @property
    def between_episodes(self) -> bool:
        """By state, that is between sweeps; by sweep, between evaluation and improvement."""
        return self._is_whole and self.sweep is not None and (self.by_state or self.sweep.ends_stage)

    def forward(self, steps: int, progress: ProgressCallback) -> None:
        if self.done:
            return
        whole = len(self._order)
        for _ in range(1 if self.by_state else min(steps, FOLLOWED)):
            number, backups = (self._number + 1, 0) if self._is_whole else (self._number, self._backups)
            self._go_to(number, min(whole, backups + steps) if self.by_state else whole, progress)
            if self.between_episodes:
                break
        if self.done and self.sweep and self.sweep.kind != "evaluate":
            self._on_done(self.sweep.policy[: self._rows])

    def back(self, progress: ProgressCallback) -> None:
        if self._number and self.by_state and self._backups > 1:
            self._backups -= 1
        elif self._number:
            self._go_to(self._number - 1, len(self._order), progress)

    @property
    def place(self) -> PlanPlace:
        return PlanPlace(self.by_state, self.in_place, self._backups, len(self._order), self.method)

    def _backup(self, sweep: Sweep, old: Array) -> Backup | None:
        state = int(self._order[self._backups - 1]) if self.by_state or not self._is_whole else self.selected
        if state is None or state not in self._order:
            return None
        read = np.concatenate([sweep.values[:state], old[state:]]) if self.in_place else old
        return backup_of(self._spec, self._gamma, sweep, state, read, float(old[state]))

    def snapshot(self, ahead: bool) -> Snapshot:
        known = self._spec.legal.astype(np.int64)
        where = known, self._state, self._observation
        if (sweep := self.sweep) is None:
            return Snapshot(np.zeros(known.shape), *where, about_states=True, has_backups=self.by_state)
        now = sweep.q, sweep.policy, sweep.values
        if earlier := self._numbered(self._number - 1):
            then = earlier.q, earlier.policy, earlier.values
        else:
            undecided = sweep.policy if sweep.kind == "evaluate" else self._spec.legal
            then = np.zeros_like(sweep.q), undecided, np.zeros_like(sweep.values)
        cut = self._rows if self._is_whole else self._order[self._backups - 1] + 1
        q, policy, values = (
            np.concatenate([new[:cut], old[cut : self._rows]]) for new, old in zip(now, then, strict=True)
        )
        backup = self._backup(sweep, then[2])
        return Snapshot(
            q,
            *where,
            policy=policy,
            about_states=True,
            values=values,
            backup=backup,
            has_backups=bool(backup),
        )
