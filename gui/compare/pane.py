"""One side of the side-by-side view: a variant's episode, computed in the background and then shown."""

from concurrent.futures import Future
from typing import TYPE_CHECKING

from PyQt6.QtWidgets import QFrame

from engine.errors import InputError
from experiments.studies.episode_replay import EpisodeReplay, replay_episode
from experiments.studies.plans import is_compiled
from experiments.studies.study import Variant
from experiments.studies.workers import LocalWorkers
from experiments.wording import number
from gui.scenes.registry import scene_for
from gui.scenes.scene import Scene
from gui.scenes.view import DEFAULT_OVERLAYS, View
from gui.widgets.basic import chooser, column, label, row
from gui.widgets.canvas import Canvas
from gui.widgets.theme import theme

if TYPE_CHECKING:
    import pygame

Request = tuple[Variant, int, int]  # with a seed and an episode


class _Stage(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.replay: EpisodeReplay | None = None
        self.position = 0.0  # steps shown, with the share of the one under way

    def draw(self, surface: pygame.Surface) -> None:
        if self.scene is None or self.replay is None:
            surface.fill(theme.palette.panel)
            return
        frame, share = self.replay.frame_at(self.position)
        snapshot, overlays = self.replay.snapshots[frame], DEFAULT_OVERLAYS | {"trail"}
        view = View(snapshot, "move" if frame else None, share, overlays, theme.palette, scale=self.scale)
        self.scene.draw(surface, view)


class Pane(QFrame):
    def __init__(self, side: str) -> None:
        super().__init__()
        self.setProperty("panel", True)
        self.variant = chooser(f"{side} variant", "Which variant this side shows.")
        self.stage, self.caption = _Stage(), label(wrap=True)
        self.stage.setAccessibleName(f"{side} scene")
        self.setLayout(
            column(row((self.variant, 2), (self.caption, 3), spacing=12), (self.stage, 1), margin=8)
        )
        self._workers: LocalWorkers | None = None
        self._wanted: Request | None = None
        self._asked: Request | None = None
        self._future: Future[EpisodeReplay] | None = None

    @property
    def replay(self) -> EpisodeReplay | None:
        return self.stage.replay

    def want(self, variant: Variant, seed: int, episode: int) -> None:
        self._wanted = variant, seed, episode

    def is_ready(self) -> bool:
        """Call it often: it also takes in a finished episode, and asks for the newest one wanted."""
        if self._future is not None and not self._future.done():
            return False
        try:
            if future := self._future:
                self._future = None
                self._take(future.result())
            if self._wanted is not None and self._wanted != self._asked:
                self._asked = variant, seed, episode = self._wanted
                self._workers = self._workers or LocalWorkers(1)
                self._future = self._workers.submit(
                    replay_episode, variant, seed, episode, compiles=is_compiled(variant)
                )
                self.caption.setText(f"Training up to episode {episode:,}…")
        except InputError as error:
            self.stage.replay = None
            self.caption.setText(str(error))
        return self._future is None

    def _take(self, replay: EpisodeReplay) -> None:
        if self.replay is None or self.replay.subject != replay.subject:
            self.stage.scene = scene_for(replay.spec)
        self.stage.replay = replay

    def show_position(self, position: float) -> None:
        self.stage.position = position
        self.stage.update()
        if replay := self.replay:
            frame, _ = replay.frame_at(position)
            step, reward = replay.snapshots[frame].step, number(replay.earned[frame])
            parts = [f"Episode {replay.episode:,}", f"step {frame:,}", f"reward {reward}"]
            if step and step.terminated:
                parts.append(replay.spec.ending_remark(step.ending))
            elif step and frame == len(replay.snapshots) - 1:
                parts.append("Timed out." if step.truncated else "It goes on: see the rest in Watch.")
            self.caption.setText(" · ".join(parts))

    def leave(self) -> None:
        if self._workers:
            self._workers.close()
        self._workers = self._future = self._asked = self._wanted = self.stage.replay = None
