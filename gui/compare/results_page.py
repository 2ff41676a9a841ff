"""A study's results with what can be done with them: watch a run, save, export."""

from collections.abc import Callable
from pathlib import Path

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QFileDialog, QWidget

from engine.errors import InputError
from experiments.files.access import check_format
from experiments.files.archive import SUFFIX, check_name
from experiments.studies.results import Results
from experiments.studies.results_file import save_results
from gui.compare.results_view import ResultsView
from gui.compare.seed_box import SeedBox
from gui.exports.study_csv import write_csv
from gui.widgets.basic import button, chooser, column, label, offer, row, say
from gui.widgets.theme import theme

EXPORTS = {"Picture (*.png)": ".png", "Vector drawing (*.svg)": ".svg", "Spreadsheet (*.csv)": ".csv"}


class ResultsPage(QWidget):
    watch_asked = pyqtSignal(dict)  # a draft
    pair_asked = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self._other: Results | None = None  # those that the present ones replaced
        self._saved: list[Results] = []
        self.title, self.problem, self.view = label(wrap=True), label(tone="bad", wrap=True), ResultsView()
        self.previous = button("Previous", "Swap these results with the ones before them.", self._swap)
        self.save_button = button("Save…", "Save these results, to open them again later.", self._ask_to_save)
        self.export_button = button(
            "Export…", "Write the charts as PNG or SVG, or the numbers as CSV.", self._ask_to_export
        )
        self.variant, self.seed = chooser("Variant", "Which variant to watch.", 14), SeedBox()
        self.watch = button("Open in Watch", "Step through exactly this run of the study.", self._watch)
        self.pair = button(
            "Side by side", "Watch this variant beside another, on this seed.", self.pair_asked.emit
        )
        top = row((self.title, 1), self.previous, self.save_button, self.export_button)
        foot = row(label("Look at"), self.variant, label("on seed"), self.seed, self.watch, self.pair, None)
        self.setLayout(column(top, self.problem, (self.view, 1), foot, spacing=4))
        for hidden in self.previous, self.problem:
            hidden.hide()
        self.variant.currentIndexChanged.connect(self.view.choose)
        self.view.variant_chosen.connect(self.variant.setCurrentIndex)
        self._dress()
        theme.changed.connect(self._dress)

    def _dress(self) -> None:
        self.title.setFont(theme.font(16, bold=True))

    @property
    def results(self) -> Results:
        if self.view.results is None:
            raise InputError("there are no results yet. Run a study first.")
        return self.view.results

    @property
    def is_saved(self) -> bool:
        return self.view.results in self._saved

    def show_results(self, results: Results, saved: bool = False) -> None:
        old, study = self.view.results, results.study
        self.view.show_results(results)
        if old is None or old.study is not study:
            self._other = old
            self.previous.setVisible(old is not None)
            self.problem.hide()
            self.title.setText(study.title)
            offer(self.variant, [(variant.name, i) for i, variant in enumerate(study.variants)], 0)
            self.seed.set_seeds(study.seeds, study.seeds.start)
        self._saved = [kept for kept in self._saved if kept in (results, self._other)] + [results] * saved

    def _swap(self) -> None:
        if self._other is not None:
            self.show_results(self._other)

    def _watch(self) -> None:
        self.watch_asked.emit(self.results.study.variants[self.view.chosen].draft(self.seed.seed))

    def save(self, path: Path) -> None:
        results = self.results
        check_name(path)
        save_results(results, path)
        self._saved.append(results)

    def export(self, path: Path) -> None:
        results, view = self.results, self.view
        if check_format(path, list(EXPORTS.values())) == ".csv":
            write_csv(results, path)
            return
        from gui.exports.study_figure import save_study_figure

        measure, against, score = (box.currentData() for box in (view.measure, view.against, view.score))
        save_study_figure(results, path, measure, against, score, view.whole.isChecked(), view.picked)

    def _ask_to_save(self) -> None:
        self._ask("Save the results", {f"tdlab results (*{SUFFIX})": SUFFIX}, self.save)

    def _ask_to_export(self) -> None:
        self._ask("Export the results", EXPORTS, self.export)

    def _ask(self, caption: str, formats: dict[str, str], write: Callable[[Path], None]) -> None:
        dialog = QFileDialog(self, caption, "study", ";;".join(formats))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        # Added by the dialog, so that it asks before it replaces the file of that whole name.
        dialog.setDefaultSuffix(next(iter(formats.values())))
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(formats[kind]))
        dialog.fileSelected.connect(lambda name: self._write(Path(name), write))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _write(self, path: Path, write: Callable[[Path], None]) -> None:
        try:
            write(path)
            say(self.problem, "")
        except InputError as error:
            say(self.problem, str(error))
