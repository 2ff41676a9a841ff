"""The states and actions that wait for an update, the most urgent first: a binary heap."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints, within
from engine.compilable import compilable
from engine.saved_state import Bounds, Saved


@compilable
class PriorityQueue(NamedTuple):
    """A cell is state × actions + action."""

    heap: Ints  # cells; none is more urgent than the one at (its index − 1) // 2
    heap_index: Ints  # of each cell that waits
    priority: Floats  # of each cell; 0 unless it waits
    waiting: Ints  # how many do

    def saved(self) -> Saved:
        return {
            "heap": self.heap,
            "index": self.heap_index,
            "priority": self.priority,
            "waiting": self.waiting,
        }

    def is_valid(self, bounds: Bounds) -> bool:
        cells, listed = np.flatnonzero(self.priority), self.heap[: max(0, self.waiting[0])]
        agree = self.waiting[0] == len(cells) and np.array_equal(np.sort(listed), cells)
        placed = agree and np.array_equal(self.heap_index[listed], np.arange(len(listed)))
        return bool(placed) and within(self.priority, 0, np.inf)

    def enqueue(self, cell: int, priority: float) -> None:
        """One that waits already keeps the higher of its two priorities."""
        if priority <= self.priority[cell]:
            return
        index = int(self.heap_index[cell])
        if self.priority[cell] == 0:
            index = int(self.waiting[0])
            self.waiting[0] += 1
        self.priority[cell] = priority
        while index > 0 and self.priority[self.heap[(index - 1) // 2]] < priority:
            self.put_at(index, int(self.heap[(index - 1) // 2]))
            index = (index - 1) // 2
        self.put_at(index, cell)

    def dequeue(self) -> int:
        self.waiting[0] -= 1
        count, index = int(self.waiting[0]), 0
        first, last = int(self.heap[0]), int(self.heap[count])
        while 2 * index + 1 < count:
            child = 2 * index + 1
            if child + 1 < count and self.priority[self.heap[child + 1]] > self.priority[self.heap[child]]:
                child += 1
            if self.priority[self.heap[child]] <= self.priority[last]:
                break
            self.put_at(index, int(self.heap[child]))
            index = child
        self.put_at(index, last)
        self.priority[first] = 0.0
        return first

    def put_at(self, index: int, cell: int) -> None:
        self.heap[index], self.heap_index[cell] = cell, index

    def in_order(self) -> Ints:
        """This is not compiled."""
        listed = self.heap[: self.waiting[0]]
        return listed[np.argsort(-self.priority[listed], kind="stable")]


def make_queue(cells: int) -> PriorityQueue:
    heap, index = np.zeros(cells, np.int64), np.zeros(cells, np.int64)
    return PriorityQueue(heap, index, np.zeros(cells), np.zeros(1, np.int64))
