"""Stands in the form's place while a script is watched: what was found in it, and its source."""

import re

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import (
    QColor,
    QFontDatabase,
    QFontMetricsF,
    QSyntaxHighlighter,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
)
from PyQt6.QtWidgets import QFormLayout, QHBoxLayout, QTextEdit, QWidget

from experiments.scripts.status import ScriptStatus
from gui.scenes.drawing.palette import mix
from gui.widgets.basic import button, chooser, column, label, named, offer, panel, row, say
from gui.widgets.theme import theme

WIDTH = 330  # at least, for lines of code
MOST_HANGING, LONGEST_LINE = 20, 400  # characters
_NUMBER, _COMMENT = re.compile(r" *\d+"), re.compile(r"\s#.*")


class _Muting(QSyntaxHighlighter):
    def highlightBlock(self, text: str | None) -> None:
        for found in filter(None, (_NUMBER.match(text or ""), _COMMENT.search(text or ""))):
            self.setFormat(found.start(), len(found[0]), QColor(theme.palette.muted))


class SourceView(QTextEdit):
    def __init__(self) -> None:
        super().__init__()
        named(self, "The script's source", "The marked line is where the script stands.")
        self.setReadOnly(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setUndoRedoEnabled(False)
        self._muting, self._text, self.line = _Muting(self.document()), "", 0
        self._dress()
        theme.changed.connect(self._dress)

    def _dress(self) -> None:
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPixelSize(theme.pixels(12))
        self.setFont(font)
        self._fill()

    def _fill(self) -> None:
        """A long line goes on under its own indentation, so that the blocks can still be seen."""
        lines, space = (
            self._text.expandtabs(4).splitlines(),
            QFontMetricsF(self.font()).horizontalAdvance(" "),
        )
        width, look = len(str(len(lines))), QTextBlockFormat()
        self.clear()
        cursor = self.textCursor()
        cursor.beginEditBlock()
        for number, line in enumerate(lines, 1):
            if number > 1:
                cursor.insertBlock()
            hanging = space * min(MOST_HANGING, width + 4 + len(line) - len(line.lstrip()))
            look.setLeftMargin(hanging)
            look.setTextIndent(-hanging)
            cursor.setBlockFormat(look)
            cursor.insertText(f"{number:>{width}} {line[:LONGEST_LINE]}")
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self._mark()

    def show_line(self, text: str, line: int) -> None:
        was, self._text, self.line = (self._text, self.line), text, line
        if text != was[0]:
            self._fill()
        elif line != was[1]:
            self._mark()

    def _mark(self) -> None:
        document, marked, look = self.document(), QTextEdit.ExtraSelection(), QTextCharFormat()
        if document is None or not 0 < self.line <= document.blockCount():
            self.setExtraSelections([])
            return
        look.setBackground(QColor(mix(theme.palette.panel, theme.palette.accent, 0.22)))
        cursor = QTextCursor(document.findBlockByNumber(self.line - 1))
        cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        marked.cursor, marked.format = cursor, look
        self.setExtraSelections([marked])
        viewport, bar, place = self.viewport(), self.verticalScrollBar(), self.cursorRect(cursor)
        if viewport and bar and not 0 <= place.top() <= viewport.height() - place.height():
            bar.setValue(bar.value() + place.top() - viewport.height() // 2)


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
