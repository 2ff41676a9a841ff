"""The editors' field for a number."""

from PyQt6.QtCore import QLocale, Qt
from PyQt6.QtWidgets import QDoubleSpinBox

from gui.widgets.basic import named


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
