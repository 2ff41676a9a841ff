import pytest
from PyQt6.QtWidgets import QAbstractButton

from gui.scenes.drawing.palette import LIGHT
from gui.widgets.theme import theme


@pytest.fixture
def opened(qtbot):
    """Shows a dialog, active and drawn once, and closes it afterwards."""
    dialogs = []

    def show(dialog):
        qtbot.addWidget(dialog)
        dialogs.append(dialog)
        with qtbot.waitActive(dialog):
            dialog.show()
            dialog.activateWindow()
        dialog.grab()
        return dialog

    theme.apply(LIGHT, 1.0)
    yield show
    for dialog in dialogs:
        dialog.reject()
    if (theme.palette, theme.zoom) != (LIGHT, 1.0):
        theme.apply(LIGHT, 1.0)


@pytest.fixture
def press():
    def click(dialog, name):
        (button,) = (each for each in dialog.findChildren(QAbstractButton) if each.accessibleName() == name)
        assert button.isEnabled()
        button.click()

    return click
