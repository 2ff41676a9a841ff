"""The three tabs, which of them is in view, and where a message will be seen."""

from collections.abc import Callable
from functools import cached_property, partial, wraps
from typing import TYPE_CHECKING, Any

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QStackedWidget

from engine.errors import InputError
from experiments.config.drafts import Draft
from experiments.storage.kept_work import Origin
from gui.persistence.recovery import Recovery
from gui.watch.tab import WatchTab
from gui.widgets.notice import Notice

if TYPE_CHECKING:
    from gui.compare.tab import CompareTab
    from gui.lessons.tab import LessonsTab

TABS = ("Watch", "Compare", "Lessons")
WATCH, COMPARE, LESSONS = range(3)


def reporting(method: Callable[..., Any]) -> Callable[..., None]:
    """For a method of something with `tabs`: bad input becomes a message there."""

    @wraps(method)
    def call(self: Any, *arguments: Any, **options: Any) -> None:
        try:
            method(self, *arguments, **options)
        except InputError as error:
            self.tabs.complain(error)

    return call


class Tabs(QStackedWidget):
    """Compare and Lessons are made when first wanted, for a quick start."""

    changed = pyqtSignal()  # another tab, or another run, is in view
    watch_added = pyqtSignal(object)  # a lesson's WatchTab
    save_asked = pyqtSignal()  # for a study's results
    export_asked = pyqtSignal()
    exercise_set = pyqtSignal(str)  # by a lesson, as HTML

    def __init__(self, recovery: Recovery) -> None:
        super().__init__()
        self.recovery, self.index = recovery, WATCH
        self.watch, self.notice = WatchTab(recovery), Notice()  # the notice is for tabs without a run
        self.watch_tabs = [self.watch]
        self.addWidget(self.watch)

    @cached_property
    def compare(self) -> CompareTab:
        from gui.compare.tab import CompareTab

        tab, recovery = CompareTab(), self.recovery
        tab.open_in_watch.connect(self.watch_draft)
        tab.computed.connect(recovery.keep_study)
        tab.typed.connect(partial(recovery.keep_draft, path=recovery.new_copy(Origin.SETTINGS)))
        tab.page.save_asked.connect(self.save_asked)
        tab.page.export_asked.connect(self.export_asked)
        self.addWidget(tab)
        return tab

    @cached_property
    def lessons(self) -> LessonsTab:
        from gui.lessons.tab import LessonsTab

        tab = LessonsTab()
        tab.stage_changed.connect(self.changed)
        tab.open_in_watch.connect(self.watch_draft)
        tab.open_in_compare.connect(self.compare_draft)
        tab.exercise_set.connect(self.exercise_set)
        tab.study.finished.connect(partial(self.recovery.keep_study, origin=Origin.LESSON))
        tab.watch.runs.recovery = self.recovery
        self.watch_tabs.append(tab.watch)
        self.watch_added.emit(tab.watch)
        self.addWidget(tab)
        return tab

    @property
    def in_view(self) -> WatchTab | None:
        """The tab of the run that is in view, if one is."""
        if self.index == LESSONS and self.lessons.shows_run:
            return self.lessons.watch
        return self.watch if self.index == WATCH else None

    @property
    def shows_results(self) -> bool:
        return self.index == COMPARE and self.compare.has_results

    def show_tab(self, index: int) -> None:
        if index == self.index:
            return
        self.index = index
        self.notice.hide()
        if index == COMPARE:
            self.compare.set_base(self.watch.form.draft)
        self.setCurrentWidget(getattr(self, TABS[index].lower()))
        self.changed.emit()

    def watch_draft(self, draft: Draft, by_hand: bool = False) -> None:
        self.show_tab(WATCH)
        self.watch.start(draft, by_hand=by_hand)

    def compare_draft(self, draft: Draft, name: str) -> None:
        self.show_tab(COMPARE)
        self.compare.open_draft(draft, name)

    @property
    def strip(self) -> Notice:
        """Where a message will be seen."""
        return self.in_view.notice if self.in_view else self.notice

    def complain(self, error: InputError) -> None:
        self.strip.complain(error)

    def shutdown_others(self) -> None:
        """Compare and Lessons, if they were ever made."""
        for name in vars(self).keys() & {"compare", "lessons"}:
            getattr(self, name).shutdown()
