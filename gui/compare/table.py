"""The table of every variant's scores, and of how far each is behind the best."""

from typing import Any

from PyQt6.QtCore import QAbstractTableModel, QModelIndex, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QFontMetrics, QPalette
from PyQt6.QtWidgets import QFrame, QHeaderView, QStyledItemDelegate, QTableView

from experiments.studies.measures import SCORES
from experiments.studies.ranking import Ranking
from experiments.studies.results import Results
from experiments.studies.summary import summary_headings, summary_row
from gui.compare.variant_styles import VariantStyle
from gui.scenes.drawing.palette import mix
from gui.widgets.basic import named, tip
from gui.widgets.theme import theme

Role = Qt.ItemDataRole
SHOWN_ROWS = 5
PADDING = 7  # that Qt leaves around a cell's text
_TOP = QModelIndex()
_SCORE_HEADINGS = {score.heading: score for score in SCORES.values()}
_STYLE = """
QTableView {{ background: {p.panel}; selection-color: {p.ink}; selection-background-color: {tint}; }}
QTableView:focus {{ selection-background-color: {focus}; }}
QTableView, QHeaderView {{ font-size: {pixels}px; }}
QHeaderView::section {{
    background: {p.panel}; color: {p.muted}; border: 0; border-bottom: 1px solid {p.line}; padding: 2px 3px;
}}
"""


class _Scores(QAbstractTableModel):
    """The first column holds the marks. A row is worked out only once it is looked at."""

    def __init__(self) -> None:
        super().__init__()
        self.brief = False
        self._headings: list[str] = []
        self._ranking = Ranking("mean_reward", (), ())

    def replace(self, results: Results, ranking: Ranking, marks: dict[int, VariantStyle]) -> None:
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
        if role == Role.ToolTipRole and heading in _SCORE_HEADINGS:
            return tip(_SCORE_HEADINGS[heading].help)
        return heading if role == Role.DisplayRole else None

    def data(self, index: QModelIndex, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self.text(index.row(), index.column(), self.brief)
        if role == Role.ToolTipRole:  # the whole row, since a narrow table leaves some of it out
            cells = (
                f"{name}: {self.text(index.row(), at)}" for at, name in enumerate(self._headings) if name
            )
            return tip(" · ".join(cells))
        if role == Role.FontRole and self.is_ranked(index.column()):
            return theme.font(12, bold=True)
        if role == Role.ForegroundRole and index.column() == 0 and index.row() in self._marks:
            return QColor(self._marks[index.row()].colour)
        return None

    def is_ranked(self, column: int) -> bool:
        return self._headings[column] == SCORES[self._ranking.score].heading

    def asides(self) -> list[int]:
        """The columns that can be left out, the least needed first."""
        scores = [at for at, name in enumerate(self._headings) if name in _SCORE_HEADINGS]
        seeds = [at for at, name in enumerate(self._headings) if name == "Seeds"]
        return [*seeds, *(at for at in reversed(scores) if not self.is_ranked(at))]

    def text(self, variant: int, column: int, brief: bool = False) -> str:
        """If `brief`, only the ranked score has its margin."""
        if variant not in self._rows:
            sign = self._marks[variant].sign if variant in self._marks else ""
            self._rows[variant] = [sign, *summary_row(self._results, self._ranking, self._scores, variant)]
        text = self._rows[variant][column]
        is_aside = self._headings[column] in _SCORE_HEADINGS and not self.is_ranked(column)
        return text.partition(" ±")[0] if brief and is_aside else text


class _KeptColours(QStyledItemDelegate):
    """A mark keeps its colour in the selected row."""

    def initStyleOption(self, option: Any, index: QModelIndex) -> None:
        super().initStyleOption(option, index)
        colour = index.data(Role.ForegroundRole) or QColor(theme.palette.ink)
        option.palette.setColor(QPalette.ColorRole.HighlightedText, colour)


class ScoreTable(QTableView):
    chosen = pyqtSignal(int)  # a variant

    def __init__(self) -> None:
        super().__init__()
        named(self, "Table of the scores", "Each variant's mean over the seeds, with its 95% interval.")
        self._scores = _Scores()
        self.setModel(self._scores)
        self.setItemDelegateForColumn(0, _KeptColours(self))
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
        self._across.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        if bar := self.verticalScrollBar():
            bar.valueChanged.connect(self._fit)
        self._dress()
        theme.changed.connect(self._dress)

    def _dress(self) -> None:
        palette = theme.palette
        tint, focus = (mix(palette.panel, palette.accent, share) for share in (0.14, 0.32))
        self.setStyleSheet(_STYLE.format(p=palette, tint=tint, focus=focus, pixels=theme.pixels(12)))
        self._down.setDefaultSectionSize(theme.pixels(22))

    def currentChanged(self, current: QModelIndex, previous: QModelIndex) -> None:
        super().currentChanged(current, previous)
        if current.isValid():
            self.chosen.emit(current.row())

    def show_scores(
        self, results: Results, ranking: Ranking, marks: dict[int, VariantStyle], chosen: int
    ) -> None:
        self._scores.replace(results, ranking, marks)
        if self.currentIndex().row() != chosen:
            self.selectRow(chosen)
        self._fit()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._fit()

    def _widths(self, brief: bool) -> list[int]:
        """For the rows in sight. Qt's own measuring calls into Python seven times for each cell."""
        first = max(0, self.rowAt(0))
        rows = range(first, min(first + SHOWN_ROWS, self._scores.rowCount()))
        widths = []
        for column in range(self._scores.columnCount()):
            metrics = QFontMetrics(theme.font(12, bold=self._scores.is_ranked(column)))
            cells = [
                metrics.horizontalAdvance(self._scores.text(row, column, brief)) + PADDING for row in rows
            ]
            name = self._scores.headerData(column, Qt.Orientation.Horizontal)
            heading = (
                QFontMetrics(theme.font(12)).horizontalAdvance(name) + PADDING
            )  # a hidden one has no hint
            widths.append(min(max(heading, *cells) + 4, theme.pixels(360)))
        return widths

    def _fit(self) -> None:
        """Columns share the spare width, and the height is that of the rows."""
        self._scores.brief = sum(self._widths(brief=False)) > self.width() - theme.pixels(16)
        widths = self._widths(self._scores.brief)
        rows, bar = self._scores.rowCount(), self.horizontalScrollBar()
        assert bar is not None
        thickness = bar.sizeHint().height()
        spare = self.width() - sum(widths) - thickness * (rows > SHOWN_ROWS)
        for column in self._scores.asides():
            if spare < 0:
                spare, widths[column] = spare + widths[column], 0
        for column, width in enumerate(widths):
            self.setColumnHidden(column, not width)
            if width:
                self.setColumnWidth(column, width + (max(0, spare) // len(widths) if column else 0))
        height = self._across.sizeHint().height() + min(rows, SHOWN_ROWS) * theme.pixels(22)
        self.setFixedHeight(height + 2 + thickness * (spare < 0))
