"""Array types."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
# Masking with this changes no index. It shows the compiler that none is negative, which saves tests.
INDEX = 2**32 - 1


def constant[A: Array](array: A) -> A:
    """Mark an array as never changing, which keeps it out of checkpoints."""
    array.flags.writeable = False
    return array


def within(values: Array, low: float | Array, high: float | Array) -> bool:
    return bool(np.all((values >= low) & (values <= high)))
