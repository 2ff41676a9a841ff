"""Text as surfaces, put together from cached letters.

Pillow shapes the letters, because pygame's fonts die whenever a Gymnasium environment is closed.
"""

import math
from functools import lru_cache

import pygame
from PIL import Image, ImageDraw, ImageFont

import assets

LINE_HEIGHT, BASELINE = 1.3, 1.01  # in sizes; digits then sit in the middle of a line


@lru_cache(maxsize=64)
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    path = assets.FOLDER / "fonts" / f"DejaVuSans{'-Bold' if bold else ''}.ttf"
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=2048)
def _letter(letter: str, size: int, colour: str, bold: bool) -> tuple[pygame.Surface, float]:
    font = _font(size, bold)
    advance = font.getlength(letter)
    mask = Image.new("L", (math.ceil(advance) + 2, round(size * LINE_HEIGHT)))
    ImageDraw.Draw(mask).text((1, round(size * BASELINE)), letter, 255, font, anchor="ls")
    image = Image.new("RGBA", mask.size, colour)
    image.putalpha(mask)
    return pygame.image.frombytes(image.tobytes("raw", "BGRA"), image.size, "BGRA"), advance


@lru_cache(maxsize=4096)
def render(text: str, size: int, colour: str, bold: bool = False) -> pygame.Surface:
    placed, x = [], 0.0
    for character in text:
        letter, advance = _letter(character, size, colour, bold)
        placed.append((letter, (round(x), 0)))
        x += advance
    line = pygame.Surface((math.ceil(x) + 2, round(size * LINE_HEIGHT)), pygame.SRCALPHA)
    line.fblits(placed, pygame.BLEND_RGBA_MAX)
    return line


def fitted(text: str, size: float, colour: str, bold: bool, width: float) -> pygame.Surface:
    """No wider than `width`: a little smaller if that is enough, else cut short."""
    pixels = max(4, round(size))
    line = render(text, pixels, colour, bold)
    least = max(4, round(size * 0.75))
    while line.width > width and pixels > least:
        pixels = max(least, min(pixels - 1, int(pixels * width / line.width)))
        line = render(text, pixels, colour, bold)
    while line.width > width and len(text) > 1:
        text = text[: max(1, min(len(text) - 1, int(len(text) * width / line.width)))]
        line = render(f"{text}…", pixels, colour, bold)
    return line
