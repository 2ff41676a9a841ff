"""Unpickles plain data and numpy arrays, and nothing else.

A pickle calls whatever it names. Here every name that is admitted stands for a small function of ours,
so that not even numpy's own unpickling code sees the file.
"""

import io
import pickle
import pickletools
import re
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from engine import limits
from engine.errors import InputError

_MOST_INSTRUCTIONS = 4 * limits.TABLE_VALUES
_DEEPEST = 40


class _Type:
    def __init__(self, code: str, *_: Any) -> None:
        if not re.fullmatch(r"[fiub][1248]|O[48]?", code):
            raise InputError(f"it holds an array of type {code[:20]}, not of plain numbers.")
        self.code = code

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.code = (">" if state[1] == ">" else "<") + self.code


class _Array:
    """numpy pickles an empty array first, and its contents after."""

    content: Any = None

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        shape, kind, fortran, data = state[-4:]
        if "O" in kind.code:
            self.content = list(data) if shape else data[0]
        else:
            self.content = _from_buffer(data, kind, shape, "F" if fortran else "C")


def _from_buffer(data: Any, kind: _Type, shape: tuple[int, ...], order: Any = "C", axes: Any = None) -> Any:
    raw = data.encode("latin1") if isinstance(data, str) else data  # as Python 2 wrote it
    values = np.frombuffer(raw, np.dtype(kind.code))
    return values.reshape(shape).transpose(axes) if order == "K" else values.reshape(shape, order=order)


_ADMITTED: dict[str, Callable[..., Any]] = {
    "numpy.dtype": _Type,
    "numpy.ndarray": lambda: None,
    "numpy.multiarray._reconstruct": lambda *_: _Array(),
    "numpy.multiarray.scalar": lambda kind, data: _from_buffer(data, kind, ()).item(),
    "numpy.numeric._frombuffer": _from_buffer,
    "_codecs.encode": lambda text, _: text.encode("latin1"),
    "collections.OrderedDict": lambda: {},
    "collections.defaultdict": lambda *_: {},
    # A defaultdict names one of these as its factory, which is never called.
    **{f"builtins.{name}": lambda: None for name in ("float", "int", "list", "dict")},
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        known = re.sub(r"^numpy\._?core\.", "numpy.", module).replace("__builtin__", "builtins")
        if (stand_in := _ADMITTED.get(f"{known}.{name}")) is None:
            raise InputError(
                f"this pickle would run Python code ({module[:60]}.{name[:60]}), so it was not opened. "
                "Save the table alone, with numpy.save."
            )
        return lambda *arguments: stand_in(*arguments)  # a new one each time: a pickle can set attributes


def _check_instructions(data: bytes) -> None:
    """Python's unpickler allocates whatever size a pickle claims."""
    for count, (instruction, argument, _) in enumerate(pickletools.genops(data)):
        if count > _MOST_INSTRUCTIONS:
            raise InputError(f"it is past the limit of {limits.TABLE_VALUES:,} values.")
        if instruction.name.endswith("PUT") and isinstance(argument, int) and argument > count + 1:
            raise ValueError("it refers to data that it does not hold")


def _with_arrays(data: Any, done: dict[int, Any], depth: int = 0) -> Any:
    """With each `_Array` replaced by its content. Shared parts are visited once."""
    if not isinstance(data, _Array | dict | list | tuple):
        return data
    if depth > _DEEPEST:
        raise ValueError("it is nested too deeply")
    if id(data) not in done:
        if isinstance(data, _Array):
            done[id(data)] = _with_arrays(data.content, done, depth + 1)
        elif isinstance(data, dict):
            done[id(data)] = {key: _with_arrays(part, done, depth + 1) for key, part in data.items()}
        else:
            done[id(data)] = [_with_arrays(part, done, depth + 1) for part in data]
    return done[id(data)]


def read_pickle(data: bytes) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            _check_instructions(data)
            return _with_arrays(_Unpickler(io.BytesIO(data), encoding="latin1").load(), {})
    except InputError:
        raise
    except Exception:  # the pickle module promises no narrower kind
        raise InputError("this pickle is damaged or cut short.") from None
