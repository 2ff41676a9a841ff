"""A widget that pygame draws into, at the screen's real pixel size."""

import gui.scenes  # noqa: F401 - prepares pygame's environment

# isort: split
import pygame
from PyQt6.QtCore import QPointF, QSize
from PyQt6.QtGui import QImage, QPainter, QPaintEvent
from PyQt6.QtWidgets import QSizePolicy, QWidget

from gui.widgets.theme import theme


class Canvas(QWidget):
    """Subclasses implement `draw`, and call `update` when the picture should change."""

    def __init__(self) -> None:
        super().__init__()
        self._image = QImage()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 120)
        theme.changed.connect(self.update)

    @property
    def scale(self) -> float:
        """Pixel density times text zoom."""
        return self.devicePixelRatioF() * theme.zoom

    def draw(self, surface: pygame.Surface) -> None:
        raise NotImplementedError

    def to_pixels(self, position: QPointF) -> tuple[float, float]:
        return position.x() * self.devicePixelRatioF(), position.y() * self.devicePixelRatioF()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        ratio = self.devicePixelRatioF()
        size = QSize(round(self.width() * ratio), round(self.height() * ratio))
        if self._image.size() != size:
            self._image = QImage(size, QImage.Format.Format_RGB32)
        self._image.setDevicePixelRatio(ratio)
        bits = self._image.bits()
        assert bits is not None
        bits.setsize(self._image.sizeInBytes())
        self.draw(pygame.image.frombuffer(bits, (size.width(), size.height()), "BGRA"))  # type: ignore[arg-type]
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._image)
