import json
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest

import gui.scenes  # noqa: F401 - prepares pygame's environment

# isort: split
import pygame

from experiments.analysis.evaluation import Evaluator
from experiments.config.reading import check
from experiments.runs.run import Run
from experiments.runs.snapshot import recorder_for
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


class EpisodeReplay(NamedTuple):
    spec: object
    snapshots: list
    evaluator: Evaluator

    def first(self, wanted=lambda step: True):
        return next(snapshot for snapshot in self.snapshots if snapshot.step and wanted(snapshot.step))

    @property
    def solution(self):
        return self.evaluator.solution(0.9)

    def draw(self, snapshot=None, size=(600, 450), overlays="values policy", scene=None, **view):
        pixels, scene = np.zeros((size[1], size[0], 4), np.uint8), scene or scene_for(self.spec)
        shown = frozenset(overlays.split())
        solution = self.solution if "optimum" in shown else None
        view = View(snapshot or self.snapshots[-1], overlays=shown, solution=solution, **view)
        scene.draw(pygame.image.frombuffer(pixels.data, size, "BGRA"), view)
        return Picture(pixels, scene)


@cache
def _film(env, algorithm, trained, steps):
    experiment = check({"env": json.loads(env), "agent": {"algorithm": algorithm}})
    run = Run(experiment, "python")
    recorder = recorder_for(run)
    snapshots = [recorder.take()]
    run.advance(steps=trained)
    for _ in range(steps):
        run.advance(steps=1)
        snapshots.append(recorder.take())
    return EpisodeReplay(run.spec, snapshots, Evaluator(experiment))


@pytest.fixture
def replay():
    """A real run's moments: its start, and then each step after some training."""

    def make(env_id, algorithm="q-learning", trained=300, steps=40, **env):
        return _film(json.dumps({"id": env_id, **env}), algorithm, trained, steps)

    return make
