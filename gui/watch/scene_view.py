"""Shows a run's scene, and animates each phase on the window's own clock."""

import time
from dataclasses import replace

from gui.widgets.zoom_canvas import ZoomCanvas

# isort: split
import pygame
from PyQt6.QtCore import QPointF, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QKeyEvent, QMouseEvent
from PyQt6.QtWidgets import QApplication

from envs.spec import EnvSpec
from gui.scenes.registry import scene_for
from gui.scenes.scene import Scene
from gui.scenes.view import DEFAULT_OVERLAYS, View
from gui.widgets.theme import theme
from playback.messages import Frame, Subject

ANIMATION_MS = 16
KEY_PAN = 0.25  # of the scene
ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class SceneView(ZoomCanvas):
    state_clicked = pyqtSignal(object)  # a state, or None
    state_painted = pyqtSignal(int)

    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.overlays = DEFAULT_OVERLAYS
        self.selected: int | None = None
        self.painting = False  # then a click, or Enter, paints a cell
        self._frame: Frame | None = None
        self._began = 0.0
        self._pressed: QPointF | None = None  # where, until it has become a drag
        self.axes: tuple[int, int] | None = None
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self.update)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Scene")
        self.setAccessibleDescription("Click a state, or pick one with the arrow keys, to see its values.")

    def set_spec(self, spec: EnvSpec) -> None:
        if self.scene is None or self.scene.spec is not spec:
            if self.scene and (self.scene.spec.scene, self.scene.spec.shape) != (spec.scene, spec.shape):
                self.show_all()
            self.scene = scene_for(spec)
        self._frame = None

    def show_frame(self, frame: Frame) -> None:
        if self._frame is None or frame.beat != self._frame.beat:
            self._began = time.perf_counter()
        self._frame = frame
        self.update()

    def view(self) -> View | None:
        frame = self._frame
        if frame is None:
            return None
        passed = time.perf_counter() - self._began
        return View(
            frame.snapshot,
            frame.phase,
            passed / frame.duration if passed < frame.duration else 1.0,
            self.overlays,
            theme.palette,
            frame.evaluation.solution,
            self.selected,
            frame.subject is not Subject.PLAN,
            self.scale,
            axes=self.axes,
            lens=self.lens,
        )

    def still(self) -> View | None:
        """The view without its animation, as an export wants it."""
        view = self.view()
        return view and replace(view, progress=1.0)

    def draw(self, surface: pygame.Surface) -> None:
        view = self.view()
        if view is None or self.scene is None:
            surface.fill(theme.palette.panel)
            return
        self.scene.draw(surface, view)
        self.viewport = self.scene.viewport
        if view.progress < 1:
            self._timer.start(ANIMATION_MS)

    def of_interest(self) -> pygame.FRect | None:
        if self.scene is None or self._frame is None:
            return None
        state = self._frame.snapshot.state if self.selected is None else self.selected
        return self.scene.cell_of(state, self.lens)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event and self.is_zoomed:  # it may be the start of a drag
            self._pressed = event.position()
        elif event:
            self._click(event.position())

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        at, start = event.position(), self._pressed
        if start is not None and (at - start).manhattanLength() >= QApplication.startDragDistance():
            self.grip(start)
            self._pressed = None
        self.drag_to(at)

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if self._pressed is not None:
            self._click(self._pressed)
        self._pressed = None
        self.grip(None)

    def _click(self, at: QPointF) -> None:
        if self.scene and self._frame:
            state = self.scene.state_at(*self.to_pixels(at))
            if self.painting and state is not None:
                self.state_painted.emit(state)
            else:
                self.state_clicked.emit(None if state == self.selected else state)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event is None or self.scene is None or self._frame is None:
            return
        spec = self.scene.spec
        states = spec.table_shape[0]
        row = states // spec.shape[0]  # states between one value of the first variable and the next
        right, down = ARROWS.get(event.key(), (0, 0))
        if self.painting and self.selected is not None and event.key() == Qt.Key.Key_Return:
            self.state_painted.emit(self.selected)
        elif event.key() not in ARROWS:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.pan(*self.to_pixels(QPointF(right * self.width(), down * self.height()) * -KEY_PAN))
        else:
            move = right + down * row
            self.state_clicked.emit(
                self._frame.snapshot.state if self.selected is None else (self.selected + move) % states
            )
            self.keep_in_view()
