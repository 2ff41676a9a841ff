"""Undo and redo, over immutable values."""

from collections import deque
from collections.abc import Hashable

DEPTH = 200


class UndoStack[T]:
    def __init__(self, first: T) -> None:
        self.first = self.now = first
        self.past: deque[T] = deque(maxlen=DEPTH)
        self.future: list[T] = []
        self._gesture: Hashable = None

    def change(self, value: T, gesture: Hashable = None) -> None:
        """Changes in a row that name the same gesture, like one drag, are undone together."""
        if value == self.now:
            return
        if gesture is None or gesture != self._gesture:
            self.past.append(self.now)
        self.now, self._gesture = value, gesture
        self.future.clear()

    def undo(self) -> None:
        if self.past:
            self.future.append(self.now)
            self.now, self._gesture = self.past.pop(), None

    def redo(self) -> None:
        if self.future:
            self.past.append(self.now)
            self.now, self._gesture = self.future.pop(), None
