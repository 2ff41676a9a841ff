"""Which scene draws which kind of environment."""

from collections.abc import Callable
from typing import Any

from envs.description import Description
from gui.scenes.frame import FrameScene
from gui.scenes.grid import GridScene
from gui.scenes.scene import Scene

SCENES: dict[str, Callable[[Any], Scene]] = {
    "grid": GridScene,
}


def scene_for(description: Description) -> Scene:
    """A new scene. Give it the description that was drawn for the run's seed."""
    return SCENES.get(description.scene, FrameScene)(description)
