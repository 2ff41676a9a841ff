"""What the window remembers between starts."""

from pathlib import Path
from typing import Any

from PyQt6.QtCore import QSettings

from experiments.files.home import home

RECENT_FILES = 8


class Preferences:
    def __init__(self) -> None:
        self._settings = QSettings(str(home() / "preferences.ini"), QSettings.Format.IniFormat)

    def get(self, key: str, default: Any) -> Any:
        try:
            return self._settings.value(key, default, type(default))
        except TypeError:  # the file was edited into something else
            return default

    def set(self, key: str, value: Any) -> None:
        self._settings.setValue(key, value)
        self._settings.sync()

    @property
    def recent(self) -> list[Path]:
        return [
            Path(name) for name in self.get("recent", []) if isinstance(name, str) and Path(name).is_file()
        ]

    def remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent])
        self.set("recent", [str(each) for each in paths][:RECENT_FILES])
