"""Shows the inside of an agent under the plots. It is there only for agents that have one."""

from gui.widgets.canvas import Canvas

# isort: split
import pygame
from PyQt6.QtCore import QSize
from PyQt6.QtGui import QResizeEvent
from PyQt6.QtWidgets import QSizePolicy

from envs.spec import EnvSpec
from gui.scenes.internals.panel import draw_internals, height_of
from gui.scenes.view import View
from gui.widgets.theme import theme
from playback.messages import Frame

USUAL_HEIGHT = 720  # of the window


class InternalsView(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Frame, EnvSpec] | None = None
        self.setAccessibleName("Inside the agent")
        self.setToolTip(
            "The curves run from the start until now. Predicted is what the agent expected at each episode's "
            "start, and the real return is the discounted reward that followed."
        )
        self._height = 0  # at the usual text size
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self.setMinimumHeight(60)
        self.hide()
        theme.changed.connect(self._refit)

    def _refit(self) -> None:
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        """It grows with a tall window, as the scene does."""
        window = self.window()
        return QSize(
            0, round(self._height * max(theme.zoom, window.height() / USUAL_HEIGHT if window else 0))
        )

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._refit()
        super().resizeEvent(event)

    def show_frame(self, frame: Frame, spec: EnvSpec) -> None:
        inside = frame.snapshot.internals
        self._shown = frame, spec
        self.setVisible(inside is not None)
        if inside is not None:
            if self._height != height_of(inside):
                self._height = height_of(inside)
                self.updateGeometry()
            self.update()

    def draw(self, surface: pygame.Surface) -> None:
        if self._shown is not None:
            frame, spec = self._shown
            draw_internals(
                surface, View(frame.snapshot, frame.phase, palette=theme.palette, scale=self.scale), spec
            )
