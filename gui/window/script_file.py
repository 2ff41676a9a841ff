"""A training script in the window: running it, again whenever it is saved, and in which Python."""

from pathlib import Path

from PyQt6.QtCore import QObject
from PyQt6.QtWidgets import QInputDialog

from experiments.scripts.pythons import known_pythons, locate_python
from experiments.scripts.session import Launch
from gui.persistence.preferences import Preferences
from gui.window.file_follower import FileFollower
from gui.window.questions import Questions
from gui.window.tabs import WATCH, Tabs, reporting

OWN, OTHER = "tdlab's own", "Another…"
PREFERENCE = "python"


class ScriptFile(QObject):
    def __init__(self, tabs: Tabs, ask: Questions, preferences: Preferences) -> None:
        super().__init__(tabs)
        self.tabs, self.ask, self.preferences, self.watch = tabs, ask, preferences, tabs.watch
        self._file = FileFollower(self)
        self._file.saved.connect(self._run_again)
        self.watch.runs.switched.connect(lambda run: self._file.follow(run.launch and run.launch.path))
        self.watch.script_panel.python_wanted.connect(self.choose_python)

    def choose(self) -> None:
        if path := self.ask.file_to_open("Run and watch a script", "Scripts and notebooks (*.py *.ipynb)"):
            self.use(path)

    @reporting
    def use(self, path: Path) -> None:
        self.tabs.show_tab(WATCH)
        self._file.follow(path := path.absolute())
        self.watch.start_script(Launch(path, python=self.preferences.get(PREFERENCE, "") or None))

    def _run_again(self) -> None:
        if self._file.path:
            self.use(self._file.path)

    @reporting
    def choose_python(self) -> None:
        chosen = self.preferences.get(PREFERENCE, "") or OWN
        names = list(dict.fromkeys([OWN, chosen, *known_pythons(self._file.path), OTHER]))
        prompt = "Run scripts in the Python that has your packages:"
        name, agreed = QInputDialog.getItem(
            self.ask.window, "Python for scripts", prompt, names, names.index(chosen), False
        )
        if agreed and name == OTHER:
            name = str(self.ask.file_to_open("Choose a Python program", "All files (*)") or "")
        if agreed and name:
            self.preferences.set(PREFERENCE, "" if name == OWN else locate_python(name))
            self._run_again()
