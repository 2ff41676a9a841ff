"""What the window has to ask: which file, and whether to go ahead."""

from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFileDialog, QMessageBox, QWidget

from gui.persistence.preferences import Preferences


class Questions:
    def __init__(self, window: QWidget, preferences: Preferences) -> None:
        self.window, self.preferences = window, preferences

    def _folder(self) -> Path:
        return Path(self.preferences.get("folder", str(Path.home())))

    def file_to_open(self, title: str, kinds: str) -> Path | None:
        name, _ = QFileDialog.getOpenFileName(self.window, title, str(self._folder()), kinds)
        if name:
            self.preferences.set("folder", str(Path(name).parent))
        return Path(name) if name else None

    def files_to_open(self, title: str, kinds: str) -> list[Path]:
        return list(
            map(Path, QFileDialog.getOpenFileNames(self.window, title, str(self._folder()), kinds)[0])
        )

    def folder_to_open(self, title: str) -> Path | None:
        name = QFileDialog.getExistingDirectory(self.window, title, str(self._folder()))
        return Path(name) if name else None

    def file_to_write(self, title: str, stem: str, kinds: dict[str, str]) -> Path | None:
        """`kinds` names each extension. A name typed without one gets the chosen kind's."""
        filters = {f"{label} (*{suffix})": suffix for suffix, label in kinds.items()}
        proposal = self._folder() / f"{stem}{next(iter(kinds))}"
        name, chosen = QFileDialog.getSaveFileName(self.window, title, str(proposal), ";;".join(filters))
        if not name:
            return None
        path = Path(name)
        self.preferences.set("folder", str(path.parent))
        if path.suffix.lower() in kinds:
            return path
        path = path.with_name(path.name + filters.get(chosen, proposal.suffix))
        allowed = not path.exists() or self.confirm("Replace it?", f"{path.name} already exists.", "Replace")
        return path if allowed else None

    def trusts(self, what_would_run: str) -> bool:
        warning = (
            "Such code can do whatever you can on this computer. Run it only if you trust whoever wrote it."
        )
        return self.confirm("Run its code?", f"{what_would_run}\n\n{warning}", "Run the code")

    def confirm(self, title: str, text: str, yes: str) -> bool:
        box = QMessageBox(
            QMessageBox.Icon.Question, title, text, QMessageBox.StandardButton.Cancel, self.window
        )
        box.setTextFormat(Qt.TextFormat.PlainText)
        agreed = box.addButton(yes, QMessageBox.ButtonRole.AcceptRole)
        box.setDefaultButton(QMessageBox.StandardButton.Cancel)
        box.exec()
        box.deleteLater()
        return box.clickedButton() is agreed
