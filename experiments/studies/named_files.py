"""The agents and maps that a study names. A saved study holds their text and names, but not their paths."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePath, PureWindowsPath
from typing import Any

from engine.errors import InputError
from envs.grids.maps import MAP_BYTES
from envs.gym.ids import file_in, with_file
from experiments.config.drafts import Draft
from experiments.config.model_files import read_model_file
from experiments.files.access import read_text, replacing
from experiments.files.home import home
from experiments.studies.notation import FILE_KEYS

FOLDER = "study-files"


def renamed(part: Any, rename: Callable[[str, str], str], key: str = "") -> Any:
    """A draft with `rename(setting, text)` for each text that an agent's file, map or model is set to."""
    if isinstance(part, dict):
        return {name: renamed(inner, rename, f"{key}.{name}") for name, inner in part.items()}
    if isinstance(part, list):
        return [row if isinstance(row, list) else renamed(row, rename, key) for row in part]
    setting = ".".join(key.split(".")[-2:])
    if setting == "env.id" and isinstance(part, str) and (named := file_in(part)):
        return with_file(part, rename(setting, named[0]))
    return rename(setting, part) if isinstance(part, str) and setting in FILE_KEYS else part


def _names_a_file(text: str) -> bool:
    """Rather than being a map's row or a whole table."""
    return "\n" not in text and PurePath(text).is_absolute()


def read_maps(draft: Draft) -> dict[str, str]:
    maps: dict[str, str] = {}

    def read(setting: str, path: str) -> str:
        if setting not in ("agent.file", "agent.policy") and _names_a_file(path):
            with suppress(InputError):  # one that a variant uses has been read and reported by now
                file = Path(path)
                maps[path] = read_text(file, MAP_BYTES) if setting == "env.map" else read_model_file(file)
        return path

    renamed(draft, read)
    return maps


def base_name(path: str) -> str:
    """Whichever system wrote the path."""
    return PureWindowsPath(path).name


class ShortNames:
    """Gives each path its file's name, after a number if another path has the same."""

    def __init__(self) -> None:
        self.given: dict[str, str] = {}

    def __call__(self, setting: str, path: str) -> str:
        if setting != "agent.file" and not _names_a_file(path):
            return path
        if path not in self.given:
            name = base_name(path)
            earlier = sum(base_name(other) == name for other in self.given)
            self.given[path] = f"{earlier + 1}/{name}" if earlier else name
        return self.given[path]


def without_folders(message: str, agent_file: str | None) -> str:
    """An agent's error may quote paths beside it or in the user's home, also with doubled backslashes."""
    folders = {str(PurePath(agent_file or "").parent): ""}
    with suppress(RuntimeError):  # a container may have no home
        folders[str(Path.home())] = f"~{os.sep}"
    for folder, short in folders.items():
        if PurePath(folder).name:  # neither the root nor the working folder
            prefix = folder + os.sep
            message = message.replace(prefix, short).replace(prefix.replace("\\", "\\\\"), short)
    return message


def place_of(name: str, text: str, folder: Path, may_differ: bool) -> str:
    """The file of that name in the study's folder, or else a copy of the text that the study holds."""
    beside = folder.absolute() / base_name(name)
    with suppress(InputError):
        if read_text(beside) == text or may_differ:
            return str(beside)
    data = text.encode()
    copy = home() / FOLDER / hashlib.sha256(data).hexdigest()[:12] / base_name(name)
    with suppress(OSError, InputError):  # the results are worth showing even if they cannot be run again
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            with replacing(copy) as draft:
                draft.write_bytes(data)
        return str(copy)
    return name
