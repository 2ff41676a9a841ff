import threading

import pytest
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtGui import QGuiApplication
from PyQt6.QtWidgets import QFileDialog, QMessageBox

from experiments.config.reading import check
from gui.editors import grid_score
from gui.editors.grid_editor import MAP_FILES, GridEditor

LEFT, RIGHT, Key = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.Key
CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
PATIENCE = 60_000  # the first score waits for the compiler


@pytest.fixture
def editor(opened):
    return opened(GridEditor({"id": "FrozenLake-v1"}))


@pytest.fixture
def drag(qtbot, editor):
    def over(*cells, button=LEFT):
        spots = [QPoint(*map(int, editor.canvas.board.centre(cell))) for cell in cells]
        qtbot.mousePress(editor.canvas, button, pos=spots[0])
        for position in spots[1:]:
            qtbot.mouseMove(editor.canvas, position)
        qtbot.mouseRelease(editor.canvas, button, pos=spots[-1])

    return over


def choose_file(monkeypatch, path, kind=""):
    for name in "getOpenFileName", "getSaveFileName":
        monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), kind))


def test_an_untouched_grid_comes_back_as_it_was_given(opened, press):
    editor = opened(GridEditor({"id": "CliffWalking-v1"}))
    press(editor, "OK")
    assert editor.result() and editor.env() == {"id": "CliffWalking-v1"}


def test_a_quick_drag_leaves_no_gap_and_is_undone_in_one_go(editor, drag, press):
    drag(8, 9, 11)
    assert editor.env()["map"][2] == "HHHH"
    press(editor, "Undo")
    assert editor.plan.rows[2] == "FFFH" and not editor.undo.isEnabled()
    press(editor, "Redo")
    drag(9, 10, button=RIGHT)
    assert editor.plan.rows[2] == "HFFH"


@pytest.mark.parametrize("brush", ["Floor", "Start", "Goal", "Hole", "Wall", "Cliff"])
def test_each_brush_paints_its_letter(editor, drag, press, brush):
    press(editor, f"{brush} brush")
    drag(5, 6)
    assert editor.plan.rows[1][2] == brush[0] and brush.lower() in editor.place.text()


def test_setting_wind_or_a_reward_takes_up_its_brush(editor, drag):
    editor.brushes.wind.setValue(-2)
    drag(1, 2)
    drag(2, button=RIGHT)
    editor.brushes.reward.setValue(0.5)
    drag(9)
    options = check({"env": editor.env()}).env.options
    assert (options["wind"], options["rewards"]) == ([0, -2, 0, 0], [{"row": 2, "column": 1, "reward": 0.5}])
    assert editor.place.text() == "Row 2, column 1: floor, wind 2 down, reward 0.5"


def test_a_wide_brush_stops_at_the_edge(editor, drag):
    editor.brushes.width_box.setValue(3)
    drag(3)
    assert editor.plan.rows[:3] == ("SFHH", "FHHH", "FFFH")


def test_the_keyboard_alone_paints(editor, qtbot):
    canvas = editor.canvas
    assert canvas.hasFocus()
    for key in (
        Key.Key_Right,
        Key.Key_W,
        Key.Key_End,
        Key.Key_Space,
        Key.Key_Down,
        Key.Key_Delete,
        Key.Key_Down,
    ):
        qtbot.keyClick(canvas, key)
    qtbot.keyClick(canvas, Key.Key_Home, SHIFT)
    assert editor.plan.rows == ("SWFH", "FHFF", "HHHH", "HFFG")
    qtbot.keyClick(canvas, Key.Key_Z, CONTROL)
    assert editor.plan.rows[2] == "FFFH"
    qtbot.keyClick(canvas, Key.Key_Return)
    assert editor.result()


def test_a_map_needs_a_start_but_no_goal(editor, drag):
    drag(15)
    assert editor.ok.isEnabled() and editor.env()["id"] == "tdlab/Grid-v0"
    drag(0)
    assert not editor.ok.isEnabled() and "no start" in editor.news.text()


def test_the_score_follows_the_painting_from_another_thread(editor, drag, qtbot, monkeypatch):
    threads, score = set(), grid_score.score
    monkeypatch.setattr(
        grid_score, "score", lambda *given: threads.add(threading.current_thread()) or score(*given)
    )
    qtbot.waitUntil(lambda: "0.744" in editor.news.text(), timeout=PATIENCE)
    drag(14)
    qtbot.waitUntil(lambda: "cannot be reached" in editor.news.text(), timeout=PATIENCE)
    assert editor.news.property("tone") == "bad" and threading.main_thread() not in threads


def test_closing_ends_a_long_scoring(editor, qtbot):
    def scoring():
        return any(thread.name.startswith("map-score") for thread in threading.enumerate())

    qtbot.waitUntil(lambda: "0.744" in editor.news.text(), timeout=PATIENCE)
    qtbot.waitUntil(lambda: not scoring(), timeout=PATIENCE)
    for box in editor.sides:
        box.setValue(256)
    editor.limit.setValue(1_000_000)
    editor.pay["F"].setValue(1)
    editor.grab()
    qtbot.waitUntil(lambda: editor.scorer._job is not None)
    editor.reject()
    qtbot.waitUntil(lambda: not scoring(), timeout=PATIENCE)
    assert "working it out" in editor.news.text()


