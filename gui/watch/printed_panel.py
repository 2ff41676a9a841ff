"""What a user's agent or environment has printed. It appears with the first word."""

from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtGui import QFontDatabase, QTextCursor
from PyQt6.QtWidgets import QPlainTextEdit

from gui.widgets.theme import theme

REFRESH_MS = 100  # at least, since code may print at every step


class PrintedPanel(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__()
        self._text = ""
        self.setReadOnly(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAccessibleName("What your code printed")
        self.setToolTip("What your code printed.")
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._refresh)
        self.hide()

    def show_text(self, text: str) -> None:
        if text != self._text:
            self._text = text
            if not self._timer.isActive():
                self._timer.start(REFRESH_MS)

    def _refresh(self) -> None:
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPixelSize(theme.pixels(12))
        self.setFont(font)
        self.setFixedHeight(theme.pixels(76))
        self.setVisible(bool(self._text))
        self.setPlainText(self._text.rstrip("\n"))
        self.moveCursor(QTextCursor.MoveOperation.End)
