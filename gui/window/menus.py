"""The menu bar, which holds every action."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from PyQt6.QtGui import QAction, QActionGroup, QKeySequence
from PyQt6.QtWidgets import QMainWindow, QMenu, QMenuBar

from agents.registry import ALGORITHMS
from agents.values.registry import TABLE
from experiments.checking.check import CHECKED
from gui.scenes.drawing.palette import PALETTES
from gui.widgets.theme import theme
from gui.window.agent_file import AgentFile
from gui.window.appearance import Appearance
from gui.window.class_files import ClassFiles
from gui.window.controls import Controls, make_action
from gui.window.documents import Documents
from gui.window.editing import Editing
from gui.window.exporting import Exporting
from gui.window.help import HelpDialog
from gui.window.kept_menu import fill_with_kept
from gui.window.plots_menu import PlotsMenu
from gui.window.script_file import ScriptFile
from gui.window.tabs import LESSONS, TABS, WATCH, Tabs

Entry = QAction | QMenu | None  # None is a separator


def _fill(menu: QMenu, entries: Iterable[Entry]) -> QMenu:
    menu.setToolTipsVisible(True)
    for entry in entries:
        if entry is None:
            menu.addSeparator()
        elif isinstance(entry, QMenu):
            menu.addMenu(entry)
        else:
            menu.addAction(entry)
    return menu


class Menus:
    def __init__(
        self,
        window: QMainWindow,
        tabs: Tabs,
        script_file: ScriptFile,
        class_files: ClassFiles,
        controls: Controls,
        documents: Documents,
        exporting: Exporting,
        agent_file: AgentFile,
        editing: Editing,
        appearance: Appearance,
    ) -> None:
        self.tabs, self.controls, self.documents, self.exporting = tabs, controls, documents, exporting
        self.agent_file, self.editing, self.appearance = agent_file, editing, appearance
        self.script_file, self.class_files = script_file, class_files
        self.window, self.bar = window, QMenuBar(window)
        window.setMenuBar(self.bar)
        self._act = partial(make_action, window)
        self._help: HelpDialog | None = None
        c = self.controls
        self.time = self._menu("&Go", [])
        self.time.aboutToShow.connect(partial(c.fill_bookmarks, self.time))
        c.fill_bookmarks(self.time)
        run: list[Entry] = [
            c.play,
            c.step,
            c.back,
            c.episode,
            c.finish,
            c.test,
            c.drive,
            None,
            c.faster,
            c.slower,
            c.time_lapse,
        ]
        run += [None, *c.plans, c.predict, None, c.longer, c.reset, c.bring_back]
        self.top = [
            self._file(),
            self._menu("&Run", run),
            self.time,
            self._experiment(),
            self._lesson(),
            self._view(),
            self._help_menu(),
        ]
        for menu in self.top:
            self.bar.addMenu(menu)
            menu.aboutToShow.connect(self.refresh)

    def _menu(self, title: str, entries: Iterable[Entry]) -> QMenu:
        return _fill(QMenu(title, self.window), entries)

    def _file(self) -> QMenu:
        act, documents, out = self._act, self.documents, self.exporting
        self.recent = self._menu("Open &Recent", [])
        self.recent.aboutToShow.connect(self._fill_recent)
        self.save = act(
            "&Save", documents.save, ("Ctrl+S",), "Save the run, with its timeline, or the study's results."
        )
        self.weights_export = act("&Weights…", out.weights)
        self.run_exports = [
            act("&Q-table…", out.table),
            act("&Names of the States…", out.states),
            self.weights_export,
            act("Episode &Log…", out.log),
            act("&Plots…", out.plots),
            act("&Scene…", out.scene),
            act("Scene with Its E&quation…", out.slide),
            act("This &Episode as a Video…", partial(out.video, True)),
            act("&Time-lapse of Training…", partial(out.video, False)),
            act("&Report…", out.report),
            act("E&xperiment File…", out.experiment),
        ]
        self.study_exports = [
            act("St&udy Results…", out.study),
            act("Study Figure Without the &Verdict…", partial(out.study, False)),
        ]
        tip = "Copy the scene with its equation, or the study's charts, for a slide."
        self.copy = act("&Copy as Picture", out.copy_picture, ("Ctrl+Shift+C",), tip)
        self.copy_plots = act("Copy the P&lots", out.copy_plots, (), "Copy the run's plots, for a slide.")
        return self._menu(
            "&File",
            [
                act(
                    "&Open…",
                    documents.choose_and_open,
                    ("Ctrl+O",),
                    "Open a run, experiment, study, lesson, agent, map or Q-table.",
                ),
                self.recent,
                act(
                    "Open a &Q-table…",
                    documents.import_table,
                    ("Ctrl+I",),
                    "See, test or train on from a table made elsewhere.",
                ),
                act(
                    "&Paste a Map",
                    documents.paste,
                    ("Ctrl+V",),
                    "Use the map, or open the file, that is on the clipboard.",
                ),
                None,
                act(
                    "&Watch a Script…",
                    self.script_file.choose,
                    (),
                    "Run a training script or notebook, unchanged.",
                ),
                act(
                    "P&ython for Scripts…",
                    self.script_file.choose_python,
                    (),
                    "Choose the Python that has your packages.",
                ),
                None,
                self.save,
                act(
                    "Save &As…", partial(documents.save, True), ("Ctrl+Shift+S",), "Save under another name."
                ),
                self._menu("&Export", [*self.run_exports, None, *self.study_exports]),
                self.copy,
                self.copy_plots,
                None,
                act(
                    "&Quit",
                    self.window.close,
                    ("Ctrl+Q",),
                    "Close tdlab. Your work stays under Open Recent.",
                ),
            ],
        )

    def _fill_recent(self) -> None:
        self.recent.clear()
        for submenu in self.recent.findChildren(QMenu):
            submenu.deleteLater()
        documents = self.documents
        for path in self.documents.preferences.recent:
            self.recent.addAction(path.name.replace("&", "&&"), partial(documents.open, path))
        self.recent.addSeparator()
        on_show = self.tabs.watch.runs.current
        listed = [
            kept for kept in self.documents.recovery.listed() if not on_show or kept.path != on_show.copy
        ]
        left_open = Path(self.documents.preferences.get("left_open", ""))
        fill_with_kept(self.recent, listed, left_open, documents.open_kept)
        if self.recent.isEmpty() and (nothing := self.recent.addAction("Nothing yet")):
            nothing.setEnabled(False)

    def _experiment(self) -> QMenu:
        act, agent = self._act, self.agent_file
        self.editor = act(
            "&Edit the Map, Graph or Bins…",
            self.editing.edit,
            ("Ctrl+E",),
            "Paint the map, draw the graph, or move the bins' edges.",
        )
        self.checks = [act(f"As {ALGORITHMS[name].title}", partial(self._check, name)) for name in CHECKED]
        self.checks[0].setShortcut(QKeySequence("Ctrl+K"))
        self.checks[0].setStatusTip("Check your own agent against Q-learning.")
        own = [act("&New Agent from a Template…", agent.create), act("&Use an Agent File…", agent.choose)]
        marking = [
            act("&Files or a Zip…", self.class_files.choose_files),
            act("F&older…", self.class_files.choose_folder),
        ]
        return self._menu(
            "E&xperiment",
            [
                self.editor,
                None,
                *own,
                self._menu("&Check My Agent", self.checks),
                self._menu("&Mark a Class", marking),
            ],
        )

    def _check(self, algorithm: str) -> None:
        self.tabs.show_tab(WATCH)
        self.agent_file.check(algorithm)

    def _lesson(self) -> QMenu:
        act, turn = self._act, self._turn_page
        turns = [
            act("&Next Page", partial(turn, 1), ("Alt+Right",), "Go to the lesson's next page."),
            act("&Previous Page", partial(turn, -1), ("Alt+Left",), "Go to the lesson's page before."),
            act("&Restore This Page", partial(turn, 0), (), "Put the run back as this page had it."),
        ]
        listing = act("&All Lessons", self._list_lessons, ("Alt+Home",), "Go to the list of lessons.")
        hand_in = act(
            "&Save My Answers…", self.exporting.answers, (), "Write your answers to a file, to hand in."
        )
        return self._menu("&Lesson", [*turns, None, listing, hand_in])

    def _turn_page(self, pages: int) -> None:
        if self.tabs.index == LESSONS:
            self.tabs.lessons.turn(pages)

    def _list_lessons(self) -> None:
        self.tabs.show_tab(LESSONS)
        self.tabs.lessons.show_list()

    def _view(self) -> QMenu:
        act, window, looks = self._act, self.window, self.appearance
        tabs = [
            act(f"&{name}", partial(self.tabs.show_tab, i), (f"Alt+{i + 1}",), f"Go to the {name} tab.")
            for i, name in enumerate(TABS)
        ]
        self.panels = {
            0: act("&Settings Panel", partial(looks.fold, 0), ("F9",), "Show or fold the settings.", True),
            2: act("Pl&ots Panel", partial(looks.fold, 2), ("Shift+F9",), "Show or fold the plots.", True),
        }
        self.themes, group = {}, QActionGroup(window)
        for name in PALETTES:
            self.themes[name] = action = act(
                "&" + name.replace("-", " ").title(),
                lambda _, name=name: looks.set_theme(name),
                checkable=True,
            )
            group.addAction(action)
        self.presenter = act(
            "&Presenter Mode",
            looks.present,
            ("F11", "F5"),
            "Fill the screen with the scene, the equation and one plot.",
            True,
        )
        self.zooms = [
            act("&Larger Text", partial(looks.zoom, 1), ("Ctrl++", "Ctrl+="), "Make all text larger."),
            act("S&maller Text", partial(looks.zoom, -1), ("Ctrl+-",), "Make all text smaller."),
            act("&Usual Text Size", partial(looks.zoom, 0), ("Ctrl+0",), "Go back to the usual text size."),
        ]
        overlays, themes = self.controls.overlays.values(), self._menu("&Theme", self.themes.values())
        return self._menu(
            "&View",
            [
                *tabs,
                None,
                *overlays,
                self.controls.by_state,
                *self.controls.lenses,
                None,
                *self.panels.values(),
                PlotsMenu(window, self.tabs),
                None,
                themes,
                *self.zooms,
                None,
                self.presenter,
            ],
        )

    def _help_menu(self) -> QMenu:
        pages = ("&Shortcuts", ("F1",), "List the keys."), ("&Glossary", (), ""), ("&About tdlab", (), "")
        return self._menu(
            "&Help",
            [
                self._act(name, partial(self.show_help, i), keys, tip)
                for i, (name, keys, tip) in enumerate(pages)
            ],
        )

    def show_help(self, page: int) -> HelpDialog:
        self._help = self._help or HelpDialog(self.window, self.window.actions())
        self._help.show_page(page)
        return self._help

    def _refresh_checks(self) -> None:
        self.themes[theme.palette.name].setChecked(True)
        for panel, action in self.panels.items():
            action.setChecked(self.appearance.is_shown(panel))

    def refresh(self) -> None:
        """For actions without a shortcut, it is enough to do this as a menu opens."""
        tab = self.tabs.in_view
        self._refresh_checks()
        for action in *self.run_exports, self.copy_plots:
            action.setEnabled(tab is not None and tab.runs.frame is not None)
        self.weights_export.setVisible(
            bool(tab and tab.opened and tab.opened.experiment.approximator != TABLE)
        )
        for action in self.study_exports:
            action.setEnabled(self.tabs.shows_results)
