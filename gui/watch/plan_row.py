"""The switches of planning, which show only while it is watched."""

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from gui.widgets.basic import named, row
from playback.messages import PlanPlace

SWITCHES = {
    "One state at a time": "Step backs up one state, and draws its backup. Or click a state to see it.",
    "In place": "Use each new value at once, in the same sweep. This starts the planning again.",
}


class PlanRow(QWidget):
    changed = pyqtSignal(bool, bool)  # by state, and in place

    def __init__(self) -> None:
        super().__init__()
        self.by_state, self.in_place = (named(QCheckBox(name), name, tip) for name, tip in SWITCHES.items())
        for switch in self.by_state, self.in_place:
            switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            switch.clicked.connect(self._announce)
        self.setLayout(row(None, self.by_state, self.in_place, None, spacing=16))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()

    def _announce(self) -> None:
        self.changed.emit(self.by_state.isChecked(), self.in_place.isChecked())

    def show_place(self, place: PlanPlace | None) -> None:
        self.setVisible(place is not None)
        if place is not None:
            self.by_state.setChecked(place.by_state)
            self.in_place.setChecked(place.in_place)
