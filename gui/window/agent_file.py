"""A student's agent in the window: its template, loading it anew when it is saved, and checking it."""

from pathlib import Path

from PyQt6.QtCore import QObject, QUrl
from PyQt6.QtGui import QDesktopServices

import assets
from experiments.checking.check import Checked
from experiments.config.reading import override
from experiments.files.access import replacing
from experiments.files.backups import back_up, backup_note
from gui.watch.form import without
from gui.window.file_follower import FileFollower
from gui.window.questions import Questions
from gui.window.tabs import Tabs, reporting
from playback.player import Player


class AgentFile(QObject):
    def __init__(self, tabs: Tabs, ask: Questions) -> None:
        super().__init__(tabs)
        self.tabs, self.ask, self.watch = tabs, ask, tabs.watch
        self._file = FileFollower(self)
        self._file.saved.connect(self._reload)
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
        draft = self.watch.form.draft
        draft = draft if path.absolute() == self._file.path else without(draft, "agent.options")
        self.tabs.watch_draft(override(draft, "agent.file", str(path.absolute())))

    def _follow(self) -> None:
        name = self.watch.form.draft.get("agent", {}).get("file")
        self._file.follow(Path(name) if name else None)

    @reporting
    def _reload(self) -> None:
        self.watch.start(self.watch.form.draft)

    def check(self, algorithm: str) -> None:
        opened = self.watch.opened
        if self._file.path is None:
            self.offer()
        elif (
            opened
            and opened.source is not None
            and (self._file.text in (None, opened.source) or self.watch.runs.pending)
        ):

            def report(result: Checked) -> None:
                self.watch.notice.say(result.report(), "good" if result.passed else "bad", topic="error")

            self.watch.runs.send(Player.check, algorithm, then=report)
        else:
            self.watch.start(self.watch.form.draft)  # it does not load, and this says why
