"""Makes every source of chance that an environment may use follow from one seed."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

# Anything but `self.np_random`, which is tdlab's own generator.
_OTHER_SOURCES = re.compile(
    r"(?<!np_random\.)\brandom(\.\w| import| as )|import.*\brandom\b.* as |default_rng|RandomState"
    r"|seeding\.np_random|\.rvs\(|_space\.sample\("
)
_MAIN_BLOCK = re.compile(r"^if __name__ *==.*\n(?:[ \t].*\n?|\n)*", re.M)
_entropy = random.Random(0)
_seed_random = random.Random.seed


def draws_elsewhere(source: str) -> bool:
    """Seeding it all costs several steps' time in each episode, so it is done only where it can matter."""
    return _OTHER_SOURCES.search(_MAIN_BLOCK.sub("", source)) is not None


def replace_entropy() -> None:
    """A generator that is made or seeded with None gets its seed from us, and not from the system."""

    def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
        _seed_random(generator, _entropy.getrandbits(64) if a is None else a, version)

    random.Random.seed = seed  # type: ignore[method-assign,assignment]
    random.seed = random.random.__self__.seed  # type: ignore[attr-defined]
    np.random.bit_generator.randbits = _entropy.getrandbits  # type: ignore[attr-defined]


def generators_in(env: Any) -> list[Any]:
    """Those that it keeps from one episode to the next, itself or in one of its parts."""
    env.action_space.seed(0)  # or it would make its generator later
    owners = [env, env.action_space, *(part for part in vars(env).values() if hasattr(part, "__dict__"))]
    kinds = random.Random, np.random.Generator, np.random.RandomState
    return [
        part
        for owner in owners
        for name, part in vars(owner).items()
        if isinstance(part, kinds)
        and not isinstance(part, random.SystemRandom)
        and (owner is not env or name != "_np_random")
    ]


def seed_all(seed: int, generators: list[Any]) -> None:
    _entropy.seed(seed)
    random.seed(_entropy.getrandbits(64))
    np.random.seed(_entropy.getrandbits(32))
    for generator in generators:
        if isinstance(generator, np.random.Generator):
            bits: Any = generator.bit_generator
            bits.state = type(bits)(_entropy.getrandbits(64)).state
        else:
            generator.seed(_entropy.getrandbits(32))


@contextmanager
def preserved(generators: list[Any], global_ones: bool) -> Iterator[None]:
    """What is drawn inside, such as a picture's twinkling stars, changes nothing after it."""
    restore: list[tuple[Any, ...]] = []
    sources: list[Any] = [_entropy, random, np.random] if global_ones else []
    for each in sources + generators:
        if isinstance(each, np.random.Generator):
            restore.append((setattr, each.bit_generator, "state", each.bit_generator.state))
        elif hasattr(each, "get_state"):
            restore.append((each.set_state, each.get_state()))
        else:
            restore.append((each.setstate, each.getstate()))
    try:
        yield
    finally:
        for function, *arguments in restore:
            function(*arguments)
