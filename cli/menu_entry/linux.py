"""A desktop entry, its icons and the .tdlab file type, as freedesktop.org specifies them."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import assets

MIME_TYPE = "application/x-tdlab"
_ENTRY = "applications/tdlab.desktop"
_FILE_TYPE = "mime/packages/tdlab.xml"
_ICONS = {
    "icon.png": "icons/hicolor/256x256/apps/tdlab.png",
    "icon.svg": "icons/hicolor/scalable/apps/tdlab.svg",
}
# The program that makes the desktop notice each folder, and the package that has it.
_INDEXERS = {
    "mime": ("update-mime-database", "shared-mime-info"),
    "applications": ("update-desktop-database", "desktop-file-utils"),
}

_ENTRY_TEXT = f"""[Desktop Entry]
Type=Application
Name=tdlab
Comment=See reinforcement learning happen
Exec={{command}} %f
Icon=tdlab
Terminal=false
Categories=Education;ArtificialIntelligence;
Keywords=reinforcement learning;Q-learning;SARSA;
MimeType={MIME_TYPE};
StartupWMClass=tdlab
"""
_FILE_TYPE_TEXT = f"""<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="{MIME_TYPE}">
    <comment>tdlab run or study</comment>
    <icon name="tdlab"/>
    <glob pattern="*.tdlab"/>
  </mime-type>
</mime-info>
"""


def _data_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")


def _quoted(argument: str) -> str:
    """Escaped once as an argument, and again as a value in the file."""
    escaped = re.sub(r'["`$\\]', r"\\\g<0>", argument).replace("%", "%%")
    return '"' + escaped.translate(str.maketrans({"\\": r"\\", "\n": r"\n", "\t": r"\t", "\r": r"\r"})) + '"'


def _exec_line(command: list[str]) -> str:
    # The program's own name may hold no "=", and GNOME looks for it before it turns "%%" into "%".
    if set(command[0]) & set("%="):
        command = ["/bin/sh", "-c", 'exec "$@"', "sh", *command]
    return " ".join(map(_quoted, command))


def _reindex() -> list[str]:
    """Returns the packages whose programs are missing."""
    lacking = []
    for folder, (program, package) in _INDEXERS.items():
        if shutil.which(program):
            command = [program, str(_data_folder() / folder)]
            subprocess.run(command, capture_output=True, check=False)
        else:
            lacking.append(package)
    return lacking


def add(command: list[str]) -> str:
    files = {name: (assets.FOLDER / icon).read_bytes() for icon, name in _ICONS.items()}
    files[_FILE_TYPE] = _FILE_TYPE_TEXT.encode()
    files[_ENTRY] = os.fsencode(_ENTRY_TEXT.format(command=_exec_line(command)))
    for name, content in files.items():
        path = _data_folder() / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    added = f"Added tdlab to the application menu: {_data_folder() / _ENTRY}"
    if lacking := _reindex():
        return (
            f"{added}\nTo open .tdlab files by double-click, install {' and '.join(lacking)} and repeat this."
        )
    return f"{added}\nA double-click on a .tdlab file opens it."


def remove() -> bool:
    paths = [_data_folder() / name for name in (_ENTRY, _FILE_TYPE, *_ICONS.values())]
    present = [path for path in paths if path.exists()]
    for path in present:
        path.unlink()
    if present:
        _reindex()
    return bool(present)
