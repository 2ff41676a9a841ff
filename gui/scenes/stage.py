"""A painter that knows what is to be shown, and notes where each state is drawn."""

from collections.abc import Callable

import pygame

from engine.arrays import Floats
from engine.step import Step
from gui.scenes.drawing.lens import Viewport
from gui.scenes.drawing.painter import Memory, Painter, unit_for
from gui.scenes.drawing.palette import mix
from gui.scenes.view import OF_VALUES, View

Finder = Callable[[float, float], int | None]
MOST_MAGNIFIED = 4


class Stage(Painter):
    def __init__(self, surface: pygame.Surface, view: View, memory: Memory, aspect: float = 1.0) -> None:
        super().__init__(surface, view.palette, view.scale, memory, unit_for(surface, view.scale, aspect))
        self.view, self.snapshot = view, view.snapshot
        self.step: Step | None = view.snapshot.step if view.phase and view.show_agent else None
        self.phase = view.phase if self.step else None
        self.progress = min(max(view.progress, 0.0), 1.0)
        self.targets: list[tuple[pygame.Rect, Finder]] = []
        self.colour_of_value: Callable[[float], str] | None = None  # in the first table that is drawn
        self.viewport = Viewport(surface.get_rect(), pygame.FRect(surface.get_rect()), MOST_MAGNIFIED)

    def magnify(self) -> None:
        """Zoom into the whole picture, words and all."""
        self.enlarge(pygame.Rect(self.viewport.place(self.view.lens)))

    def shows(self, overlay: str) -> bool:
        if overlay in OF_VALUES and not self.snapshot.has_values:
            return False
        return overlay in self.view.overlays and (overlay != "optimum" or self.view.solution is not None)

    def clickable(self, rect: pygame.Rect, state: int) -> None:
        self.targets.append((rect, lambda x, y: state))

    @property
    def travelled(self) -> float:
        """The share of the step's way that lies behind the agent, with a soft start and stop."""
        if self.phase == "move":
            return self.progress**2 * (3 - 2 * self.progress)
        return 0.0 if self.phase == "choose" else 1.0

    @property
    def rewarded(self) -> bool:
        """Whether a step is far enough along to show its reward."""
        return self.step is not None and self.travelled > 0.6

    @property
    def flash(self) -> str:
        """The colour of a cell that has just changed. It fades, but stays, and ink is legible on it."""
        faded = 0.25 * self.palette.dark + round(0.3 * self.progress, 2)
        return mix(self.palette.pick("#ff9a2e", self.palette.old), self.palette.panel, faded)

    @property
    def state(self) -> int:
        """The one that the agent is nearest to, or that is being backed up."""
        if self.snapshot.backup:
            return self.snapshot.backup.state
        return self.step.state if self.step and self.travelled < 0.5 else self.snapshot.state

    @property
    def observation(self) -> Floats:
        if self.step is None:
            return self.snapshot.observation
        return self.step.before + (self.step.after - self.step.before) * self.travelled

    @property
    def reached(self) -> slice:
        """The part of the moment's trail and path that the agent has been through."""
        return slice(None if self.travelled == 1 else -1)

    @property
    def ended(self) -> bool:
        """Whether the picture is of a true ending."""
        step = self.snapshot.step
        return step is not None and step.terminated and self.travelled == 1 and self.view.show_agent
