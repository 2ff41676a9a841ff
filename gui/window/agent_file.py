"""A student's agent in the window: its template, loading it anew when it is saved, and checking it."""

from contextlib import suppress
from pathlib import Path

from PyQt6.QtCore import QFileSystemWatcher, QObject, QTimer, QUrl
from PyQt6.QtGui import QDesktopServices

import assets
from engine.errors import InputError
from experiments.checking.check import Checked
from experiments.config.reading import override
from experiments.files.access import read_text, replacing
from experiments.files.backups import back_up, backup_note
from gui.window.questions import Questions
from gui.window.tabs import Tabs, reporting
from playback.player import Player

SETTLING_MS = 200  # editors save in several writes


class AgentFile(QObject):
    def __init__(self, tabs: Tabs, ask: Questions) -> None:
        super().__init__(tabs)
        self.tabs, self.ask, self.watch = tabs, ask, tabs.watch
        self._path: Path | None = None
        self._text: str | None = None
        self._watcher, self._timer = QFileSystemWatcher(self), QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._reload)
        for signal in self._watcher.fileChanged, self._watcher.directoryChanged:
            signal.connect(lambda _: self._timer.start(SETTLING_MS))
        self.watch.form.shown.connect(self._follow)
        self.watch.form.agent_wanted.connect(self.offer)

    def offer(self) -> None:
        text = (
            "Your own agent is one Python file with a function learn(q, step). It is loaded again "
            "whenever you save it."
        )
        self.watch.notice.say(
            text, buttons={"Start from a template…": self.create, "Open a file…": self.choose}, topic="error"
        )

    def choose(self) -> None:
        if path := self.ask.file_to_open("Run an agent's code", "Agents (*.py)"):
            self.use(path)

    @reporting
    def create(self) -> None:
        if path := self.ask.file_to_write("New agent", "my_agent", {".py": "Agents"}):
            kept = back_up(path)
            with replacing(path) as draft:
                draft.write_bytes((assets.FOLDER / "my_agent.py.txt").read_bytes())
            self.use(path)
            # The folder, because opening a .py file runs it on some systems.
            show = {"Show its folder": lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(str(path.parent)))}
            self.watch.notice.say(
                f"Edit {path} in any editor. Each save starts a new run. {backup_note(kept)}".strip(),
                buttons=show,
                topic="agent",
            )

    @reporting
    def use(self, path: Path) -> None:
        self.tabs.watch_draft(override(self.watch.form.draft, "agent.file", str(path.absolute())))

    def _follow(self) -> None:
        name = self.watch.form.draft.get("agent", {}).get("file")
        if (path := Path(name) if name else None) != self._path:
            self._path, self._text = path, None
            if watched := [*self._watcher.files(), *self._watcher.directories()]:
                self._watcher.removePaths(watched)
            self._changed()

    def _changed(self) -> bool:
        before = self._text
        if self._path is not None and self._path.is_file():
            # Many editors replace the file, which ends a watch on it; its folder still tells.
            self._watcher.addPaths([str(self._path), str(self._path.parent)])
            with suppress(InputError):
                self._text = read_text(self._path)
        return self._text != before

    @reporting
    def _reload(self) -> None:
        if self._changed():
            self.watch.start(self.watch.form.draft)

    def check(self, algorithm: str) -> None:
        opened = self.watch.opened
        if self._path is None:
            self.offer()
        elif (
            opened
            and opened.source is not None
            and (self._text in (None, opened.source) or self.watch.runs.pending)
        ):

            def report(result: Checked) -> None:
                self.watch.notice.say(
                    result.report(algorithm), "good" if result.passed else "bad", topic="error"
                )

            self.watch.runs.send(Player.check, algorithm, then=report)
        else:
            self.watch.start(self.watch.form.draft)  # it does not load, and this says why
