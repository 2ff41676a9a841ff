"""Opens the editor of the map or of the bins, and starts a run on what comes back."""

from typing import TYPE_CHECKING, Any

import numpy as np

from engine.arrays import Floats
from experiments.reading import check
from gui.documents import reporting
from gui.playback import jobs
from gui.playback.player import Player

if TYPE_CHECKING:
    from gui.window import Window


class Editing:
    def __init__(self, window: "Window") -> None:
        self.window, self.watch = window, window.watch
        self.watch.form.editor_wanted.connect(self.edit)

    @property
    def possible(self) -> bool:
        description = self.watch.description
        return description is not None and (description.scene == "grid" or bool(description.bins))

    def _env(self) -> dict[str, Any]:
        assert self.watch.opened is not None
        return self.watch.opened.experiment.env.model_dump(exclude_none=True)

    def edit(self) -> None:
        if not self.possible or self.watch.description is None:
            return
        if self.watch.description.binned:
            self.watch.desk.send(Player.apply, "Looking back", jobs.observations, then=self._edit_bins)
        else:
            from gui.editors.grid_editor import GridEditor

            self.watch.desk.send(Player.pause)
            self._open(GridEditor(self._env(), self.window))

    def _edit_bins(self, seen: Floats) -> None:
        from gui.editors.bins_editor import BinsEditor

        self._open(BinsEditor(self._env(), np.asarray(seen), self.window))

    def _open(self, editor: Any) -> None:
        editor.accepted.connect(lambda: self._use(editor.env()))
        editor.finished.connect(editor.deleteLater)
        editor.open()

    @reporting
    def _use(self, env: dict[str, Any]) -> None:
        draft = {key: value for key, value in self.watch.form.draft.items() if key != "title"} | {"env": env}
        if self.watch.opened and check(draft).env != self.watch.opened.experiment.env:
            self.window.watch_draft(draft)
