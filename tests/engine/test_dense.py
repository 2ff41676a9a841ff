import numpy as np
import pytest

from engine import dense
from engine.dense import FIRST, ONE, aligned_zeros, padded
from engine.jit.compiler import compiled


def update(weights, sizes, units, errors, count, gradient, turned, moments, copy):
    dense.forward(weights, sizes, units, count)
    dense.backward(weights, sizes, units, errors, count, gradient, turned)
    dense.climb(weights, sizes, gradient, moments, 0.01, 1e-8)
    dense.copy_matrix(copy, weights)


def arrays(sizes, count):
    rng, width = np.random.default_rng(0), padded(max(sizes))
    weights = aligned_zeros(sum(sizes[:-1]) + len(sizes) - 1, width)
    weights[:] = rng.normal(size=weights.shape) / 4
    units, errors = aligned_zeros(len(sizes), count, FIRST + width), aligned_zeros(len(sizes), count, width)
    units[:, :, ONE], units[0, :, FIRST:] = 1, rng.normal(size=(count, width))
    errors[-1, :, : sizes[-1]] = rng.normal(size=(count, sizes[-1]))
    others = (
        aligned_zeros(*shape) for shape in (weights.shape, (width, width), (2, *weights.shape), weights.shape)
    )
    return weights, np.array(sizes), units, errors, count, *others


def plain_outputs(weights, sizes, inputs):
    for n, block in enumerate(np.split(weights, np.cumsum(sizes[:-2] + 1))):
        inputs = ((np.maximum(inputs, 0) if n else inputs) @ block[1:] + block[0])[:, : sizes[n + 1]]
    return inputs


@pytest.mark.parametrize("sizes", [(3, 2), (4, 5, 2), (2, 17, 6, 3)])
def test_gradients_equal_finite_differences(sizes):
    weights, sizes, units, errors, count, gradient, turned, *_ = arrays(sizes, 5)
    inputs, pulls = (
        units[0, :, FIRST : FIRST + sizes[0]].astype(float),
        errors[-1, :, : sizes[-1]].astype(float),
    )
    dense.forward(weights, sizes, units, count)
    dense.backward(weights, sizes, units, errors, count, gradient, turned)
    assert units[-1, :, FIRST : FIRST + sizes[-1]] == pytest.approx(
        plain_outputs(weights, sizes, inputs), abs=1e-5
    )
    for cell in np.ndindex(weights.shape):
        nudge = np.zeros(weights.shape)
        nudge[cell] = 1e-6
        rise = plain_outputs(weights + nudge, sizes, inputs) - plain_outputs(weights - nudge, sizes, inputs)
        assert gradient[cell] == pytest.approx((rise * pulls).sum() / 2e-6, abs=1e-4)


@pytest.mark.parametrize(("sizes", "count"), [((3, 2), 1), ((4, 64, 64, 2), 64), ((19, 113, 21, 5), 7)])
def test_the_compiled_twins_give_numpys_bits(sizes, count):
    ours, twins = arrays(sizes, count), arrays(sizes, count)
    for _ in range(3):
        update(*ours)
        compiled(update, *twins)(*twins)
    assert ours[0].any() and np.array_equal(ours[0], ours[-1])
    assert all(np.array_equal(a, b) for a, b in zip(ours, twins, strict=True))
