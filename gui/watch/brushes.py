"""The switches that make a click on a grid paint a wall or an arrow. Each shows only where it can."""

from functools import partial

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QCheckBox, QHBoxLayout, QWidget

from envs.spec import EnvSpec
from gui.watch.scene_view import SceneView


class Brushes(QWidget):
    wall_painted = pyqtSignal(int)
    arrow_painted = pyqtSignal(int)

    def __init__(self, view: SceneView) -> None:
        super().__init__()
        self._view = view
        self.walls, self.arrows = QCheckBox("Paint walls"), QCheckBox("Paint arrows")
        self.walls.setToolTip(
            "Click a cell to raise or remove a wall. The agent carries on in the changed world."
        )
        self.arrows.setToolTip("Click a cell to turn its arrow. Prediction starts again with that policy.")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for switch, other in (self.walls, self.arrows), (self.arrows, self.walls):
            switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            switch.toggled.connect(partial(self._toggled, other))
            row.addWidget(switch)
        view.state_painted.connect(self._paint)
        self.hide()

    def offer(self, spec: EnvSpec, predicts: bool) -> None:
        offered = {self.walls: spec.takes_walls, self.arrows: predicts and spec.scene == "grid"}
        for switch, applies in offered.items():
            switch.setVisible(applies)
            switch.setChecked(applies and switch.isChecked())
        self.setVisible(any(offered.values()))

    def _toggled(self, other: QCheckBox, checked: bool) -> None:
        other.setChecked(other.isChecked() and not checked)
        self._view.painting = checked or other.isChecked()
        self._view.setCursor(
            Qt.CursorShape.CrossCursor if self._view.painting else Qt.CursorShape.ArrowCursor
        )

    def _paint(self, state: int) -> None:
        (self.wall_painted if self.walls.isChecked() else self.arrow_painted).emit(state)
