"""A label for a lesson's words."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QLabel

from experiments.lessons.lesson import Figures
from experiments.lessons.text import as_html, fill
from gui.widgets.basic import label
from gui.widgets.theme import theme

TEXT_SIZE = 15


def set_size(line: QLabel, size: int, bold: bool = False, more: str = "") -> None:
    """By a style sheet, since a font that is set directly is lost when the label's panel moves."""
    line.setStyleSheet(
        f"QLabel {{ font-size: {theme.pixels(size)}px; {'font-weight: bold;' * bold} {more} }}"
    )


def prose() -> QLabel:
    made = label(wrap=True)
    made.setTextFormat(Qt.TextFormat.RichText)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return made


def filled(text: str, figures: Figures) -> str:
    return fill(text, {phrase: value.text for phrase, value in figures.items()})


def write(line: QLabel, text: str, figures: Figures) -> None:
    line.setText(as_html(filled(text, figures)))
    line.setVisible(bool(text))