def test_the_numbers_reach_the_section_and_follow_undo(editor, press, qtbot):
    editor.sides[1].setValue(8)
    assert editor.limit.value() == 200
    editor.slip.setFocus()
    editor.slip.selectAll()
    qtbot.keyClicks(editor.slip, "10")
    qtbot.keyClick(editor.slip, Key.Key_Return)
    editor.limit.setValue(77)
    for box, reward in zip(editor.pay.values(), (-0.1, 2, -3, -4), strict=True):
        box.setValue(reward)
    rewards = {"step_reward": -0.1, "goal_reward": 2, "hole_reward": -3, "cliff_reward": -4}
    assert editor.isVisible() and editor.env()["max_steps"] == 77
    assert editor.env()["options"] == {"slip": 0.1, **rewards}
    press(editor, "Undo")
    assert editor.pay["C"].value() == -100


def test_the_slip_shown_for_gymnasiums_ice_means_exactly_that(editor):
    editor.slip.setValue(0)
    editor.slip.setValue(66.7)
    editor.limit.setValue(50)
    assert editor.env()["options"] == {"is_slippery": True}


def test_random_maps_and_clearing_keep_the_size(editor, press):
    for box in editor.sides:
        box.setValue(20)
    for name, letters in ("Random holes", "SFHG"), ("Random walls", "SFWG"), ("Clear", "SFG"):
        press(editor, name)
        assert editor.plan.shape == (20, 20) and set("".join(editor.plan.rows)) == set(letters)


def test_a_map_is_copied_and_pasted_and_a_bad_one_changes_nothing(editor, press):
    clipboard = QGuiApplication.clipboard()
    press(editor, "Copy")
    assert clipboard.text().split() == list(editor.plan.rows)
    clipboard.setText('desc = ["sfh", "ffg"]')
    press(editor, "Paste")
    clipboard.setText("SF<\nFFG")
    press(editor, "Paste")
    assert editor.plan.rows == ("SFH", "FFG") and [box.value() for box in editor.sides] == [2, 3]
    assert "'<' in row 1, column 3" in editor.remark.text()


def test_a_saved_map_opens_again_and_letters_alone_say_what_they_lose(
    editor, press, drag, monkeypatch, tmp_path
):
    choose_file(monkeypatch, tmp_path / "mine", MAP_FILES)
    press(editor, "Save")
    assert (
        tmp_path / "mine.txt"
    ).read_text() == "SFFF\nFHFH\nFFFH\nHFFG\n" and ".toml" in editor.remark.text()
    drag(1)
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.No)
    press(editor, "Save")
    choose_file(monkeypatch, tmp_path / "mine.txt")
    press(editor, "Open")
    assert editor.plan.rows[0] == "SFFF"


def test_a_file_that_cannot_be_used_gets_a_message(editor, press, monkeypatch, tmp_path):
    choose_file(monkeypatch, tmp_path / "missing" / "map.toml")
    for name, said in ("Save", "Nothing was saved"), ("Open", "Nothing was opened"):
        press(editor, name)
        assert editor.remark.text().startswith(said) and not editor.undo.isEnabled()


def test_examples_are_offered_from_the_shipped_maps(editor, press, monkeypatch):
    monkeypatch.setattr(
        QFileDialog, "getOpenFileName", lambda _, __, folder, ___: (f"{folder}/bridge.toml", "")
    )
    press(editor, "Examples")
    assert editor.slip.value() == 10 and editor.plan.shape == (5, 7)


def test_a_drag_paints_up_to_the_edge_and_nothing_while_it_is_off_the_map(editor, qtbot):
    canvas = editor.canvas

    def position(row, column):
        first, side = canvas.board.centre(0), canvas.board.cell
        return QPoint(int(first.x + column * side), int(first.y + row * side))

    qtbot.mousePress(canvas, LEFT, pos=position(2, 2))
    for row, column in (2, -0.55), (-0.55, -0.55), (-0.55, 3), (0, 3):
        qtbot.mouseMove(canvas, position(row, column))
    qtbot.mouseRelease(canvas, LEFT, pos=position(0, 3))
    assert editor.plan.rows == ("SFFH", "FHFH", "HHHH", "HFFG")


def test_retuning_is_offered_only_where_it_would_change_something(editor):
    editor.change(editor.plan.painted([(0, 1)], "H"))
    assert editor.retuning.isHidden()
    editor.change(editor.plan.resized(20, 20))
    lake = {"env": {"id": "FrozenLake-v1"}}
    assert editor.retuning.isVisible() and check(editor.applied_to(lake)).agent == check(lake).agent
    editor.retuning.click()
    assert check(editor.applied_to(lake)).agent.initial_value == 1
    editor.undo.click()
    assert not editor.retune


def test_a_zoomed_map_is_painted_where_the_mouse_is_and_follows_the_cursor(editor, drag, press, qtbot):
    canvas = editor.canvas
    editor.change(editor.plan.resized(100, 100).cleared())
    canvas.grab()
    for _ in range(5):
        qtbot.keyClick(canvas, Qt.Key.Key_Z)
    assert canvas.board.cell > 40
    drag(202)
    assert editor.plan.rows[2][:4] == "FFHF"
    before = canvas.board.left
    qtbot.mousePress(canvas, Qt.MouseButton.MiddleButton, pos=QPoint(300, 300))
    qtbot.mouseMove(canvas, QPoint(200, 300))
    qtbot.mouseRelease(canvas, Qt.MouseButton.MiddleButton, pos=QPoint(200, 300))
    assert canvas.board.left == before - 100 and "".join(editor.plan.rows).count("H") == 1
    qtbot.keyClick(canvas, Qt.Key.Key_End)
    assert canvas.viewport.rect.collidepoint(canvas.board.centre(299))
    press(editor, "Show all")
    assert canvas.viewport.rect.contains(canvas.board.rect)
