"""A strip that says one thing, with buttons for what can be done about it."""

from collections.abc import Callable, Mapping
from typing import Literal

from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtWidgets import QFrame, QHBoxLayout, QLabel, QPushButton, QToolButton

from engine.errors import InputError
from gui.scenes.drawing.palette import mix
from gui.widgets.theme import theme

Tone = Literal["info", "good", "bad"]
PASSING_MS = 8000


class Notice(QFrame):
    def __init__(self, closable: bool = True) -> None:
        super().__init__()
        self.topic, self._tone = "", "info"
        self.label = QLabel()
        self.label.setTextFormat(Qt.TextFormat.PlainText)
        self.label.setWordWrap(True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons: list[QPushButton] = []
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(10, 3, 4, 3)
        self._row.addWidget(self.label, 1)
        self.close_button = QToolButton()
        self.close_button.setText("✕")
        self.close_button.setAccessibleName("Dismiss the message")
        self.close_button.clicked.connect(self.hide)
        self._row.addWidget(self.close_button)
        self.close_button.setVisible(closable)
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self.hide)
        self.setAccessibleName("Message")
        self.hide()
        theme.changed.connect(self._dress)

    @property
    def text(self) -> str:
        return "" if self.isHidden() else self.label.text()

    def _dress(self) -> None:
        p = theme.palette
        colour = {"info": p.accent, "good": p.reward, "bad": p.bad}[self._tone]
        look = f"background: {mix(p.panel, colour, 0.12)}; border: 1px solid {colour}; border-radius: 6px;"
        self.setStyleSheet(f"Notice {{ {look} }}")

    def say(
        self,
        text: str,
        tone: Tone = "info",
        buttons: Mapping[str, Callable[[], object]] | None = None,
        topic: str = "",
        passing: bool = False,
    ) -> None:
        """A `passing` message goes away by itself. `topic` lets `withdraw` remove this one and no other."""
        for button in self.buttons:
            button.hide()
            button.deleteLater()
        self.buttons = []
        for name, action in (buttons or {}).items():
            button = QPushButton(name)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(self.hide)
            button.clicked.connect(lambda _, action=action: action())
            self._row.insertWidget(len(self.buttons) + 1, button)
            self.buttons.append(button)
        self.topic, self._tone = topic, tone
        self.label.setText(text if len(text) < 900 else f"{text[:900]}…")
        self._dress()
        self._timer.start(PASSING_MS) if passing else self._timer.stop()
        self.show()

    def complain(self, error: InputError) -> None:
        text, first = str(error), str(error).split(maxsplit=1)[0]
        is_name = not first.isalpha() or first == "tdlab"  # of a setting or file, whose case matters
        self.say(text if is_name else text[0].upper() + text[1:], "bad", topic="error")

    def withdraw(self, *topics: str) -> None:
        if self.topic in topics:
            self.hide()
