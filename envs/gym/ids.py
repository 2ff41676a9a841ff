"""The ids that name users' code: `grid.py`, `grid.py:Name` and `module:Name`. Name is a class or an id."""

import re
from pathlib import Path, PureWindowsPath

_FILE = re.compile(r"(.*\.py)(?::([^:]*))?", re.I | re.S)


def file_in(env_id: str) -> tuple[str, str] | None:
    """The file and the name after it, if the id is of that kind."""
    match = _FILE.fullmatch(env_id)
    return match and (match[1], match[2] or "")


def names_code(env_id: str) -> bool:
    return ":" in env_id or file_in(env_id) is not None


def with_file(env_id: str, file: str | Path) -> str:
    """The same name in another file."""
    name = (file_in(env_id) or ("", ""))[1]
    return f"{file}:{name}" if name else str(file)


def short_id(env_id: str) -> str:
    """Without the file's folder, whichever system wrote it."""
    named = file_in(env_id)
    return with_file(env_id, PureWindowsPath(named[0]).name) if named else env_id


def module_of(file: Path) -> tuple[Path, str]:
    """The folder to import it from, and its name there. In a package, it can then import its neighbours."""
    folder, parts = file.parent, [] if file.stem == "__init__" else [file.stem]
    while (folder / "__init__.py").is_file() and folder.name and "." not in folder.name:
        folder, parts = folder.parent, [folder.name, *parts]
    return folder, ".".join(parts)
