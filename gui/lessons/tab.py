"""The Lessons tab: the list of lessons, or a page beside its run or its study."""

from functools import partial
from pathlib import Path

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QSplitter, QStackedLayout, QWidget

from engine.errors import InputError
from experiments.lessons.lesson import AFTER, BEFORE, Figures, Lesson, Page
from experiments.lessons.marking import mark
from experiments.lessons.reading import read_lesson
from experiments.lessons.study_facts import contenders
from experiments.lessons.text import as_html, paragraphs, tidy
from experiments.studies.results import Results
from gui.lessons.answers import GivenAnswer, remember
from gui.lessons.lesson_list import LessonList
from gui.lessons.page_command import PageResult, go_to_page
from gui.lessons.page_panel import PagePanel
from gui.lessons.prose import filled
from gui.lessons.study_panel import StudyPanel
from gui.watch.tab import WatchTab
from gui.widgets.theme import theme

NARROWEST, WIDEST = 310, 390  # of the page's panel, at the usual text size
STAGE_WIDTH = 710  # that the panel leaves if it can, since a study's results need it
PANEL_SHARE = 0.38  # of the tab, at most
EXERCISE = "**Try this"  # begins the words that are taken along to Watch or Compare
PAGE_PANEL = 0  # counted from the left, as in Watch
type Predictions = dict[int, str | None]  # by page number


