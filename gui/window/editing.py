"""Opens the editor of the map, the graph or the bins, and starts a run on what comes back."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.arrays import Floats
from experiments.config.defaults import with_defaults
from experiments.config.drafts import Draft
from experiments.config.reading import check
from experiments.storage.kept_work import Origin
from gui.persistence.recovery import Recovery
from gui.window import run_jobs
from gui.window.tabs import Tabs, reporting
from playback.player import Player

if TYPE_CHECKING:
    from gui.editors.dialog import EditorDialog


class Editing:
    def __init__(self, tabs: Tabs, recovery: Recovery) -> None:
        self.tabs, self.recovery, self.watch = tabs, recovery, tabs.watch
        self.watch.form.editor_wanted.connect(self.edit)

    @property
    def possible(self) -> bool:
        spec = self.watch.spec
        return spec is not None and (spec.scene == "grid" or spec.takes_model or bool(spec.bins))

    def _env(self) -> dict[str, Any]:
        assert self.watch.opened is not None
        return self.watch.opened.experiment.env.model_dump(exclude_none=True)

    @reporting
    def edit(self) -> None:
        if not self.possible or self.watch.spec is None:
            return
        if self.watch.spec.binned:
            self.watch.runs.send(Player.apply, "Looking back", run_jobs.observations, then=self._edit_bins)
        elif self.watch.spec.takes_model:
            draft = self.watch.form.draft
            self.watch.runs.send(Player.pause)
            self._edit_graph(self._env(), check(draft).agent.gamma, draft)
        else:
            from gui.editors.grid_editor import GridEditor

            self.watch.runs.send(Player.pause)
            self._open(GridEditor(self._env(), self.tabs), Origin.MAP, self.watch.form.draft)

    def _edit_graph(self, env: dict[str, Any], gamma: float, base: Draft) -> None:
        from gui.editors.graph_editor import GraphEditor

        self._open(GraphEditor(env, gamma, self.tabs), Origin.GRAPH, base)

    def resume_graph(self, draft: Draft) -> None:
        """With a kept one, which may be unfinished."""
        self._edit_graph(draft["env"], with_defaults(draft)["agent"]["gamma"], draft)

    def _edit_bins(self, seen: Floats) -> None:
        from gui.editors.bins_editor import BinsEditor

        self._open(BinsEditor(self._env(), np.asarray(seen), self.tabs), Origin.BINS, self.watch.form.draft)

    def resume(self, env: dict[str, Any]) -> None:
        """With a map that was left before it could be played."""
        from gui.editors.grid_editor import GridEditor
        from gui.editors.grid_files import unfinished

        playable, plan = unfinished(env)
        editor = GridEditor(playable, self.tabs)
        editor.change(plan)
        self._open(editor, Origin.MAP, {})

    def _open(self, editor: EditorDialog, origin: Origin, base: Draft) -> None:
        """What is in the editor is kept as it changes, whether or not it is then used."""
        untitled = {key: value for key, value in base.items() if key != "title"}
        copy = self.recovery.new_copy(origin)
        editor.changed.connect(lambda: self._keep(editor, untitled, copy))
        editor.accepted.connect(lambda: self._use(editor.applied_to(untitled)))
        editor.finished.connect(editor.deleteLater)
        editor.open()

    def _keep(self, editor: EditorDialog, base: Draft, copy: Path) -> None:
        if editor.history.now != editor.history.first:
            self.recovery.keep_draft(editor.applied_to(base), copy)

    @reporting
    def _use(self, draft: Draft) -> None:
        new, old = check(draft), self.watch.opened.experiment if self.watch.opened else None
        if old is None or new.env != old.env or (new.env.model and new.agent.gamma != old.agent.gamma):
            self.tabs.watch_draft(draft, by_hand=True)
