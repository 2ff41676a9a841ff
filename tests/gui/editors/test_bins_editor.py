import math

import numpy as np
import pytest
from PyQt6.QtCore import QPoint, Qt

from experiments.config.env_specs import spec_of
from experiments.config.reading import check
from gui.editors.bins_editor import BinsEditor

LEFT, RIGHT, Key = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.Key
SEEN = np.random.default_rng(0).normal(size=(500, 4)) * [0.3, 0.5, 0.05, 0.6]
ANGLE = 2


@pytest.fixture
def editor(opened):
    return opened(BinsEditor({"id": "CartPole-v1", "max_steps": 300}, SEEN))


def angles(editor):
    return editor.history.now.to_env()["bins"]["theta_deg"]


def at(histogram, value):
    return QPoint(round(histogram.x_of(value)), 30)


def retype(qtbot, field, text):
    field.selectAll()
    qtbot.keyClick(field, Key.Key_Delete)
    qtbot.keyClicks(field, text)


def test_untouched_bins_come_back_as_they_were_given(editor):
    assert editor.env() == {"id": "CartPole-v1", "max_steps": 300} and "162 states" in editor.news.text()


def test_typed_edges_are_degrees_and_are_undone_in_one_go(editor, qtbot, press):
    retype(qtbot, editor.rows[ANGLE].field, "-3; 0 3.5")
    assert "108 states" in editor.news.text() and editor.env()["max_steps"] == 300
    edges = spec_of(check({"env": editor.env()}).env).variables[ANGLE].edges
    assert edges == pytest.approx(np.radians([-3, 0, 3.5]))
    press(editor, "Undo")
    assert editor.rows[ANGLE].field.text() == "-6, -1, 0, 1, 6" and not editor.undo.isEnabled()


def test_radians_are_shown_as_degrees_and_replaced_by_them(opened, press):
    editor = opened(BinsEditor({"id": "CartPole-v1", "bins": {"theta_rad": [math.radians(5)]}}, SEEN))
    assert editor.rows[ANGLE].field.text() == "5"
    press(editor, "Remove an edge from angle")
    assert editor.env()["bins"]["theta_deg"] == [] and "theta_rad" not in editor.env()["bins"]
    assert not editor.rows[ANGLE].remove.isEnabled()


@pytest.mark.parametrize(
    ("text", "said"),
    [("2, 1", "must rise"), ("1 <b>", "“<b>” is not"), ("nan", "finite"), ("-1e308 1e308", "too large")],
)
def test_wrong_edges_are_marked_at_the_field_until_they_are_mended(editor, qtbot, press, text, said):
    row = editor.rows[ANGLE]
    retype(qtbot, row.field, text)
    press(editor, "Add an edge to speed")
    assert row.wrong and said in row.problem.text() and not editor.ok.isEnabled()
    retype(qtbot, row.field, "1")
    assert not row.wrong and not row.problem.isVisible() and editor.ok.isEnabled()


def test_a_dragged_edge_stops_short_of_its_neighbour(editor, qtbot, press):
    histogram = editor.rows[ANGLE].histogram
    qtbot.mousePress(histogram, LEFT, pos=at(histogram, 6))
    qtbot.mouseMove(histogram, at(histogram, 8))
    assert angles(editor) == [-6, -1, 0, 1, 8]
    qtbot.mouseMove(histogram, at(histogram, -5))
    qtbot.mouseRelease(histogram, LEFT, pos=at(histogram, -5))
    assert editor.rows[ANGLE].field.text() == "-6, -1, 0, 1, 1.1"
    press(editor, "Undo")
    assert angles(editor)[-1] == 6


def test_a_double_click_adds_an_edge_and_a_right_click_removes_one(editor, qtbot):
    histogram = editor.rows[ANGLE].histogram
    qtbot.mouseDClick(histogram, LEFT, pos=at(histogram, 3))
    qtbot.mouseClick(histogram, RIGHT, pos=at(histogram, -6))
    assert angles(editor) == [-1, 0, 1, 3, 6]


def test_the_keyboard_alone_chooses_moves_adds_and_removes_edges(editor, qtbot):
    histogram = editor.rows[ANGLE].histogram
    for key in Key.Key_Plus, Key.Key_Left, Key.Key_Delete, Key.Key_Right:
        qtbot.keyClick(histogram, key)
    qtbot.keyClick(histogram, Key.Key_Left, Qt.KeyboardModifier.ShiftModifier)
    assert angles(editor) == [-3.5, -1.1, 0, 1, 6]
    assert histogram.accessibleDescription() == "Edge 2 of 5, at −1.1"


def test_even_bins_are_made_up_to_the_limit_of_the_table(opened, press):
    editor = opened(BinsEditor({"id": "MountainCar-v0"}, np.zeros(0)))
    position, velocity = editor.rows
    position.count.setValue(1000)
    position.low.setValue(-1)
    position.high.setValue(0.5)
    press(editor, "Make even bins of position")
    velocity.count.setValue(2000)
    press(editor, "Make even bins of velocity")
    editor.grab()
    assert "2,000,000 states, past the limit of 1,666,666" in velocity.problem.text()
    assert editor.env()["bins"]["position"] == {"low": -1, "high": 0.5, "count": 1000}
    assert "40,000 states" in editor.news.text()
    position.high.setValue(-2)
    press(editor, "Make even bins of position")
    assert "above low" in position.problem.text()


def test_what_was_seen_is_drawn_behind_the_edges(opened, editor):
    unseen = opened(BinsEditor({"id": "CartPole-v1"}, np.full((3, 4), np.nan)))
    colours = [
        {row.histogram.grab().toImage().pixel(int(row.histogram.x_of(0.02)), y) for y in range(25, 45)}
        for row in (editor.rows[1], unseen.rows[1])
    ]
    assert colours[1] == {0xFFFFFFFF} != colours[0]
