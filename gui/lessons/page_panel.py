"""The column with a page's words, its question, and the way to other pages."""

from PyQt6.QtCore import Qt, QTimer, pyqtSignal
from PyQt6.QtWidgets import QFrame

from experiments.lessons.lesson import Figures, Lesson, Page
from experiments.lessons.marking import Feedback
from gui.lessons.prose import TEXT_SIZE, prose, set_size, write
from gui.lessons.question import QuestionBox
from gui.widgets.basic import button, column, holding, label, row, say, scrolling
from gui.widgets.theme import theme

SMALLEST_TEXT = 12


class PagePanel(QFrame):
    turned = pyqtSignal(int)  # by so many pages; by none to set this one up again
    left = pyqtSignal()
    handed_over = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self._is_last = False
        self.setProperty("panel", True)
        self.setAccessibleName("Lesson page")
        self.lesson_title, self.title = label(tone="muted", wrap=True), label(wrap=True)
        self.text, self.box, self.explanation = prose(), QuestionBox(), prose()
        self.problem = label(tone="bad", wrap=True)
        self.hand_over = button("", "Take this page's set-up with you, to change it.", self.handed_over.emit)
        parts = self.title, self.text, self.box, self.explanation, self.problem, self.hand_over
        self._body = holding(column(*parts, None, margin=4, spacing=10))
        self.area = scrolling(self._body)
        self.area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.area.setAccessibleName("The page's text")
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.all = button("All lessons", "Go back to the list of lessons (Alt+Home).", self.left.emit)
        self.back = button("Previous", "Go to the page before (Alt+Left).", lambda: self.turned.emit(-1))
        self.again = button("Restore", "Put the run back as this page had it.", lambda: self.turned.emit(0))
        self.next = button("Next", "Go to the next page (Alt+Right).", lambda: self.turned.emit(1))
        for each in self.all, self.back, self.again, self.next, self.hand_over:
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # so that Space still plays after a click
        head, foot = (
            row((self.lesson_title, 1), self.all, margin=4),
            row(self.back, self.again, None, self.next),
        )
        self._foot = holding(foot)
        self.setLayout(column(head, (self.area, 1), self._foot, margin=7, spacing=4))
        self._settled = QTimer(self)  # the layout knows its new height only a moment later
        self._settled.setSingleShot(True)
        self._settled.timeout.connect(self._scroll_to_verdict)
        if bar := self.area.verticalScrollBar():
            bar.rangeChanged.connect(lambda _, overflow: self._fit_text() if overflow else None)
        self._dress()
        theme.changed.connect(self._dress)

    def _dress(self) -> None:
        self.next.setMinimumWidth(theme.pixels(76))  # it turns bold, which its size hint ignores
        self._foot.setHidden(theme.presenting)
        self.all.setHidden(theme.presenting)
        set_size(self.title, 19, bold=True)
        set_size(self.lesson_title, 12)
        self._fit_text()

    def _fit_text(self) -> None:
        """A class should see the whole page at once. What is too long even so, the clicker scrolls."""
        room = self.area.maximumViewportSize()
        for size in range(TEXT_SIZE, SMALLEST_TEXT - 1, -1):
            for line in self.text, self.explanation:
                set_size(line, size)
            if not theme.presenting or self._body.heightForWidth(room.width()) <= room.height():
                return

    def resizeEvent(self, event: object) -> None:
        if theme.presenting:
            self._fit_text()

    def begin(self, lesson: Lesson, page: Page) -> None:
        """All that can be shown before anything is computed."""
        is_last = page is lesson.pages[-1]
        self.lesson_title.setText(f"{lesson.title}\nPage {page.number} of {len(lesson.pages)}")
        self.title.setText(page.settings.title)
        self.show_words(page, {})
        self.box.tell("")
        self.box.setVisible(bool(page.answer))
        for hidden in self.explanation, self.problem:
            say(hidden, "")
        self.hand_over.setText(f"Try it in {'Compare' if page.study else 'Watch'}")
        self.next.setText("Finish" if is_last else "Next")
        for each in self.hand_over, self.next:
            each.setAccessibleName(each.text())
        self._is_last = is_last
        self.hand_over.setVisible(is_last and not page.answer)
        self.back.setEnabled(page.number > 1)
        self.again.setVisible(page.study is None)
        self.next.setDefault(not page.answer)
        self._fit_text()
        self._scroll_to(0)

    def show_words(self, page: Page, figures: Figures) -> None:
        write(self.text, page.settings.text, figures)
        write(self.box.question, page.settings.question or "", figures)

    def show_answer(self, page: Page, result: Feedback, figures: Figures) -> None:
        self.box.show_mark(result)
        write(self.explanation, page.settings.explanation or "", figures)
        self.hand_over.setVisible(self._is_last)
        self.next.setDefault(True)
        self._fit_text()
        self._settled.start(30)

    def complain(self, text: str) -> None:
        self.box.hide()
        say(self.problem, text)

    def scroll_page(self, pages: int) -> bool:
        """Whether there was more to read in that direction."""
        if self._settled.isActive():
            self._scroll_to_verdict()
            return True
        bar = self.area.verticalScrollBar()
        assert bar is not None
        before = bar.value()
        bar.setValue(before + round(0.85 * pages * bar.pageStep()))
        return self.isVisible() and abs(bar.value() - before) > theme.pixels(8)

    def _scroll_to(self, y: int) -> None:
        self._settled.stop()
        if bar := self.area.verticalScrollBar():
            bar.setValue(y)

    def _scroll_to_verdict(self) -> None:
        self._scroll_to(self.box.y() + self.box.verdict.y() - theme.pixels(12))
