"""Chooses the two variables along which a scene lays out its table."""

from functools import partial

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QHBoxLayout, QLabel, QSizePolicy, QWidget

from gui.scenes.scene import Scene
from gui.watch.fields import Choice

SIDES = {"Across": "from left to right", "Up and down": "from top to bottom"}


class AxisPicker(QWidget):
    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.axes: tuple[int, int] | None = None
        self._labels: dict[int, str] = {}
        self.choices = [
            Choice(name, f"The variable that changes {way} in the table.") for name, way in SIDES.items()
        ]
        row = QHBoxLayout(self)
        row.setContentsMargins(6, 0, 6, 0)
        row.addStretch(1)
        for side, (name, choice) in enumerate(zip(SIDES, self.choices, strict=True)):
            choice.activated.connect(partial(self._pick, side))
            row.addWidget(QLabel(name))
            row.addWidget(choice, 1)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()

    def offer(self, scene: Scene) -> None:
        """A choice stays for a new run with the same variables."""
        if scene.axis_choices != self._labels:
            self._labels, self.axes = dict(scene.axis_choices), scene.axes if scene.axis_choices else None
            for choice in self.choices:
                choice.clear()
                for axis, label in self._labels.items():
                    choice.addItem(label, axis)
        self.setVisible(self.axes is not None)
        self._show()

    def _pick(self, side: int, _: int) -> None:
        """The variable of the other side changes places with it."""
        if self.axes:
            picked, other = self.choices[side].currentData(), self.axes[1 - side]
            other = self.axes[side] if picked == other else other
            self.axes = (other, picked) if side else (picked, other)
            self._show()

    def _show(self) -> None:
        for choice, axis in zip(self.choices, self.axes or (), strict=False):
            choice.pick(axis)
        self.changed.emit()
