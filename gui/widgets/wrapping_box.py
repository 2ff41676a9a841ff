"""A combo box that shows a long entry on more lines, where Qt's would cut it off."""

from PyQt6.QtCore import QRect, Qt
from PyQt6.QtGui import QPaintEvent
from PyQt6.QtWidgets import QComboBox, QStyle, QStyleOptionComboBox, QStylePainter

WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignVCenter
MOST_LINES = 3


class WrappingBox(QComboBox):
    def _option(self) -> QStyleOptionComboBox:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        return option

    def room(self) -> QRect:
        """For the entry's words."""
        style, field = self.style(), QStyle.SubControl.SC_ComboBoxEditField
        assert style is not None
        return style.subControlRect(QStyle.ComplexControl.CC_ComboBox, self._option(), field, self)

    def needed(self) -> QRect:
        return self.fontMetrics().boundingRect(self.room(), WRAPPED, self.currentText())

    def paintEvent(self, event: QPaintEvent | None) -> None:
        """The height is set here, since an entry may be picked with the signals blocked."""
        line = self.fontMetrics().lineSpacing()
        more = min(MOST_LINES, round(self.needed().height() / line)) - 1
        self.setMinimumHeight(self.sizeHint().height() + more * line if more > 0 else 0)
        if more <= 0:
            super().paintEvent(event)
            return
        painter = QStylePainter(self)
        painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, self._option())
        painter.setPen(self.palette().buttonText().color())
        painter.drawText(self.room().translated(1, 0), WRAPPED, self.currentText())
        painter.end()
