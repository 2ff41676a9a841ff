"""The form's row for one varied setting: which, and its values."""

from typing import Any, get_args

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QLineEdit, QMenu, QPushButton, QWidget

from agents.registry import ALGORITHMS
from engine.settings import fields_of
from envs.registry import ENVIRONMENTS
from experiments.config.drafts import Draft
from experiments.config.settings import ExplorationSettings
from experiments.studies.notation import parse_values, spell
from experiments.studies.variable_settings import VariableSetting, variable_settings
from gui.widgets.basic import chooser, column, named, offer, row

SUGGESTED = {
    "agent.algorithm": "q-learning, sarsa",
    "agent.alpha": "0.03, 0.1, 0.3, 0.6",
    "agent.gamma": "0.8, 0.9, 0.99, 1",
    "agent.initial_value": "0, 0.5, 1",
    "agent.n": "1, 2, 4, 8",
    "agent.lambda": "0, 0.5, 0.9",
    "agent.planning_steps": "0, 5, 50",
    "agent.bonus": "0, 0.001, 0.01",
    "exploration.strategy": "epsilon-greedy, softmax, ucb",
    "exploration.epsilon": "0.01, 0.1, 0.3, 0.6",
    "exploration.temperature": "0.01, 0.1, 1",
    "exploration.confidence": "0.5, 1, 2",
    "env.max_steps": "50, 100, 200",
}
_WORDS = {
    "env.id": {name: entry.title for name, entry in ENVIRONMENTS.items()},
    "agent.algorithm": {name: algorithm.title for name, algorithm in ALGORITHMS.items()},
    "exploration.strategy": {
        name: name for name in get_args(fields_of(ExplorationSettings)["strategy"].annotation)
    },
}


class SweepRow(QWidget):
    changed = pyqtSignal()

    def __init__(self, name: str, nothing: str) -> None:
        super().__init__()
        self._nothing = nothing
        self._fields: dict[str, VariableSetting] = {}
        self.setting = chooser(name, "A setting to try at several values.")
        self.values = named(QLineEdit(), f"{name}: values", "The values to try, with commas between them.")
        self.values.setPlaceholderText("values, with commas between")
        self.pick = named(QPushButton("Pick"), f"{name}: pick values", "Tick the values to try.")
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._list_words)
        self.pick.setMenu(self.menu)
        self.setLayout(column(self.setting, row((self.values, 1), self.pick, spacing=2), spacing=4))
        self.setting.currentIndexChanged.connect(self._suggest)
        self.values.textChanged.connect(self.changed)

    @property
    def key(self) -> str:
        """Empty if this row varies nothing."""
        return self.setting.currentData() or ""

    def offer_for(self, base: Draft, key: str) -> None:
        """`key` is chosen, and listed even if only a file would think of it."""
        self._fields = variable_settings(base)
        titles = {"": self._nothing} | {name: field.title for name, field in self._fields.items()}
        offer(self.setting, [(titles.get(name, name), name) for name in {**titles, key: ""}], key)
        self.values.setVisible(bool(key))
        self.pick.setVisible(key in _WORDS)

    def load(self, base: Draft, key: str, values: list[Any]) -> None:
        self.offer_for(base, key)
        self.values.setText(", ".join(map(spell, values)))
        self.values.setCursorPosition(0)

    def _suggest(self) -> None:
        field = self._fields.get(self.key)
        plain = "" if not field or field.value is None else spell(field.value)
        self.values.setText(SUGGESTED.get(self.key, "true, false" if plain in ("true", "false") else plain))
        self.values.setVisible(bool(self.key))
        self.pick.setVisible(self.key in _WORDS)
        self.changed.emit()

    def _typed_words(self) -> list[str]:
        return [word for word in map(str.strip, self.values.text().split(",")) if word in _WORDS[self.key]]

    def _list_words(self) -> None:
        self.menu.clear()
        for word, title in _WORDS[self.key].items():
            if action := self.menu.addAction(title):
                action.setCheckable(True)
                action.setChecked(word in self._typed_words())
                action.toggled.connect(lambda on, word=word: self._tick(word, on))

    def _tick(self, word: str, on: bool) -> None:
        self.values.setText(
            ", ".join([other for other in self._typed_words() if other != word] + [word] * on)
        )

    def parsed(self) -> list[Any]:
        return parse_values(self.values.text())
