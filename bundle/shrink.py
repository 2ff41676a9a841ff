"""Makes the Linux bundle's libraries smaller. It needs binutils, as PyInstaller does."""

import re
import subprocess
from pathlib import Path

Entry = tuple[str, str, str]  # as PyInstaller lists a file: destination, source, kind


def _output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def without_orphans(binaries: list[Entry]) -> list[Entry]:
    """Drop the libraries that only a dropped plugin needed."""
    libraries = {Path(name).name: source for name, source, kind in binaries if kind == "BINARY"}
    loaded_by_name = re.compile(r"/plugins/|libpython|libllvmlite")
    queue = [source for name, source, kind in binaries if kind == "EXTENSION" or loaded_by_name.search(name)]
    reached = set(queue)
    while queue:
        for name in re.findall(r"NEEDED\s+(\S+)", _output("objdump", "-p", queue.pop())):
            if (source := libraries.get(name)) and source not in reached:
                reached.add(source)
                queue.append(source)
    kept = {Path(name).name for name, source, _ in binaries if source in reached}
    return [entry for entry in binaries if Path(entry[0]).name in kept]


def without_broken_links(datas: list[Entry], binaries: list[Entry]) -> list[Entry]:
    names = {Path(name).name for name, _, kind in [*datas, *binaries] if kind != "SYMLINK"}
    return [entry for entry in datas if entry[2] != "SYMLINK" or Path(entry[1]).name in names]


def strip_symbols(folder: Path) -> None:
    """Only of these, since stripping breaks libraries that were patched to fit a wheel, such as numpy's."""
    for pattern in "libpython*", "llvmlite/**/*.so", "**/lib-dynload/*.so", "PyQt6/*.so":
        for path in folder.glob(pattern):
            if not path.is_symlink():
                _output("strip", path)
