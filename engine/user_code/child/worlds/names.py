"""Finds what an environment's author called its actions and states."""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import EnumMeta
from types import ModuleType
from typing import Any

_NUMBERED = re.compile(
    r"(?<![\w.])(\d+) *(?:[:=)]|-+>?) *['\"]?([A-Za-z][\w -]*?)['\"]? *(?=$|[,;.(]| \d)", re.M
)
_ROW = re.compile(r"^\s*(?:(?:el)?if \w*action\w* *== *)?(\d+) *:.*# *([A-Za-z]+)\s*$", re.M)


def _listed(value: Any, count: int) -> list[str] | None:
    """From a list of names, an Enum, or a dict of numbers and names either way round."""
    if isinstance(value, EnumMeta):
        value = {name: member.value for name, member in value.__members__.items()}  # type: ignore[var-annotated]
    if isinstance(value, Mapping):
        if all(isinstance(key, str) for key in value) and all(isinstance(v, int) for v in value.values()):
            value = {number: name for name, number in value.items()}
        value = [value.get(number) for number in range(len(value))]
    if isinstance(value, (list, tuple)) and len(value) == count and all(isinstance(v, str) for v in value):
        return [name.lower() if name.isupper() and len(name) > 1 else name for name in value]
    return None


def _classes(env: Any) -> list[type]:
    return [
        kind for kind in type(env).__mro__ if kind.__module__ not in ("builtins", "typing", "gymnasium.core")
    ]


def _scopes(env: Any) -> Iterator[Mapping[str, Any]]:
    yield vars(env)
    yield from map(vars, _classes(env))
    modules = [vars(sys.modules[kind.__module__]) for kind in _classes(env) if kind.__module__ in sys.modules]
    yield from modules
    for scope in modules:  # the modules that it imports may hold an Enum
        for module in [value for value in scope.values() if isinstance(value, ModuleType)]:
            yield {name: value for name, value in vars(module).items() if isinstance(value, EnumMeta)}


def _declared(env: Any, pattern: str, count: int) -> list[str] | None:
    for scope in _scopes(env):
        for name, value in list(scope.items()):
            if re.search(pattern, name.lower()) and (names := _listed(value, count)):
                return names
    return None


def _constants(env: Any, count: int) -> list[str] | None:
    """Such as `UP = 0`, if one of them is a direction, and they number the actions once each."""
    for scope in _scopes(env):
        numbered = {n: v for n, v in scope.items() if n.isupper() and type(v) is int and 0 <= v < count}
        if len(numbered) == count and numbered.keys() & {"LEFT", "UP", "WEST", "NORTH"}:
            return _listed(numbered, count)
    return None


def _commented(source: str, count: int) -> list[str] | None:
    """From the comments at and above the action space, or on the rows of a table of moves."""
    near = re.search(r"((?:^[ \t]*#.*\n)*)^[^#\n]*action_space *=[^#\n]*(#.*)?", source, re.M)
    comments = f"{near[1]}{near[2] or ''}" if near else ""
    for pairs in _NUMBERED.findall(comments), _ROW.findall(source):
        names = _listed({int(number): name for number, name in pairs if int(number) < count}, count)
        if names and len({(int(number), name) for number, name in pairs if int(number) < count}) == count:
            return names
    words = [word.strip() for word in re.split(r"[#:]", comments.strip())[-1].split(",")]
    return _listed(words, count) if count > 1 and all(re.fullmatch(r"[A-Za-z]+", w) for w in words) else None


def action_names(env: Any, count: int) -> list[str]:
    """Empty if it gives none."""
    names = _listed(env.get_action_meanings(), count) if hasattr(env, "get_action_meanings") else None
    names = names or _declared(env, "action|move|direction", count) or _constants(env, count)
    for kind in _classes(env):
        with suppress(OSError, TypeError):  # it has no source
            names = names or _commented(inspect.getsource(kind), count)
    return [name.replace("_", " ") for name in names or ()]


def state_names(env: Any, count: int) -> list[str]:
    return _declared(env, "state", count) or []
