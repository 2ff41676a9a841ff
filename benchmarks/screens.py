"""Sets up each of the window's screens in turn: every preset, study, lesson page and dialog."""

import re
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest import mock

from driver import Driver
from PyQt6.QtWidgets import QApplication, QDialog, QMessageBox

from experiments.config.drafts import Draft
from experiments.config.reading import shipped
from experiments.lessons import reading
from experiments.studies.reading import read_study_draft
from experiments.studies.study import make_study
from gui.editors.dialog import EditorDialog
from gui.window.faults import FaultDialog
from gui.window.help import HelpDialog
from gui.window.import_dialog import ImportDialog
from gui.window.tabs import COMPARE, LESSONS, WATCH
from playback.player import Player

Screen = tuple[str, Callable[[], QDialog] | None]  # its name, and what opens it if it is a dialog
INPUTS = Path(__file__).parents[1] / "tests/inputs"
SCORING = 20  # seconds that a preset's greedy curve is waited for
PLANNED = "frozen-lake", "cliff", "gambler", "car-rental"
PAIRED = "sarsa-vs-q", "bins", "bandits"
OWN = (  # what people bring
    *(f"scripts/{name}.py" for name in ("epsilon_stuck", "binned_sarsa", "with_class")),
    *(f"worlds/{name}" for name in ("square.py", "dict_obs.py", "number_grid.py", "machine.npz")),
    "agents/right_in_another_form.py",
)
HEAT_MAP: Draft = {
    "env": {"id": "CliffWalking-v1"},
    "episodes": 100,
    "seeds": 20,
    "vary": {"agent.alpha": [0.05, 0.1, 0.2, 0.4, 0.8], "exploration.epsilon": [0.01, 0.03, 0.1, 0.3]},
}
EDITED = {"map": "cliff", "graph": "recycling-robot", "bins": "cart-pole"}


class Screens:
    def __init__(self, driver: Driver, wanted: str, most_seeds: int) -> None:
        """`wanted` is a regular expression for names such as preset/cliff or lesson/08-cliff."""
        self.driver, self.window, self.tabs = driver, driver.window, driver.window.tabs
        self.wants, self.most_seeds = re.compile(wanted).search, most_seeds

    def __iter__(self) -> Iterator[Screen]:
        for kind, names, show in (
            ("preset", ["start", *shipped("presets")], self._preset),
            ("plan", PLANNED, self._plan),
            ("own", OWN, self._own),
            ("study", ["welcome", *shipped("studies"), "heat-map"], self._study),
            ("lesson", ["list", *shipped("lessons")], self._lesson),
            ("dialog", [*EDITED, "help", "table", "marking", "trust", "fault"], self._dialog),
        ):
            for name in filter(lambda name, kind=kind: self.wants(f"{kind}/{name}"), names):
                for part, dialog in show(name):
                    yield f"{kind}/{name} {part}".strip(), dialog

    def _watch(self, preset: str) -> None:
        self.tabs.show_tab(WATCH)
        self.driver.open(preset, warm=False)
        self.driver.watch.notice.withdraw("new")

    def _preset(self, name: str) -> Iterator[Screen]:
        """Trained, and a few steps into its last episode."""
        driver = self.driver
        self._watch("frozen-lake" if name == "start" else name)
        if name != "start":
            driver.finish()
            driver.do(Player.go_to, driver.frame.place.finished, 3)
            deadline = time.perf_counter() + SCORING
            driver.until(lambda: self._is_scored() or time.perf_counter() > deadline)
        yield "", None

    def _is_scored(self) -> bool:
        frame = self.driver.frame
        sampled = frame.curves.branches[0].sampled
        return (
            len(sampled) > 0
            and sampled[-1] >= 0.9 * frame.place.computed
            and bool(frame.evaluation.greedy_text)
        )

    def _plan(self, name: str) -> Iterator[Screen]:
        self._watch(name)
        self.window.controls.plans[0].trigger()
        for _ in range(3):
            self.driver.do(Player.step)
        yield "", None

    def _own(self, name: str) -> Iterator[Screen]:
        self._watch("frozen-lake")
        self.driver.open(INPUTS / name, warm=False)
        self.driver.watch.notice.withdraw("new")
        self.driver.do(Player.go_to, 40, 2)
        self.driver.wait(2)  # for its diagnosis and scores
        yield "", None

    def _fewer_seeds(self, draft: Draft) -> Draft:
        seeds = draft.get("seeds")
        return draft | {"seeds": min(seeds, self.most_seeds)} if isinstance(seeds, int) else draft

    def _study(self, name: str) -> Iterator[Screen]:
        self.tabs.show_tab(COMPARE)
        compare = self.tabs.compare
        if name != "welcome":
            draft = HEAT_MAP if name == "heat-map" else read_study_draft(name)
            compare.open_draft(self._fewer_seeds(draft), name)
            compare.start()
            self.driver.until(lambda: not compare.is_running)
        yield "", None
        if name in PAIRED:
            compare.go_on()
            self.driver.until(lambda: all(pane.replay for pane in compare.side_by_side.panes))
            compare.side_by_side.play.click()
            yield "side by side", None

    def _lesson(self, name: str) -> Iterator[Screen]:
        """A page with a question is shown before and after its answer."""
        self.tabs.show_tab(LESSONS)
        tab = self.tabs.lessons
        if name == "list":
            tab.show_list()
            yield "", None
            return
        with mock.patch.object(reading, "make_study", lambda draft: make_study(self._fewer_seeds(draft))):
            tab.open(name)

        def is_set_up() -> bool:
            return tab.watch.runs.is_idle if tab.shows_run else not tab.study.is_running

        while page := tab.page:
            self.driver.until(is_set_up)
            yield str(page.number), None
            if tab.is_asking:
                tab.panel.box.skip.click()
                self.driver.until(is_set_up)
                yield f"{page.number} answered", None
            tab.turn(1)

    def _open_dialog(self, name: str) -> QDialog:
        window = self.window
        if name in EDITED:
            window.editing.edit()
            self.driver.until(lambda: isinstance(QApplication.activeModalWidget(), EditorDialog))
            return QApplication.activeModalWidget()
        if name == "table":
            return ImportDialog(INPUTS / "tables/plain.csv", self.driver.watch.spec, window)
        if name == "marking":
            agents = "argmax_for_max", "right_in_another_form", "raises"
            window.class_files.mark([INPUTS / f"agents/{agent}.py" for agent in agents], trust=True)
            self.driver.until(window.class_files.dialogs[-1].export.isEnabled)
            return window.class_files.dialogs[-1]
        if name == "trust":
            with mock.patch.object(QMessageBox, "exec"), mock.patch.object(QMessageBox, "deleteLater"):
                window.documents.open(INPUTS / "agents/raises.py")
            return window.findChildren(QMessageBox)[-1]
        fault = FaultDialog(window, window.menus.save.trigger)
        fault.report("ZeroDivisionError: division by zero")
        return fault

    def _dialog(self, name: str) -> Iterator[Screen]:
        """A dialog takes its sizes as it opens, so it is opened anew in each look."""
        self._watch(EDITED.get(name, "frozen-lake"))
        self.driver.do(Player.go_to, 50)
        if name != "help":
            yield "", partial(self._open_dialog, name)
        for page in range(3 * (name == "help")):
            yield str(page + 1), partial(self._open_help, page)

    def _open_help(self, page: int) -> QDialog:
        dialog = HelpDialog(self.window, self.window.actions())
        dialog.show_page(page)
        return dialog
