"""A study's results: the verdict, the curves, a chart of the scores and their table. It runs nothing."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtCore import QTimer, pyqtSignal
from PyQt6.QtWidgets import QCheckBox, QWidget

from experiments.studies.measures import MEASURES, SCORES
from experiments.studies.ranking import Ranking, rank
from experiments.studies.results import Results
from experiments.studies.summary import notes
from gui.compare.curves_plot import CurvesPlot
from gui.compare.score_chart import ScoreChart
from gui.compare.table import ScoreTable
from gui.compare.variant_styles import VariantStyle, styles_for
from gui.widgets.basic import chooser, column, label, named, offer, panel, row, say
from gui.widgets.theme import theme

TURN = 20  # milliseconds between the parts of a picture, in which each is painted and input is answered


class ResultsView(QWidget):
    variant_chosen = pyqtSignal(int)

    def __init__(self) -> None:
        super().__init__()
        self.results: Results | None = None
        self.ranking: Ranking | None = None  # by the score that is shown
        self.picked: list[int] = []  # the variants that the user selected, the newest first
        self.verdict, self.failures = label(wrap=True), label(tone="bad", wrap=True)
        self.note = label(tone="muted", wrap=True)
        for hidden in self.failures, self.note:
            hidden.hide()
        self.measure = chooser("Curve", "Which measure the curves show; the band is its 95% interval.", 13)
        self.against = chooser("Against", "Count along episodes, or along the steps that they took.", 7)
        offer(self.against, [("episodes", "episodes"), ("steps", "steps")], "episodes")
        self.whole = named(
            QCheckBox("Zoom out"), "Zoom out", "Show what is off the scale too, such as the first episodes."
        )
        self.score = chooser("Rank by", "Which score the chart shows and the variants are ranked by.")
        self.curves, self.chart, self.table = CurvesPlot(), ScoreChart(), ScoreTable()
        self.curves.title.hide()
        against, rank_by = label("against", "muted"), label("Rank by", "muted")
        picks = row(self.measure, against, self.against, None, self.whole, margin=4)
        scores = column(row(rank_by, (self.score, 1), margin=4), (self.chart, 1), margin=4, spacing=0)
        self._charts = charts = row(
            (panel(column(picks, (self.curves, 1), margin=4, spacing=0)), 5), (panel(scores), 3)
        )
        foot = panel(column(self.table, self.note, margin=5, spacing=2))
        self._small_print = foot, against, self.against, rank_by  # put away in presenter mode
        self.setLayout(column(self.verdict, self.failures, (charts, 1), foot))
        for box in self.measure, self.against, self.score:
            box.currentIndexChanged.connect(self._draw)
        self.whole.toggled.connect(self._draw)
        self.table.chosen.connect(self.choose)
        self.chart.heat_map.clicked.connect(self.choose)
        self._undrawn: list[Callable[[], None]] = []
        self._turn = QTimer(self)
        self._turn.timeout.connect(self._draw_next)
        self._dress()
        theme.changed.connect(self._dress)

    @property
    def chosen(self) -> int:
        return self.picked[0] if self.picked else 0

    def _dress(self) -> None:
        self.verdict.setFont(theme.font(14))
        for part in self._small_print:
            part.setHidden(theme.presenting)
        self.measure.setMinimumWidth(theme.pixels(84))  # it wraps, where the charts would scroll sideways
        self.chart.setMinimumWidth(theme.pixels(222))
        self.curves.view.setMinimumHeight(theme.pixels(150))  # large text should scroll, not flatten them
        self._draw()

    def show_results(self, results: Results) -> None:
        """As often as there are new ones. What the user picked stays while the study is the same."""
        study, same = results.study, self.results is not None and self.results.study is results.study
        measure = self.measure.currentData() if same else study.measures[0]
        score = self.score.currentData() if same else study.score or results.score
        offer(self.measure, [(MEASURES[name].title, name) for name in study.measures], measure)
        scores = results.scores if results.finished else list(dict.fromkeys([*results.scores, score]))
        offer(self.score, [(SCORES[name].title, name) for name in scores], score)
        if not same:
            self.results, self.picked = None, []
            self.against.setCurrentIndex(self.against.findData(study.against))
        self.results = results
        if results.is_complete:
            self._draw()
        else:
            self._draw_in_turns()

    def choose(self, variant: int) -> None:
        # For a moment, the table and the heat map may still be those of a larger study.
        if self.results and variant != self.chosen and variant < len(self.results.outcomes):
            self.picked = list(dict.fromkeys([variant, *self.picked]))
            self._draw()
            self.variant_chosen.emit(variant)

    def _draw(self) -> None:
        self._draw_in_turns()
        while self._undrawn:
            self._draw_next()

    def _draw_in_turns(self) -> None:
        """While workers fill every core, drawing and painting it all in one go would be a stutter."""
        if (results := self.results) is None:
            return
        self.ranking = ranking = rank(results, self.score.currentData())
        marks = styles_for(ranking, results.study, self.picked)
        parts = self._draw_verdict, self._draw_table, self._draw_curves
        self._undrawn = [partial(part, results, ranking, marks) for part in parts]
        self._turn.start(TURN)

    def _draw_next(self) -> None:
        self._undrawn.pop(0)()
        if self._undrawn:
            self._turn.start(TURN)
        else:
            self._turn.stop()

    def _draw_verdict(self, results: Results, ranking: Ranking, marks: dict[int, VariantStyle]) -> None:
        self.verdict.setText(ranking.verdict)
        if theme.presenting and not results.is_complete:  # the progress bar is put away with the form
            self.verdict.setText(f"{results.progress}. {ranking.verdict}")
        say(self.failures, "\n".join(report[:400] for report in results.failure_reports()[:2]))
        self.chart.show_scores(ranking, results.study, marks, self.whole.isChecked())
        for place, share in enumerate((4, 5) if self.chart.leads else (5, 3)):
            self._charts.setStretch(place, share)

    def _draw_table(self, results: Results, ranking: Ranking, marks: dict[int, VariantStyle]) -> None:
        self.table.show_scores(results, ranking, marks, self.chosen)
        say(self.note, " ".join(notes(results)))

    def _draw_curves(self, results: Results, ranking: Ranking, marks: dict[int, VariantStyle]) -> None:
        measure, against = self.measure.currentData(), self.against.currentData()
        self.curves.show_curves(results, measure, against, marks, self.whole.isChecked())
        self.whole.setVisible(
            self.curves.has_wild_start or (self.chart.leads and self.chart.sweep.has_wild_points)
        )
