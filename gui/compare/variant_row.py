"""The form's row for one named variant."""

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QLineEdit, QToolButton, QWidget

from experiments.config.drafts import Draft
from experiments.studies.notation import parse_changes, spell_changes
from experiments.studies.study import changes_of
from gui.widgets.basic import column, named, row
from gui.widgets.theme import theme


class VariantRow(QWidget):
    changed = pyqtSignal()
    removed = pyqtSignal()

    def __init__(self, variant: Draft) -> None:
        super().__init__()
        self.name = named(
            QLineEdit(str(variant.get("name", ""))), "Variant's name", "Its name in the charts."
        )
        self.name.setPlaceholderText("name (optional)")
        self.changes = named(
            QLineEdit(),
            "Variant's changes",
            "What this variant changes, such as: agent.algorithm = sarsa, agent.alpha = 0.5",
        )
        self.changes.setPlaceholderText("no changes")
        self.changes.setMaxLength(2**31 - 1)  # a map can be among them
        self.changes.setText(spell_changes(changes_of(variant)))
        self.remove = named(QToolButton(), "Remove variant", "Take this variant out of the study.")
        self.remove.setText("✕")
        self.remove.clicked.connect(self.removed)
        for field in self.name, self.changes:
            field.setCursorPosition(0)
            field.textChanged.connect(self.changed)
        self.setLayout(column(row((self.name, 1), self.remove, spacing=2), self.changes, spacing=2))
        self._dress()
        theme.changed.connect(self._dress)

    def _dress(self) -> None:
        self.name.setFont(theme.font(bold=True))
        self.changes.setFont(theme.font(12))

    def parsed(self) -> Draft:
        name = self.name.text().strip()
        return parse_changes(self.changes.text()) | ({"name": name} if name else {})
