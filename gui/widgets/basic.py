"""Small widgets and layouts. No control can be made without an accessible name and a tooltip."""

import html
from collections.abc import Callable, Iterable
from typing import Any

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtGui import QKeySequence, QShortcut
from PyQt6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from gui.widgets.theme import theme
from gui.widgets.wrapping_box import WrappingBox

Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None  # with its stretch; None is empty space


def tip(text: str) -> str:
    """Qt guesses whether a tooltip is rich text, so make it so, with the words escaped."""
    return f"<qt>{html.escape(text)}</qt>"


def named[W: QWidget](widget: W, name: str, sentence: str) -> W:
    widget.setAccessibleName(name)
    widget.setToolTip(tip(sentence))
    return widget


def label(text: str = "", tone: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setProperty("tone", tone)
    made.setWordWrap(wrap)
    if wrap:  # one long word must not widen the window
        policy = made.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
        made.setSizePolicy(policy)
    return made


def say(line: QLabel, text: str) -> None:
    """For a label that takes room only while it has something to say."""
    line.setText(text)
    line.setHidden(not text)


def button(
    text: str, sentence: str, action: Callable[[], object], key: QKeySequence.StandardKey | None = None
) -> QPushButton:
    made = named(QPushButton(text), text.rstrip("…"), sentence)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: action())
    if key is not None:
        # The button's own shortcut waits for an animation, and so drops quick presses.
        QShortcut(QKeySequence(key), made).activated.connect(made.click)
    return made


def chooser(name: str, sentence: str, letters: int = 8) -> QComboBox:
    made = named(WrappingBox(), name, sentence)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.setMinimumContentsLength(letters)
    made.setMaxVisibleItems(24)
    return made


def offer(box: QComboBox, entries: Iterable[tuple[str, Any]], chosen: Any) -> None:
    """Fill it with titles and their data, without a signal. An open list is disturbed only by a change."""
    entries = list(entries)
    with QSignalBlocker(box):
        if entries != [(box.itemText(i), box.itemData(i)) for i in range(box.count())]:
            box.clear()
            for title, data in entries:
                box.addItem(title, data)
        box.setCurrentIndex(max(0, box.findData(chosen)))


def counter(name: str, sentence: str, low: int, high: int) -> QSpinBox:
    made = named(QSpinBox(), name, sentence)
    made.setRange(low, high)
    made.setGroupSeparatorShown(True)
    made.setKeyboardTracking(False)
    return made


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the theme's style sheet looks at."""
    if widget.property(name) != value and (style := widget.style()):
        widget.setProperty(name, value)
        style.unpolish(widget)
        style.polish(widget)


def _filled[B: QBoxLayout](layout: B, parts: Iterable[Part], margin: int, spacing: int) -> B:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout


def row(*parts: Part, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def panel(layout: QLayout) -> QFrame:
    made = QFrame()
    made.setProperty("panel", True)
    made.setLayout(layout)
    return made


def holding(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def size_for_text(dialog: QWidget, width: int, height: int) -> None:
    """So large at the usual text size, but no larger than the screen."""
    screen = dialog.screen()
    assert screen is not None
    room = screen.availableGeometry()
    dialog.resize(min(theme.pixels(width), room.width() - 24), min(theme.pixels(height), room.height() - 60))


def scrolling(content: QWidget) -> QScrollArea:
    """So that large text or a small screen hides nothing."""
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    for part in content, area.viewport():
        if part:
            part.setAutoFillBackground(False)
    return area
