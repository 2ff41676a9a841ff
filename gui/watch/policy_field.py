"""The form's choice of the policy whose values are predicted."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo
from PyQt6.QtWidgets import QFileDialog

from experiments.config.reading import names_file
from gui.watch.fields import ChoiceField

USUAL = {"random": "Random policy", "optimal": "Optimal policy"}
GIVEN, FROM_FILE = "as given", "from a file"


class PolicyField(ChoiceField):
    def __init__(self, key: str, info: FieldInfo) -> None:
        super().__init__(key, info, {})
        self._shown: Any = "random"
        self.named: Mapping[str, str] = {}  # the environment's own

    def value(self) -> Any:
        chosen = self.choice.currentData()
        if chosen == FROM_FILE:
            title = "A policy: rows of arrows, probabilities, or a Q-table"
            return QFileDialog.getOpenFileName(self, title)[0] or self._shown
        return self._shown if chosen == GIVEN else chosen

    def show_value(self, value: Any) -> None:
        self._shown, items = value, {**USUAL, **self.named}
        if isinstance(value, list) or value not in items:
            items[GIVEN] = Path(value).name if names_file(value) else "Your own policy"
            value = GIVEN
        self.choice.clear()
        for key, title in (items | {FROM_FILE: "A policy from a file…"}).items():
            self.choice.addItem(title, key)
        self.choice.pick(value)
