"""Says what Linux lacks for the window, before Qt can abort over it. This needs only the standard library.

Run as a script, it prints the Debian packages that the window lacks, or with `offscreen` that a plot lacks.
"""

import ctypes
import os
import shutil
import sys

# What Qt itself needs, and what its X11 plugin needs besides, with the Debian package of each.
CORE = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_XCB = (
    "cursor.0 icccm.4 image.0 keysyms.1 randr.0 render.0 render-util.0 shape.0 shm.0 sync.1 util.1 "
    "xfixes.0 xkb.1"
)
X11 = {"libX11-xcb.so.1": "libx11-xcb1", "libxkbcommon-x11.so.0": "libxkbcommon-x11-0"} | {
    f"libxcb-{part.replace('.', '.so.')}": f"libxcb-{part.replace('.', '')}" for part in _XCB.split()
}


def missing(libraries: dict[str, str]) -> dict[str, str]:
    def loads(name: str) -> bool:
        try:
            ctypes.CDLL(name)
        except OSError:
            return False
        return True

    return {
        name: package for name, package in libraries.items() if sys.platform == "linux" and not loads(name)
    }


def lacking(libraries: dict[str, str]) -> str | None:
    if not (absent := missing(libraries)):
        return None
    if shutil.which("dnf"):  # which finds a package by the library in it
        advice = "Run:\n  sudo dnf install " + " ".join(f"'{name}()(64bit)'" for name in absent)
    else:
        advice = "On Debian or Ubuntu, run:\n  sudo apt-get install " + " ".join(absent.values())
    return f"this system lacks {', '.join(absent)}. {advice}"


def drawing_obstacle() -> str | None:
    """Why Qt cannot draw even into a file, if it cannot."""
    return lacking(CORE)


def _for_window() -> dict[str, str]:
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    return CORE | X11 if platform.startswith("xcb") else CORE


def obstacle() -> str | None:
    """Why the window cannot open, if it cannot."""
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    if sys.platform != "linux" or (platform and not platform.startswith("xcb")):
        return lacking(CORE)
    if not os.environ.get("DISPLAY") and not os.environ.get("WAYLAND_DISPLAY"):
        command = os.environ.get("TDLAB_COMMAND", "tdlab")
        return f"there is no display to open the window on. Without one, try: {command} train frozen-lake"
    needed = _for_window()
    return lacking(needed) or (None if needed is CORE else _unreachable_display())


def _unreachable_display() -> str | None:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return f"the display {os.environ.get('DISPLAY')} does not answer." if failed else None


if __name__ == "__main__":
    print(*missing(CORE if "offscreen" in sys.argv else _for_window()).values())
