"""A copy of all that a trainer's steps change."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Array
from engine.loop import EPISODES, STEPS
from experiments.runs.buffer_blocks import Block, bytes_of, joined


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """Everything that changes, at one step."""

    arrays: dict[str, Array]
    updates: Array | None  # the last step's, without which it cannot be shown
    # Of a replay buffer, which `arrays` then lacks. Other checkpoints share them.
    blocks: tuple[Block, ...] = ()

    @property
    def all_arrays(self) -> dict[str, Array]:
        return self.arrays | joined(self.blocks)

    @property
    def steps(self) -> int:
        return int(self.arrays["cursor.place"][STEPS])

    @property
    def episodes(self) -> int:
        return int(self.arrays["cursor.place"][EPISODES])

    @cached_property
    def own_size(self) -> int:
        return bytes_of(self.arrays.values())

    @property
    def size(self) -> int:
        return self.own_size + sum(block.size for block in self.blocks)

    def matches(self, other: Checkpoint) -> bool:
        """Whether both took the same steps. Their values may still differ by another system's rounding."""
        names = "cursor.place", "cursor.endings", "env.rng.words", "agent.policy.rng.words", "agent.q.visits"
        return all(np.array_equal(self.arrays[name], other.arrays[name]) for name in names)


def bytes_held(checkpoints: Sequence[Checkpoint]) -> int:
    blocks = set[Block]().union(*(checkpoint.blocks for checkpoint in checkpoints))
    return sum(checkpoint.own_size for checkpoint in checkpoints) + sum(block.size for block in blocks)


def stacked(checkpoints: Sequence[Checkpoint]) -> dict[str, Array]:
    """Each of their arrays, with a row for each checkpoint."""
    if not all(checkpoint.blocks for checkpoint in checkpoints):
        checkpoints = [Checkpoint(checkpoint.all_arrays, None) for checkpoint in checkpoints]
    stacks = {name: np.stack([each.arrays[name] for each in checkpoints]) for name in checkpoints[0].arrays}
    for name, slots in joined([block for each in checkpoints for block in each.blocks]).items():
        stacks[name] = slots.reshape(len(checkpoints), len(slots) // len(checkpoints), *slots.shape[1:])
    return stacks
