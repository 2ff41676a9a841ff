"""Shows one message when there is neither a window nor a terminal, and Qt itself may be what is broken."""

import ctypes
import subprocess
import sys
from contextlib import suppress

from gui.preflight import obstacle

TITLE = "tdlab"
_WINDOWS_ERROR_ICON = 0x10


def alert(message: str) -> None:
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, message, TITLE, _WINDOWS_ERROR_ICON)
    elif obstacle() or not _with_qt(message):
        _with_the_desktop(message)


def _with_qt(message: str) -> bool:
    try:
        from PyQt6.QtCore import Qt
        from PyQt6.QtWidgets import QApplication, QMessageBox
    except ImportError:
        return False
    application = QApplication.instance() or QApplication([TITLE])
    box = QMessageBox(QMessageBox.Icon.Critical, TITLE, message)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.exec()
    del box, application  # in this order, or Qt crashes
    return True


def _with_the_desktop(message: str) -> None:
    apple_script = f'on run words_\ndisplay alert "{TITLE}" message (item 1 of words_)\nend run'
    for command in (
        ["osascript", "-e", apple_script],
        ["zenity", "--error", "--no-markup", "--title", TITLE, "--text"],
        ["kdialog", "--title", TITLE, "--error"],
        ["xmessage", "-center"],
        ["notify-send", TITLE],
    ):
        with suppress(OSError):  # this desktop has another of them
            subprocess.run([*command, message], check=False)
            return
