"""Stands in the form's place while a script is watched: what was found in it, and its source."""

import re

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import (
    QColor,
    QFontDatabase,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
)
from PyQt6.QtWidgets import QFormLayout, QHBoxLayout, QPlainTextEdit, QTextEdit, QWidget

from experiments.scripts.status import ScriptStatus
from gui.scenes.drawing.palette import mix
from gui.widgets.basic import button, chooser, column, label, named, offer, panel, row, say
from gui.widgets.theme import theme

WIDTH = 330  # at least, for lines of code
_NUMBER, _COMMENT = re.compile(r" *\d+"), re.compile(r"\s#.*")


class _Muting(QSyntaxHighlighter):
    def highlightBlock(self, text: str | None) -> None:
        for found in filter(None, (_NUMBER.match(text or ""), _COMMENT.search(text or ""))):
            self.setFormat(found.start(), len(found[0]), QColor(theme.palette.muted))


class SourceView(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__()
        named(self, "The script's source", "The marked line is where the script stands.")
        self.setReadOnly(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._muting, self._text, self.line = _Muting(self.document()), "", 0
        self._dress()
        theme.changed.connect(self._dress)

    def _dress(self) -> None:
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPixelSize(theme.pixels(12))
        self.setFont(font)
        self._muting.rehighlight()
        self._mark()

    def show_line(self, text: str, line: int) -> None:
        if text != self._text:
            lines = text.expandtabs(4).split("\n")
            width, self._text, self.line = len(str(len(lines))), text, 0
            self.setPlainText("\n".join(f"{n:>{width}}  {each}" for n, each in enumerate(lines, 1)))
        if line != self.line:
            self.line = line
            self._mark()

    def _mark(self) -> None:
        document, marked, look = self.document(), QTextEdit.ExtraSelection(), QTextCharFormat()
        if document is None or not 0 < self.line <= document.blockCount():
            self.setExtraSelections([])
            return
        look.setBackground(QColor(mix(theme.palette.panel, theme.palette.accent, 0.22)))
        look.setProperty(QTextFormat.Property.FullWidthSelection, True)
        marked.cursor, marked.format = QTextCursor(document.findBlockByNumber(self.line - 1)), look
        self.setExtraSelections([marked])
        viewport, across = self.viewport(), self.horizontalScrollBar()
        if viewport and across and not viewport.rect().contains(0, self.cursorRect(marked.cursor).bottom()):
            scrolled = across.value()
            self.setTextCursor(marked.cursor)
            self.centerCursor()
            across.setValue(scrolled)


class ScriptPanel(QWidget):
    view_chosen = pyqtSignal(int, object)  # a stretch, and a table or None
    python_wanted = pyqtSignal()
    closed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.name, self.rule, self.notes = (
            label(tone="heading"),
            label(wrap=True),
            label(tone="muted", wrap=True),
        )
        self.tables = chooser("Table", "The script's variable that is drawn.")
        self.stretches = chooser("Environment", "The script used several. Pick the one to watch.")
        self.source = SourceView()
        self.python = button("Python…", "Choose the Python in which scripts run.", self.python_wanted.emit)
        self.leave = button("Close", "Go back to tdlab's own agents.", self.closed.emit)
        self._choices = QFormLayout()
        self._choices.addRow("Environment", self.stretches)
        self._choices.addRow("Table", self.tables)
        self.tables.activated.connect(
            lambda: self.view_chosen.emit(self.stretches.currentData(), self.tables.currentData())
        )
        self.stretches.activated.connect(lambda: self.view_chosen.emit(self.stretches.currentData(), None))
        self.setMinimumWidth(WIDTH)
        parts = self._heading(), self._choices, self.rule, (self.source, 1), self.notes
        self.setLayout(column(panel(column(*parts, margin=8, spacing=6)), margin=0))

    def _heading(self) -> QHBoxLayout:
        self.name.setMinimumWidth(40)
        return row((self.name, 1), self.python, self.leave)

    def show_status(self, status: ScriptStatus, is_learning: bool) -> None:
        """`is_learning` says that the update is being told, and not the step."""
        place = status.update_place if is_learning and status.update_place else status.place
        self.name.setText(place.file)
        self.source.show_line(place.source, place.line)
        say(self.rule, status.rule)
        say(self.notes, status.notes)
        offer(self.stretches, status.stretches, status.stretch)
        offer(self.tables, status.tables, status.table)
        self._choices.setRowVisible(self.stretches, len(status.stretches) > 1)
        self._choices.setRowVisible(self.tables, len(status.tables) > 1)
