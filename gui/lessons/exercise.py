"""The words of a lesson's exercise, which stay in view while the student tries it in another tab."""

from functools import partial

from PyQt6.QtWidgets import QFrame

from gui.lessons.prose import prose
from gui.widgets.basic import button, column, row, say, scrolling
from gui.widgets.theme import theme

HEIGHT = 66  # three lines; more words scroll


class Exercise(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("panel", True)
        self.setAccessibleName("Exercise")
        self.words = prose()
        self.close_button = button("Close", "Put the exercise's text away.", partial(self.show_words, ""))
        self.setLayout(row((scrolling(self.words), 1), column(self.close_button, None), margin=6))
        self.hide()
        self._dress()
        theme.changed.connect(self._dress)

    def _dress(self) -> None:
        self.setFixedHeight(theme.pixels(HEIGHT))

    def show_words(self, html: str) -> None:
        say(self.words, html)
        self.setHidden(not html)