class LessonsTab(QWidget):
    stage_changed = pyqtSignal()  # `shows_run` has changed
    open_in_watch = pyqtSignal(dict)  # an experiment's draft
    open_in_compare = pyqtSignal(dict, str)  # a study's draft, and a name for it
    exercise_set = pyqtSignal(str)  # the words that go along with either, as HTML

    def __init__(self) -> None:
        super().__init__()
        self.lesson: Lesson | None = None
        self._finished: tuple[Lesson, Predictions] | None = None  # just now, so that a clicker can go back
        self.page: Page | None = None
        self._predictions: Predictions = {}
        self._figures: Figures = {}  # of the page's words
        self._ticket = 0  # of the newest visit
        self._wants_plots = self._visiting = False
        self.lesson_list, self.panel, self.study = LessonList(), PagePanel(), StudyPanel()
        self.watch = WatchTab(side=self.panel)
        self.watch.runs.keeps_runs = False  # a page can always be set up again
        self.watch.announcer.explains_planning = False
        self._study_side = QSplitter(Qt.Orientation.Horizontal)
        self._study_side.setHandleWidth(6)
        self._study_side.setContentsMargins(8, 2, 8, 6)
        self._study_side.addWidget(self.study)
        self._stages = QStackedLayout(self)
        for stage in self.lesson_list, self.watch, self._study_side:
            self._stages.addWidget(stage)
        self.lesson_list.chosen.connect(self.open)
        self.panel.turned.connect(self.turn)
        self.panel.left.connect(self.show_list)
        self.panel.handed_over.connect(self._hand_over)
        self.panel.box.committed.connect(self._commit)
        self.study.finished.connect(self._study_finished)
        self.study.stopped.connect(self._study_stopped)
        self.study.again_asked.connect(self._compute)
        self.watch.runs.failed.connect(self._run_failed)
        self.watch.changed.connect(self._notice_cancel)
        theme.changed.connect(self._dress)

    def _dress(self) -> None:
        self._share_width()
        if theme.presenting and self.is_asking and self.isVisible():
            self._focus()

    @property
    def shows_run(self) -> bool:
        return self._stages.currentWidget() is self.watch

    @property
    def is_asking(self) -> bool:
        return self.page is not None and bool(self.page.answer) and self.page.number not in self._predictions

    def open(self, source: str | Path, trust: bool = False) -> None:
        """A bad file changes nothing."""
        self.lesson, self._predictions, self._finished = read_lesson(source, trust), {}, None
        self._show_page(self.lesson.pages[0])

    def turn(self, pages: int) -> None:
        """Past the last page is the list again."""
        if self.lesson is None or self.page is None:
            return
        number = self.page.number + pages
        if number > len(self.lesson.pages):
            self.lesson_list.tick_off(self.lesson.name)
            finished = self.lesson, self._predictions
            self.show_list()
            self._finished = finished
        elif number > 0:
            self._show_page(self.lesson.pages[number - 1])

    def go_on(self) -> None:
        """For a clicker: the rest of the page's words, its answer, and then the next page."""
        if self.page is None:
            finished = self._finished  # since this click may be one too many
            self.open(self.lesson_list.current)
            self._finished = finished
        elif self._visiting or self.study.is_running or self.panel.scroll_page(1):
            return  # a hasty second press must not skip what is still being worked out
        elif self.is_asking and self.panel.problem.isHidden():
            self._commit(None)
        else:
            self.turn(1)

    def go_back(self) -> None:
        """An answer that was only shown is hidden again."""
        if self.page is None:
            self._reopen_finished()
        elif self._predictions.get(self.page.number, "") is None:
            del self._predictions[self.page.number]
            self._show_page(self.page)
        elif self.panel.scroll_page(-1):
            return
        elif self.page.number > 1:
            self.turn(-1)
        else:
            self._reopen_finished()

    def _reopen_finished(self) -> None:
        if self._finished:
            (self.lesson, self._predictions), self._finished = self._finished, None
            self._show_page(self.lesson.pages[-1])

    def show_list(self) -> None:
        self._leave_page()
        self.lesson = self.page = self._finished = None
        self._show_stage(self.lesson_list)
        self.lesson_list.show_progress()
        self.lesson_list.focus_next()

    def shutdown(self) -> None:
        self.study.shutdown()
        self.watch.shutdown()

    # Laying out

    def is_shown(self, panel: int) -> bool:
        if panel == PAGE_PANEL:
            return self.page is not None and not self.panel.isHidden()
        return self.shows_run and self.watch.panels.shows_plots

    def fold(self, panel: int) -> None:
        """Or unfold. The next page unfolds its words again, since it may have a question."""
        if self.page is None:
            return
        if panel == PAGE_PANEL:
            self.panel.setHidden(self.is_shown(panel))
        else:
            self._wants_plots = not self.is_shown(panel)
        self._share_width()
        self._focus()

    def _show_stage(self, stage: QWidget) -> None:
        showed_run = self.shows_run
        splitter = self.watch.panels.splitter if stage is self.watch else self._study_side
        if stage is not self.lesson_list and self.panel.parent() is not splitter:
            splitter.insertWidget(PAGE_PANEL, self.panel)
            splitter.setCollapsible(PAGE_PANEL, False)
        self._stages.setCurrentWidget(stage)
        self._share_width()
        if self.shows_run != showed_run:
            self.stage_changed.emit()

    def _share_width(self) -> None:
        spare = max(theme.pixels(NARROWEST), self.width() - theme.pixels(STAGE_WIDTH))
        side = min(spare, theme.pixels(WIDEST), round(PANEL_SHARE * self.width())) * self.is_shown(PAGE_PANEL)
        if self.shows_run:
            self.watch.panels.shows_plots = self._wants_plots
            self.watch.panels.set_side_width(side)
        else:
            self._study_side.setSizes([side, self.width() - side - 24])

    def resizeEvent(self, event: object) -> None:
        self._share_width()

    def showEvent(self, event: object) -> None:
        self._focus()

    def _focus(self) -> None:
        if self.page is None:
            self.lesson_list.focus_next()
        elif theme.presenting and self.is_asking:  # to a class, a focused choice looks like a hint
            self.panel.area.setFocus()
        elif self.is_asking and self.panel.box.inputs.isVisible():
            self.panel.box.focus()
        elif self.shows_run and not self.watch.locked:
            self.watch.stage.scene_view.setFocus()
        else:
            self.panel.area.setFocus()

    # Pages

    def _leave_page(self) -> None:
        self._ticket += 1
        self._visiting = False
        self.study.leave()
        if self.shows_run and not self.watch.runs.is_idle:
            self.watch.runs.cancel()

    def _show_page(self, page: Page) -> None:
        assert self.lesson is not None
        self._leave_page()
        self.page, self._figures = page, {}
        self.panel.begin(self.lesson, page)
        self.panel.show()
        self._show_stage(self._study_side if page.study else self.watch)
        if page.study is None:
            self.watch.start({"title": self.lesson.title} | page.draft)
            self.watch.set_driving(False)
        else:
            self.study.present(page.study)
        if page.study and self.is_asking:
            variants = contenders(page.study) if page.asks_for_choice and not page.literal else ()
            self.panel.box.ask(page.literal.options if page.literal else variants)
        else:
            self._compute()
        self._focus()

    def _commit(self, prediction: str | None) -> None:
        assert self.page is not None
        self._predictions[self.page.number] = prediction
        self._compute()
        self._focus()

    def _compute(self) -> None:
        page = self.page
        assert page is not None
        revealed = page.number in self._predictions
        said = self._predictions.get(page.number)
        self.panel.box.tell(f"You said “{said}”. Let us see…" if said else "")
        if page.study:
            self.study.run()
            return
        position = page.position(revealed)
        self._ticket += 1
        self._wants_plots = position.plots
        self._share_width()
        self.watch.lock(bool(page.answer))
        self.watch.select(None)
        self.watch.stage.set_overlays(frozenset(position.overlays))
        self.watch.runs.send(go_to_page, page, revealed, then=partial(self._visited, self._ticket, page))
        self._visiting = True

    def _run_failed(self, error: InputError) -> None:
        if self._visiting and self.page:
            self._complain(InputError(str(error), f"page {self.page.number}"))

    def _notice_cancel(self) -> None:
        """A cancelled command is never answered."""
        if self._visiting and self.watch.runs.is_idle:
            self._visiting = False
            self.panel.complain("This page was not set up. Press Restore to try again.")

    def _visited(self, ticket: int, page: Page, found: PageResult | InputError) -> None:
        if ticket != self._ticket:
            return
        self._visiting = False
        if isinstance(found, InputError):
            self._complain(found)
            return
        self.watch.select(page.position(found.after is not None).select)
        self.watch.lock(self.is_asking)
        self._show_words(page, found.before)
        if found.after is not None:
            self._show_answer(page, found.after)
        elif page.answer:
            self.panel.box.ask(found.options)
        self._focus()

    def _study_finished(self, results: Results) -> None:
        page = self.page
        assert page is not None
        try:
            self._show_words(page, page.figures(BEFORE, results))
            if page.answer:
                self._show_answer(page, page.figures(AFTER, results))
        except InputError as error:
            self._complain(error)

    def _study_stopped(self) -> None:
        self.panel.box.tell("Only the whole study can tell. Press Run again.")

    def _show_words(self, page: Page, figures: Figures) -> None:
        self._figures = figures
        self.panel.show_words(page, figures)

    def _show_answer(self, page: Page, figures: Figures) -> None:
        result = mark(self._predictions[page.number], figures[page.answer], page.settings.within)
        self.panel.show_answer(page, result, figures)
        if self.lesson and not theme.presenting:
            said, truth = self._predictions[page.number] or "", figures[page.answer]
            question = tidy(filled(page.settings.question or "", self._figures))
            correct = " or ".join(truth.right) or truth.text
            remember(GivenAnswer(self.lesson.title, str(page.number), question, said, correct, result.grade))

    def _complain(self, error: InputError) -> None:
        self._visiting = False
        self.watch.lock(False)
        self.panel.complain(f"The lesson has a fault on {error}")

    def _hand_over(self) -> None:
        assert self.lesson is not None and self.page is not None
        self.lesson_list.tick_off(self.lesson.name)
        if self.page.study:
            self.open_in_compare.emit(self.page.draft, self.lesson.title)
        else:
            self.open_in_watch.emit({"title": self.lesson.title} | self.page.draft)
        parts = paragraphs(filled(self.page.settings.text, self._figures))
        first = next((i for i, part in enumerate(parts) if part.lstrip().startswith(EXERCISE)), 0)
        self.exercise_set.emit(as_html("\n\n".join(parts[first:])))
