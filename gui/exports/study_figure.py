"""A study's results as a picture for slides: the same charts without the controls."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from PyQt6 import sip
from PyQt6.QtWidgets import QWidget

from experiments.files.access import EXPORTS, check_format
from experiments.studies.measures import SCORES
from experiments.studies.ranking import rank
from experiments.studies.results import Results
from experiments.studies.summary import LEGEND, notes
from experiments.wording import plural
from gui.compare.curves_plot import CurvesPlot
from gui.compare.results_page import ResultsPage
from gui.compare.score_chart import ScoreChart
from gui.compare.variant_styles import styles_for
from gui.exports.figures import ensure_application, save_figure
from gui.exports.study_csv import write_csv
from gui.widgets.basic import column, label, row
from gui.widgets.theme import theme


@contextmanager
def study_figure(
    results: Results,
    measure: str = "",
    against: str = "",
    score: str = "",
    whole: bool = False,
    picked: Sequence[int] = (),
    with_verdict: bool = True,
) -> Iterator[QWidget]:
    """What is not given is as the study says."""
    ensure_application()
    study, ranking = results.study, rank(results, score)
    figure, curves, chart = QWidget(), CurvesPlot(), ScoreChart()
    marks = styles_for(ranking, study, picked)
    curves.show_curves(results, measure or study.measures[0], against or study.against, marks, whole)
    chart.show_scores(ranking, study, marks, whole)
    title = label(study.title, wrap=True)
    title.setFont(theme.font(17, bold=True))
    scores = column(label(SCORES[ranking.score].title, "heading"), (chart, 1), margin=6)
    seeds = plural(min(len(outcome.seeds) for outcome in results.outcomes), "seed")
    least = "" if results.finished == study.runs else "At least "
    note = " ".join(notes(results, circling=ranking.score == "greedy_reward"))
    verdict = [label(ranking.verdict, wrap=True)] if with_verdict else []
    caption = label(f"{LEGEND} {least}{seeds} a variant. {note}".strip(), "muted", wrap=True)
    charts = row((scores, 3), (curves, 2)) if chart.leads else row((curves, 2), (scores, 1))
    figure.setLayout(column(title, *verdict, (charts, 1), caption, margin=14))
    figure.setAccessibleName(study.title)
    figure.resize(theme.pixels(1000), theme.pixels(520))
    try:
        yield figure
    finally:
        curves.view.close()
        chart.sweep.view.close()
        sip.delete(figure)


def save_study_figure(results: Results, path: Path, with_verdict: bool = True) -> None:
    """The format follows the extension."""
    with study_figure(results, with_verdict=with_verdict) as figure:
        save_figure(figure, path)


def figure_of_page(page: ResultsPage, with_verdict: bool = True) -> AbstractContextManager[QWidget]:
    """The charts as the page shows them."""
    view = page.view
    measure, against, score = (box.currentData() for box in (view.measure, view.against, view.score))
    return study_figure(
        page.results, measure, against, score, view.whole.isChecked(), view.picked, with_verdict
    )


def export_study(page: ResultsPage, path: Path, with_verdict: bool = True) -> None:
    """The numbers, or the charts."""
    if check_format(path, (*EXPORTS["plot"], ".csv")) == ".csv":
        write_csv(page.results, path)
        return
    with figure_of_page(page, with_verdict) as figure:
        save_figure(figure, path)
