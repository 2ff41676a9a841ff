from PyQt6.QtCore import QPoint, QPointF, Qt
from PyQt6.QtGui import QWheelEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication


def turn_wheel(widget, at, notches):
    idle = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(
        widget, QWheelEvent(QPointF(at), QPointF(), QPoint(), QPoint(0, 120 * notches), *idle)
    )
    widget.grab()


def test_the_wheel_zooms_a_drag_pans_without_picking_and_escape_shows_all(user):
    user.open("frozen-lake-8x8")
    view = user.watch.stage.scene_view
    view.grab()
    at = QPoint(*map(int, view.scene.cell_of(27, view.lens).center))
    assert not view.way_back.isVisible()
    turn_wheel(view, at, 4)
    user.click(view, at)
    assert view.selected == 27 and view.way_back.isVisible()
    to = at - QPoint(int(view.scene.cell_of(27, view.lens).width), 0)
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=at)
    QTest.mouseMove(view, to)
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=to)
    assert view.selected == 27
    view.grab()
    user.click(view, at)
    assert view.selected == 28
    user.press("Esc")
    assert not view.is_zoomed and view.selected == 28
    user.press("Z", "Z", "Down", "Down", "Down", "Down")
    assert view.viewport.rect.collidepoint(view.scene.cell_of(60, view.lens).center)
    user.open("cliff")
    assert not view.is_zoomed
