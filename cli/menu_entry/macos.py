"""A small application in the user's Applications folder, which starts this copy of tdlab."""

import plistlib
import shlex
import shutil
from pathlib import Path

from PIL import Image

import assets
from engine.errors import InputError

IDENTIFIER = "tdlab.app"
_OURS = f"{IDENTIFIER}.shortcut"
DOCUMENTS = {
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": "tdlab run or study",
            "CFBundleTypeExtensions": ["tdlab"],
            "CFBundleTypeRole": "Editor",
        }
    ]
}


def _application() -> Path:
    return Path.home() / "Applications" / "tdlab.app"


def _is_shortcut(application: Path) -> bool:
    """The bundle has the same name, and must never be overwritten or removed."""
    try:
        return _OURS.encode() in (application / "Contents/Info.plist").read_bytes()
    except OSError:
        return False


def add(command: list[str]) -> str:
    application = _application()
    if application.exists() and not _is_shortcut(application):
        raise InputError(f"{application} is there already, and is not a shortcut, so it was left as it is.")
    contents = application / "Contents"
    for folder in "MacOS", "Resources":
        (contents / folder).mkdir(parents=True, exist_ok=True)
    names = dict.fromkeys(["CFBundleName", "CFBundleExecutable", "CFBundleIconFile"], "tdlab")
    kind = {"CFBundleIdentifier": _OURS, "CFBundlePackageType": "APPL", "NSHighResolutionCapable": True}
    native = {"LSArchitecturePriority": ["arm64", "x86_64"]}  # or a script starts under Rosetta
    (contents / "Info.plist").write_bytes(plistlib.dumps({**names, **kind, **native, **DOCUMENTS}))
    script = contents / "MacOS/tdlab"
    script.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n', "utf-8")
    script.chmod(0o755)
    with Image.open(assets.FOLDER / "icon.png") as icon:
        icon.save(contents / "Resources/tdlab.icns")
    return f"Added tdlab to your applications: {application}"


def remove() -> bool:
    if present := _is_shortcut(_application()):
        shutil.rmtree(_application())
    return present
