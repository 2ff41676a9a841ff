"""A class's verdicts and hints, which fill in as the files are checked."""

from collections.abc import Sequence
from pathlib import Path

from PyQt6.QtCore import Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QDialog, QPlainTextEdit, QTreeWidget, QTreeWidgetItem

from agents.registry import ALGORITHMS
from engine.errors import InputError
from engine.tasks.job import Job, cores
from experiments.checking.check import CHECKED, Checked
from experiments.files.backups import back_up, backup_note
from experiments.marking.batch import VERDICTS, Marking, Rubric, remark
from experiments.marking.submissions import Submissions
from gui.exports.marks_csv import write_marks
from gui.widgets.basic import button, chooser, column, label, named, offer, row, size_for_text
from gui.widgets.theme import theme
from gui.window.questions import Questions

HEADINGS = "File", "Verdict", "Step", "Hint"
NAME, VERDICT, STEP, HINT = range(4)
PLACE = Qt.ItemDataRole.UserRole
LOOK_MS = 100


class MarkingDialog(QDialog):
    watch_wanted = pyqtSignal(object)  # a Path

    def __init__(self, paths: Sequence[Path], python: str | None, ask: Questions) -> None:
        super().__init__()  # with a parent, it would stay on top of the file that is being watched
        self._ask, self._python = ask, python
        self.marking: Marking | None = None
        self._gathering = Job(lambda _: Submissions(paths), "gathering")
        self._pending: dict[int, QTreeWidgetItem] = {}
        self.rule = chooser("Mark as", "The rule that each file should follow.", 18)
        offer(self.rule, [("Any known rule", None), *((ALGORITHMS[n].title, n) for n in CHECKED)], None)
        self.rule.activated.connect(self._restart)
        self.table = named(QTreeWidget(), "Marks", "Double-click a file, or press Enter, to watch it.")
        self.table.setHeaderLabels(HEADINGS)
        self.table.setRootIsDecorated(False)
        self.table.setUniformRowHeights(True)
        self.table.sortByColumn(NAME, Qt.SortOrder.AscendingOrder)
        self.table.setSortingEnabled(True)
        self.table.itemActivated.connect(self._watch)
        self.table.currentItemChanged.connect(self._show_details)
        self.details = named(QPlainTextEdit(), "Details", "All that the check says of the chosen file.")
        self.details.setReadOnly(True)
        self.details.setPlaceholderText("Click a file for the details. Double-click it to watch it.")
        self.status = label("Looking for the files…", wrap=True)
        self.export = button("Export CSV…", "Write the verdicts and hints for a grade book.", self._export)
        self.export.setEnabled(False)
        buttons = row((self.status, 1), self.export, button("Close", "Stop, and close this.", self.reject))
        top = row(label("Mark as"), self.rule, None)
        self.setLayout(column(top, (self.table, 3), (self.details, 1), buttons, margin=10))
        self.setWindowTitle(f"Marking {paths[0].name if len(paths) == 1 else f'{len(paths)} files'}")
        size_for_text(self, 900, 560)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._look)
        self._timer.start(LOOK_MS)
        self.finished.connect(self._stop)

    def shutdown(self) -> None:
        """Also removes what was unpacked."""
        self.reject()
        if self.marking:
            self.marking.wait(1.0)
        if self._gathering.wait(1.0) and not self._gathering.failed:
            self._gathering.result().close()

    def _stop(self) -> None:
        self._timer.stop()
        if self.marking:
            self.marking.cancel()

    def _restart(self) -> None:
        if self.marking and self.marking.rubric.algorithm != self.rule.currentData():
            self._stop()
            self.marking = None
            self.export.setEnabled(False)
            self._timer.start(LOOK_MS)

    def _begin(self) -> Marking:
        files = self._gathering.result().files
        self._pending = {place: QTreeWidgetItem([file.name, "…"]) for place, file in enumerate(files)}
        for place, item in self._pending.items():
            item.setData(NAME, PLACE, place)
        self.table.clear()
        self.table.addTopLevelItems(self._pending.values())
        self.table.resizeColumnToContents(NAME)
        self.table.setColumnWidth(NAME, min(self.table.columnWidth(NAME) + 20, self.width() // 3))
        for place, width in (VERDICT, 100), (STEP, 64):
            self.table.setColumnWidth(place, theme.pixels(width))
        return Marking(files, Rubric(self.rule.currentData(), self._python), cores())

    def _look(self) -> None:
        if not self._gathering.done:
            return
        try:
            self.marking = marking = self.marking or self._begin()
        except InputError as error:
            self._timer.stop()
            self.status.setText(f"Nothing was marked: {error}")
            return
        for place in list(self._pending):
            if result := marking.results[place]:
                self._fill(self._pending.pop(place), result)
        self.status.setText(marking.tally)
        if not self._pending:
            self._timer.stop()
            self.export.setEnabled(True)

    def _fill(self, item: QTreeWidgetItem, result: Checked) -> None:
        item.setText(VERDICT, VERDICTS[result.passed].capitalize())
        item.setData(STEP, Qt.ItemDataRole.DisplayRole, result.step)
        item.setText(HINT, remark(result))
        if not result.passed:
            item.setForeground(
                VERDICT, QColor(theme.palette.bad if result.passed is False else theme.palette.muted)
            )
        if item is self.table.currentItem():
            self._show_details(item)

    def _show_details(self, item: QTreeWidgetItem | None) -> None:
        result = self.marking.results[item.data(NAME, PLACE)] if item and self.marking else None
        self.details.setPlainText(result.report() if result else "")

    def _watch(self, item: QTreeWidgetItem) -> None:
        self._ask.window.raise_()
        self._ask.window.activateWindow()
        self.watch_wanted.emit(self._gathering.result().files[item.data(NAME, PLACE)].path)

    def _export(self) -> None:
        if self.marking and (path := self._ask.file_to_write("Export the marks", "marks", {".csv": "CSV"})):
            try:
                kept = back_up(path)
                write_marks(self.marking.marked, path)
                self.status.setText(f"Wrote {path}. {backup_note(kept)}".strip())
            except InputError as error:
                self.status.setText(str(error))
