"""The graph editor's table of transitions, which reports each key as it is typed."""

from typing import Any

from PyQt6.QtCore import QAbstractTableModel, QModelIndex, Qt, pyqtSignal
from PyQt6.QtWidgets import QHeaderView, QLineEdit, QStyledItemDelegate, QTableView, QWidget

from gui.editors.graph_plan import MOST_ROWS, TransitionRow

HEADINGS = "State", "Action", "Next state", "Probability", "Reward"
PROBABILITY = 3
Role = Qt.ItemDataRole


class TransitionRows(QAbstractTableModel):
    """After the last row comes an empty one, to type the next into."""

    typed = pyqtSignal(int, int, TransitionRow)  # the row's number, the column, and what the row now is
    rows: tuple[TransitionRow, ...] = ()

    def show_rows(self, rows: tuple[TransitionRow, ...]) -> None:
        """Without a reset, which would close the cell that is being typed in."""
        old, new = len(self.rows), len(rows)
        if new > old:
            self.beginInsertRows(QModelIndex(), old + 1, new)
            self.rows = rows
            self.endInsertRows()
        elif new < old:
            self.beginRemoveRows(QModelIndex(), new + 1, old)
            self.rows = rows
            self.endRemoveRows()
        self.rows = rows
        self.dataChanged.emit(self.index(0, 0), self.index(new, len(HEADINGS) - 1))

    def rowCount(self, parent: Any = None) -> int:
        return len(self.rows) + 1

    def columnCount(self, parent: Any = None) -> int:
        return len(HEADINGS)

    def flags(self, index: QModelIndex) -> Qt.ItemFlag:
        return (
            super().flags(index) | Qt.ItemFlag.ItemIsEditable
            if index.row() < MOST_ROWS
            else super().flags(index)
        )

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return HEADINGS[section]
        return section + 1 if section < len(self.rows) else "+"

    def data(self, index: QModelIndex, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.EditRole):
            return None
        return self.rows[index.row()][index.column()] if index.row() < len(self.rows) else ""

    def setData(self, index: QModelIndex, value: Any, role: int = Role.EditRole) -> bool:
        if (text := str(value).strip()) != self.data(index):
            cells = list(self.rows[index.row()] if index.row() < len(self.rows) else TransitionRow())
            cells[index.column()] = text
            self.typed.emit(index.row(), index.column(), TransitionRow(*cells))
        return True


class _EachKey(QStyledItemDelegate):
    def createEditor(self, parent: QWidget | None, option: Any, index: QModelIndex) -> QWidget:
        entry = QLineEdit(parent)
        entry.setAccessibleName(HEADINGS[index.column()])
        entry.textEdited.connect(lambda: self.commitData.emit(entry))
        return entry

    def setEditorData(self, editor: QWidget | None, index: QModelIndex) -> None:
        if isinstance(editor, QLineEdit) and editor.text().strip() != index.data():  # or a space would vanish
            editor.setText(index.data())


class TransitionTable(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.rows = TransitionRows(self)
        self.setModel(self.rows)
        self.setItemDelegate(_EachKey(self))
        self.setWordWrap(False)
        if header := self.horizontalHeader():
            for column in range(len(HEADINGS)):  # the names share what the numbers leave
                mode = QHeaderView.ResizeMode
                header.setSectionResizeMode(
                    column, mode.Stretch if column < PROBABILITY else mode.ResizeToContents
                )
            header.setHighlightSections(False)

    def chosen_rows(self) -> set[int]:
        return {index.row() for index in self.selectedIndexes() if index.row() < len(self.rows.rows)}

    def type_in(self, row: int, column: int) -> None:
        self.setFocus()
        self.setCurrentIndex(self.rows.index(row, column))
        self.edit(self.currentIndex())
