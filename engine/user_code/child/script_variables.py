"""Finds a running script's variables, and reads them again at later steps."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from types import FrameType, ModuleType
from typing import Any

import numpy as np

DEEPEST = 2  # attributes of attributes
_DRAW = r"(?:rand\w*|uniform)\([^()]*\)"
_COMPARED = re.compile(rf"{_DRAW}\s*[<>]=?\s*([A-Za-z_][\w.]*)|([A-Za-z_][\w.]*)\s*[<>]=?\s*[\w.]*{_DRAW}")
_EPSILON = re.compile(r"_?(cur\w*_)?(eps(ilon)?|ε|e_?greedy|explor(e|ation)(_?(rate|prob\w*))?)", re.I)


class ScriptVariable:
    """A global or an attribute, which lives in `holder`, or else a local of the function with this `code`."""

    __slots__ = "code", "holder", "key", "name"

    def __init__(self, name: str, key: str, holder: Any, code: Any = None) -> None:
        self.name, self.key, self.holder, self.code = name, key, holder, code

    def read(self, frame: Any) -> Any:
        if self.code is None:
            return self.holder.get(self.key)
        while frame is not None and frame.f_code is not self.code:
            frame = frame.f_back
        return None if frame is None else frame.f_locals.get(self.key)


def variables(frame: FrameType | None, is_theirs: Callable[[str], bool], skipped: Any) -> Iterator[Any]:
    """Each with its value, the outermost first. Objects whose id is in `skipped` are not looked into."""
    frames: list[FrameType] = []
    while frame is not None:
        if is_theirs(frame.f_code.co_filename):
            frames.insert(0, frame)
        frame = frame.f_back
    entered: set[int] = set()

    def within(prefix: str, names: Any, code: Any, depth: int) -> Iterator[Any]:
        for key, value in list(names.items()):
            if not isinstance(key, str) or key.startswith("__"):
                continue
            yield ScriptVariable(prefix + key, key, None if code else names, code), value
            if _is_pair_of_tables(value):  # as in Double Q, where they may change places
                for index, each in enumerate(value):
                    yield ScriptVariable(f"{prefix}{key}[{index}]", key, {key: each}), each
            if depth < DEEPEST and id(value) not in entered and id(value) not in skipped:
                inner = _attributes(value, is_theirs)
                if inner is not None:
                    entered.add(id(value))
                    yield from within(f"{prefix}{key}.", inner, None, depth + 1)

    for each in frames:
        if id(each.f_globals) not in entered:
            entered.add(id(each.f_globals))
            yield from within("", each.f_globals, None, 0)
        if each.f_locals is not each.f_globals:
            yield from within("", each.f_locals, each.f_code, 0)


def _is_pair_of_tables(value: Any) -> bool:
    is_pair = type(value) in (list, tuple) and len(value) == 2
    return is_pair and all(isinstance(each, np.ndarray) and each.ndim > 1 for each in value)


def _attributes(value: Any, is_theirs: Callable[[str], bool]) -> Any:
    kind = type(value)
    if issubclass(kind, tuple):
        return value._asdict() if hasattr(kind, "_asdict") else None
    module = value if kind is ModuleType else sys.modules.get(kind.__module__)
    file = getattr(module, "__dict__", {}).get("__file__") or ""
    if kind.__name__ in ("Namespace", "SimpleNamespace") or is_theirs(file):
        return getattr(value, "__dict__", None)
    return None


def epsilon_among(numbers: list[ScriptVariable], source: str) -> ScriptVariable | None:
    """The one that a random draw is compared with, or else one that is named so. The innermost wins."""
    compared = {(a or b).rpartition(".")[2] for a, b in _COMPARED.findall(source)}
    ranked = [
        (2 * bool(_EPSILON.fullmatch(each.key)) + 3 * (each.key in compared), index)
        for index, each in enumerate(numbers)
    ]
    rank, index = max(ranked, default=(0, 0))
    return numbers[index] if rank in (2, 5) or (rank == 3 and len(compared) == 1) else None
