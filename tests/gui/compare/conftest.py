import pytest
from PyQt6.QtCore import Qt

from gui.compare.tab import CompareTab
from gui.scenes.drawing.palette import LIGHT
from gui.widgets.theme import theme

CLIFF = {"env": {"id": "CliffWalking-v1"}, "episodes": 40}


@pytest.fixture
def tab(qapp, qtbot):
    """On a short walk along the cliff, with four seeds."""
    if (theme.palette, theme.zoom) != (LIGHT, 1.0) or not qapp.property("dressed"):
        theme.apply(LIGHT, 1.0)
    made = CompareTab()
    qtbot.addWidget(made)
    made.set_base(CLIFF)
    made.setup.form.seeds.setValue(4)
    made.resize(1280, 620)
    made.show()
    yield made
    made.shutdown()


@pytest.fixture
def click(qtbot):
    def press(widget):
        assert widget.isVisible() and widget.isEnabled()
        qtbot.keyClick(widget, Qt.Key.Key_Space)

    return press


@pytest.fixture
def type_in(qtbot):
    def enter(field, text):
        assert field.isVisible()
        field.selectAll()
        qtbot.keyClicks(field, text)

    return enter


@pytest.fixture
def run(tab, qtbot, click):
    def press_run():
        with qtbot.waitSignal(tab.finished, timeout=120_000):
            click(tab.setup.run)
        return tab.results

    return press_run
