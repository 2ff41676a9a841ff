"""Colours for numbers. Each ramp runs one way in lightness, so it needs no colour vision."""

from functools import lru_cache

import numpy as np

from engine.arrays import Array
from gui.scenes.drawing.palette import Palette

STEPS = 128  # on each side of a ramp's start
# By day and by night. Ink must stay legible on every stop.
_STOPS = {
    "ice": (("#d6effc", "#96cdf3", "#4596e3"), ("#1d3045", "#1e4f80", "#2474c4")),
    "values": (("#f7f3e2", "#a8dbd0", "#4a9be0"), ("#2a2f33", "#1d5563", "#2474c4")),
    "visits": (("#f2f3f5", "#c2c8d4", "#8791a8"), ("#252a33", "#444c5e", "#68738f")),
    "optimum": (("#f5f8fa", "#f8e9a6", "#e5bb35"), ("#232a33", "#4f4820", "#857012")),
}
_WORSE = "#eda79c", "#7d3a3c"


def pack(colour: str) -> int:
    """As one opaque pixel."""
    return 0xFF000000 | int(colour[1:], 16)


def unpack(pixel: int) -> str:
    return f"#{pixel & 0xFFFFFF:06x}"


def blend(pixels: Array, colour: str, share: Array | float) -> Array:
    channels = np.ascontiguousarray(pixels, np.uint32).view(np.uint8).reshape(-1, 4)
    aim = np.array([pack(colour)], np.uint32).view(np.uint8).astype(float)
    mixed = channels + (aim - channels) * np.reshape(share, (-1, 1))
    return mixed.round().astype(np.uint8).view(np.uint32).reshape(np.shape(pixels))


@lru_cache(maxsize=16)
def ramp(name: str, palette: Palette) -> Array:
    """Pixels for shares from −1 to 1. Below 0 lie actions that are worse than any state."""
    stops = _WORSE[palette.dark], *_STOPS[name][palette.dark]
    channels = np.array([pack(stop) for stop in stops], np.uint32).view(np.uint8).reshape(-1, 4)
    shares = np.linspace(-1, 1, 2 * STEPS + 1)
    table = np.stack([np.interp(shares, [-1, 0, 0.5, 1], channel) for channel in channels.T], axis=1)
    return table.round().astype(np.uint8).view(np.uint32).ravel()


def shade(colours: Array, shares: Array) -> Array:
    places = np.fmin(np.fmax(shares * STEPS + (STEPS + 0.5), 0), 2 * STEPS)
    return colours.take(places.astype(np.intp))
