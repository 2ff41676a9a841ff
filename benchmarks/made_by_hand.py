"""Notes the maps, bookmarks and studies that the monkey makes, and looks for them after a restart."""

import json
import tomllib
import zipfile
from typing import Any
from unittest import mock

from PyQt6.QtWidgets import QMenu

from experiments.wording import plural
from gui.compare.tab import CompareTab
from gui.editors.dialog import EditorDialog
from gui.window.main_window import MainWindow
from playback.player import Player
from playback.worker import Worker


def _after(owner: type, name: str, note: Any) -> None:
    real = getattr(owner, name)
    mock.patch.object(owner, name, lambda *given: (real(*given), note(*given))[0]).start()


class MadeByHand:
    """It watches what goes in, and knows nothing of how that is kept."""

    def __init__(self) -> None:
        self._envs: dict[object, Any] = {}  # by editor, as it was left
        # Each run's newest, since it may replace an older one, and then the commands that followed it.
        self._bookmarks: dict[Worker, list[str]] = {}
        self._studies: dict[int, Any] = {}  # the newest results of each
        self._found = dict.fromkeys(("restart", "map", "bookmark", "study"), 0)
        _after(EditorDialog, "refresh", self._edited)
        _after(Worker, "send", self._sent)
        _after(
            CompareTab, "_progressed", lambda _, results: self._studies.update({id(results.study): results})
        )

    def _edited(self, editor: EditorDialog) -> None:
        self._envs.pop(editor.history, None)
        if editor.history.now != editor.history.first:
            self._envs[editor.history] = json.loads(json.dumps(editor.env()))

    def _sent(self, worker: Worker, method: Any, *arguments: Any) -> None:
        if method is Player.bookmark:
            self._bookmarks[worker] = [arguments[0]]
        elif method in (Player.remove_bookmark, Player.delete_branch):
            self._bookmarks.pop(worker, None)
        elif worker in self._bookmarks:
            self._bookmarks[worker].append(method.__name__)

    def find_in(self, window: MainWindow) -> None:
        """All that was made since the last restart must be under Open Recent."""
        recent, listed = window.menus.recent, window.recovery.listed()
        recent.aboutToShow.emit()
        entries = [entry.text() for menu in (recent, *recent.findChildren(QMenu)) for entry in menu.actions()]
        envs, names, durations = [], set(), set()
        for kept in listed:
            assert any(kept.name.replace("&", "&&") in entry for entry in entries), f"{kept} is not offered"
            if kept.path.suffix == ".toml":
                envs.append(tomllib.loads(kept.path.read_text("utf-8")).get("env"))
                continue
            with zipfile.ZipFile(kept.path) as archive:
                manifest = json.loads(archive.read("manifest.json"))
            names |= {
                name for branch in manifest.get("branches", ()) for name in branch["bookmarks"].values()
            }
            durations.add(manifest.get("seconds"))  # which tells one study from another
        studies = [results for results in self._studies.values() if results.finished]
        lost = [env for env in self._envs.values() if env not in envs]
        lost += [story for story in self._bookmarks.values() if story[0] not in names]
        lost += [results.study.title for results in studies if results.seconds not in durations]
        assert not lost, f"lost: {lost}"
        for kind, count in zip(
            self._found, (1, len(self._envs), len(self._bookmarks), len(studies)), strict=True
        ):
            self._found[kind] += count
        self._envs, self._bookmarks, self._studies = {}, {}, {}

    def summary(self) -> str:
        restarts, maps, bookmarks, studies = self._found.values()
        found = f"{plural(maps, 'map')}, {plural(bookmarks, 'bookmark')} and the results of {studies} studies"
        return f"{plural(restarts, 'restart')}: found {found} again"
