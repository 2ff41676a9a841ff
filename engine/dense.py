"""The arithmetic of a network of dense layers with ReLU between them: forward, backward, and Adam's step.

All weights lie in one float32 matrix, layer under layer: a row of biases, then a row for each input.
`units[n]` has a row for each member of a batch: a 1 for the biases at ONE, then layer n's units.

The last six functions have twins in `engine/jit/dense_kernels.py`, which compiled code calls in their place.
Both round after every operation and add in the order written, so the bits depend on neither the engine nor
the processor. That is why no product here is numpy's `@`.
"""

import numpy as np

from engine.arrays import Array, Ints
from engine.compilable import compilable_function

LANES = 16  # numbers that the twins handle at once, so a layer is padded with zeros to a multiple of it
ONE, FIRST = LANES - 1, LANES
DECAY, SQUARE_DECAY = 0.9, 0.999  # Adam's β₁ and β₂
# A dead unit's moments would decay into subnormal numbers, which are many times slower.
LEAST_MEAN, LEAST_SQUARE = 1e-20, 1e-30


@compilable_function
def padded(size: int) -> int:
    return (size + LANES - 1) // LANES * LANES


def aligned_zeros(*shape: int) -> Array:
    """Starting on a cache line, which the twins read a good deal faster."""
    count = int(np.prod(shape))
    memory = np.zeros(count + LANES, np.float32)
    skip = -memory.ctypes.data // 4 % LANES
    return memory[skip : skip + count].reshape(shape)


def forward(weights: Array, sizes: Ints, units: Array, count: int) -> None:
    """Fill in every layer from the inputs in the first `count` rows of `units[0]`."""
    top = 0
    for n in range(len(sizes) - 1):
        inputs, width = sizes[n], padded(sizes[n + 1])
        outputs = units[n + 1, :count, FIRST : FIRST + width]
        multiply(
            outputs, units[n, :count, ONE : FIRST + inputs], weights[top : top + inputs + 1, :width], False
        )
        if n + 2 < len(sizes):
            keep_where_positive(outputs, outputs)
        top += inputs + 1


def backward(
    weights: Array, sizes: Ints, units: Array, errors: Array, count: int, gradient: Array, turned: Array
) -> None:
    """Add to `gradient` that of the sum of the outputs, each times its entry in the last layer's `errors`."""
    bottom = len(weights)
    for n in range(len(sizes) - 2, -1, -1):
        inputs, outputs = sizes[n], sizes[n + 1]
        top, width = bottom - inputs - 1, padded(outputs)
        below = units[n, :count, ONE : FIRST + inputs]
        multiply(gradient[top:bottom, :width], below.T, errors[n + 1, :count, :width], True)
        if n:
            width = padded(inputs)
            transpose(turned[:outputs, :inputs], weights[top + 1 : bottom, :outputs])
            passed = errors[n, :count, :width]
            multiply(passed, errors[n + 1, :count, :outputs], turned[:outputs, :width], False)
            keep_where_positive(passed, units[n, :count, FIRST : FIRST + width])
        bottom = top


def climb(weights: Array, sizes: Ints, gradient: Array, moments: Array, rate: float, floor: float) -> None:
    """Adam's step up the gradient, which it clears. `rate` and `floor` are α and ε, corrected for bias."""
    top = 0
    for n in range(len(sizes) - 1):
        bottom, width = top + sizes[n] + 1, padded(sizes[n + 1])
        adam(
            weights[top:bottom, :width],
            gradient[top:bottom, :width],
            moments[0, top:bottom, :width],
            moments[1, top:bottom, :width],
            np.float32(rate),
            np.float32(floor),
        )
        top = bottom


def multiply(out: Array, left: Array, right: Array, add: bool) -> None:
    """out = left @ right, or with `add`, out += left @ right."""
    if not add:
        out[:] = 0
    for k in range(len(right)):
        out += left[:, k, None] * right[k]


def keep_where_positive(values: Array, tests: Array) -> None:
    """ReLU if both are the same, and its derivative if `values` are errors."""
    values[:] = np.where(tests > 0, values, 0)


def transpose(out: Array, matrix: Array) -> None:
    out[:] = matrix.T


def copy_matrix(out: Array, matrix: Array) -> None:
    out[:] = matrix


def prefetch(array: Array, row: int) -> None:
    """Say that a row will soon be read. Compiled code then has it fetched from memory, without waiting."""


def adam(
    weights: Array, gradient: Array, mean: Array, square: Array, rate: np.float32, floor: np.float32
) -> None:
    mean[:] = DECAY * mean + (1 - DECAY) * gradient
    square[:] = SQUARE_DECAY * square + (1 - SQUARE_DECAY) * gradient * gradient
    weights += rate * mean / (np.sqrt(square) + floor)
    mean[np.abs(mean) < LEAST_MEAN] = square[square < LEAST_SQUARE] = gradient[:] = 0
