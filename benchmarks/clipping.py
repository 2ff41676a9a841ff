"""Finds the words on a screen that are cut short, or lie partly outside what is seen."""

import itertools
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any
from unittest import mock

from PyQt6.QtCore import QPoint, QRect
from PyQt6.QtGui import QFontMetrics, QFontMetricsF, QPixmap, QTextDocumentFragment
from PyQt6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QCheckBox,
    QComboBox,
    QLabel,
    QRadioButton,
    QScrollArea,
    QTableView,
    QWidget,
)

from gui.scenes.drawing import text
from gui.scenes.drawing.painter import Painter
from gui.widgets.wrapping_box import WrappingBox

SLACK = 2  # pixels


def _sticks_out(widget: QWidget) -> bool:
    """Of a parent. What scrolls may be taller than its view, but not wider."""
    rect, part = widget.rect(), widget
    while not part.isWindow() and (parent := part.parentWidget()):
        rect, part = QRect(part.mapToParent(rect.topLeft()), rect.size()), parent
        if isinstance(part.parent(), QScrollArea):
            rect = QRect(QPoint(rect.left(), 0), rect.size().boundedTo(part.size())).adjusted(0, 0, 0, -SLACK)
            rect.setWidth(widget.width())
        if not part.rect().adjusted(-SLACK, -SLACK, SLACK, SLACK).contains(rect):
            return True
    return False


def _is_cut(widget: QWidget, words: str) -> bool:
    advance = widget.fontMetrics().horizontalAdvance
    if isinstance(widget, QLabel) and widget.wordWrap():
        longest = max(map(advance, words.replace("-", "- ").replace("/", "/ ").split(" ")))
        return widget.heightForWidth(widget.width()) > widget.height() + SLACK or (
            "\n" not in words and longest > widget.width() + SLACK
        )
    if isinstance(widget, WrappingBox):
        return not widget.room().adjusted(-SLACK, -SLACK, SLACK, SLACK).contains(widget.needed())
    if isinstance(widget, QCheckBox | QRadioButton):
        return widget.sizeHint().width() > widget.width() + 2 * SLACK
    if isinstance(widget, QAbstractButton) and not widget.layout():
        return min(widget.sizeHint().width(), advance(words) + 8) > widget.width() + SLACK
    needed, room = widget.fontMetrics().size(0, words), widget.contentsRect()
    is_shortened = "…" in words and len(words) > 30
    return (
        is_shortened or needed.width() > room.width() + SLACK or needed.height() > room.height() + 2 * SLACK
    )


def _in_table(table: QTableView) -> Iterator[str]:
    model = table.model()
    for place in itertools.product(range(model.rowCount()), range(model.columnCount())):
        index = model.index(*place)
        cell = table.visualRect(index)
        is_seen = cell.width() > 0 and table.viewport().rect().contains(cell.center())
        if is_seen and table.sizeHintForIndex(index).width() > cell.width() + SLACK:
            yield str(index.data())
    header = table.horizontalHeader()
    for column in range(model.columnCount()):
        heading = str(model.headerData(column, header.orientation()))
        if 0 < header.sectionSize(column) < header.fontMetrics().horizontalAdvance(heading) + SLACK:
            yield heading


def _in_widgets(window: QWidget) -> Iterator[str]:
    for widget in filter(QWidget.isVisible, window.findChildren(QWidget)):
        if widget.window() is not window or widget.visibleRegion().isEmpty():
            continue
        if isinstance(widget, QLabel | QAbstractButton | QComboBox):
            words = widget.currentText() if isinstance(widget, QComboBox) else widget.text()
            words = QTextDocumentFragment.fromHtml(words).toPlainText() if "</" in words else words
            if words and (_is_cut(widget, words) or _sticks_out(widget)):
                yield words
        elif isinstance(widget, QTableView):
            yield from _in_table(widget)
        if isinstance(widget, QAbstractScrollArea) and widget.horizontalScrollBar().isVisible():
            yield f"{widget.accessibleName() or type(widget).__name__} scrolls sideways"


def grab_and_check(window: QWidget) -> tuple[QPixmap, list[str]]:
    """The window's picture, and what is clipped in it. Painted words are caught as they are painted."""
    found, render, write = list(_in_widgets(window)), text.render, Painter.text

    def rendering(words: str, *rest: Any) -> Any:
        # Only `fitted` looks this name up. It tries ever shorter beginnings, of which the first will do.
        if words.endswith("…") and not any(longer.startswith(words[:-1]) for longer in found):
            found.append(words)
        return render(words, *rest)

    def writing(painter: Painter, words: str, *rest: Any, **options: Any) -> Any:
        rect = write(painter, words, *rest, **options)
        if words and not painter.bounds.inflate(2 * SLACK, rect.height / 2).contains(rect):
            found.append(words)
        return rect

    with ExitStack() as stack:
        stack.enter_context(mock.patch.object(text, "render", rendering))
        stack.enter_context(mock.patch.object(Painter, "text", writing))
        for metrics in QFontMetrics, QFontMetricsF:

            def eliding(self: Any, words: str, *rest: Any, elide: Any = metrics.elidedText) -> str:
                if (left := elide(self, words, *rest)) != words:
                    found.append(words)
                return left

            stack.enter_context(mock.patch.object(metrics, "elidedText", eliding))
        picture = window.grab()
    return picture, list(dict.fromkeys(found))
