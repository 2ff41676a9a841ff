"""Installs the packages that some environments need, into the Python that runs tdlab."""

import importlib
import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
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


def _run_installer(packages: Sequence[str], *options: str) -> None:
    done = subprocess.run(
        [*_installer(), *options, "--", *packages],
        env=os.environ | {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    if done.returncode:
        raise InputError(f"{' and '.join(packages)} could not be installed:\n{done.stderr.strip()[-600:]}")


def _build_box2d() -> None:
    """It has no wheels, so it is built from the source that Gymnasium's own extra names."""
    _run_installer(["swig==4.*", "setuptools"])
    try:
        _run_installer(["box2d-py==2.3.8"], "--no-build-isolation")
    except InputError as error:
        raise InputError(f"Box2D is built on this computer, which needs a C++ compiler. {error}") from None


def install(packages: Sequence[str]) -> None:
    others = [name for name in packages if name.lower() not in ("box2d", "box2d-py")]
    if others:
        _run_installer(others)
    if len(others) < len(packages):
        _build_box2d()
    importlib.invalidate_caches()
