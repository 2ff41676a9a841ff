import numpy as np
import pygame
import pytest

from experiments.runs.snapshot import recorder_for, travel
from gui.scenes.registry import scene_for
from gui.scenes.view import View


def draw(run, snapshot, phase, size=(600, 450)):
    pixels = np.zeros((size[1], size[0], 4), np.uint8)
    scene_for(run.spec).draw(pygame.image.frombuffer(pixels.data, size, "BGRA"), View(snapshot, phase))
    return pixels


@pytest.mark.parametrize("approximator", ["tiles", "aggregation", "fourier"])
@pytest.mark.parametrize("env_id", ["MountainCar-v0", "CartPole-v1", "Taxi-v4", "tdlab/RandomWalk-v0"])
def test_the_features_take_the_updates_colour_once_the_agent_learns(make_run, env_id, approximator):
    run = make_run(env_id, f"agent.approximator={approximator}", engine="python")
    recorder = recorder_for(run)
    assert draw(run, recorder.take(), None)[..., 3].all()
    run.advance(steps=3)
    travel(run, recorder, 2)
    for size in (1, 1), (900, 30), (30, 700):
        assert draw(run, recorder.take(), "learn", size)[..., 3].all()

    def warm_pixels(phase):
        blue, green, red, _ = np.moveaxis(draw(run, recorder.take(), phase)[:, 440:].astype(int), 2, 0)
        return np.count_nonzero((red > green + 20) & (green > blue + 20))

    assert warm_pixels("learn") > warm_pixels("move") + 50
