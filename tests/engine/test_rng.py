import numpy as np
import pytest

from engine.jit.compiler import compiled
from engine.rng import Rng, load_generator, seeded_rngs, store_generator

BOUNDS = np.array([2, 3, 13, 1000, 2**30 + 1, 3 * 2**29, 2**31])  # the large ones often draw again


def draw(rng, bounds, out):
    for i in range(len(out)):
        if i % 5 == 0:
            out[i] = rng.random()
        elif i % 5 == 1:
            out[i] = rng.uniform(-0.6, -0.4)
        else:
            out[i] = rng.below(int(bounds[i % len(bounds)]))


@pytest.mark.parametrize("compile_it", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_stream_draws_what_numpy_draws(seed, compile_it):
    generator, rng, drawn = np.random.default_rng(seed), Rng(np.zeros(6, np.uint64)), np.zeros(3000)
    store_generator(generator, rng.words)
    (compiled(draw, rng, BOUNDS, drawn) if compile_it else draw)(rng, BOUNDS, drawn)
    ways = [lambda _: generator.random(), lambda _: generator.uniform(-0.6, -0.4), *[generator.integers] * 3]
    assert drawn.tolist() == [ways[i % 5](BOUNDS[i % len(BOUNDS)]) for i in range(len(drawn))]


def test_numpy_goes_on_from_a_stream_that_holds_half_a_draw():
    rng, generator = seeded_rngs(5).env, np.random.default_rng()
    rng.below(13)
    load_generator(generator, rng.words)
    assert [rng.below(13) for _ in range(20)] == [generator.integers(13) for _ in range(20)]


def test_each_seed_purpose_and_role_has_its_own_stream():
    firsts = [rng.random() for key in [(0,), (1,), (0, 0), (0, 1), (0, 1, 7)] for rng in seeded_rngs(*key)]
    assert len(set(firsts)) == 15
    assert seeded_rngs(0).env.random() == firsts[0]


def test_normal_draws_are_standard_normal():
    rng = seeded_rngs(0).env
    drawn = np.array([rng.normal() for _ in range(20_000)])
    assert drawn.mean() == pytest.approx(0, abs=0.03)
    assert drawn.std() == pytest.approx(1, abs=0.02)
    assert np.mean(np.abs(drawn) > 1.96) == pytest.approx(0.05, abs=0.006)
