"""A study's results with what can be done with them: watch a run, save, export."""

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QWidget

from engine.errors import InputError
from experiments.studies.results import Results
from gui.compare.results_view import ResultsView
from gui.compare.seed_box import SeedBox
from gui.widgets.basic import button, chooser, column, holding, label, offer, row
from gui.widgets.theme import theme


class ResultsPage(QWidget):
    watch_asked = pyqtSignal(dict)  # a draft
    pair_asked, save_asked, export_asked = pyqtSignal(), pyqtSignal(), pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self._other: Results | None = None  # those that the present ones replaced
        self.title, self.view = label(wrap=True), ResultsView()
        self.previous = button("Previous", "Swap these results with the ones before them.", self._swap)
        self.save_button = button(
            "Save…", "Save these results, to open them again later.", self.save_asked.emit
        )
        self.export_button = button(
            "Export…", "Write the charts as PNG, SVG or PDF, or the numbers as CSV.", self.export_asked.emit
        )
        self.variant, self.seed = chooser("Variant", "Which variant to watch.", 14), SeedBox()
        self.watch = button("Open in Watch", "Step through exactly this run of the study.", self._watch)
        self.pair = button(
            "Side by side", "Watch this variant beside another, on this seed.", self.pair_asked.emit
        )
        top = row((self.title, 1), files := holding(row(self.previous, self.save_button, self.export_button)))
        foot = row(label("Look at"), self.variant, label("on seed"), self.seed, self.watch, self.pair, None)
        self._controls = files, holding(foot)
        self.setLayout(column(top, (self.view, 1), self._controls[1], spacing=4))
        self.previous.hide()
        self.variant.currentIndexChanged.connect(self.view.choose)
        self.view.variant_chosen.connect(self.variant.setCurrentIndex)
        self._dress()
        theme.changed.connect(self._dress)

    def _dress(self) -> None:
        self.title.setFont(theme.font(16, bold=True))
        for controls in self._controls:
            controls.setHidden(theme.presenting)

    @property
    def results(self) -> Results:
        if self.view.results is None:
            raise InputError("there are no results yet. Run a study first.")
        return self.view.results

    def show_results(self, results: Results) -> None:
        old, study = self.view.results, results.study
        self.view.show_results(results)
        if old is None or old.study is not study:
            self._other = old
            self.previous.setVisible(old is not None)
            self.title.setText(study.title)
            offer(self.variant, [(variant.name, i) for i, variant in enumerate(study.variants)], 0)
            self.seed.set_seeds(study.seeds, study.seeds.start)

    def _swap(self) -> None:
        if self._other is not None:
            self.show_results(self._other)

    def _watch(self) -> None:
        self.watch_asked.emit(self.results.study.variants[self.view.chosen].draft(self.seed.seed))
