"""Where compiled code is kept between starts. A damaged or unwritable cache only costs a recompile."""

import hashlib
import os
import platform
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from engine.compilable import LOADED_AT

SEAL = "seal"
_GLUE = "numba_glue", "basics", "calls", "code_files", "linking", "shortcuts", "references"
GLUE = tuple(f"engine.jit.{name}" for name in _GLUE)
TWINS = {"engine.dense": "engine.jit.dense_kernels"}  # which compiled code runs in a module's place
_IMPORT = re.compile(rb"^from ([\w.]+) import", re.MULTILINE)
PACKAGES = "agents", "engine", "envs"  # which hold the code that compiles
SHIPPED = Path(__file__).with_name("compiled")  # what a bundle brings
KEPT = 3000  # compiled functions, of about 30 kB each, and markers


@cache
def _source(module: str) -> bytes:
    path = Path(getattr(sys.modules.get(module), "__file__", None) or "")
    if module in (*GLUE, *TWINS.values()):  # which may not be imported yet
        path = Path(__file__).with_name(f"{module.rpartition('.')[2]}.py")
    if not path.is_file():  # a bundle holds the source of compilable packages only
        return b""
    edited = LOADED_AT < path.stat().st_mtime < time.time()
    return path.read_bytes() + (os.urandom(8) if edited else b"")


def _with_callees(modules: Iterable[str]) -> list[str]:
    """And the compilable code that they import, since numba does not notice a changed callee."""
    found, waiting = set[str](), [*GLUE, *modules]
    while waiting:
        if (module := waiting.pop()) not in found:
            found.add(module)
            imported = map(bytes.decode, _IMPORT.findall(_source(module)))
            waiting += [name for name in imported if b"engine.compilable" in _source(name)]
    return sorted(found | {TWINS[module] for module in found & TWINS.keys()})


def root() -> Path:
    return Path(os.environ.get("TDLAB_CACHE") or user_cache_path("tdlab", appauthor=False), "compiled")


def folder_for(signature: str, modules: Iterable[str]) -> Path:
    """The folder for one function with one signature, compiled from these modules as they are now."""
    processor = os.environ.get("NUMBA_CPU_NAME") or platform.machine()
    digest = hashlib.sha256(f"{signature} {sys.version} {processor}".encode())
    for module in _with_callees(modules):
        digest.update(_source(module))
    name = digest.hexdigest()[:24]
    return SHIPPED / name if is_sound(SHIPPED / name) else root() / name


@cache
def _all_sources() -> str:
    top = Path(__file__).parents[2]
    files = sorted(path for package in PACKAGES for path in (top / package).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def marker(name: str) -> Path:
    """A folder whose seal says that some work has been done with the compilable code as it is now."""
    return folder_for(f"{name} {_all_sources()}", ())


def _checksum(folder: Path) -> str:
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.name != SEAL)
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def is_sound(folder: Path) -> bool:
    """Damaged machine code can crash the process as it loads, so the bytes are checked first."""
    try:
        return (folder / SEAL).read_bytes() == _checksum(folder).encode()
    except OSError:
        return False


def seal(folder: Path) -> None:
    with suppress(OSError):
        (folder / SEAL).write_text(_checksum(folder))


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """A draft that becomes `folder` in one step, so that two copies of tdlab never mix their files."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(dir=folder.parent))
    try:
        yield draft
        seal(draft)
        with suppress(OSError):
            if not is_sound(folder):  # else another copy has just filled it, and may be reading it
                shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
            for stale in sorted(folder.parent.iterdir(), key=os.path.getmtime)[:-KEPT]:
                shutil.rmtree(stale, ignore_errors=True)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
