"""What both editors have: a history with Undo and Redo, a line of news, and OK and Cancel."""

from collections.abc import Callable, Hashable
from copy import deepcopy
from typing import Any

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QKeyEvent, QKeySequence
from PyQt6.QtWidgets import (
    QAbstractSpinBox,
    QDialog,
    QHBoxLayout,
    QLayout,
    QVBoxLayout,
    QWidget,
)

from gui.editors.undo_stack import UndoStack
from gui.widgets.basic import button, label, restyle, size_for_text


class EditorDialog(QDialog):
    """A plan is an immutable value with `to_env`. Subclasses show it in `refresh`."""

    changed = pyqtSignal()

    def __init__(self, title: str, env: dict[str, Any], plan: Any, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAccessibleName(title)
        self._given, self.history = deepcopy(env), UndoStack(plan)
        self.news = label(wrap=True)
        keys = QKeySequence.StandardKey
        self.undo = button(
            "Undo", "Take back the last change.", lambda: self._travel(self.history.undo), keys.Undo
        )
        self.redo = button(
            "Redo", "Make that change again.", lambda: self._travel(self.history.redo), keys.Redo
        )
        self.ok = button("OK", "Use this in the experiment.", self.accept)
        self.cancel = button("Cancel", "Close, and leave the experiment as it was.", self.reject)
        self.ok.setDefault(True)

    def arrange(self, body: QLayout, width: int, height: int) -> None:
        buttons = QHBoxLayout()
        for widget in self.undo, self.redo, self.cancel, self.ok:
            buttons.addWidget(widget)
        buttons.insertStretch(2)
        layout = QVBoxLayout()
        layout.addLayout(body, 1)
        layout.addWidget(self.news)
        layout.addLayout(buttons)
        self.setLayout(layout)
        size_for_text(self, width, height)
        self.refresh()

    def env(self) -> dict[str, Any]:
        """The new [env] section. If nothing was changed, it is the one that was given."""
        unchanged = self.history.now == self.history.first
        return deepcopy(self._given) if unchanged else self.history.now.to_env()

    def applied_to(self, draft: dict[str, Any]) -> dict[str, Any]:
        """The experiment with the new [env] section."""
        return draft | {"env": self.env()}

    def change(self, plan: Any, gesture: Hashable = None) -> None:
        self.history.change(plan, gesture)
        self.refresh()
        self.changed.emit()

    def _travel(self, move: Callable[[], None]) -> None:
        move()
        self.refresh()
        self.changed.emit()

    def refresh(self) -> None:
        self.undo.setEnabled(bool(self.history.past))
        self.redo.setEnabled(bool(self.history.future))

    def tell(self, text: str, bad: bool = False) -> None:
        self.news.setText(text)
        restyle(self.news, "tone", "bad" if bad else "heading")

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        """Enter in a number finishes that number, not the dialog."""
        entered = event is not None and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (entered and isinstance(self.focusWidget(), QAbstractSpinBox)):
            super().keyPressEvent(event)
