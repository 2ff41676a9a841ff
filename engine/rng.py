"""Random numbers: numpy's PCG64, draw for draw, with its state in an array.

In an array the state is checkpointed like any other, and compiled code draws without a call into numpy.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.compilable import compilable
from engine.saved_state import Saved

MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645
LOW_32, LOW_53, LOW_64 = 2**32 - 1, 2**53 - 1, 2**64 - 1
# After the state and the increment, two words each: numpy keeps the unused half of a 64-bit draw.
HAS_SPARE, SPARE = 4, 5


def next_bits(words: Array) -> int:
    """Advance the generator and return 64 bits. Compiled code does this in native 128-bit arithmetic."""
    low, high, add_low, add_high, _, _ = words.tolist()
    state = (high << 64 | low) * MULTIPLIER + (add_high << 64 | add_low)
    words[0] = low = state & LOW_64
    words[1] = high = state >> 64 & LOW_64
    mixed, turn = high ^ low, high >> 58
    return int((mixed >> turn | mixed << (64 - turn)) & LOW_64)


@compilable
class Rng(NamedTuple):
    words: Array

    def saved(self) -> Saved:
        return {"words": self.words}

    def random(self) -> float:
        return (next_bits(self.words) >> 11 & LOW_53) * 2.0**-53

    def uniform(self, low: float, high: float) -> float:
        return low + (high - low) * self.random()

    def normal(self) -> float:
        """By Box and Muller's method. No Gymnasium environment depends on matching numpy here."""
        radius = math.sqrt(-2.0 * math.log(1.0 - self.random()))
        return radius * math.cos(2.0 * math.pi * self.random())

    def below(self, bound: int) -> int:
        """What `Generator.integers(bound)` gives, for a bound from 2 to 2³¹."""
        while True:
            if self.words[HAS_SPARE]:
                self.words[HAS_SPARE] = 0
                scaled = int(np.int64(self.words[SPARE]))
            else:
                bits = next_bits(self.words)
                self.words[HAS_SPARE], self.words[SPARE] = 1, bits >> 32 & LOW_32
                scaled = bits & LOW_32
            scaled *= bound
            if scaled & LOW_32 >= bound or scaled & LOW_32 >= 2**32 % bound:
                return scaled >> 32


class Rngs(NamedTuple):
    """The independent streams of one seed."""

    env: Rng
    agent: Rng
    builder: Rng  # makes the environment itself, such as a bandit's arms


@lru_cache(maxsize=1024)  # a study's variants share seeds, and this costs as much as a short run
def _first_words(seed: int, purpose: tuple[int, ...]) -> Array:
    words = np.zeros((3, 6), np.uint64)
    words[:, :4] = np.random.SeedSequence(seed, spawn_key=purpose).generate_state(12, np.uint64).reshape(3, 4)
    words[:, 2] |= 1  # PCG needs an odd increment
    return words


def seeded_rngs(seed: int, *purpose: int) -> Rngs:
    """A run's streams; with a `purpose`, those of one evaluation, which never touch the run's."""
    words = _first_words(seed, purpose).copy()
    return Rngs(Rng(words[0]), Rng(words[1]), Rng(words[2]))


def load_generator(generator: np.random.Generator, words: Array) -> None:
    """Make a numpy Generator go on from where these words stand."""
    low, high, add_low, add_high, has_spare, spare = words.tolist()
    generator.bit_generator.state = {
        "bit_generator": "PCG64",
        "state": {"state": high << 64 | low, "inc": add_high << 64 | add_low},
        "has_uint32": has_spare,
        "uinteger": spare,
    }


def store_generator(generator: np.random.Generator, words: Array) -> None:
    """The reverse of `load_generator`."""
    saved = generator.bit_generator.state
    state, add = saved["state"]["state"], saved["state"]["inc"]
    words[:] = state & LOW_64, state >> 64, add & LOW_64, add >> 64, saved["has_uint32"], saved["uinteger"]
