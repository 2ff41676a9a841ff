"""Names what a run is of, where the settings are out of sight: in presenter mode and on a slide."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QSizePolicy, QWidget

from experiments.config.description import Description
from gui.widgets.basic import column, label, row, say
from gui.widgets.theme import theme


class Heading(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.subject, self.settings, self.bookmark = label(), label(tone="muted", wrap=True), label()
        self.bookmark.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.subject.setMinimumWidth(1)
        self.bookmark.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setLayout(column(row(self.subject, (self.bookmark, 1)), self.settings, margin=4, spacing=0))
        self._marked = ""
        self._dress()
        theme.changed.connect(self._dress)

    def _dress(self) -> None:
        bold = f"font-size: {theme.pixels(16)}px; font-weight: bold;"
        self.subject.setStyleSheet(bold)
        self.bookmark.setStyleSheet(f"{bold} color: {theme.palette.accent};")

    def show_description(self, description: Description, bookmark: str = "") -> None:
        self.subject.setText(description.subject)
        say(self.settings, description.settings)
        self._marked = bookmark
        self._fit()

    def _fit(self) -> None:
        room = self.width() - self.subject.sizeHint().width() - 20
        metrics = self.bookmark.fontMetrics()
        self.bookmark.setText(metrics.elidedText(self._marked, Qt.TextElideMode.ElideMiddle, room))

    def resizeEvent(self, event: object) -> None:
        self._fit()
