"""The editors' fields and buttons. None can be made without a name and a tooltip."""

from collections.abc import Callable
from typing import TypeVar

from PyQt6.QtCore import QLocale, Qt
from PyQt6.QtGui import QKeySequence, QShortcut
from PyQt6.QtWidgets import QDoubleSpinBox, QLabel, QPushButton, QWidget

W = TypeVar("W", bound=QWidget)


def named(widget: W, name: str, tip: str) -> W:
    widget.setAccessibleName(name)
    widget.setToolTip(tip)
    return widget


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the theme's style sheet looks at."""
    if widget.property(name) != value and (style := widget.style()):
        widget.setProperty(name, value)
        style.unpolish(widget)
        style.polish(widget)


def label(text: str = "", tone: str = "", wrap: bool = False) -> QLabel:
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setProperty("tone", tone)
    widget.setWordWrap(wrap)
    return widget


def button(
    text: str, tip: str, act: Callable[[], object], key: QKeySequence.StandardKey | None = None
) -> QPushButton:
    widget = named(QPushButton(text), text.rstrip("…"), tip)
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: act())
    if key is not None:
        # The button's own shortcut waits for an animation, and so drops quick presses.
        QShortcut(QKeySequence(key), widget).activated.connect(widget.click)
    return widget


class NumberBox(QDoubleSpinBox):
    """It cannot hold a wrong value, shows no needless zeros, and reports only what the user has finished."""

    def __init__(
        self, name: str, tip: str, low: float, high: float, decimals: int = 0, suffix: str = ""
    ) -> None:
        super().__init__()
        named(self, name, tip)
        self.setLocale(QLocale.c())
        self.setDecimals(decimals)
        self.setRange(low, high)
        self.setSuffix(suffix)
        self.setKeyboardTracking(False)
        self.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def textFromValue(self, value: float) -> str:
        text = super().textFromValue(value)
        return text.rstrip("0").rstrip(".") if "." in text else text

    def show_value(self, value: float) -> None:
        """Without reporting it."""
        self.blockSignals(True)
        self.setValue(value)
        self.blockSignals(False)
