"""A finished step as plain, immutable data, for whatever explains or draws it."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Array, Floats
from engine.protocols import FIRST_ENDING, TIMED_OUT
from engine.record import EXPLORATION_VALUE, PROBABILITIES, TAKEN, UPDATES, WHY, Record


@dataclass(frozen=True, eq=False)
class Step:
    episode_step: int  # 1 for an episode's first step
    state: int
    action: int
    why: int
    committed: bool  # the action was chosen during the step before
    epsilon: float  # or the temperature, when the action was chosen
    probabilities: Floats  # of each action, when it was chosen
    reward: float
    next_state: int
    next_action: int  # -1 unless the agent committed to one
    ending: int
    gamma: float
    before: Floats  # the environment's observation
    after: Floats
    updates: Array  # rows of record.UPDATE, in order

    @property
    def terminated(self) -> bool:
        return self.ending >= FIRST_ENDING

    @property
    def truncated(self) -> bool:
        return self.ending == TIMED_OUT

    def undo(self, q: Floats) -> Floats:
        """The table as it was before this step, from the table after it."""
        earlier, shown = q.copy(), self.updates[self.updates["layer"] == 0]
        # A step may update a cell twice, and numpy writes repeated indices in any order.
        cells, first = np.unique(shown["state"] * q.shape[1] + shown["action"], return_index=True)
        earlier.flat[cells] = shown["old"][first]
        return earlier


def listed_updates(record: Record) -> Array:
    return record.updates[: record.flags[UPDATES]].copy()


def read_step(record: Record, observation: Floats) -> Step:
    facts = dict(zip(record.facts.dtype.names or (), record.facts[0].item(), strict=True))
    choice = record.choice[TAKEN]
    return Step(
        **facts | {"committed": bool(facts["committed"])},
        why=int(choice[WHY]),
        epsilon=float(choice[EXPLORATION_VALUE]),
        probabilities=choice[PROBABILITIES:].copy(),
        before=record.before.copy(),
        after=observation.copy(),
        updates=listed_updates(record),
    )
