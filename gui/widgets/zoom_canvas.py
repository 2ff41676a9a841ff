"""A canvas whose picture the wheel zooms and a drag pans."""

from gui.widgets.canvas import Canvas

# isort: split
from pygame import FRect, Vector2
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtGui import QWheelEvent

from gui.scenes.drawing.lens import Lens, Viewport
from gui.widgets.basic import button, column, row

NOTCH, KEY_ZOOM = 1.25, 1.6  # factors
WHEEL_NOTCH = 120  # Qt's eighths of a degree


class ZoomCanvas(Canvas):
    """Subclasses draw through `lens`, and say in `viewport` where they have done so."""

    def __init__(self) -> None:
        super().__init__()
        self.lens = Lens()
        self.viewport: Viewport | None = None
        self._grip: QPointF | None = None
        self.way_back = button("Show all", "Zoom out all the way.", self.show_all)
        self.way_back.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.way_back.setCursor(Qt.CursorShape.ArrowCursor)
        self.show_all()
        self.setLayout(column(row(None, self.way_back), None, margin=4))

    @property
    def is_zoomed(self) -> bool:
        return self.lens.zoom > 1

    def look_through(self, lens: Lens) -> None:
        self.lens = lens
        self.way_back.setEnabled(self.is_zoomed)
        self.way_back.setVisible(self.is_zoomed)
        self.update()

    def show_all(self) -> None:
        self.look_through(Lens())

    def of_interest(self) -> FRect | None:
        """The pixels that the keys zoom towards."""
        return None

    def zoom(self, steps: int) -> None:
        """By the keys."""
        if viewport := self.viewport:
            part = self.of_interest()
            seen = part if part and viewport.rect.colliderect(part) else None
            self.look_through(
                viewport.zoomed(self.lens, KEY_ZOOM**steps, Vector2((seen or viewport.rect).center))
            )
            if seen:
                self.keep_in_view()

    def pan(self, right: float, down: float) -> None:
        """Move the picture by so many of its pixels."""
        if self.viewport:
            self.look_through(self.viewport.panned(self.lens, Vector2(right, down)))

    def keep_in_view(self) -> None:
        if self.viewport and self.is_zoomed and (part := self.of_interest()):
            self.look_through(self.viewport.showing(self.lens, part))

    def grip(self, at: QPointF | None) -> None:
        self._grip = at

    def drag_to(self, at: QPointF) -> bool:
        """Whether the picture is gripped, and so has followed."""
        if self._grip is None:
            return False
        self.pan(*self.to_pixels(at - self._grip))
        self._grip = at
        return True

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        if event and self.viewport:
            factor, at = NOTCH ** (event.angleDelta().y() / WHEEL_NOTCH), self.to_pixels(event.position())
            self.look_through(self.viewport.zoomed(self.lens, factor, Vector2(at)))
