"""A scene as a picture."""

from dataclasses import replace
from pathlib import Path

import gui.scenes  # noqa: F401 - prepares pygame's environment

# isort: split
import pygame
from PIL import Image, ImageChops

from agents.planning.optimum import Solution
from engine.tasks.progress import ProgressCallback, ignore_progress
from envs.spec import EnvSpec
from experiments.analysis.evaluation import Evaluator
from experiments.files.access import check_export, replacing
from experiments.runs.run import Run
from gui.scenes.registry import scene_for
from gui.scenes.view import View

SIZE = 900, 600  # before the density
DENSITY = 2


def optimum_for(
    run: Run, overlays: frozenset[str], progress: ProgressCallback = ignore_progress
) -> Solution | None:
    gamma = run.gamma
    return (
        Evaluator(run.experiment, flipped=run.trainer.flipped).solution(gamma, progress)
        if "optimum" in overlays
        else None
    )


def new_surface(width: int, height: int) -> pygame.Surface:
    return pygame.Surface((width, height), depth=32)


def scene_image(spec: EnvSpec, view: View) -> Image.Image:
    surface = new_surface(SIZE[0] * DENSITY, SIZE[1] * DENSITY)
    scene_for(spec).draw(surface, replace(view, scale=DENSITY))
    return Image.frombytes("RGB", surface.get_size(), pygame.image.tobytes(surface, "RGB"))


def trimmed(image: Image.Image) -> Image.Image:
    """Without the empty ground around a scene."""
    ground = Image.new("RGB", image.size, image.getpixel((0, 0)))
    return image.crop(ImageChops.difference(image, ground).getbbox())


def export_scene(spec: EnvSpec, view: View, path: Path) -> None:
    check_export(path, "scene")
    with replacing(path) as draft:
        scene_image(spec, view).save(draft, "PNG")
