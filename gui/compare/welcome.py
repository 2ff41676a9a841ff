"""What the tab shows before its first study: what it is for, and studies to try with one click."""

from functools import partial

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QFrame, QGridLayout, QSizePolicy

from gui.compare.setup import shipped_titles
from gui.widgets.basic import button, column, label, row
from gui.widgets.theme import theme

MARGINS = 48


class Welcome(QFrame):
    study_chosen = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("panel", True)
        self._title = label("One run proves nothing")
        words = label(
            "Run each variant on many seeds, and see which differences are real and which are luck.\n"
            "Choose what to vary on the left and press Run, or try one of these:",
            wrap=True,
        )
        self._grid = grid = QGridLayout()
        grid.setSpacing(8)
        self.studies = {
            name: button(title, "Run this ready-made study now.", partial(self.study_chosen.emit, name))
            for name, title in shipped_titles().items()
        }
        for each in self.studies.values():
            each.setStyleSheet("padding: 10px 12px;")
        self._columns = 0
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for line in self._title, words:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(None, self._title, words, row(None, grid, None), None, margin=12, spacing=18))
        self._dress()
        theme.changed.connect(self._dress)

    def _dress(self) -> None:
        self._title.setFont(theme.font(22, bold=True))
        self._fit()

    def _fit(self) -> None:
        """Two columns of studies where they fit."""
        widths = [each.sizeHint().width() for each in self.studies.values()]
        columns = 1 + (max(widths[::2]) + max(widths[1::2]) + MARGINS <= self.width())
        if columns != self._columns:
            self._columns = columns
            for place, each in enumerate(self.studies.values()):
                self._grid.addWidget(each, *divmod(place, columns))

    def resizeEvent(self, event: object) -> None:
        self._fit()
