import json
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest

import gui.scenes  # noqa: F401 - prepares pygame's environment

# isort: split
import pygame

from experiments.evaluation import Judge
from experiments.moment import camera_for
from experiments.reading import check
from experiments.run import Run
from gui.scenes.registry import scene_for
from gui.scenes.view import View


class Picture(NamedTuple):
    pixels: np.ndarray  # by row, column and BGRA
    scene: object

    def where(self, colour):
        """Whether each pixel has this colour."""
        wanted = np.frombuffer(bytes.fromhex(colour[1:]), np.uint8)[::-1]
        return (np.abs(self.pixels[..., :3].astype(np.int16) - wanted) <= 6).all(axis=2)

    def states_with(self, colour):
        """The states under the pixels of this colour, the commonest first."""
        states = [self.scene.state_at(x, y) for y, x in np.argwhere(self.where(colour)).tolist()]
        return sorted(set(states), key=states.count, reverse=True)

    def differs(self, other):
        return (self.pixels != other.pixels).any(axis=2)


class Film(NamedTuple):
    description: object
    moments: list
    judge: Judge

    def first(self, wanted=lambda step: True):
        return next(moment for moment in self.moments if moment.step and wanted(moment.step))

    @property
    def solution(self):
        return self.judge.solution(0.9)

    def draw(self, moment=None, size=(600, 450), overlays="values policy", scene=None, **view):
        pixels, scene = np.zeros((size[1], size[0], 4), np.uint8), scene or scene_for(self.description)
        shown = frozenset(overlays.split())
        solution = self.solution if "optimum" in shown else None
        view = View(moment or self.moments[-1], overlays=shown, solution=solution, **view)
        scene.draw(pygame.image.frombuffer(pixels.data, size, "BGRA"), view)
        return Picture(pixels, scene)


@cache
def _film(env, algorithm, trained, steps):
    experiment = check({"env": json.loads(env), "agent": {"algorithm": algorithm}})
    run = Run(experiment, "python")
    camera = camera_for(run)
    moments = [camera.take()]
    run.advance(steps=trained)
    for _ in range(steps):
        run.advance(steps=1)
        moments.append(camera.take())
    return Film(run.description, moments, Judge(experiment))


@pytest.fixture
def film():
    """A real run's moments: its start, and then each step after some training."""

    def make(env_id, algorithm="q-learning", trained=300, steps=40, **env):
        return _film(json.dumps({"id": env_id, **env}), algorithm, trained, steps)

    return make
