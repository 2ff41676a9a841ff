"""Divides a recording where the script goes on to another kind of environment."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from experiments.scripts.recording import LAST, Recording

READ = 2**18  # rows at a time


@dataclass(eq=False)
class Stretch:
    """Steps in a row that were all taken in one kind of environment."""

    env: int
    first: int
    stop: int
    is_over: bool = False
    episodes: int = 0  # once it is over, a last one that was cut short counts too
    changes: Counter[int] = field(default_factory=Counter)  # by table
    _open_episode: bool = False

    def __len__(self) -> int:
        return self.stop - self.first

    def close(self) -> None:
        self.episodes, self.is_over, self._open_episode = self.episodes + self._open_episode, True, False


class Stretches:
    def __init__(self, recording: Recording) -> None:
        self.recording, self.all, self._changes_read = recording, list[Stretch](), 0
        self.take_in()

    @property
    def main(self) -> Stretch:
        """Where most was learned."""
        return max(self.all, key=lambda stretch: (stretch.changes.total(), len(stretch)))

    def tables_in(self, stretch: Stretch) -> list[int]:
        """Those that changed in it, or else those that it could have used."""
        actions = self.recording.envs[stretch.env].actions
        fitting = [
            number
            for number, table in enumerate(self.recording.tables)
            if actions in (0, table.actions) and (table.step < stretch.stop or not stretch.is_over)
        ]
        name = self.recording.envs[stretch.env].name
        elsewhere = {
            n for each in self.all if self.recording.envs[each.env].name != name for n in each.changes
        }
        return [n for n in fitting if stretch.changes[n]] or [n for n in fitting if n not in elsewhere]

    def _kind(self, number: int) -> int:
        """The first environment that differs from this one in no more than its step limit."""
        alike = [repr((env.name, env.options, env.actions, env.width)) for env in self.recording.envs]
        return alike.index(alike[number])

    def _last_for(self, env: int, step: int) -> Stretch:
        if not self.all or (self.all[-1].env != env and self._kind(self.all[-1].env) != self._kind(env)):
            if self.all:
                self.all[-1].close()
            self.all.append(Stretch(env, step, step))
        return self.all[-1]

    def take_in(self) -> None:
        """What has been recorded since the last call."""
        recording = self.recording
        for start in range(self.all[-1].stop if self.all else 0, len(recording), READ):
            steps = recording.steps[start : start + READ]
            for part in np.split(steps, np.flatnonzero(np.diff(steps["env"])) + 1):
                stretch = self._last_for(int(part["env"][0]), self.all[-1].stop if self.all else 0)
                stretch.stop += len(part)
                stretch.episodes += int(np.count_nonzero(part["flags"] & LAST))
                stretch._open_episode = not part["flags"][-1] & LAST
        for start in range(self._changes_read, len(recording.changes) if self.all else 0, READ):
            changes = recording.changes[start : start + READ]
            places = np.searchsorted([stretch.first for stretch in self.all], changes["step"], "right") - 1
            pairs, counts = np.unique(places * 256 + changes["table"], return_counts=True)
            for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
                self.all[pair // 256].changes[pair % 256] += count
            self._changes_read = start + len(changes)
        if recording.upcoming and (recording.outcome == "running" or not self.all):
            self._last_for(recording.upcoming["env"], len(recording))
        if self.all and recording.outcome != "running":
            self.all[-1].close()
            self.all = [stretch for stretch in self.all if len(stretch)] or self.all
