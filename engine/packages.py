"""Installs the packages that some environments need, into the Python that runs tdlab."""

import importlib
import importlib.util
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from engine.errors import InputError

# By the name that is imported. Only these are offered: a mistyped import may be a stranger's package.
KNOWN = {"Box2D": "box2d", "cv2": "opencv-python-headless", "yaml": "pyyaml", "sklearn": "scikit-learn"} | {
    name: name for name in ("minigrid", "matplotlib", "networkx", "pandas", "scipy", "seaborn", "six", "tqdm")
}
# Where `run` looks for uv, or puts it.
_UV_FOLDERS = Path(__file__).parents[1] / ".tools" / "bin", Path("~/.local/bin"), Path("/opt/homebrew/bin")


class MissingPackage(InputError):
    package = ""


def missing_package(needed_by: str, module: str) -> MissingPackage | None:
    """None if tdlab does not know which package has that module."""
    if module not in KNOWN:
        return None
    package = KNOWN[module]
    error = MissingPackage(f"{needed_by} needs the package {package}. Get it with `tdlab install {package}`.")
    error.package = package
    return error


def _installer() -> list[str]:
    if getattr(sys, "frozen", False):
        raise InputError("the downloaded app cannot add packages. Install tdlab with uv or pip to use them.")
    for folder in None, *_UV_FOLDERS:
        if uv := shutil.which("uv", path=folder and folder.expanduser()):
            return [uv, "pip", "install", "--compile-bytecode", "--python", sys.executable]
    if importlib.util.find_spec("pip") is None:
        raise InputError("installing needs uv or pip, and neither was found.")
    return [sys.executable, "-m", "pip", "install"]


def install(packages: Sequence[str]) -> None:
    done = subprocess.run(
        [*_installer(), "--", *packages],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    if done.returncode:
        raise InputError(f"{' and '.join(packages)} could not be installed:\n{done.stderr.strip()[-600:]}")
    importlib.invalidate_caches()
