"""The table of every variant's scores, and of how far each is behind the best."""

from typing import Any

from PyQt6.QtCore import QAbstractTableModel, QModelIndex, Qt, pyqtSignal
from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QFrame, QHeaderView, QTableView

from experiments.studies.measures import SCORES
from experiments.studies.ranking import Ranking, summary_headings, summary_row
from experiments.studies.results import Results
from gui.compare.controls import named, tip
from gui.compare.marks import Mark
from gui.theme import mix, theme

Role = Qt.ItemDataRole
SHOWN_ROWS = 5
_TOP = QModelIndex()
_STYLE = """
QTableView {{ background: {p.panel}; selection-background-color: {tint}; selection-color: {p.ink}; }}
QTableView::item:focus {{ border: 1px solid {p.accent}; background: {tint}; color: {p.ink}; }}
QHeaderView::section {{
    background: {p.panel}; color: {p.muted}; border: 0; border-bottom: 1px solid {p.line}; padding: 2px 3px;
}}
"""


class _Scores(QAbstractTableModel):
    """The first column holds the marks. A row is worked out only once it is looked at."""

    def __init__(self) -> None:
        super().__init__()
        self._headings: list[str] = []
        self._ranking = Ranking("mean_reward", (), ())

    def replace(self, results: Results, ranking: Ranking, marks: dict[int, Mark]) -> None:
        self._results, self._marks, self._scores = results, marks, results.scores
        self._rows: dict[int, list[str]] = {}
        headings = ["", *summary_headings(self._scores)]
        if (headings, len(ranking.order)) != (self._headings, self.rowCount()):
            self.beginResetModel()
            self._headings, self._ranking = headings, ranking
            self.endResetModel()
        self._ranking = ranking
        self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, len(headings) - 1))

    def rowCount(self, parent: QModelIndex = _TOP) -> int:
        return len(self._ranking.order)

    def columnCount(self, parent: QModelIndex = _TOP) -> int:
        return len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        heading = self._headings[section]
        if role == Role.ToolTipRole:
            return next((tip(score.help) for score in SCORES.values() if score.heading == heading), None)
        return heading if role == Role.DisplayRole else None

    def data(self, index: QModelIndex, role: int = Role.DisplayRole) -> Any:
        variant, column, mark = index.row(), index.column(), self._marks.get(index.row())
        if role == Role.ForegroundRole and column == 0 and mark:
            return QColor(mark.colour)
        if role == Role.FontRole and self._headings[column] == SCORES[self._ranking.score].heading:
            return theme.font(12, bold=True)
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        if variant not in self._rows:
            cells = summary_row(self._results, self._ranking, self._scores, variant)
            self._rows[variant] = [mark.sign if mark else "", *cells]
        return self._rows[variant][column] if role == Role.DisplayRole else tip(self._rows[variant][column])


class ScoreTable(QTableView):
    chosen = pyqtSignal(int)  # a variant

    def __init__(self, most_rows: int = SHOWN_ROWS) -> None:
        super().__init__()
        named(self, "Table of the scores", "Each variant's mean over the seeds, with its 95% interval.")
        self._scores, self._most_rows = _Scores(), most_rows
        self.setModel(self._scores)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self._across, self._down = (
            QHeaderView(Qt.Orientation.Horizontal),
            QHeaderView(Qt.Orientation.Vertical),
        )
        self.setHorizontalHeader(self._across)
        self.setVerticalHeader(self._down)
        self._down.hide()
        self._down.setMinimumSectionSize(1)
        self._across.setStretchLastSection(True)
        self._across.setMinimumSectionSize(1)
        self._across.setResizeContentsPrecision(0)  # the rows in sight
        self._across.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self._dress()
        theme.changed.connect(self._dress)

    def _dress(self) -> None:
        palette = theme.palette
        self.setStyleSheet(_STYLE.format(p=palette, tint=mix(palette.panel, palette.accent, 0.16)))
        for part in self, self._across:
            part.setFont(theme.font(12))
        self._down.setDefaultSectionSize(theme.pixels(22))

    def currentChanged(self, current: QModelIndex, previous: QModelIndex) -> None:
        super().currentChanged(current, previous)
        if current.isValid():
            self.chosen.emit(current.row())

    def show_scores(self, results: Results, ranking: Ranking, marks: dict[int, Mark]) -> None:
        self._scores.replace(results, ranking, marks)
        self._fit()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        """Columns share the spare width, and the height is that of the rows."""
        columns = range(self._scores.columnCount())
        widths = [max(self.sizeHintForColumn(c), self._across.sectionSizeHint(c)) for c in columns]
        widths = [min(width, theme.pixels(240)) for width in widths]
        rows, bar = self._scores.rowCount(), self.horizontalScrollBar()
        assert bar is not None
        thickness = bar.sizeHint().height()
        spare = self.width() - sum(widths) - thickness * (rows > self._most_rows)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width + (max(0, spare) // len(widths) if column else 0))
        height = self._across.sizeHint().height() + min(rows, self._most_rows) * theme.pixels(22)
        self.setFixedHeight(height + 2 + thickness * (spare < 0))
