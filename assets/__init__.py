"""Data that ships with tdlab: the icon, fonts, defaults, presets, studies and lessons."""

from pathlib import Path

FOLDER = Path(__file__).parent
