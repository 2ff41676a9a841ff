"""A scene as a picture."""

from dataclasses import replace
from pathlib import Path

import gui.scenes  # noqa: F401 - prepares pygame's environment

# isort: split
import pygame
from PIL import Image

from agents.planning import Solution
from engine.dials import GAMMA
from engine.tick import Tick, no_tick
from envs.description import Description
from experiments.evaluation import Judge
from experiments.files import check_export, replacing
from experiments.run import Run
from gui.scenes.registry import scene_for
from gui.scenes.view import View

SIZE = 900, 600  # before the density
DENSITY = 2


def optimum_for(run: Run, overlays: frozenset[str], tick: Tick = no_tick) -> Solution | None:
    gamma = float(run.machine.dials.now[GAMMA])
    return Judge(run.experiment).solution(gamma, tick) if "optimum" in overlays else None


def new_surface(width: int, height: int) -> pygame.Surface:
    return pygame.Surface((width, height), depth=32)


def scene_image(description: Description, view: View) -> Image.Image:
    surface = new_surface(SIZE[0] * DENSITY, SIZE[1] * DENSITY)
    scene_for(description).draw(surface, replace(view, scale=DENSITY))
    return Image.frombytes("RGB", surface.get_size(), pygame.image.tobytes(surface, "RGB"))


def export_scene(description: Description, view: View, path: Path) -> None:
    check_export(path, "scene")
    with replacing(path) as draft:
        scene_image(description, view).save(draft, "PNG")
