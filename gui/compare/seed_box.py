"""Picks one of a study's seeds."""

from PyQt6.QtGui import QValidator
from PyQt6.QtWidgets import QSpinBox

from gui.widgets.basic import named


class SeedBox(QSpinBox):
    """Its value is a place among the seeds, since a seed can be larger than a spin box holds."""

    def __init__(self) -> None:
        super().__init__()
        self._seeds = range(1)
        named(self, "Seed", "Which of the study's runs to watch.")
        self.setKeyboardTracking(False)

    @property
    def seed(self) -> int:
        return self._seeds[self.value()]

    def set_seeds(self, seeds: range, seed: int) -> None:
        self._seeds = seeds
        self.setRange(0, len(seeds) - 1)
        self.setValue(seeds.index(seed) if seed in seeds else 0)
        self.setPrefix("")  # which writes the text anew

    def textFromValue(self, value: int) -> str:
        return str(self._seeds.start + value)

    def valueFromText(self, text: str | None) -> int:
        return int(text or self._seeds.start) - self._seeds.start

    def validate(self, text: str | None, position: int) -> tuple[QValidator.State, str, int]:
        text, state = text or "", QValidator.State
        if text and not text.isdecimal():
            return state.Invalid, text, position
        return state.Acceptable if text and int(text) in self._seeds else state.Intermediate, text, position
