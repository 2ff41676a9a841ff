"""A link in the user's Start menu, and the .tdlab file type in the user's part of the registry."""

import ctypes
import os
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any
from uuid import UUID

from PIL import Image

import assets

assert sys.platform == "win32"
import winreg  # noqa: E402

CLASSES = r"Software\Classes"
_FILE_TYPE = "tdlab.file"
_SHELL_LINK = UUID("00021401-0000-0000-c000-000000000046").bytes_le
_I_SHELL_LINK = UUID("000214f9-0000-0000-c000-000000000046").bytes_le
_I_PERSIST_FILE = UUID("0000010b-0000-0000-c000-000000000046").bytes_le
# Each method's place in its interface.
_QUERY, _RELEASE, _SAVE = 0, 2, 6
_SET_DESCRIPTION, _SET_FOLDER, _SET_ARGUMENTS, _SET_ICON, _SET_PROGRAM = 7, 9, 11, 17, 20
_IN_THIS_PROCESS, _ASSOCIATIONS_CHANGED = 1, 0x08000000


def _link_and_icon() -> tuple[Path, Path]:
    data = Path(os.environ.get("APPDATA") or Path.home() / "AppData/Roaming")
    return data / "Microsoft/Windows/Start Menu/Programs/tdlab.lnk", data / "tdlab/tdlab.ico"


def _call(interface: ctypes.c_void_p, place: int, *arguments: Any) -> None:
    """A failure is an OSError."""
    kinds = [ctypes.c_wchar_p if isinstance(given, str) else ctypes.c_void_p for given in arguments]
    ctypes.WINFUNCTYPE(ctypes.HRESULT, *kinds)(place, "method")(interface, *arguments)


def _write_link(link: Path, command: list[str], icon: Path) -> None:
    """Through the shell's own interface, since schools often bar PowerShell from it."""
    com, shortcut, file = ctypes.oledll.ole32, ctypes.c_void_p(), ctypes.c_void_p()
    with ExitStack() as stack:
        com.CoInitialize(None)
        stack.callback(ctypes.windll.ole32.CoUninitialize)
        com.CoCreateInstance(_SHELL_LINK, None, _IN_THIS_PROCESS, _I_SHELL_LINK, ctypes.byref(shortcut))
        stack.callback(_call, shortcut, _RELEASE)
        _call(shortcut, _SET_PROGRAM, command[0])
        _call(shortcut, _SET_ARGUMENTS, subprocess.list2cmdline(command[1:]))
        _call(shortcut, _SET_ICON, str(icon), 0)
        _call(shortcut, _SET_FOLDER, str(Path.home()))
        _call(shortcut, _SET_DESCRIPTION, "See reinforcement learning happen")
        _call(shortcut, _QUERY, _I_PERSIST_FILE, ctypes.byref(file))
        stack.callback(_call, file, _RELEASE)
        _call(file, _SAVE, str(link), 1)


def _keys(command: list[str], icon: Path) -> dict[str, str]:
    """With their values. Each comes after the key that holds it."""
    return {
        ".tdlab": _FILE_TYPE,
        _FILE_TYPE: "tdlab run or study",
        rf"{_FILE_TYPE}\DefaultIcon": str(icon),
        rf"{_FILE_TYPE}\shell": "open",
        rf"{_FILE_TYPE}\shell\open": "",
        rf"{_FILE_TYPE}\shell\open\command": " ".join(f'"{part}"' for part in [*command, "%1"]),
    }


def _tell_the_desktop() -> None:
    ctypes.windll.shell32.SHChangeNotify(_ASSOCIATIONS_CHANGED, 0, None, None)


def add(command: list[str]) -> str:
    link, icon = _link_and_icon()
    for path in link, icon:
        path.parent.mkdir(parents=True, exist_ok=True)
    with Image.open(assets.FOLDER / "icon.png") as picture:
        picture.save(icon)
    _write_link(link, command, icon)
    for key, value in _keys(command, icon).items():
        winreg.SetValue(winreg.HKEY_CURRENT_USER, rf"{CLASSES}\{key}", winreg.REG_SZ, value)
    _tell_the_desktop()
    return f"Added tdlab to the Start menu: {link}\nA double-click on a .tdlab file opens it."


def remove() -> bool:
    link, icon = _link_and_icon()
    present = [path for path in (link, icon) if path.exists()]
    for path in present:
        path.unlink()
    for key in reversed(_keys([], icon)):
        with suppress(OSError):  # it is gone already, or holds a key of another program's
            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, rf"{CLASSES}\{key}")
    _tell_the_desktop()
    return bool(present)
