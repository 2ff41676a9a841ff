"""The box in which a student commits to a prediction, and then reads how it went."""

import textwrap
from itertools import pairwise

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QKeyEvent
from PyQt6.QtWidgets import QFrame, QLineEdit, QRadioButton, QSizePolicy, QWidget

from engine.errors import InputError
from experiments.lessons.marking import Feedback, read_number
from gui.lessons.prose import TEXT_SIZE, prose, set_size
from gui.scenes.drawing.palette import mix
from gui.widgets.basic import button, column, label, named, restyle, row, say
from gui.widgets.theme import theme

LINE_LETTERS = 36  # of a choice, since a radio button does not wrap its text
SIGNS = {"right": "✓ ", "close": "≈ ", "wrong": "✗ ", "skipped": ""}


class QuestionBox(QFrame):
    committed = pyqtSignal(object)  # the prediction, or None to be shown the answer

    def __init__(self) -> None:
        super().__init__()
        self.grade = ""
        self._options: tuple[str, ...] = ()
        self.heading, self.question = label("Predict", "heading"), prose()
        self.entry = named(QLineEdit(), "Your prediction", "A number, such as 0.25, 1/4 or 25%.")
        self.entry.setPlaceholderText("Your number")
        self.entry.setMaxLength(40)
        self.choices: list[QRadioButton] = []
        self.problem, self.verdict = label(tone="bad", wrap=True), label(tone="heading", wrap=True)
        self.check = button("Check", "Commit to this prediction, and see the answer (Enter).", self._commit)
        self.skip = button("Show me", "See the answer without predicting.", lambda: self.committed.emit(None))
        self.check.setDefault(True)
        self._choice_column, self.inputs = column(spacing=3), QWidget()
        buttons = row(self.check, self.skip, None)
        self.inputs.setLayout(column(self._choice_column, self.entry, self.problem, buttons))
        self.setLayout(column(self.heading, self.question, self.inputs, self.verdict, margin=9))
        self.setAccessibleName("Question")
        self._dress()
        theme.changed.connect(self._dress)

    def _dress(self) -> None:
        p = theme.palette
        colour = {"right": p.reward, "close": p.reward, "wrong": p.bad}.get(self.grade, p.accent)
        look = f"background: {mix(p.panel, colour, 0.09)}; border: 1px solid {colour}; border-radius: 6px;"
        self.setStyleSheet(f"QuestionBox {{ {look} }}")
        for line in self.question, self.verdict:
            set_size(line, TEXT_SIZE, bold=line is self.verdict)

    def ask(self, options: tuple[str, ...]) -> None:
        """Without options, for a number."""
        for choice in self.choices:
            choice.setParent(None)
        self.choices, self._options = [], options
        for option in options:
            choice = named(
                QRadioButton(textwrap.fill(option, LINE_LETTERS).replace("&", "&&")), option, option
            )
            choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self._choice_column.addWidget(choice)
            self.choices.append(choice)
        order = [self.entry, *self.choices, self.check, self.skip]
        for first, second in pairwise(order):
            QWidget.setTabOrder(first, second)
        self.entry.clear()
        self.entry.setVisible(not options)
        self._complain("")
        self.tell("")
        self.inputs.show()

    def focus(self) -> None:
        first = self.choices[0] if self.choices else self.entry
        first.setAccessibleDescription(self.question.text())
        first.show()
        first.setFocus()

    def tell(self, sentence: str, grade: str = "") -> None:
        self.grade = grade
        self.inputs.hide()
        say(self.verdict, sentence)
        self._dress()

    def show_mark(self, result: Feedback) -> None:
        self.tell(SIGNS[result.grade] + result.sentence, result.grade)

    def _complain(self, text: str) -> None:
        say(self.problem, text)
        restyle(self.entry, "wrong", bool(text))

    def _commit(self) -> None:
        picked = [option for option, box in zip(self._options, self.choices, strict=True) if box.isChecked()]
        try:
            if not self.choices:
                read_number(self.entry.text())
            elif not picked:
                raise InputError("Choose one first.")
        except InputError as error:
            self._complain(str(error))
            return
        self.committed.emit(picked[0] if picked else self.entry.text())

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.inputs.isVisible():
            for choice in filter(QWidget.hasFocus, self.choices):  # the arrows may only have moved to it
                choice.setChecked(True)
            (self.skip if self.skip.hasFocus() else self.check).click()
        else:
            super().keyPressEvent(event)
