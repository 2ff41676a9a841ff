"""Notices when a user's file is saved with another text."""

from contextlib import suppress
from pathlib import Path

from PyQt6.QtCore import QFileSystemWatcher, QObject, QTimer, pyqtSignal

from engine.errors import InputError
from experiments.files.access import read_text

SETTLING_MS = 200  # editors save in several writes


class FileFollower(QObject):
    saved = pyqtSignal()

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self.path: Path | None = None
        self.text: str | None = None
        self._watcher, self._timer = QFileSystemWatcher(self), QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(lambda: self.saved.emit() if self._has_changed() else None)
        for signal in self._watcher.fileChanged, self._watcher.directoryChanged:
            signal.connect(lambda _: self._timer.start(SETTLING_MS))

    def follow(self, path: Path | None) -> None:
        if path != self.path:
            self.path, self.text = path, None
            if watched := [*self._watcher.files(), *self._watcher.directories()]:
                self._watcher.removePaths(watched)
            self._has_changed()

    def _has_changed(self) -> bool:
        before = self.text
        if self.path is not None and self.path.is_file():
            # Many editors replace the file, which ends a watch on it; its folder still tells.
            self._watcher.addPaths([str(self.path), str(self.path.parent)])
            with suppress(InputError):
                self.text = read_text(self.path)
        return self.text != before
