import pytest
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtWidgets import QApplication

from experiments.config.env_specs import spec_of
from experiments.config.reading import check, load
from gui.editors.brushes import TELEPORT
from gui.editors.graph_canvas import GraphPart
from gui.editors.graph_editor import GraphEditor, save_table
from gui.editors.graph_plan import GraphPlan, TransitionRow
from gui.editors.grid_canvas import BRUSH
from gui.editors.grid_editor import GridEditor
from gui.editors.grid_plan import GridPlan

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def editor(opened):
    return opened(GraphEditor({"id": "tdlab/MDP-v0"}, 0.9))


@pytest.fixture
def typing(qtbot):
    def keys(*words):
        for word in words:
            if word == "\n" or word == "\t":
                qtbot.keyClick(
                    QApplication.focusWidget(), Qt.Key.Key_Tab if word == "\t" else Qt.Key.Key_Return
                )
            else:
                qtbot.keyClicks(QApplication.focusWidget(), word)
            QApplication.processEvents()

    return keys


def drag(qtbot, canvas, start, end):
    qtbot.mousePress(canvas, LEFT, pos=start)
    qtbot.mouseMove(canvas, end)
    qtbot.mouseRelease(canvas, LEFT, pos=end)


def handle(canvas, state):
    centre = canvas.centre_of(GraphPart(state))
    return centre + QPoint(*[round(0.74 * canvas.diagram.radius)] * 2)


def test_an_mdp_is_drawn_from_nothing_and_its_values_follow_each_key(editor, qtbot, press, typing):
    canvas = editor.canvas
    press(editor, "Clear")
    assert not editor.ok.isEnabled()
    for x, name in (120, "on shift"), (450, "off"):
        canvas.repaint()
        qtbot.mouseDClick(canvas, LEFT, pos=QPoint(x, 200))
        typing(name, "\n")
    drag(qtbot, canvas, handle(canvas, "on shift"), canvas.centre_of(GraphPart("on shift")))
    typing("work hard", "\t", "\t", "\t", "2")
    assert editor.plan.rows == (TransitionRow("on shift", "work hard", "on shift", "1", "2"),)
    qtbot.waitUntil(lambda: "worth 20." in editor.news.text(), timeout=60_000)
    typing("0")
    qtbot.waitUntil(lambda: "worth 200." in editor.news.text())
    typing("\n")
    drag(
        qtbot,
        canvas,
        canvas.centre_of(GraphPart("on shift", "work hard")),
        canvas.centre_of(GraphPart("off")),
    )
    qtbot.waitUntil(lambda: "worth 18.1818." in editor.news.text())  # ½ · 20 / (1 − ½ · 0.9)
    typing("0.4", "\n")
    assert "on shift, work hard adds up to 0.9" in editor.news.text() and not editor.ok.isEnabled()
    press(editor, "Undo")
    assert editor.isVisible() and editor.ok.isEnabled()
    assert spec_of(check(editor.applied_to({})).env).state_names == ("on shift", "off")


def test_a_dragged_state_stays_there_and_one_undo_brings_it_back(editor, qtbot, press):
    start = editor.canvas.centre_of(GraphPart("low"))
    drag(qtbot, editor.canvas, start, start + QPoint(-60, 50))
    assert (editor.canvas.centre_of(GraphPart("low")) - start - QPoint(-60, 50)).manhattanLength() <= 2
    assert GraphPlan.from_env(editor.env(), 0.9).places["low"] == pytest.approx(
        editor.plan.places["low"], abs=1e-3
    )
    press(editor, "Undo")
    assert editor.env() == {"id": "tdlab/MDP-v0"}


def test_renaming_and_removing_a_state_reach_every_arrow(editor, qtbot, press, typing):
    for name in "high", "flat":
        qtbot.mouseDClick(editor.canvas, LEFT, pos=editor.canvas.centre_of(GraphPart("low")))
        typing(name, "\n")
    assert editor.plan.states == ("high", "flat") and len(editor.plan.rows) == 7
    press(editor, "Start here")
    assert editor.env()["start"] == "flat"
    press(editor, "Remove")
    assert [row[:3] for row in editor.plan.rows] == [("high", "search", "high"), ("high", "wait", "high")]
    assert "start" not in editor.env()


def test_a_saved_table_is_safe_in_a_spreadsheet_and_opens_as_it_was(tmp_path):
    plan = GraphPlan((TransitionRow("b", "go", "=x"), TransitionRow("=x", "+go", "b", "1", "-2")), start="=x")
    save_table(plan, tmp_path / "mdp.csv")
    assert "'=x,'+go,b,1,-2" in (tmp_path / "mdp.csv").read_text("utf-8")
    spec = spec_of(load(tmp_path / "mdp.csv").env)
    assert (spec.state_names, spec.actions, spec.model.start[0]) == (("=x", "b"), ("+go", "go"), 1)


def test_unfinished_work_can_be_taken_up_again():
    plan = GraphPlan((TransitionRow("a", "", "", "0.", ""),)).with_new_state((0.25, 0.5))[0]
    assert GraphPlan.from_env(plan.to_env(), 0.9) == plan


def test_the_map_editor_paints_exits_and_teleports_and_needs_no_goal(opened, qtbot):
    editor = opened(GridEditor({"id": "FrozenLake-v1", "map": ["SFFFG"], "options": {"is_slippery": False}}))
    editor.brushes.buttons["E"].click()
    editor.brushes.reward.setValue(3)
    editor.canvas.stroked.emit([(0, 4)], BRUSH, 1)
    editor.brushes.buttons[TELEPORT].click()
    for gesture, cell in (2, (0, 1)), (2, (0, 2)), (2, (0, 3)):
        editor.canvas.stroked.emit([cell], BRUSH, gesture)
    assert editor.plan.rows == ("SFFFE",) and editor.plan.teleports == {(0, 1): ((0, 3), 3)}
    assert editor.ok.isEnabled() and GridPlan.from_env(editor.env()) == editor.plan
    editor.grab()
    assert not editor.plan.painted([(0, 3)], "W").teleports and not editor.plan.resized(1, 3).teleports
    editor.change(
        editor.plan.painted([(0, 2)], "W").painted([(0, 3)], "F").with_teleports(editor.plan.teleports)
    )
    qtbot.waitUntil(lambda: "100 steps: 6." in editor.news.text(), timeout=60_000)
