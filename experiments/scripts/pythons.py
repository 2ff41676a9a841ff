"""Finds the Pythons on this machine in which a script could run."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from engine.errors import InputError

_WITHIN = "bin/python", "Scripts/python.exe", "python.exe"  # an environment's folder


def _python_in(folder: Path) -> Path | None:
    return next((folder / name for name in _WITHIN if (folder / name).is_file()), None)


def locate_python(name: str) -> str:
    """From a program's path or name, or an environment's folder. Links stay, since they make a venv."""
    path = Path(name).expanduser()
    found = _python_in(path) if path.is_dir() else shutil.which(path)
    if found is None:
        raise InputError(f"there is no Python at {name}. Give its program, or its environment's folder.")
    return str(Path(found).absolute())


def known_pythons(script: Path | None) -> list[str]:
    """Environments beside the script, the active one, conda's, and what is on the PATH."""
    near = [
        folder / name
        for folder in (script.parents[:2] if script else ())
        for name in (".venv", "venv", "env")
    ]
    active = [Path(os.environ[name]) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(name)]
    conda: list[Path] = []
    with suppress(OSError, ValueError):
        conda = list(map(Path, (Path.home() / ".conda" / "environments.txt").read_text("utf-8").splitlines()))
    found = [*map(_python_in, near + active + conda), shutil.which("python3"), shutil.which("python")]
    return [each for each in dict.fromkeys(map(str, filter(None, found))) if each != sys.executable]
