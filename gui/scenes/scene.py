"""What every scene does."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

import numpy as np
import pygame

from envs.spec import EnvSpec
from experiments.runs.snapshot import Snapshot
from gui.scenes.drawing.lens import Lens, Viewport
from gui.scenes.drawing.painter import USUAL_PANEL, Memory
from gui.scenes.overlays.backup_diagram import draw_backup, split_area
from gui.scenes.overlays.features import make_room_for_features
from gui.scenes.stage import Finder, Stage
from gui.scenes.view import OVERLAYS, View

WIDEST_PLAN = 1.9


class Scene(ABC):
    """A scene keeps its layers between frames, so each thread or panel that draws needs its own."""

    overlays: ClassVar[frozenset[str]] = frozenset(OVERLAYS)  # those that it can show
    axes: tuple[int, int] | None = None  # the variables along which it lays out the table, unless told
    axis_choices: Mapping[int, str] = {}  # those that `View.axes` may name instead, with their labels
    is_wide = False  # whether it needs the whole width, so that a backup diagram goes below it
    aspect = USUAL_PANEL[0] / USUAL_PANEL[1]  # the width over the height that it fills best
    zooms_itself = False  # or else zoom magnifies the whole picture

    def __init__(self, spec: EnvSpec) -> None:
        self.spec, self.legal = spec, spec.legal
        self._memory: Memory = {}
        self._targets: list[tuple[pygame.Rect, Finder]] = []
        self.viewport: Viewport | None = None  # of the last picture

    def draw(self, surface: pygame.Surface, view: View) -> None:
        """Fill the whole surface, which has 32 bits a pixel, at its real size."""
        surface.fill(view.palette.panel)
        stage = Stage(surface, view, self._memory, self.aspect_with(view.snapshot))
        if not self.zooms_itself:
            stage.magnify()
        with np.errstate(all="ignore"):  # values that diverge are to be seen, not warned of
            make_room_for_features(stage, self.spec.variables, self.feature_axes(view))
            if view.snapshot.has_backups:
                stage.area, beside = split_area(stage, self.is_wide)
            self.paint(stage)
            if view.snapshot.has_backups:
                draw_backup(stage, beside, view.snapshot.backup)
        self._targets, self.viewport = stage.targets, stage.viewport

    def aspect_with(self, snapshot: Snapshot) -> float:
        """Together with a backup diagram, if there is one."""
        if not snapshot.has_backups:
            return self.aspect
        return max(self.aspect / 2, Scene.aspect) if self.is_wide else min(self.aspect * 2, WIDEST_PLAN)

    def feature_axes(self, view: View) -> tuple[int, ...]:
        """The variables across and up, along which a linear function's features are drawn."""
        count = len(self.spec.variables)
        chosen = view.axes if view.axes and set(view.axes) <= self.axis_choices.keys() else self.axes
        if chosen and max(chosen) < count:
            return chosen
        last = tuple(range(count))[-2:]
        return last if self.spec.binned else last[::-1]  # a map's column comes last

    @abstractmethod
    def paint(self, stage: Stage) -> None:
        """Draw on the cleared stage."""

    def cell_of(self, state: int, lens: Lens) -> pygame.FRect | None:
        """Where a state lies through this lens, in a scene that zooms itself."""
        return None

    def state_at(self, x: float, y: float) -> int | None:
        """The state drawn at this pixel of the last picture, if any."""
        return next((find(x, y) for rect, find in self._targets if rect.collidepoint(x, y)), None)
