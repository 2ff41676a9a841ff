"""Opens whatever the user brings, by dialog, drop, paste or command line, and saves runs and studies."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from PyQt6.QtCore import QMimeData, QObject, QTimer, pyqtSignal
from PyQt6.QtWidgets import QApplication

from engine.errors import InputError
from envs.grids.drawings import read_maze, read_number_grid
from envs.grids.maps import GOAL, GRID_LETTERS, LAKE_LETTERS, WALL, check_map, read_drawing
from envs.gym.ids import file_in
from envs.registry import entry_for
from experiments.config.model_files import is_model_file
from experiments.config.reading import (
    Untrusted,
    apply_settings,
    check,
    code_named_in,
    override,
    read_draft,
    shipped,
)
from experiments.files.access import read_text, read_toml
from experiments.files.archive import SUFFIX, check_name, is_archive, kind_of
from experiments.files.backups import Saved, backup_note, save_over
from experiments.marking.submissions import is_class
from experiments.scripts.kinds import kind_of as code_kind
from experiments.scripts.source import SUFFIXES
from experiments.storage.kept_work import Kept, Origin
from gui.persistence.preferences import Preferences
from gui.persistence.recovery import Recovery
from gui.window import run_jobs
from gui.window.questions import Questions
from gui.window.tabs import COMPARE, LESSONS, WATCH, Tabs, reporting

TABLE_SUFFIXES = (".npy", ".npz", ".csv", ".tsv", ".json", ".pkl", ".pickle")
TABLE_FILES = "Q-tables (*.npy *.csv *.tsv *.txt *.json *.pkl);;All files (*)"
ANY_FILE = (
    "Anything that tdlab opens (*.tdlab *.toml *.py *.ipynb "
    "*.txt *.npy *.csv *.tsv *.json *.pkl *.xlsx *.npz);;"
    "Saved runs and studies (*.tdlab);;Experiments, studies and lessons (*.toml);;"
    f"Scripts and agents (*.py *.ipynb);;"
    f"Maps (*.txt);;Tables of transitions (*.csv *.xlsx *.npz);;{TABLE_FILES}"
)
SNIFFED = 200_000  # bytes; a map is no larger


def _looks_like_map(path: Path) -> bool:
    """A table is mostly digits, and a map mostly letters."""
    if (
        path.suffix.lower() in (".npy", ".pkl", ".pickle")
        or not path.is_file()
        or path.stat().st_size > SNIFFED
    ):
        return False
    text = read_text(path)
    return sum(map(str.isdigit, text)) < sum(map(text.upper().count, "SFHG"))


def _has_places(env: dict[str, Any]) -> bool:
    """Whether its settings belong to particular cells of its map."""
    return "wind" in str(env).lower() or bool({"rewards", "teleports"} & env.get("options", {}).keys())


def _is_drawing(path: Path) -> bool:
    """A maze or a grid of numbers, which may come in a Python file."""
    if path.suffix.lower() not in (".py", ".txt", ".csv") or path.stat().st_size > SNIFFED:
        return False
    text = read_text(path)
    is_code = re.search(r"^\s*(def|class|import|from) ", text, re.MULTILINE)
    return not is_code and "S" in text and bool(read_number_grid(text) or read_maze(text.splitlines()))


def _is_unfinished(env: dict[str, Any]) -> bool:
    try:
        check_map(env["map"], GRID_LETTERS)
    except InputError:
        return True
    return False


class Documents(QObject):
    agent_opened = pyqtSignal(object)  # its Path
    script_opened = pyqtSignal(object)
    class_opened = pyqtSignal(list, bool)  # its Paths, and whether they are trusted
    map_resumed = pyqtSignal(dict)  # the [env] of a map that cannot be played yet
    graph_resumed = pyqtSignal(dict)  # the draft with a graph that was being edited

    def __init__(self, tabs: Tabs, ask: Questions, preferences: Preferences, recovery: Recovery) -> None:
        super().__init__(tabs)
        self.tabs, self.ask, self.preferences, self.recovery = tabs, ask, preferences, recovery

    def stem(self) -> str:
        """A file name for the run in view."""
        opened = self.tabs.in_view.opened if self.tabs.in_view else None
        title = (opened.experiment.title or opened.experiment.env.id) if opened else "study"
        return "-".join(re.findall(r"[^\W_]+", title.lower().replace("×", "x")))[:60] or "run"

    def choose_and_open(self) -> None:
        if path := self.ask.file_to_open("Open", ANY_FILE):
            self.open(path)

    def receive(self, data: QMimeData) -> None:
        """Later, since a dialog must not open while the drop is still going on."""
        paths = [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
        if len(code := [path for path in paths if is_class([path]) or path.suffix.lower() in SUFFIXES]) > 1:
            QTimer.singleShot(0, partial(self.class_opened.emit, code, False))
            return
        QTimer.singleShot(
            0, partial(self.open, paths[0]) if paths else partial(self.use_map, data.text(), pasted=True)
        )

    def paste(self) -> None:
        if (clipboard := QApplication.clipboard()) and (data := clipboard.mimeData()):
            self.receive(data)

    @reporting
    def open(
        self, source: str | Path, trust: bool = False, settings: Iterable[str] = (), is_copy: bool = False
    ) -> None:
        """`source` is a file, or the name of a preset, study or lesson."""
        try:
            self._open(source, trust, settings, is_copy)
        except Untrusted as refusal:
            if not self.ask.trusts(refusal.message.partition(" If you")[0]):
                return
            self._open(source, True, settings, is_copy)
        if Path(source).is_file() and not is_copy:
            self.preferences.remember(Path(source))

    def _open(self, source: str | Path, trust: bool, settings: Iterable[str], is_copy: bool) -> None:
        path, suffix = Path(source), Path(source).suffix.lower()
        is_name = any(str(source) in shipped(kind) for kind in ("presets", "studies", "lessons"))
        if is_class([path]) and not is_name:
            self.class_opened.emit([path], trust)
            return
        if is_archive(path):
            tab = COMPARE if kind_of(path) == "study" else WATCH
        elif suffix == ".toml" or (not suffix and not path.is_file()):
            tab = self._tab_for(source)
        elif is_model_file(path):
            tab = WATCH
        elif (named := file_in(str(source))) and (named[1] or code_kind(path) == "environment"):
            if not trust:
                raise Untrusted(f"{path.name} is Python code, which would run as the environment.")
            tab = WATCH
        elif path.is_file() and _is_drawing(path):
            self.use_map(read_text(path))
            return
        else:
            self._open_part(path, trust)
            return
        if tab == COMPARE:
            self.tabs.compare.open(source, trust)
        elif tab == LESSONS:
            self.tabs.lessons.open(source, trust)
        elif is_archive(path):
            self.tabs.watch.open_run(path, trust, is_copy)
        else:
            self.tabs.watch.start(apply_settings(read_draft(source, trust), settings))
        self.tabs.show_tab(tab)

    @staticmethod
    def _tab_for(source: str | Path) -> int:
        for kind, tab in ("presets", WATCH), ("studies", COMPARE), ("lessons", LESSONS):
            if str(source) in shipped(kind):
                return tab
        from experiments.studies.reading import is_study

        content = read_toml(Path(source)) if Path(source).suffix else {}
        return LESSONS if "page" in content else COMPARE if is_study(content) else WATCH

    def _open_part(self, path: Path, trust: bool) -> None:
        """An agent, a map or a table, for the experiment in the Watch tab."""
        if code_kind(path) == "script":
            if not trust:
                raise Untrusted(
                    f"{path.name} is Python code, which would run as a script for tdlab to watch."
                )
            self.script_opened.emit(path)
        elif path.suffix.lower() == ".py":
            if not trust:
                raise Untrusted(f"{path.name} is Python code, which would run as the agent.")
            self.agent_opened.emit(path)
        elif _looks_like_map(path):
            self.use_map(read_text(path))
        elif path.suffix.lower() in (*TABLE_SUFFIXES, ".txt"):
            self.import_table(path)
        else:
            raise InputError(
                f"tdlab cannot open {path.name}. It opens runs, experiments, "
                "scripts, environments, agents, maps and Q-tables."
            )

    @reporting
    def use_map(self, text: str, pasted: bool = False) -> None:
        """A paste onto a grid changes only its map. A file is a new problem, with that map's defaults."""
        from gui.editors.grid_settings import with_pasted

        (rows, exits), draft = read_drawing(text), self.tabs.watch.form.draft
        env = draft.get("env", {})
        letters = entry_for(env.get("id", "FrozenLake-v1")).kind.letters if env else ""
        cells = set("".join(rows))
        beyond_lakes = GOAL not in cells or bool(cells & set(GRID_LETTERS) - set(LAKE_LETTERS))
        if pasted and env and entry_for(env["id"]).kind.scene == "grid":
            draft = with_pasted(draft, text)
        elif not letters or (beyond_lakes and WALL not in letters) or exits or _has_places(env):
            draft = {"env": {"id": "tdlab/Grid-v0" if beyond_lakes else "FrozenLake-v1"}}
        draft = override(draft, "env.map", f"{text}\n" if exits and not pasted else rows)
        draft = {key: value for key, value in draft.items() if key != "title"}
        check(draft)
        self.recovery.keep_draft(draft, self.recovery.new_copy(Origin.MAP))
        self.tabs.watch_draft(draft, by_hand=True)

    @reporting
    def import_table(self, path: Path | None = None) -> None:
        from gui.window.import_dialog import ImportDialog

        watch = self.tabs.watch
        path = path or self.ask.file_to_open("Open a Q-table", TABLE_FILES)
        if path and watch.spec and watch.runs.current:
            self.tabs.show_tab(WATCH)
            dialog = ImportDialog(path, watch.spec, self.tabs)
            if dialog.exec():
                watch.start(dialog.draft(watch.runs.current.draft), dialog.table())
            dialog.deleteLater()

    @reporting
    def save(self, ask: bool = False) -> None:
        tab = self.tabs.in_view
        run = tab.runs.current if tab else None
        if tab is None and not (self.tabs.shows_results):
            raise InputError("there is nothing to save here yet.")
        known = run.path if run and not ask else None
        path = known or self.ask.file_to_write("Save", self.stem(), {SUFFIX: "Saved runs and studies"})
        if path is None:
            return

        check_name(path)

        def saved(result: Saved) -> None:
            if run:
                run.path, run.stamp = path, result.stamp
            self.announce(f"Saved {path}.", result.kept)
            self.preferences.remember(path)

        if run:
            run.write(run_jobs.save, path, run.stamp if path == run.path else None, then=saved)
        elif tab is None:
            from experiments.studies.results_file import save_results

            write = partial(save_results, self.tabs.compare.page.results)
            self.recovery.writer.write(object(), partial(save_over, path, None, write), saved)

    def announce(self, done: str, kept: Path | None = None) -> None:
        """That a file is written. Where the one before it is kept stays until it has been read."""
        text = f"{done} {backup_note(kept)}".strip()
        buttons = {"Open that": partial(self.open, kept, is_copy=True)} if kept and is_archive(kept) else {}
        self.tabs.strip.say(text, "good", buttons, topic="kept" if kept else "done", passing=not kept)

    @reporting
    def open_kept(self, kept: Kept) -> None:
        runs = self.tabs.watch.runs
        if kept.path in (aside := [run.copy for run in runs.earlier]):
            self.tabs.show_tab(WATCH)
            runs.bring_back(aside.index(kept.path))
            return
        with suppress(OSError):  # it is wanted, so it is the last to make way
            os.utime(kept.path)
        if Origin.of(kept.path) is Origin.MAP and _is_unfinished(env := read_toml(kept.path)["env"]):
            self.map_resumed.emit(env)
        elif Origin.of(kept.path) is Origin.GRAPH and not code_named_in(draft := read_toml(kept.path)):
            self.graph_resumed.emit(draft)
        else:
            self.open(kept.path, is_copy=True)

    def offer_recovery(self) -> None:
        if left := self.recovery.left_by_crash():
            first = next((kept for kept in left if Origin.of(kept.path) is not Origin.SETTINGS), left[0])
            text = f"tdlab did not close properly last time, but it kept your work. {first.name}."
            text += f" File ▸ Open Recent has {len(left) - 1} more." * (len(left) > 1)
            self.tabs.watch.notice.say(
                text, buttons={"Bring it back": partial(self.open_kept, first)}, topic="recovery"
            )
