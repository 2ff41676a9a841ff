"""Shows a Q-table from elsewhere before it is used, and asks what its file cannot say."""

from functools import partial
from pathlib import Path
from typing import Any

from PyQt6.QtCore import QAbstractTableModel, QModelIndex, Qt, QTimer
from PyQt6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from engine.arrays import Floats
from engine.errors import InputError
from engine.tasks.job import Job
from envs.spec import EnvSpec
from experiments.config.drafts import Draft
from experiments.config.reading import preset_titles
from experiments.tables import Imported, Numbering, import_table
from experiments.wording import number, plural
from gui.widgets.basic import label, size_for_text
from gui.widgets.theme import theme

Role, Button = Qt.ItemDataRole, QDialogButtonBox.StandardButton
PREVIEWED = 1000  # states, and actions
READ_AT_ONCE = 500_000  # bytes


class _Preview(QAbstractTableModel):
    """Each state's best actions are in bold."""

    def __init__(self, spec: EnvSpec, parent: QWidget) -> None:
        super().__init__(parent)
        self.spec = spec
        self.q: Floats | None = None

    def show(self, q: Floats | None) -> None:
        self.beginResetModel()
        self.q = q
        self.endResetModel()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return 0 if self.q is None else min(len(self.q), PREVIEWED)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return min(len(self.spec.actions), PREVIEWED)

    def data(self, index: QModelIndex, role: int = Role.DisplayRole) -> Any:
        assert self.q is not None
        row = self.q[index.row()]
        value = float(row[index.column()])
        if role == Role.FontRole:
            return theme.font(bold=bool(row.min() < value == row.max()))
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        return number(value, 4) if role == Role.DisplayRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal:
            return self.spec.actions[section] if role == Role.DisplayRole else None
        if role == Role.ToolTipRole:
            return self.spec.state_name(section)
        return f" {section} " if role == Role.DisplayRole else None


def _try_reading(path: Path, spec: EnvSpec, numbering: Numbering) -> tuple[Imported | None, str]:
    """The table and notes on it, or else no table and the reason."""
    try:
        imported = import_table(path, spec, numbering)
    except InputError as error:
        text = str(error).removeprefix(f"{path}: ").replace("(--last-row-missing)", "below")
        return None, text[:1].upper() + text[1:]
    return imported, " ".join(imported.origin.sentences + imported.notes)


class ImportDialog(QDialog):
    def __init__(self, path: Path, spec: EnvSpec, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.path, self.spec = path, spec
        self.setWindowTitle("Open a Q-table")
        self._imported: Imported | None = None
        heading, self.needs = label(path.name, "heading", wrap=True), label(wrap=True)
        self.first_fastest = QCheckBox(
            f"States count with the &first variable ({spec.variables[0].label}) fastest"
        )
        self.first_fastest.setToolTip(
            "As MATLAB and many course handouts do. tdlab counts the last one fastest."
        )
        self.first_fastest.setEnabled(len(spec.variables) > 1)
        self.last_row_missing = QCheckBox("The &last row is missing")
        self.last_row_missing.setToolTip("The table is one row short, and its last state counts as untried.")
        self._model, self.preview, self.message = _Preview(spec, self), QTableView(), label(wrap=True)
        self.preview.setModel(self._model)
        self.preview.setAccessibleName("The table as it was read")
        self.preview.setTabKeyNavigation(False)
        columns, rows = self.preview.horizontalHeader(), self.preview.verticalHeader()
        assert columns is not None and rows is not None
        columns.setMinimumSectionSize(theme.pixels(72))
        columns.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        rows.setDefaultSectionSize(theme.pixels(22))
        self.buttons = QDialogButtonBox(Button.Open | Button.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        for part in (
            heading,
            self.needs,
            self.preview,
            self.message,
            self.first_fastest,
            self.last_row_missing,
            self.buttons,
        ):
            layout.addWidget(part)
        for box in self.first_fastest, self.last_row_missing:
            box.toggled.connect(self._read)
        size_for_text(self, 540, 580)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._collect)
        self._read()

    def _read(self) -> None:
        """A large file is read by another thread, while the dialog says so and can be cancelled."""
        numbering = Numbering(self.first_fastest.isChecked(), self.last_row_missing.isChecked())
        self._timer.stop()
        read = partial(_try_reading, self.path, self.spec, numbering)
        if not self.path.is_file() or self.path.stat().st_size < READ_AT_ONCE:
            self._show(*read())
            return
        self._job = Job(lambda _: read(), "table-reader")
        self._show(None, "Reading…", failed=False)
        self._timer.start(30)

    def _collect(self) -> None:
        if self._job.done:
            self._timer.stop()
            self._show(*self._job.result())

    def _show(self, imported: Imported | None, text: str, failed: bool = True) -> None:
        self._imported, q = imported, imported.q if imported else None
        self._model.spec = spec = imported.spec if imported else self.spec
        states, actions = spec.table_shape
        size = f"{plural(states, 'state')} and {plural(actions, 'action')}"
        self.needs.setText(f"{spec.config.id} has {size}.")
        self._model.show(q)
        self.message.setText(text)
        self.message.setStyleSheet(
            f"color: {theme.palette.bad if q is None and failed else theme.palette.muted}"
        )
        button = self.buttons.button(Button.Open)
        assert button
        button.setEnabled(q is not None)

    def accept(self) -> None:
        if self._model.q is not None:
            super().accept()

    def table(self) -> Floats:
        """Once the dialog is accepted: states × actions, in tdlab's order."""
        assert self._model.q is not None
        return self._model.q

    def draft(self, base: Draft) -> Draft:
        """Once the dialog is accepted: `base`, with what the file says of its environment."""
        assert self._imported is not None
        draft = self._imported.origin.applied_to(base)
        if draft != base and draft.get("title") in preset_titles().values():
            del draft["title"]  # it is that preset no longer
        return draft
