"""What the user sees of an error that tdlab did not expect."""

import platform
from collections.abc import Callable
from importlib.metadata import version

from PyQt6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QLabel,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from gui.widgets.basic import size_for_text


class FaultDialog(QDialog):
    """Not modal, and never more than one, since the same fault may come with every frame."""

    def __init__(self, parent: QWidget, save: Callable[[], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Something went wrong in tdlab")
        self._seen: set[str] = set()
        message = QLabel(
            "This is tdlab's fault, not yours. You can still save the run. The details help to mend it."
        )
        message.setWordWrap(True)
        self.details = QPlainTextEdit()
        self.details.setReadOnly(True)
        self.details.setAccessibleName("Details")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        for text, slot in ("Copy the details", self.copy), ("Save the run…", save):
            if button := buttons.addButton(text, QDialogButtonBox.ButtonRole.ActionRole):
                button.clicked.connect(lambda _, slot=slot: slot())
        layout = QVBoxLayout(self)
        for widget in message, self.details, buttons:
            layout.addWidget(widget)
        size_for_text(self, 720, 420)

    def report(self, details: str) -> None:
        if details not in self._seen:
            self._seen.add(details)
            system = f"tdlab {version('tdlab')}, Python {platform.python_version()}, {platform.platform()}"
            self.details.appendPlainText(f"{system}\n{details}")
            self.show()

    def copy(self) -> None:
        if clipboard := QApplication.clipboard():
            clipboard.setText(self.details.toPlainText())
