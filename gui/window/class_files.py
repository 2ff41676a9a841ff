"""A class's files in the window: choosing them, the yes to run them, and the dialog that marks them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt6.QtCore import QObject, pyqtSignal

from gui.window.questions import Questions
from gui.window.script_file import PREFERENCE

if TYPE_CHECKING:
    from gui.window.marking_dialog import MarkingDialog


class ClassFiles(QObject):
    watch_wanted = pyqtSignal(object)  # a Path, whose code has had its yes

    def __init__(self, ask: Questions) -> None:
        super().__init__(ask.window)
        self.ask = ask
        self.dialogs: list[
            MarkingDialog
        ] = []  # closed ones too, since a file from a zip may still be watched

    def choose_files(self) -> None:
        if paths := self.ask.files_to_open(
            "Mark these files", "Agents, scripts and zips (*.py *.ipynb *.zip)"
        ):
            self.mark(paths)

    def choose_folder(self) -> None:
        if folder := self.ask.folder_to_open("Mark the files in a folder"):
            self.mark([folder])

    def mark(self, paths: Sequence[Path], trust: bool = False) -> None:
        from gui.window.marking_dialog import MarkingDialog

        which = f"all the Python code in {paths[0].name}" if len(paths) == 1 else f"these {len(paths)} files"
        if trust or self.ask.trusts(f"To mark a class, tdlab would run {which}."):
            dialog = MarkingDialog(paths, self.ask.preferences.get(PREFERENCE, "") or None, self.ask)
            dialog.watch_wanted.connect(self.watch_wanted)
            self.dialogs.append(dialog)
            dialog.show()

    def shutdown(self) -> None:
        for dialog in self.dialogs:
            dialog.shutdown()
