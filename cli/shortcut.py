"""`tdlab shortcut`"""

import sys
import sysconfig
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from engine.errors import InputError


def shortcut(
    remove: Annotated[bool, typer.Option("--remove", help="Take it out of the menu again.")] = False,
) -> None:
    """Add tdlab to the desktop's application menu."""
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")
    entry = import_module(f"cli.menu_entry.{system}")
    try:
        if remove:
            print("Removed tdlab from the menu." if entry.remove() else "tdlab was not in the menu.")
        else:
            print(entry.add(launcher()))
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise InputError(f"cannot change the menu: {place}{error.strerror or error}.") from None


def launcher() -> list[str]:
    """The command that opens this copy of tdlab without a console."""
    python = Path(sys.executable)
    folder = python.parent if getattr(sys, "frozen", False) else Path(sysconfig.get_path("scripts"))
    program = folder / ("tdlab-window.exe" if sys.platform == "win32" else "tdlab-window")
    root = Path(__file__).absolute().parents[1]
    # A checkout's program finds tdlab by a .pth file, which iCloud marks as hidden and Python then skips.
    if program.exists() and not (sys.platform == "darwin" and (root / "pyproject.toml").exists()):
        return [str(program)]
    if python.with_name("pythonw.exe").exists():
        python = python.with_name("pythonw.exe")
    return [str(python), str(root / "main.py")]
