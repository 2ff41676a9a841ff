"""What every scene does."""

from abc import ABC, abstractmethod

import pygame

from envs.description import Description
from gui.scenes.view import View


class Scene(ABC):
    def __init__(self, description: Description) -> None:
        self.description = description

    @abstractmethod
    def draw(self, surface: pygame.Surface, view: View) -> None:
        """Fill the whole surface, at its real pixel size."""

    @abstractmethod
    def state_at(self, x: float, y: float) -> int | None:
        """The state drawn at this pixel of the last picture, if any."""
