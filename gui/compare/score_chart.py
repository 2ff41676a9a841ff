"""The chart of a study's scores: bars, or for a sweep the score against the setting, or a heat map."""

from PyQt6.QtWidgets import QStackedWidget

from experiments.studies.lines import lines_of
from experiments.studies.ranking import Ranking
from experiments.studies.study import Study
from gui.compare.bar_chart import BarChart
from gui.compare.heat_map import HeatMap
from gui.compare.sweep_plot import SweepPlot
from gui.compare.variant_styles import VariantStyle


class ScoreChart(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bars, self.sweep, self.heat_map = BarChart(), SweepPlot(), HeatMap()
        for chart in self.bars, self.sweep, self.heat_map:
            self.addWidget(chart)
        self.leads = False  # whether it is the study's main figure, as a parameter study's lines are
        self.setAccessibleName("Chart of the scores")

    def show_scores(
        self, ranking: Ranking, study: Study, marks: dict[int, VariantStyle], whole: bool = False
    ) -> None:
        axes, lines = tuple(axis for axis in study.axes if len(axis.labels) > 1), lines_of(study)
        self.leads = len(lines) > 1
        if lines:
            self.sweep.show_scores(ranking, lines, marks, whole)
            self.setCurrentWidget(self.sweep)
        elif len(axes) == 2:
            self.heat_map.show_scores(ranking, axes)
            self.setCurrentWidget(self.heat_map)
        else:
            self.bars.show_scores(ranking, marks)
            self.setCurrentWidget(self.bars)
        self.setAccessibleDescription(ranking.verdict)
