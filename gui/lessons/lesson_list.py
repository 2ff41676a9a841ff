"""The list of lessons that the tab opens on."""

from functools import partial

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QWidget

from experiments.config.reading import shipped
from experiments.files.access import read_toml
from gui.lessons.prose import set_size
from gui.persistence.preferences import Preferences
from gui.widgets.basic import column, holding, label, named, row, scrolling
from gui.widgets.theme import theme

CARD_WIDTH, MOST_COLUMNS = 300, 3


class Card(QPushButton):
    def __init__(self, number: int, title: str, summary: str) -> None:
        super().__init__()
        named(self, f"Lesson {number}: {title}", summary)
        self.setAutoDefault(True)  # Enter opens it
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.number, self.done = label(str(number)), label("✓ done", "muted")
        self.title, self.summary = label(title, wrap=True), label(summary, "muted", wrap=True)
        self.number.setAlignment(Qt.AlignmentFlag.AlignCenter)
        words = column(None, self.title, self.summary, None, spacing=3)
        self.setLayout(row(column(None, self.number, self.done, None, spacing=0), (words, 1), margin=10))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)

    def dress(self) -> None:
        set_size(self.number, 26, bold=True, more=f"color: {theme.palette.accent};")
        self.number.setFixedWidth(theme.pixels(50))
        set_size(self.done, 11)
        self.done.setAlignment(Qt.AlignmentFlag.AlignCenter)
        set_size(self.title, 15, bold=True)
        self.setStyleSheet(f"Card {{ border-radius: 8px; min-height: {theme.pixels(98)}px; }}")


class LessonList(QWidget):
    chosen = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__()
        self._preferences, self._grid, self._columns = Preferences(), QGridLayout(), 0
        self._grid.setSpacing(10)
        self.cards: dict[str, Card] = {}
        for number, (name, path) in enumerate(shipped("lessons").items(), 1):
            content = read_toml(path)
            self.cards[name] = card = Card(number, content["title"], content.get("summary", ""))
            card.clicked.connect(partial(self.chosen.emit, name))
        self._title = label("Predict, then see it happen", wrap=True)
        words = label(
            "Each lesson takes five to ten minutes, and sets everything up for you. "
            "A teacher's own lesson opens from the File menu.",
            "muted",
            wrap=True,
        )
        page = holding(column(self._title, words, (self._grid, 1), margin=16, spacing=8))
        self.setLayout(column(scrolling(page)))
        self._arrange()
        for name, card in self.cards.items():
            card.done.setVisible(self._preferences.get(f"lessons/{name}", False))
        self._dress()
        theme.changed.connect(self._dress)

    def _dress(self) -> None:
        set_size(self._title, 22, bold=True)
        for card in self.cards.values():
            card.dress()
        self._arrange()

    def _arrange(self) -> None:
        columns = max(1, min(MOST_COLUMNS, self.width() // theme.pixels(CARD_WIDTH)))
        if columns != self._columns:
            self._columns = columns
            for place, card in enumerate(self.cards.values()):
                self._grid.removeWidget(card)
                self._grid.addWidget(card, *divmod(place, columns))
            for index in range(MOST_COLUMNS):
                self._grid.setColumnStretch(index, int(index < columns))

    def resizeEvent(self, event: object) -> None:
        self._arrange()

    def tick_off(self, name: str) -> None:
        if name in self.cards:
            self._preferences.set(f"lessons/{name}", True)
            self.cards[name].done.show()

    @property
    def current(self) -> str:
        """The lesson that has the focus, or else the first."""
        return next(
            (name for name, card in self.cards.items() if card is self.focusWidget()), next(iter(self.cards))
        )

    def focus_next(self) -> None:
        """On the first lesson that is still to do."""
        cards = list(self.cards.values())
        next((card for card in cards if card.done.isHidden()), cards[0]).setFocus()
