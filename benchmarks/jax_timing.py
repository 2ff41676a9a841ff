"""Times a peer that is written in JAX. It runs in the peer's own environment."""

import time
from collections.abc import Callable
from typing import Any

REPEATS = 3  # the best counts


def best_seconds(train: Callable[[Any], Any], runs: int) -> float:
    """Of the processor, for so many runs at once and without compiling. `train` takes a run's key."""
    import jax

    keys = jax.random.split(jax.random.key(0), runs)
    compiled = jax.jit(jax.vmap(train) if runs > 1 else lambda keys: train(keys[0])).lower(keys).compile()
    seconds = []
    for _ in range(REPEATS):
        began = time.process_time()
        jax.block_until_ready(compiled(keys))
        seconds.append(time.process_time() - began)
    return min(seconds)
