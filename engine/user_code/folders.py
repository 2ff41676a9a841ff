"""The folders in which a `module:Env-v0` id may find its module. They never join tdlab's own path."""

import os
import sys
from importlib.machinery import PathFinder
from pathlib import Path

VARIABLE = "TDLAB_MODULE_FOLDERS"  # in the environment, so that workers inherit them
_OURS = Path(__file__).parents[2]


def _allowed() -> list[str]:
    return [folder for folder in os.environ.get(VARIABLE, "").split(os.pathsep) if folder]


def allow(folder: Path) -> bool:
    """Look here first from now on. True if that is news."""
    before, name = _allowed(), str(folder.resolve())
    os.environ[VARIABLE] = os.pathsep.join(dict.fromkeys([name, *before]))
    return before[:1] != [name]


def inherited_path() -> list[str]:
    """Where this Python finds installed modules."""
    return [entry for entry in sys.path if entry and Path(entry) != _OURS]


def folder_of(module: str) -> str:
    """The folder that holds it, or else one that holds nothing."""
    for folder in *_allowed(), *inherited_path():
        sys.path_importer_cache.pop(folder, None)  # the file may be new
        if PathFinder.find_spec(module.partition(".")[0], [folder]) and "site-packages" not in folder:
            return folder
    return os.devnull
