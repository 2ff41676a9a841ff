"""Copies a replay buffer in blocks, so that checkpoints share those that no step between them wrote to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from agents.memory.replay_buffer import ReplayBuffer
from engine.arrays import Array

BLOCKS, LEAST_SLOTS = 64, 256
ARRAY_OVERHEAD = 200  # bytes


@dataclass(frozen=True, eq=False)
class Block:
    """Neighbouring slots of each of the buffer's arrays, by the names under which those are saved."""

    arrays: dict[str, Array]
    size: int  # in bytes


def bytes_of(arrays: Iterable[Array]) -> int:
    return sum(array.nbytes + ARRAY_OVERHEAD for array in arrays)


def joined(blocks: Sequence[Block]) -> dict[str, Array]:
    names = blocks[0].arrays if blocks else ()
    return {name: np.concatenate([block.arrays[name] for block in blocks]) for name in names}


class BufferCopier:
    def __init__(self, buffer: ReplayBuffer, saved: dict[str, Array]) -> None:
        """`saved` has the buffer's arrays among others."""
        slotted = id(buffer.observed), id(buffer.cells), id(buffer.rewards)
        self.arrays = {name: array for name, array in saved.items() if id(array) in slotted}
        self._counter = next(name for name, array in saved.items() if array is buffer.added)
        self._added, self._capacity = buffer.added, len(buffer.cells)
        self._slots = max(LEAST_SLOTS, -(-self._capacity // BLOCKS))  # in a block
        self._count = -(-self._capacity // self._slots)
        self.forget()

    def forget(self) -> None:
        """Call when the buffer is written to by anything but a step."""
        self._known: list[Block | None] = [None] * self._count  # what it held after `_then` transitions
        self._then = 0

    def _unchanged(self) -> list[Block | None]:
        """Each block as the buffer holds it now, or None where it has been written to since."""
        blocks, slot, last = self._known.copy(), self._then, int(self._added[0])
        while slot <= min(last, self._then + self._capacity):  # an interrupted step may have begun the last
            index, within = divmod(place := slot % self._capacity, self._slots)
            blocks[index] = None
            slot += min(self._slots - within, self._capacity - place)
        return blocks

    def _views(self, index: int) -> dict[str, Array]:
        first = index * self._slots
        return {name: array[first : first + self._slots] for name, array in self.arrays.items()}

    def _copy(self, index: int) -> Block:
        arrays = {name: view.copy() for name, view in self._views(index).items()}
        return Block(arrays, bytes_of(arrays.values()))

    def take(self) -> tuple[Block, ...]:
        blocks = tuple(block or self._copy(index) for index, block in enumerate(self._unchanged()))
        self._known, self._then = list(blocks), int(self._added[0])
        return blocks

    def put(self, blocks: tuple[Block, ...], saved: dict[str, Array]) -> None:
        """Call before the rest of their checkpoint, `saved`, is restored."""
        for index, (block, held) in enumerate(zip(blocks, self._unchanged(), strict=True)):
            if block is not held:
                for name, view in self._views(index).items():
                    view[...] = block.arrays[name]
        self._known, self._then = list(blocks), int(saved[self._counter][0])
