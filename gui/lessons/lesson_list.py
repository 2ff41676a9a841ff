"""The lessons that the tab opens on, grouped as a course, with what the student has done."""

from functools import partial
from pathlib import Path

from PyQt6.QtCore import QSize, Qt, pyqtSignal
from PyQt6.QtGui import QPixmap
from PyQt6.QtWidgets import QGridLayout, QLabel, QPushButton, QSizePolicy, QWidget

import assets
from experiments.config.reading import shipped
from experiments.files.access import read_toml
from gui.lessons.answers import given_answers
from gui.lessons.prose import set_size
from gui.persistence.preferences import Preferences
from gui.widgets.basic import column, holding, label, named, row, say, scrolling
from gui.widgets.theme import theme

CARD_WIDTH, MOST_COLUMNS = 400, 4
PICTURE = 120, 80
OTHERS = "More lessons"


def course() -> dict[str, list[str]]:
    """Every shipped lesson, by the part that it belongs to."""
    parts = read_toml(assets.FOLDER / "course.toml")
    others = [name for name in shipped("lessons") if not any(name in names for names in parts.values())]
    return parts | ({OTHERS: others} if others else {})


class Card(QPushButton):
    def __init__(self, path: Path) -> None:
        super().__init__()
        content, number = read_toml(path), path.stem.partition("-")[0].lstrip("0")
        self.lesson_title, summary = content["title"], content.get("summary", "")
        self.questions = sum("question" in page for page in content["page"])
        named(self, f"Lesson {number}: {self.lesson_title}", summary)
        self.setAutoDefault(True)  # Enter opens it
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._scene = QPixmap(str(path.with_suffix(".png")))
        self.picture, self.done, self.score = label(), label("✓ done"), label(tone="muted")
        self.title = label(f"{number}. {self.lesson_title}", wrap=True)
        self.summary = label(summary, "muted", wrap=True)
        self.picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
        words = column(None, self.title, self.summary, row(self.done, self.score, None), None, spacing=2)
        self.setLayout(row(self.picture, (words, 1), margin=8, spacing=10))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)

    def dress(self) -> None:
        size, ratio = QSize(*map(theme.pixels, PICTURE)), self.devicePixelRatioF()
        self.picture.setFixedSize(size)
        if not self._scene.isNull():
            shape, smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            scaled = self._scene.scaled(size * ratio, shape, smooth)
            scaled.setDevicePixelRatio(ratio)
            self.picture.setPixmap(scaled)
        set_size(self.done, 12, bold=True, more=f"color: {theme.palette.reward};")
        set_size(self.score, 12)
        set_size(self.title, 14, bold=True)
        self.setStyleSheet(f"Card {{ border-radius: 8px; min-height: {theme.pixels(102)}px; }}")


class LessonList(QWidget):
    chosen = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__()
        self._preferences, self._columns = Preferences(), 0
        self._next = 0  # the place after the lesson that was last finished
        self.cards: dict[str, Card] = {}
        self._parts: list[tuple[QLabel, QGridLayout, list[Card]]] = []
        self._title = label("Predict, then see it happen", wrap=True)
        words = label(
            "Each lesson takes five to ten minutes, and sets everything up for you. "
            "A teacher's own lesson opens from the File menu.",
            "muted",
            wrap=True,
        )
        page, paths = column(self._title, words, margin=16, spacing=8), shipped("lessons")
        self._area = scrolling(holding(page))
        for part, names in course().items():
            heading, grid = label(part), QGridLayout()
            grid.setSpacing(10)
            page.addSpacing(6)
            page.addWidget(heading)
            page.addLayout(grid)
            for name in names:
                self.cards[name] = card = Card(paths[name])
                card.clicked.connect(partial(self.chosen.emit, name))
            self._parts.append((heading, grid, [self.cards[name] for name in names]))
        page.addStretch(1)
        self.setLayout(column(self._area))
        self._dress()
        self.show_progress()
        theme.changed.connect(self._dress)

    def show_progress(self) -> None:
        answers = given_answers()
        for name, card in self.cards.items():
            card.done.setVisible(self._preferences.get(f"lessons/{name}", False))
            grades = {each.page: each.grade for each in answers if each.lesson == card.lesson_title}
            good = sum(grade in ("right", "close") for grade in grades.values())
            say(card.score, f"{len(grades)} of {card.questions} questions, {good} right" if grades else "")

    def _dress(self) -> None:
        set_size(self._title, 22, bold=True)
        for heading, _, cards in self._parts:
            set_size(heading, 16, bold=True, more=f"color: {theme.palette.accent};")
            for card in cards:
                card.dress()
        self._arrange()

    def _arrange(self) -> None:
        columns = max(1, min(MOST_COLUMNS, self.width() // theme.pixels(CARD_WIDTH)))
        if columns == self._columns:
            return
        self._columns = columns
        for _, grid, cards in self._parts:
            for place, card in enumerate(cards):
                grid.removeWidget(card)
                grid.addWidget(card, *divmod(place, columns))
            for index in range(MOST_COLUMNS):
                grid.setColumnStretch(index, int(index < columns))

    def resizeEvent(self, event: object) -> None:
        self._arrange()

    def tick_off(self, name: str) -> None:
        if name in self.cards:
            self._preferences.set(f"lessons/{name}", True)
            self.cards[name].done.show()
            self._next = list(self.cards).index(name) + 1

    @property
    def current(self) -> str:
        """The lesson that has the focus, or else the first."""
        return next(
            (name for name, card in self.cards.items() if card is self.focusWidget()), next(iter(self.cards))
        )

    def focus_next(self) -> None:
        """On the next lesson that is still to do."""
        cards = list(self.cards.values())
        cards = cards[self._next :] + cards[: self._next]
        card = next((card for card in cards if card.done.isHidden()), cards[0])
        card.setFocus()
        self._area.ensureWidgetVisible(card)
