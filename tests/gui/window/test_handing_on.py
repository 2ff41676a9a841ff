"""What leaves the window: a student's answers, and pictures for slides."""

import csv

import numpy as np
import pytest
from PyQt6.QtCore import QPointF
from PyQt6.QtWidgets import QApplication

from experiments.config.reading import shipped
from gui.compare.bar_chart import bar_range
from gui.lessons.lesson_list import course
from gui.widgets.run_plots import is_jumpy
from gui.window.tabs import LESSONS

LESSON = """
title = "T"
experiment = "frozen-lake"
[[page]]
title = "a"
text = "Some words.\\n\\n**Try this.** Find a use for {states} states."
question = "Which?"
choices = ["=this", "that"]
answer = "that"
"""


def test_first_answers_outlast_a_restart_and_the_exercise_goes_along(user, new_user, tmp_path):
    (tmp_path / "lesson.toml").write_text(LESSON)
    for choice in 0, 1:
        user.open(tmp_path / "lesson.toml")
        panel = user.window.tabs.lessons.panel
        user.until(panel.box.inputs.isVisible)
        panel.box.choices[choice].setChecked(True)
        user.click(panel.box.check)
        user.until(lambda box=panel.box: box.grade)
        assert panel.box.grade == ["wrong", "right"][choice]
    user.click(panel.hand_over)
    words = user.window.exercise.words
    assert words.isVisible() and words.text() == "<p><b>Try this.</b> Find a use for 16 states.</p>"
    user.window.tabs.show_tab(LESSONS)
    assert not words.isVisible()
    user.leave()
    again = new_user()
    again.answer_with(tmp_path / "mine.csv")
    again.menu("Lesson", "Save My Answers")
    rows = list(csv.reader((tmp_path / "mine.csv").read_text("utf-8-sig").splitlines()))
    assert rows[1:] == [["T", "1", "Which?", "'=this", "that", "wrong"]]


def test_the_course_has_every_lesson_once():
    assert sorted(name for names in course().values() for name in names) == list(shipped("lessons"))


def test_plots_name_their_algorithm_and_axis_and_pictures_reach_pdf_and_the_clipboard(user, tmp_path):
    user.press(".", ".", ".")
    for entry, name in ("Plots", "plots.svg"), ("Plots", "plots.pdf"), ("Scene with", "step.pdf"):
        user.answer_with(tmp_path / name)
        user.menu("File", "Export", entry)
        user.until((tmp_path / name).exists)
    drawing = (tmp_path / "plots.svg").read_text("utf-8")
    assert "Q-learning" in drawing and ">Episodes" in drawing
    assert all(path.read_bytes().startswith(b"%PDF") for path in tmp_path.glob("*.pdf"))
    user.press("Ctrl+Shift+C")
    assert QApplication.clipboard().image().height() > 1200  # the most that the scene alone could be
    QApplication.clipboard().clear()


def test_blackjacks_rows_are_named_by_sum_dealer_and_ace(user, tmp_path):
    user.open("blackjack")
    user.answer_with(tmp_path / "states.csv")
    user.menu("File", "Export", "Names of the States")
    user.until((tmp_path / "states.csv").exists)
    rows = list(csv.reader((tmp_path / "states.csv").read_text("utf-8").splitlines()))[1:]
    state = (14 * 11 + 8) * 2 + 1
    assert len(rows) == 32 * 11 * 2 and rows[state][:3] == [str(state), "14", "8"]


def test_the_value_error_of_an_empty_table_is_the_size_of_the_exact_values(user):
    env = {"id": "FrozenLake-v1", "map": ["SFG"], "options": {"is_slippery": False}}
    user.watch.start({"env": env, "episodes": 3, "agent": {"alpha": 0.0, "gamma": 0.5}})
    user.settle()
    user.finish()
    user.until(lambda: user.watch.plots.offers("error"))
    user.menu("View", "Choose Plots", "Value Error")
    user.until(lambda: np.isfinite(user.frame.curves.branches[0].error).any())
    assert user.frame.curves.branches[0].error == pytest.approx(np.sqrt((0.5**2 + 1**2) / 2))
    user.menu("View", "Choose Plots", "Reward")
    assert user.watch.plots.error.isVisible() and not user.watch.plots.reward.isVisible()


def test_a_run_of_so_many_steps_is_plotted_against_them_with_its_td_error(user):
    env = {"id": "tdlab/Grid-v0", "map": ["SW", "WG"], "max_steps": 10, "options": {"step_reward": -1}}
    user.watch.start({"env": env, "steps": 50, "agent": {"alpha": 0.0}})
    user.settle()
    user.finish()
    user.menu("View", "Choose Plots", "TD Error")
    plot = user.watch.plots.td_error
    user.until(lambda: plot.isVisible() and len(plot._lines[0].xData) == 2 * 5)
    assert plot._lines[0].xData[::2].tolist() == [10, 20, 30, 40, 50] and set(plot._lines[0].yData) == {1}
    assert plot.item.vb.viewRange()[0] == [0, 50]
    user.click(plot.view.viewport(), plot.view.mapFromScene(plot.item.vb.mapViewToScene(QPointF(25, 0.5))))
    assert user.frame.place.episode == 3


def test_only_a_curve_that_keeps_leaping_loses_its_line():
    assert is_jumpy(np.tile([-17.0, -1000.0], 20), -200, 0)
    assert not is_jumpy(np.repeat([-1000.0, -17.0], 20), -200, 0)


@pytest.mark.parametrize(
    "scores", [[-50.3, -26.4], [-13.0, -13.0], [-0.04, 0.3], [-1000.0, -13.0], [2.0, 5.0]]
)
def test_every_bar_grows_from_below_the_lowest_score(scores):
    low, high = bar_range(scores)
    assert low < min(scores) and max(scores) <= high and (low == 0) == (min(scores) > 0)
