"""What the two processes say. It means the same to any release of Python and of numpy."""

from __future__ import annotations

import io
import pickle
import struct
from typing import Any

import numpy as np

# A message's first byte. Either side may answer a request with a request of its own.
CALL = b"C"  # a function's name and arguments
STEP = b"S"  # the fields of TRANSITION, then perhaps the observations and the info
RESULT = b"R"  # a value, or nothing for None
ERROR = b"E"  # the exception's classes, its text and its frames

# state, action, reward, next state, terminated, truncated, γ, α, ε, and the next action on offer
TRANSITION = struct.Struct("<cqqdq??dddq")
NO_OFFER = -1
PROTOCOL = 4
_PLAIN = bool, int, float, complex, str, bytes, bytearray, tuple, list, dict, set, frozenset


class _PlainPickler(pickle.Pickler):
    """Writes only Python's own types and arrays, since the reader has none of the writer's classes."""

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind is type and (value is np.ndarray or value.__module__ in ("builtins", "datetime")):
            return NotImplemented
        if kind in _PLAIN or kind.__module__ == "datetime":
            return NotImplemented
        if isinstance(value, np.ndarray):
            if value.dtype.kind in "biufc":
                return np.ndarray, (value.shape, value.dtype.str, bytearray(value.tobytes()))
            return list, (value.ravel().tolist(),)
        if isinstance(value, np.generic):
            value = value.item()
        plain = next((plain for plain in _PLAIN if isinstance(value, plain)), None)
        return (plain, (plain(value),)) if plain else (str, (repr(value),))


def encode(value: Any) -> bytes:
    if value is None:
        return b""
    if type(value) is int:
        return pickle.dumps(value, PROTOCOL)
    written = io.BytesIO()
    _PlainPickler(written, PROTOCOL).dump(value)
    return written.getvalue()


def decode(data: bytes) -> Any:
    return pickle.loads(data) if data else None


def call_of(name: str, *arguments: Any) -> bytes:
    return CALL + encode((name, arguments))
