"""Rows that are only ever added to, kept in a temporary file so that a long recording takes no memory."""

import tempfile
import threading
import weakref
from bisect import bisect_left

import numpy as np

from engine.arrays import Array


class Column:
    def __init__(self, dtype: np.dtype) -> None:
        self.dtype, self._length = dtype, 0
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the column
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return self._length

    def append(self, rows: Array) -> None:
        with self._lock:
            self._file.seek(self._length * self.dtype.itemsize)
            self._file.write(np.ascontiguousarray(rows, self.dtype).view(np.uint8).data)
            self._length += len(rows)

    def __getitem__(self, part: slice) -> Array:
        """A copy."""
        start, stop, _ = part.indices(self._length)
        rows = np.empty(max(0, stop - start), self.dtype)
        with self._lock:
            self._file.seek(start * self.dtype.itemsize)
            self._file.readinto(rows.view(np.uint8).data)
        return rows

    def first_with(self, field: str, value: int) -> int:
        """The first row in which this rising field is at least `value`."""
        return bisect_left(range(self._length), value, key=lambda row: self[row : row + 1][field][0])
