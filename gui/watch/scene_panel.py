"""The middle of the tab: overlay switches, the scene, the drive buttons and the explanation."""

from functools import partial

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import (
    QCheckBox,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from envs.spec import EnvSpec
from gui.scenes.view import DEFAULT_OVERLAYS, OF_VALUES, VALUE_KINDS
from gui.watch.axis_picker import AxisPicker
from gui.watch.brushes import Brushes
from gui.watch.explanation_panel import ExplanationPanel
from gui.watch.plan_row import PlanRow
from gui.watch.printed_panel import PrintedPanel
from gui.watch.scene_view import SceneView
from gui.widgets.basic import column, holding, panel, row
from gui.widgets.theme import theme
from playback.messages import Frame

OVERLAY_HELP = {
    "values": "Show what the agent thinks each action or state is worth.",
    "policy": "Show the action that the agent thinks best in each state.",
    "visits": "Show how often the agent has been in each state.",
    "optimum": "Compare with the exact answer: which choices are wrong, and how far each value is off.",
    "trail": "Show the way that the agent has come in this episode.",
}
BY_STATE_HELP = "Show one value for each state, V(s), in place of one for each action, Q(s,a)."
MOST_BUTTONS = 10
CAPTION_WIDTH = 170
ARROWS = {"left": "←", "right": "→", "up": "↑", "down": "↓"}


class ScenePanel(QWidget):
    overlays_changed = pyqtSignal()
    action_chosen = pyqtSignal(int)

    def __init__(self) -> None:
        super().__init__()
        self.scene_view, self.explanation = SceneView(), ExplanationPanel()
        self.printed, self.axis_picker = PrintedPanel(), AxisPicker()
        self.axis_picker.changed.connect(self._apply_axes)
        self.has_values = True  # a script may keep no table
        self.plan_row = PlanRow()
        self.switch_row = QWidget()
        self._lines = first, _ = QHBoxLayout(), QHBoxLayout()
        self.switch_row.setLayout(lines := column(*self._lines, spacing=0))
        lines.setContentsMargins(6, 2, 6, 0)
        first.setSpacing(6)
        self.switches: dict[str, QCheckBox] = {}
        for name, tip in OVERLAY_HELP.items():
            self.switches[name] = switch = QCheckBox(name.capitalize())
            switch.setToolTip(tip)
            switch.setChecked(name in DEFAULT_OVERLAYS)
            switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            switch.toggled.connect(self._apply_overlays)
            first.addWidget(switch)
        self.by_state = QCheckBox("V(s)")  # on show only where V is, or was at first
        self.by_state.setToolTip(BY_STATE_HELP)
        self.by_state.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.by_state.clicked.connect(self.show_by_state)
        self.by_state.hide()
        first.addWidget(self.by_state)
        self.brushes = Brushes(self.scene_view)
        self._kind: frozenset[str] = frozenset()  # V or Q, if one was asked for
        self._about_states = self._predicted = False
        self.caption = QLabel()
        self.caption.setProperty("tone", "muted")
        self.caption.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._extras = holding(row(self.brushes, (self.caption, 1)))
        first.addStretch()
        first.addWidget(self._extras, 1)
        self.switch_row.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

        self.drive_row = QWidget()
        self.drive_row.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.drive_row.hide()
        buttons = QHBoxLayout(self.drive_row)
        buttons.setContentsMargins(4, 0, 4, 2)
        buttons.setSpacing(4)
        self.drive_buttons = [QPushButton() for _ in range(MOST_BUTTONS)]
        for action, button in enumerate(self.drive_buttons):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.setMinimumWidth(30)
            button.clicked.connect(partial(self._choose, action))
            buttons.addWidget(button)

        self.column = layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(
            panel(
                column(
                    self.switch_row,
                    self.axis_picker,
                    self.scene_view,
                    self.plan_row,
                    self.drive_row,
                    margin=4,
                    spacing=2,
                )
            ),
            1,
        )
        self.explanation_frame = panel(column(self.explanation, margin=1))
        layout.addWidget(self.explanation_frame)
        layout.addWidget(self.printed)

    def _wrap_switches(self) -> None:
        """In a narrow panel, the brushes and the caption get a line of their own."""
        shown = [w for w in (*self.switches.values(), self.by_state, self.brushes) if not w.isHidden()]
        needed = sum(widget.sizeHint().width() + 6 for widget in shown) + theme.pixels(CAPTION_WIDTH)
        wraps = needed > self.width() - 20
        if self._lines[wraps].indexOf(self._extras) < 0:
            self._lines[not wraps].removeWidget(self._extras)
            self._lines[wraps].addWidget(self._extras, 1)

    def resizeEvent(self, event: object) -> None:
        self._wrap_switches()

    def controls_height(self) -> int:
        """What the scene's panel has besides the scene."""
        rows = self.switch_row, self.axis_picker, self.plan_row, self.drive_row
        return 10 + sum(part.sizeHint().height() + 2 for part in rows if not part.isHidden())

    def _apply_axes(self) -> None:
        self.scene_view.axes = self.axis_picker.axes
        self.scene_view.update()

    def _choose(self, action: int, _: bool = False) -> None:
        self.action_chosen.emit(action)

    def _apply_overlays(self) -> None:
        self._show_kind()
        self.scene_view.overlays = self._kind | frozenset(
            name for name, switch in self.switches.items() if switch.isChecked()
        )
        self.scene_view.update()
        self.overlays_changed.emit()

    def set_overlays(self, names: frozenset[str]) -> None:
        for name, switch in self.switches.items():
            switch.setChecked(name in names)
        self._kind = names.intersection(VALUE_KINDS)
        self._apply_overlays()

    def show_by_state(self, wanted: bool) -> None:
        """Asking for what suits the scene anyway lets the next one show what suits it."""
        self._kind = frozenset(() if wanted == self._about_states else ("v" if wanted else "q",))
        self._apply_overlays()

    def _show_kind(self) -> None:
        self.by_state.setChecked("v" in self._kind if self._kind else self._about_states)
        self.by_state.setVisible((self._about_states or bool(self._kind)) and not self._predicted)
        self.switches["optimum"].setText("Exact" if self._predicted else "Optimum")

    def offers(self, overlay: str) -> bool:
        scene = self.scene_view.scene
        return (
            scene is not None
            and overlay in scene.overlays
            and (self.has_values or overlay not in OF_VALUES)
            and (overlay != "optimum" or scene.spec.model is not None)
        )

    def set_spec(self, spec: EnvSpec) -> None:
        self.scene_view.set_spec(spec)
        assert self.scene_view.scene is not None
        self.axis_picker.offer(self.scene_view.scene)
        for name, switch in self.switches.items():
            switch.setVisible(self.offers(name))

    def show_frame(self, frame: Frame) -> None:
        self.scene_view.show_frame(frame)
        if (kind := (frame.snapshot.about_states, frame.snapshot.predicted)) != (
            self._about_states,
            self._predicted,
        ):
            self._about_states, self._predicted = kind
            self._show_kind()
        self._wrap_switches()
        self.explanation.show_frame(frame)
        self.plan_row.show_place(frame.plan)
        self.printed.show_text(frame.printed)
        self.caption.setText(frame.caption)
        if self.drive_row.isVisibleTo(self) and self.scene_view.scene:
            self._name_buttons(self.scene_view.scene.spec, frame)

    def _name_buttons(self, spec: EnvSpec, frame: Frame) -> None:
        step = frame.snapshot.step
        state = step.state if step and frame.told in ("choose", "move") else frame.snapshot.state
        masks = frame.snapshot.legal
        legal = spec.actions_in(state) if masks is None else masks[state].nonzero()[0].tolist()
        arrows = {action: ARROWS[key] for key, action in reversed(list(spec.keys.items()))}
        for action, button in enumerate(self.drive_buttons):
            button.setVisible(action in legal)
            if action in legal:
                name = spec.action_name(state, action)
                text = f"{arrows.get(action, '')} {name}".strip() if len(legal) <= 6 else str(action)
                button.setText(text.replace("&", "&&"))
                button.setAccessibleName(name)
                button.setToolTip(f"Take this action, and let the agent learn from it ({(action + 1) % 10}).")
