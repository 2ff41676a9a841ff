import sys

import gymnasium
import numpy as np
import pytest

from engine.packages import MissingPackage
from envs.gym.making import make_stepper
from experiments.config.reading import load
from experiments.runs.run import Run


def test_without_box2d_the_preset_says_how_to_get_it(monkeypatch):
    for name in [name for name in sys.modules if name.startswith("gymnasium.envs.box2d")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "Box2D", None)
    with pytest.raises(MissingPackage, match="`tdlab install box2d`"):
        Run(load("lunar-lander-dqn", ["env.max_steps=7"]), "python")


def test_drawing_the_lander_leaves_its_flight_as_plain_gymnasiums():
    pytest.importorskip("Box2D")
    stepper, plain = make_stepper("LunarLander-v3", {})[0], gymnasium.make("LunarLander-v3")
    plain.np_random = np.random.Generator(np.random.PCG64(0))
    stepper.reset(), plain.reset()
    for action in 2, 1, 2, 3, 2:
        assert stepper.picture().shape == (400, 600, 3)
        assert stepper.step(action)[1] == plain.step(action)[1]
    assert not stepper.env.particles


def test_a_network_scales_its_inputs_by_where_they_are_and_not_by_distant_bounds():
    pytest.importorskip("Box2D")
    run = Run(load("lunar-lander-dqn"), "python")
    network, seen = run.trainer.rule.q.function, []
    for _ in range(200):
        run.advance(steps=1)
        seen.append((run.trainer.env.observation - network.middle) / network.reach)
    spans = np.ptp(seen, axis=0)[:4]  # of x, y and the speeds, which are declared as ±2.5 and ±10
    assert np.all((spans > 0.5) & (spans < 10))
    assert set(network.observations.centres[:, 6:].flat) == {0, 1}  # a leg is up or down
