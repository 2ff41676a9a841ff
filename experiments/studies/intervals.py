"""Means over seeds with their 95% intervals, in memory that does not grow with the seeds."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats

LEVEL = 0.05  # the probability that a 95% interval misses
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(32)
_Z = 1.959963984540054
_FEW = np.array([np.nan, 12.706205, 4.302653, 3.182446, 2.776445])  # where the series is not yet exact
_SERIES = (
    (79 * _Z**9 + 776 * _Z**7 + 1482 * _Z**5 - 1920 * _Z**3 - 945 * _Z) / 92160,
    (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
    (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
    (_Z**3 + _Z) / 4,
    _Z,
)


def students_t(freedom: Array) -> Floats:
    """The 97.5% point of Student's distribution, by Cornish and Fisher's series."""
    few = _FEW[np.clip(freedom, 0, len(_FEW) - 1).astype(np.int64)]
    return np.where(freedom < len(_FEW), few, np.polyval(_SERIES, 1 / np.maximum(freedom, 1)))


@lru_cache(maxsize=4096)
def critical_t(freedom: int, level: float) -> float:
    """The size that Student's t exceeds with probability `level`. Too slow for each point of a curve."""
    # With t = √freedom · tan(angle), the density is a power of the angle's cosine.
    widest = min(math.pi / 2, 12 / math.sqrt(freedom))

    def tail(angle: float) -> float:
        angles = angle + (widest - angle) * (_NODES + 1) / 2
        return (widest - angle) * float(_WEIGHTS @ np.cos(angles) ** (freedom - 1))

    low, high, wanted = 0.0, widest, level * tail(0.0)
    for _ in range(45):
        middle = (low + high) / 2
        low, high = (middle, high) if tail(middle) > wanted else (low, middle)
    return math.sqrt(freedom) * math.tan(low)


class Estimate(NamedTuple):
    mean: float  # NaN without a seed
    margin: float  # half the 95% interval; NaN with fewer than two seeds

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if np.isnan(self.margin) else (self.mean - self.margin, self.mean + self.margin)


class Moments(NamedTuple):
    """For each point of a curve. A seed that has no value at a point does not count there."""

    seeds: Floats
    centre: Floats
    scatter: Floats  # the sum of squared distances from the centre

    @property
    def mean(self) -> Floats:
        return np.where(self.seeds > 0, self.centre, np.nan)

    @property
    def margin(self) -> Floats:
        pairs = np.maximum(self.seeds * (self.seeds - 1), 1)
        return students_t(self.seeds - 1) * np.sqrt(self.scatter / pairs)

    def joined(self, later: Moments) -> Moments:
        """Rounding depends on the order, so seeds are always joined in theirs."""
        with np.errstate(all="ignore"):
            seeds, gap = self.seeds + later.seeds, later.centre - self.centre
            share = later.seeds / np.maximum(seeds, 1)
            scatter = self.scatter + later.scatter + gap * gap * self.seeds * share
            return Moments(seeds, self.centre + gap * share, scatter)


def moments_of(rows: Floats) -> Moments:
    """From a row for each seed, with NaN where it has no value."""
    known = ~np.isnan(rows)
    where: Array | bool = True if known.all() else known  # a mask makes sums several times slower
    seeds = known.sum(axis=0, dtype=np.float64)
    with np.errstate(all="ignore"):
        centre = rows.sum(axis=0, where=where) / np.maximum(seeds, 1)
        return Moments(seeds, centre, np.square(rows - centre).sum(axis=0, where=where))


def estimate(values: Floats) -> Estimate:
    moments = moments_of(values[:, None])
    return Estimate(float(moments.mean[0]), float(moments.margin[0]))
