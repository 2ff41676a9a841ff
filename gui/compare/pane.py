"""One side of the side-by-side view: a variant's episode, computed in the background and then shown."""

import threading
from concurrent.futures import Future
from typing import TYPE_CHECKING

from PyQt6.QtWidgets import QFrame

from engine.errors import InputError
from experiments.studies.film import Film, shoot
from experiments.studies.jobs import is_compiled
from experiments.studies.study import Variant
from experiments.studies.workers import LocalWorkers
from experiments.wording import number
from gui.canvas import Canvas
from gui.scenes.registry import scene_for
from gui.scenes.scene import Scene
from gui.scenes.view import DEFAULT_OVERLAYS, View
from gui.theme import theme
from gui.widgets import chooser, column, label

if TYPE_CHECKING:
    import pygame

Request = tuple[Variant, int, int]  # with a seed and an episode


class _Stage(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.film: Film | None = None
        self.position = 0.0  # steps shown, with the share of the one under way

    def draw(self, surface: "pygame.Surface") -> None:
        if self.scene is None or self.film is None:
            surface.fill(theme.palette.panel)
            return
        frame, share = self.film.frame_at(self.position)
        moment, overlays = self.film.moments[frame], DEFAULT_OVERLAYS | {"trail"}
        view = View(moment, "move" if frame else None, share, overlays, theme.palette, scale=self.scale)
        self.scene.draw(surface, view)


class Pane(QFrame):
    def __init__(self, side: str) -> None:
        super().__init__()
        self.setProperty("panel", True)
        self.variant = chooser(f"{side} variant", "Which variant this side shows.")
        self.stage, self.caption = _Stage(), label(wrap=True)
        self.stage.setAccessibleName(f"{side} scene")
        self.setLayout(column(self.variant, (self.stage, 1), self.caption, margin=8))
        self._workers: LocalWorkers | None = None
        self._closers: list[threading.Thread] = []
        self._wanted: Request | None = None
        self._asked: Request | None = None
        self._future: Future[Film] | None = None

    @property
    def film(self) -> Film | None:
        return self.stage.film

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
                self._workers = self._workers or LocalWorkers(1, threading.Event())
                self._future = self._workers.submit(
                    shoot, variant, seed, episode, compiles=is_compiled(variant)
                )
                self.caption.setText(f"Training up to episode {episode:,}…")
        except InputError as error:
            self.stage.film = None
            self.caption.setText(str(error))
        return self._future is None

    def _take(self, film: Film) -> None:
        if self.film is None or self.film.subject != film.subject:
            self.stage.scene = scene_for(film.description)
        self.stage.film = film

    def show_position(self, position: float) -> None:
        self.stage.position = position
        self.stage.update()
        if film := self.film:
            frame, _ = film.frame_at(position)
            step, reward = film.moments[frame].step, number(film.earned[frame])
            parts = [f"Episode {film.episode:,}", f"step {frame:,}", f"reward {reward}"]
            if step and step.terminated:
                parts.append(film.description.ending_remark(step.ending))
            elif step and frame == len(film.moments) - 1:
                parts.append("Timed out." if step.truncated else "It goes on: see the rest in Watch.")
            self.caption.setText(" · ".join(parts))

    def leave(self) -> None:
        """An idle worker ends now. A busy one ends later, since it may be waiting for the compiler."""
        if self._workers and self._future is None:
            self._workers.close()
        elif self._workers:
            self._closers = [closer for closer in self._closers if closer.is_alive()]
            self._closers.append(threading.Thread(target=self._workers.close, name="study", daemon=True))
            self._closers[-1].start()
        self._workers = self._future = self._asked = self._wanted = self.stage.film = None

    def shutdown(self) -> None:
        self.leave()
        for closer in self._closers:
            closer.join()
