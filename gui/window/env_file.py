"""A user's environment in the window: loading it anew when it is saved, and getting its packages."""

from functools import partial
from pathlib import Path

from PyQt6.QtCore import QObject, QTimer

from engine import packages
from engine.errors import InputError
from engine.tasks.job import Job
from envs.gym.ids import file_in
from experiments.config.drafts import Draft
from gui.watch.open_runs import OpenRun
from gui.window.file_follower import FileFollower
from gui.window.tabs import Tabs, reporting

POLL_MS = 200


class EnvFile(QObject):
    def __init__(self, tabs: Tabs) -> None:
        super().__init__(tabs)
        self.tabs, self.watch = tabs, tabs.watch
        self._file, self._draft = FileFollower(self), Draft()
        self._noted: list[str] = []
        self._file.saved.connect(self._reload)
        self.watch.form.shown.connect(self._follow)
        self.watch.runs.failed.connect(self._offer_package)
        self.watch.runs.switched.connect(self._show_notes)

    def _follow(self) -> None:
        self._draft = self.watch.form.draft
        named = file_in(str(self._draft.get("env", {}).get("id")))
        self._file.follow(Path(named[0]) if named else None)

    @reporting
    def _reload(self) -> None:
        self._noted = []
        self.watch.start(self._draft)

    def _show_notes(self, run: OpenRun) -> None:
        """Once, and not again at each change of a setting."""
        notes = run.opened.spec.notes if run.opened else []
        if notes != self._noted:
            self._noted = notes
            self.watch.notice.say("\n".join(notes), topic="env") if notes else self.watch.notice.withdraw(
                "env"
            )

    def _offer_package(self, error: InputError) -> None:
        if isinstance(error, packages.MissingPackage):
            install = partial(self._install, error.package, self._draft)
            self.watch.notice.say(str(error), "bad", {f"Install {error.package}": install}, "error")

    def _install(self, package: str, draft: Draft) -> None:
        self.watch.notice.say(f"Installing {package}…", topic="error")
        self._await(Job(lambda _: packages.install([package]), "installer"), draft)

    @reporting
    def _await(self, job: Job[None], draft: Draft) -> None:
        if not job.done:
            QTimer.singleShot(POLL_MS, partial(self._await, job, draft))
            return
        job.result()
        self.watch.start(draft)
