"""numba's compiler is one library of 160 MB on Linux, nearly half of the bundle.

It is kept compressed, and unpacked into memory, in about 0.3 s, by a process that needs it.
"""

import ctypes
import shutil
from compression import zstd
from pathlib import Path
from typing import Any

LIBRARY = "libllvmlite.so"
_PACKED = f"{LIBRARY}.zst"
_LEVEL = 9  # higher ones take minutes to save a few megabytes
_CHUNK = 1 << 20
_CLOSE_ON_EXEC = 1


def pack(folder: Path) -> None:
    library = folder / LIBRARY
    (folder / _PACKED).write_bytes(zstd.compress(library.read_bytes(), _LEVEL))
    library.unlink()


def _unpacked(library: Path) -> str:
    """The file stays open for good: the loader would mistake another of the same number for this one."""
    # Pythons that are built to run on any Linux may lack os.memfd_create.
    memory = ctypes.CDLL(None).memfd_create(LIBRARY.encode(), _CLOSE_ON_EXEC)
    with zstd.open(library.with_name(_PACKED)) as packed, open(memory, "wb", closefd=False) as target:
        shutil.copyfileobj(packed, target, _CHUNK)
    return f"/proc/self/fd/{memory}"


class _Library(ctypes.CDLL):
    def __init__(self, name: Any, *arguments: Any, **options: Any) -> None:
        if isinstance(name, str) and Path(name).name == LIBRARY:
            name = _unpacked(Path(name))
        super().__init__(name, *arguments, **options)


def unpack_on_demand() -> None:
    """llvmlite loads its library through ctypes, and has no setting for where from."""
    ctypes.CDLL = _Library  # type: ignore[misc]
