"""A scene with its name above it and its equation below, for a slide."""

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QImage, QPixmap
from PyQt6.QtWidgets import QLabel, QWidget

from envs.spec import EnvSpec
from experiments.config.description import Description
from gui.exports.picture import DENSITY, SIZE, scene_image, trimmed
from gui.scenes.view import View
from gui.watch.explanation_panel import ExplanationPanel
from gui.widgets.basic import column, holding
from gui.widgets.heading import Heading
from gui.widgets.theme import theme
from playback.messages import Frame


def slide_of(spec: EnvSpec, view: View, frame: Frame, description: Description) -> QWidget:
    heading, scene, explanation, image = (
        Heading(),
        QLabel(),
        ExplanationPanel(),
        trimmed(scene_image(spec, view)),
    )
    heading.show_description(description)
    pixels = image.tobytes()
    picture = QPixmap.fromImage(QImage(pixels, *image.size, 3 * image.width, QImage.Format.Format_RGB888))
    picture.setDevicePixelRatio(DENSITY / theme.zoom)
    scene.setPixmap(picture)
    scene.setAlignment(Qt.AlignmentFlag.AlignCenter)
    explanation.show_frame(frame)
    told = [explanation] if frame.told or frame.sweep else []  # otherwise it only says which key to press
    slide = holding(column(heading, scene, *told, margin=8))
    width = theme.pixels(SIZE[0]) + 16
    slide.resize(width, max(slide.heightForWidth(width), slide.minimumSizeHint().height()))
    return slide
