import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QAbstractButton, QAbstractSpinBox, QLabel, QLineEdit, QWidget

from gui.editors.bins_editor import BinsEditor
from gui.editors.grid_editor import GridEditor
from gui.scenes.drawing.palette import DARK
from gui.widgets.canvas import Canvas
from gui.widgets.theme import theme


@pytest.fixture(params=["map", "bins"])
def editor(request, opened):
    if request.param == "map":
        return opened(GridEditor({"id": "tdlab/Windy-v0"}))
    return opened(BinsEditor({"id": "CartPole-v1"}, np.zeros((0, 4))))


def controls(editor):
    kinds = QAbstractButton, QAbstractSpinBox, QLineEdit, Canvas
    found = [widget for widget in editor.findChildren(QWidget) if isinstance(widget, kinds)]
    return [widget for widget in found if not isinstance(widget.parent(), QAbstractSpinBox)]


def test_every_control_has_its_own_name_and_a_tooltip(editor):
    names = [widget.accessibleName() for widget in controls(editor)]
    assert all(names) and len(set(names)) == len(names)
    assert all(widget.toolTip().removesuffix("</qt>").endswith(".") for widget in controls(editor))


def test_tab_reaches_every_control(editor, qtbot):
    reached = set()
    for _ in range(2 * len(controls(editor))):
        qtbot.keyClick(editor.focusWidget(), Qt.Key.Key_Tab)
        reached.add(editor.focusWidget())
    assert [w.accessibleName() for w in controls(editor) if w.isEnabled() and w not in reached] == []


def test_messages_are_plain_text(editor):
    own = [label for label in editor.findChildren(QLabel) if not label.buddy()]
    assert own and all(label.textFormat() == Qt.TextFormat.PlainText for label in own)


def test_it_follows_the_theme_and_fits_a_small_screen_at_the_largest_zoom(editor):
    theme.apply(DARK, 2.0)
    editor.resize(1000, 700)
    picture = editor.findChild(Canvas).grab().toImage()
    assert picture.pixelColor(picture.width() // 4, 3).name() == DARK.panel
    assert editor.minimumSizeHint().width() <= 1000 and editor.minimumSizeHint().height() <= 700


def test_cancel_and_escape_reject(editor, press, qtbot):
    with qtbot.waitSignal(editor.rejected):
        qtbot.keyClick(editor.focusWidget(), Qt.Key.Key_Escape)
    editor.show()
    with qtbot.waitSignal(editor.rejected):
        press(editor, "Cancel")
