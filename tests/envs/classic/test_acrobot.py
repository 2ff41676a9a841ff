import gymnasium
import numpy as np

from engine.rng import load_generator, seeded_rngs
from envs.classic.acrobot import Acrobot, joints
from envs.spec import EnvConfig


def test_it_moves_as_gymnasiums_does_to_the_last_bit():
    rng, real = seeded_rngs(0).env, gymnasium.make("Acrobot-v1").unwrapped
    load_generator(real.np_random, rng.words)
    env, endings = Acrobot(EnvConfig("Acrobot-v1")).own_env(rng), 0
    env.reset(), real.reset()
    for _ in range(1500):
        action = 2 * int(env.observation[5] > 0)  # which swings it up, and on to its top speeds
        _, reward, ending = env.step(0, action)
        assert (reward, ending > 0) == real.step(action)[1:3]
        assert [*env.angles, *env.observation[4:]] == real.state.tolist()
        endings += ending > 0
    assert endings > 10


def test_the_lower_links_angle_counts_from_the_upper_link():
    assert np.allclose(joints(np.array([0, 1, 0, 1])), [(1, 0), (1, 1)])
