"""The words of a lesson's exercise, which stay in view while the student tries it in another tab."""

from functools import partial

from PyQt6.QtWidgets import QFrame

from gui.lessons.prose import prose
from gui.widgets.basic import button, column, row, say, scrolling
from gui.widgets.theme import theme

TALLEST, MARGIN = 130, 6  # more words than fit into that scroll


class Exercise(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("panel", True)
        self.setAccessibleName("Exercise")
        self.words = prose()
        self.close_button = button("Close", "Put the exercise's text away.", partial(self.show_words, ""))
        self.setLayout(row((scrolling(self.words), 1), column(self.close_button, None), margin=MARGIN))
        self.hide()
        theme.changed.connect(self._fit)

    def _fit(self) -> None:
        button_size = self.close_button.sizeHint()
        height = self.words.heightForWidth(self.width() - button_size.width() - 6 * MARGIN)
        self.setFixedHeight(min(max(height, button_size.height()), theme.pixels(TALLEST)) + 2 * MARGIN + 4)

    def resizeEvent(self, event: object) -> None:
        self._fit()

    def show_words(self, html: str) -> None:
        say(self.words, html)
        self.setHidden(not html)
        self._fit()
