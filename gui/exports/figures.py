"""Any widget as a picture for slides and papers: a PNG at double density, or a vector SVG or PDF."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

import pyqtgraph as pg
from PyQt6.QtCore import QBuffer, QCoreApplication, QEvent, QMarginsF, QPoint, QRect, QRectF, QSizeF, Qt
from PyQt6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter, QRegion
from PyQt6.QtSvg import QSvgGenerator
from PyQt6.QtWidgets import QApplication, QGraphicsView, QWidget

from experiments.files.access import check_export, replacing
from gui.widgets.theme import FONT, theme

DENSITY = 2
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@cache  # which also keeps it alive: Qt crashes if the application goes before its widgets
def ensure_application() -> QApplication:
    """The running application, or else a themed one that needs no display."""
    application = QApplication.instance()
    if not isinstance(application, QApplication):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        application = QApplication(["tdlab"])
    if not application.property("dressed"):
        theme.apply()
    return application


def _paint(widget: QWidget, painter: QPainter) -> None:
    painter.fillRect(widget.rect(), QColor(theme.palette.panel))
    widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)


def _lay_out(widget: QWidget) -> None:
    """A widget that was never shown has no layout yet, and pyqtgraph sizes its axes only as it paints."""
    for _ in range(3):
        widget.grab()
        for kind in QEvent.Type.LayoutRequest, QEvent.Type.MetaCall:
            for part in widget, *widget.findChildren(QWidget):
                QCoreApplication.sendPostedEvents(part, kind)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


def image_of(widget: QWidget) -> QImage:
    _lay_out(widget)
    image = QImage(widget.size() * DENSITY, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(DENSITY)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        _paint(widget, painter)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def png_of(widget: QWidget) -> bytes:
    buffer = QBuffer()
    image_of(widget).save(buffer, "PNG")
    return buffer.data().data()


def pdf_of(widget: QWidget) -> bytes:
    """One page of the widget's own shape."""
    for view in widget.findChildren(QGraphicsView):
        view.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
    _lay_out(widget)
    buffer, dpi = QBuffer(), widget.logicalDpiX()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(dpi)
    writer.setPageSize(
        QPageSize(QSizeF(widget.size()) / dpi, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        _paint(widget, painter)
    return buffer.data().data()


def _svg(widget: QWidget, draw: Callable[[QPainter], None], unseen: Sequence[Any] = ()) -> tuple[str, str]:
    """The opening and the body of a picture without these plot items, which keep their room."""
    buffer, generator = QBuffer(), QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setResolution(widget.logicalDpiX())
    generator.setSize(widget.size())
    generator.setViewBox(widget.rect())
    generator.setTitle(widget.accessibleName())
    with ExitStack() as undo, QPainter(generator) as painter:
        for item in unseen:
            undo.callback(item.setOpacity, item.opacity())
            item.setOpacity(0)
        draw(painter)
    opening, mark, body = buffer.data().data().decode().partition("</defs>")
    return opening + mark, body.rpartition("</svg>")[0]


def _clipped_curves(widget: QWidget, view: Any, box: Any, unseen: Sequence[Any]) -> str:
    """Curves must stay within their axes, and Qt's own clip paths land in the wrong places."""
    place = QRectF(QRect(view.mapTo(widget, QPoint()), view.size()))
    source = view.mapToScene(view.rect()).boundingRect()
    _, body = _svg(widget, lambda painter: view.scene().render(painter, place, source), unseen)
    area = box.mapRectToScene(box.rect()).translated(place.topLeft() - source.topLeft())
    x, y, width, height = area.getRect()
    name, rectangle = f"axes-{x:.0f}-{y:.0f}", f'<rect x="{x}" y="{y}" width="{width}" height="{height}"/>'
    return f'<clipPath id="{name}">{rectangle}</clipPath>\n<g clip-path="url(#{name})">{body}</g>'


def svg_of(widget: QWidget) -> str:
    """Lines stay lines and text stays text. pyqtgraph's own exporter fails on this Qt."""
    views = [view for view in widget.findChildren(QGraphicsView) if view.isVisibleTo(widget)]
    for view in views:
        view.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)  # or its background is a bitmap
    _lay_out(widget)
    boxes: list[tuple[Any, Any]] = [
        (v, item) for v in views for item in v.items() if isinstance(item, pg.ViewBox)
    ]
    axes = [item for view in views for item in view.items() if isinstance(item, pg.AxisItem)]
    parts = [*_svg(widget, lambda painter: _paint(widget, painter), [box.childGroup for _, box in boxes])]
    for view, box in boxes:
        others = [other.childGroup for _, other in boxes if other is not box]
        parts.append(_clipped_curves(widget, view, box, axes + others))
    text = _NOT_XML.sub(" ", "".join(parts) + "</svg>\n")
    # Verdana has DejaVu's widths, and is on the systems that lack it.
    return text.replace(f'font-family="{FONT}"', f'font-family="{FONT}, Verdana, sans-serif"')


def save_figure(widget: QWidget, path: Path) -> None:
    """At the widget's present size. The format follows the extension."""
    suffix = check_export(path, "plot")
    with replacing(path) as draft:
        draft.write_bytes(
            svg_of(widget).encode() if suffix == ".svg" else (pdf_of if suffix == ".pdf" else png_of)(widget)
        )
