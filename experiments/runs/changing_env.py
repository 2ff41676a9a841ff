"""A grid whose walls change during a run. Each state of the walls is an environment of its own."""

from collections.abc import Sequence
from functools import lru_cache

from engine.loop_runner import NEVER
from envs.spec import EnvSpec, Flipped, Wall
from envs.table import TableEnv
from experiments.runs.events import Event, walls_among


@lru_cache(maxsize=8)
def changed(spec: EnvSpec, flipped: Flipped) -> EnvSpec:
    return spec.with_flipped(flipped) if flipped else spec


def flipped_at(spec: EnvSpec, events: Sequence[Event], steps: int) -> Flipped:
    """Of what is scheduled and what was painted up to there, the latest counts."""
    if not spec.takes_walls:
        return frozenset()
    walls = sorted((*spec.wall_changes, *walls_among(events)), key=lambda wall: wall.steps)
    latest = {wall.state: wall.stands for wall in walls if wall.steps <= steps}
    return frozenset(state for state, stands in latest.items() if stands != spec.is_wall(state))


class ChangingEnv:
    def __init__(self, spec: EnvSpec, first: TableEnv) -> None:
        self.spec, self._first = spec, first
        self.events: Sequence[Event] = ()  # of the branch that the run is on
        self._latest: tuple[Flipped, TableEnv] = frozenset(), first

    def env_with(self, flipped: Flipped) -> TableEnv:
        if flipped != self._latest[0]:
            other = changed(self.spec, flipped).own_env(self._first.rng)
            assert isinstance(other, TableEnv)
            self._latest = flipped, self._first._replace(outcomes=other.outcomes)
        return self._latest[1]

    def env_at(self, steps: int) -> tuple[TableEnv, int]:
        walls: tuple[Wall, ...] = (*self.spec.wall_changes, *walls_among(self.events))
        lasts = min((wall.steps for wall in walls if wall.steps > steps), default=NEVER)
        return self.env_with(flipped_at(self.spec, self.events, steps)), lasts
