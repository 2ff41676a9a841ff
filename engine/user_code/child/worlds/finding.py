"""Finds the environment that an id names: in Gymnasium's registry, in a module, or in a file."""

from __future__ import annotations

import importlib
import importlib.util
import sys
import warnings
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import gymnasium
from gymnasium.envs.registration import EnvSpec, load_env_creator

from ..signatures import signature
from .spaces import Unsupported

UNNAMED = "users_environment"
PACKAGES = {"MiniGrid-": "minigrid", "BabyAI-": "minigrid"}  # that register such ids when imported


class Found(NamedTuple):
    creator: Any
    spec: EnvSpec | None  # its registration, if it has one
    others: list[str]  # the classes that could have been meant instead


def registered() -> list[tuple[str, str, int]]:
    """Each environment's id, name and version."""
    return [(spec.id, spec.name, spec.version or 0) for spec in gymnasium.registry.values()]


def _creator(spec: EnvSpec) -> Any:
    return load_env_creator(spec.entry_point) if isinstance(spec.entry_point, str) else spec.entry_point


def by_id(env_id: str) -> Found:
    for start, package in PACKAGES.items():
        if env_id.startswith(start):
            importlib.import_module(package)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        spec = gymnasium.envs.registration._find_spec(env_id)  # unlike `spec`, it takes an id without version
    return Found(_creator(spec), spec, [])


def _takes(creator: Any, arguments: Mapping[str, Any]) -> bool:
    try:
        signature(creator).bind(**arguments)
    except TypeError:
        return False
    return True


def _classes_in(module: ModuleType) -> list[type]:
    """Its own, if it defines any. One that is only the base of others comes last."""
    classes = [
        kind
        for kind in vars(module).values()
        if isinstance(kind, type) and hasattr(kind, "step") and hasattr(kind, "reset")
        if not issubclass(kind, gymnasium.Wrapper) and kind.__module__ != "gymnasium.core"
    ]
    classes = [kind for kind in classes if kind.__module__ == module.__name__] or classes
    classes = [kind for kind in classes if issubclass(kind, gymnasium.Env)] or classes
    return sorted(classes, key=lambda kind: any(kind in other.__mro__[1:] for other in classes))


def _is_of(spec: EnvSpec, kind: Any) -> bool:
    """Without importing anything, since another registration may name what is not installed."""
    if not isinstance(spec.entry_point, str):
        return spec.entry_point is kind
    module, _, name = spec.entry_point.partition(":")
    return getattr(sys.modules.get(module), name, None) is kind or (
        name == kind.__name__ and f"{kind.__module__}.".startswith(f"{module}.")
    )


def _import(name: str, file: str) -> ModuleType:
    """A file may have a name that no module can have, or that one of Python's has already."""
    if not file or ("." not in Path(file).stem and name.partition(".")[0] not in sys.modules):
        return importlib.import_module(name)
    spec: Any = importlib.util.spec_from_file_location(UNNAMED, file)
    module = sys.modules[UNNAMED] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def in_module(module_name: str, file: str, name: str, options: Mapping[str, Any]) -> Found:
    """`name` is a class or an id. Without one, it is the first class that can be made with these options."""
    before = dict(gymnasium.registry)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*Overriding environment")
        module = _import(module_name, file)
    if name and not callable(getattr(module, name, None)):
        if name.isidentifier() and all(name != known for _, known, _ in registered()):
            known = ", ".join(kind.__name__ for kind in _classes_in(module)) or "no environment"
            raise Unsupported(f"names no class of that module, which has {known}.")
        return by_id(name)
    classes = [getattr(module, name)] if name else _classes_in(module)
    if not classes:
        raise Unsupported("has no environment: a class with reset and step.")
    specs = [spec for key, spec in gymnasium.registry.items() if before.get(key) is not spec]
    ways: list[tuple[Any, Any]] = [(kind, spec) for kind in classes for spec in specs if _is_of(spec, kind)]
    ways += [(kind, None) for kind in classes]
    usable = (way for way in ways if _takes(way[0], {**(way[1].kwargs if way[1] else {}), **options}))
    kind, spec = next(usable, ways[0])
    return Found(
        kind, spec, [other.__name__ for other in classes if other not in kind.__mro__] if not name else []
    )
