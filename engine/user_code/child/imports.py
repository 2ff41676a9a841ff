"""Lets users' code import the files beside it, as it could if they had started it themselves."""

from __future__ import annotations

import importlib
import os
import signal  # noqa: F401 - like `random`, loaded before a user's file of that name can stand in for it
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from typing import Any

TDLABS_NAMES = "agents", "assets", "cli", "engine", "envs", "experiments", "gui", "main"

_folders: list[str] = []
_preloaded: set[str] = set()


def is_users(file: str, folder: str) -> bool:
    """Their folder may also hold a virtual environment, or Python itself."""
    if not file.startswith(folder.rstrip(os.sep) + os.sep) or "site-packages" in file[len(folder) :]:
        return False
    libraries = os.__file__.rpartition(os.sep)[0], __file__.rpartition(os.sep)[0]
    return not file.startswith(tuple(library + os.sep for library in libraries))


class _UsersFirst:
    """A folder without `__init__.py` would lose to tdlab's package of that name, wherever that is."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, _folders) if name in TDLABS_NAMES else None


def _cache_only_libraries() -> None:
    """A cached file hides an edit made within the same second. But uncached, PyTorch loads in ten seconds."""
    write = SourceFileLoader.set_data

    def set_data(loader: SourceFileLoader, *given: Any, **named: Any) -> None:
        if "site-packages" in loader.path:
            write(loader, *given, **named)

    SourceFileLoader.set_data = set_data  # type: ignore[method-assign, assignment]


def import_from(folder: str) -> None:
    """Modules that came from there before are forgotten, so that no run inherits another's globals."""
    if not _folders:
        _folders.append(folder)
        _preloaded.update(sys.modules)
        sys.path.insert(0, folder)
        sys.meta_path.insert(0, _UsersFirst)
        _cache_only_libraries()
    for name in set(sys.modules) - _preloaded:
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
        if is_users(file, folder) if file else PathFinder.find_spec(name.partition(".")[0], _folders):
            del sys.modules[name]
    importlib.invalidate_caches()


@contextmanager
def without_users_folder() -> Iterator[None]:
    path = sys.path[:]
    sys.path[:] = [entry for entry in path if entry not in _folders]
    try:
        yield
    finally:
        sys.path[:] = path
