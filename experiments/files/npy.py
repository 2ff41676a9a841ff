"""numpy's .npy format, piece by piece. An array's size is read first, before any room is made for it."""

import math
import tokenize
import warnings
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy

from engine.arrays import Array

MAGIC = npy.MAGIC_PREFIX
_PIECE = 1 << 20  # bytes at once: a zip member would otherwise be held twice


class Header(NamedTuple):
    shape: tuple[int, ...]
    fortran_order: bool
    dtype: np.dtype[Any]

    @property
    def size(self) -> int:
        return math.prod(self.shape)


def read_header(file: IO[bytes]) -> Header:
    """Raises ValueError if it is malformed."""
    read = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    try:
        with warnings.catch_warnings(action="ignore"):
            header = Header(*read(file))
    except SyntaxError, TypeError, LookupError, RecursionError, tokenize.TokenError, ValueError:
        raise ValueError("an array's header is unreadable") from None
    if min(header.shape, default=0) < 0 or header.dtype.shape or not header.dtype.itemsize:
        raise ValueError("an array's header is unreadable")
    return header


def read_values(file: IO[bytes], header: Header) -> Array:
    """What follows the header. Check its size first."""
    if header.dtype.hasobject:
        raise ValueError("an array holds Python objects")
    raw = np.empty(header.size * header.dtype.itemsize, np.uint8)
    for start in range(0, len(raw), _PIECE):
        piece = file.read(wanted := min(_PIECE, len(raw) - start))
        if len(piece) < wanted:
            raise ValueError("an array is cut short")
        raw[start : start + wanted] = np.frombuffer(piece, np.uint8)
    return raw.view(header.dtype).reshape(header.shape, order="F" if header.fortran_order else "C")


def write(file: IO[bytes], array: Array) -> None:
    """Without the copies that numpy.save makes on the way into a zip."""
    array = np.asarray(array, order="C")
    npy.write_array_header_1_0(file, npy.header_data_from_array_1_0(array))
    raw = array.reshape(-1).view(np.uint8).data
    for start in range(0, len(raw), _PIECE):
        file.write(raw[start : start + _PIECE])
