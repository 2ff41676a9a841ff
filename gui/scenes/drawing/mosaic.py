"""Colours any number of patches in one pass, through an index from pixel to patch."""

from functools import lru_cache

import numpy as np
import pygame

from engine.arrays import Array


def stripes(width: int, height: int, unit: float) -> Array:
    """Whether each pixel lies on a stripe."""
    thickness = max(1, round(1.4 * unit))
    return np.add.outer(np.arange(height), np.arange(width)) % (5 * thickness) < thickness


def spread(count: int, pixels: int) -> Array:
    """For each of so many pixels, which of `count` equal parts its middle is in."""
    return (2 * np.arange(pixels) + 1) * count // (2 * pixels)


class Mosaic:
    def __init__(self, patches: Array, unit: float) -> None:
        """`patches` holds the number of each pixel's patch, by row and column."""
        height, width = patches.shape
        self._index = (2 * patches + stripes(width, height, unit)).astype(np.intp)
        self._pixels = np.zeros(patches.shape, np.uint32)
        self._colours = np.zeros(0, np.uint32)
        self._surface = pygame.image.frombuffer(self._pixels.data, (width, height), "BGRA")
        self._surface.set_alpha(None)

    def coloured(self, colours: Array) -> pygame.Surface:
        """`colours` has two pixels for each patch: its ground and its stripes."""
        if not np.array_equal(colours.ravel(), self._colours):
            self._colours = colours.flatten()
            self._colours.take(self._index, out=self._pixels, mode="clip")
        return self._surface


@lru_cache(maxsize=32)
def swatch(size: tuple[int, int], ground: int, stripe: int, unit: float) -> pygame.Surface:
    """A single patch. It is shared, so copy it to draw on it."""
    pixels = np.where(stripes(*size, unit), np.uint32(stripe), np.uint32(ground))
    return pygame.image.frombytes(pixels.tobytes(), size, "BGRA")
