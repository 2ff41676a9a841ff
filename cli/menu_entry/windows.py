"""A link in the user's Start menu."""

import os
import subprocess
from pathlib import Path

from PIL import Image

import assets
from engine.errors import InputError

# The values come through the environment, so that no path has to be quoted for PowerShell.
_MAKE_LINK = (
    "$ErrorActionPreference = 'Stop';"
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:TDLAB_LINK);"
    "$link.TargetPath = $env:TDLAB_PROGRAM;"
    "$link.Arguments = [string]$env:TDLAB_ARGUMENTS;"
    "$link.IconLocation = $env:TDLAB_ICON;"
    "$link.WorkingDirectory = $env:USERPROFILE;"
    "$link.Description = 'See reinforcement learning happen';"
    "$link.Save()"
)


def _link_and_icon() -> tuple[Path, Path]:
    data = Path(os.environ.get("APPDATA") or Path.home() / "AppData/Roaming")
    return data / "Microsoft/Windows/Start Menu/Programs/tdlab.lnk", data / "tdlab/tdlab.ico"


def add(command: list[str]) -> str:
    link, icon = _link_and_icon()
    for path in link, icon:
        path.parent.mkdir(parents=True, exist_ok=True)
    with Image.open(assets.FOLDER / "icon.png") as picture:
        picture.save(icon)
    values = {
        "TDLAB_LINK": str(link),
        "TDLAB_PROGRAM": command[0],
        "TDLAB_ARGUMENTS": subprocess.list2cmdline(command[1:]),
        "TDLAB_ICON": f"{icon},0",
    }
    powershell = ["powershell", "-NoProfile", "-NonInteractive", "-Command", _MAKE_LINK]
    done = subprocess.run(
        powershell, env=os.environ | values, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        raise InputError(f"PowerShell could not make {link}: {done.stderr.strip()}")
    return f"Added tdlab to the Start menu: {link}"


def remove() -> bool:
    present = [path for path in _link_and_icon() if path.exists()]
    for path in present:
        path.unlink()
    return bool(present)
