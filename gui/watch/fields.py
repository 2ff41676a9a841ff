"""The form's fields. Each takes its label, tooltip and kind from the setting's own declaration."""

from typing import Any, Literal, get_args, get_origin

import tomli_w
from pydantic.fields import FieldInfo
from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QWheelEvent
from PyQt6.QtWidgets import QCheckBox, QGridLayout, QLabel, QLineEdit, QSizePolicy, QWidget

from engine.errors import InputError
from experiments.config.reading import parse_value
from gui.widgets.basic import restyle
from gui.widgets.wrapping_box import WrappingBox

UNSET = None  # what an emptied field gives: the default applies again


def typed(value: Any) -> str:
    """A value as one would type it."""
    if isinstance(value, dict):
        return (
            "{ " + ", ".join(f"{key} = {typed(part)}" for key, part in value.items()) + " }" if value else ""
        )
    if isinstance(value, list):
        return f"[{', '.join(map(typed, value))}]"
    if isinstance(value, float):
        return f"{value:.10g}"
    return "" if value is None else tomli_w.dumps({"v": value})[4:].strip()


class LineEdit(QLineEdit):
    """Says `entered` when the user has changed the text and leaves, or presses Enter."""

    entered = pyqtSignal()

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tip)
        self.setMinimumWidth(36)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.editingFinished.connect(self._finished)

    def _finished(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.entered.emit()

    def show_text(self, text: str) -> None:
        if text != self.text() and not (self.hasFocus() and self.isModified()):
            self.setText(text)
            self.setCursorPosition(0)

    def value(self, whole: bool = False) -> Any:
        """People type 0,5 for a half and 10,000 for ten thousand; which is meant follows from `whole`."""
        text = self.text().strip().replace("−", "-")
        if not text:
            return UNSET
        groups = text.replace(",", " ").split()
        if whole and "".join(groups).isdecimal() and all(len(group) == 3 for group in groups[1:]):
            return int("".join(groups))
        return parse_value(text if whole or text[0] in "[{" else text.replace(",", "."))

    def mark(self, wrong: bool) -> None:
        restyle(self, "wrong", wrong)


class Choice(WrappingBox):
    def __init__(self, name: str, tip: str, items: dict[Any, str] | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMaxVisibleItems(20)
        for key, label in (items or {}).items():
            self.addItem(label, key)

    def pick(self, key: Any) -> None:
        self.setCurrentIndex(self.findData(key))

    def showPopup(self) -> None:
        if view := self.view():
            view.setMinimumWidth(view.sizeHintForColumn(0) + 40)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        if event:
            event.ignore()  # scrolling the form must not change a setting


class Field(QWidget):
    """One setting: its widgets, and under them what is wrong with it."""

    changed = pyqtSignal()

    def __init__(self, key: str, info: FieldInfo) -> None:
        super().__init__()
        self.key, self.tip = key, info.description or ""
        self.name = info.title or key.rpartition(".")[2].replace("_", " ").capitalize()
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setHorizontalSpacing(4)
        self.grid.setVerticalSpacing(3)
        for column, share in enumerate((6, 5)):
            self.grid.setColumnStretch(column, share)
        self.problem = QLabel()
        self.problem.setTextFormat(Qt.TextFormat.PlainText)
        self.problem.setProperty("tone", "bad")
        self.problem.setWordWrap(True)
        self.problem.hide()
        self.grid.addWidget(self.problem, 9, 0, 1, 2)

    def labelled(self, widget: QWidget, row: int = 0, text: str = "") -> QLabel:
        label = QLabel(text or self.name)
        label.setToolTip(widget.toolTip())
        label.setBuddy(widget)
        label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.grid.addWidget(label, row, 0)
        self.grid.addWidget(widget, row, 1)
        return label

    def value(self) -> Any:
        raise NotImplementedError

    def show_value(self, value: Any) -> None:
        raise NotImplementedError

    def mark(self, error: InputError | None) -> None:
        self.problem.setText(error.message[0].upper() + error.message[1:] if error else "")
        self.problem.setVisible(error is not None)
        for entry in self.findChildren(LineEdit):
            entry.mark(error is not None)


class TextField(Field):
    def __init__(self, key: str, info: FieldInfo) -> None:
        super().__init__(key, info)
        kinds = get_args(info.annotation) or (info.annotation,)
        self._whole, self._text = int in kinds, info.annotation is str
        self.entry = LineEdit(self.name, self.tip)
        self.entry.entered.connect(self.changed)
        self.labelled(self.entry)

    def value(self) -> Any:
        return self.entry.text().strip() or UNSET if self._text else self.entry.value(self._whole)

    def show_value(self, value: Any) -> None:
        self.entry.show_text(value if isinstance(value, str) else typed(value))


class SwitchField(Field):
    def __init__(self, key: str, info: FieldInfo) -> None:
        super().__init__(key, info)
        self.switch = QCheckBox(self.name)
        self.switch.setToolTip(self.tip)
        self.switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.switch.clicked.connect(self.changed)
        self.grid.addWidget(self.switch, 0, 0, 1, 2)

    def value(self) -> bool:
        return self.switch.isChecked()

    def show_value(self, value: Any) -> None:
        self.switch.setChecked(bool(value))


class ChoiceField(Field):
    def __init__(self, key: str, info: FieldInfo, items: dict[Any, str]) -> None:
        super().__init__(key, info)
        self.choice = Choice(self.name, self.tip, items)
        self.choice.activated.connect(self.changed)
        self.grid.addWidget(self.choice, 0, 0, 1, 2)

    def value(self) -> Any:
        return self.choice.currentData()

    def show_value(self, value: Any) -> None:
        self.choice.pick(value)


def field_for(key: str, info: FieldInfo) -> Field | None:
    """None for a setting that only a file can give."""
    if key == "env.options.layout" or any(get_origin(part) is Literal for part in get_args(info.annotation)):
        return None
    return (SwitchField if info.annotation is bool else TextField)(key, info)
