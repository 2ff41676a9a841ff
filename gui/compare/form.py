"""The settings of a study: what to vary, how often to run it, and what to measure."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from engine import limits
from engine.errors import InputError
from engine.settings import fields_of
from experiments.config.defaults import with_defaults
from experiments.config.drafts import Draft
from experiments.config.reading import parse_value
from experiments.config.settings import Experiment
from experiments.studies.measures import MEASURES
from experiments.studies.notation import spell
from experiments.studies.study import StudySettings, base_of, own_sweeps, settings_of, sweeps
from gui.compare.sweep_row import SweepRow
from gui.compare.variant_row import VariantRow
from gui.widgets.basic import button, column, counter, label, named, restyle, row

EXAMPLE = {"agent.algorithm": "sarsa"}


class StudyForm(QWidget):
    changed = pyqtSignal()
    submitted = pyqtSignal()  # by Enter in a field

    def __init__(self) -> None:
        super().__init__()
        self.base: Draft = {}
        self._settings, self._own_episodes = StudySettings(), 0
        self.sweeps: list[SweepRow] = []
        self.variants: list[VariantRow] = []
        self._sweep_rows, self._variant_rows = column(), column(spacing=8)
        self.add = button(
            "Add a variant", "Add a named variant, which can change any settings.", self._add_example
        )
        self.seeds = counter("Seeds", fields_of(StudySettings)["seeds"].description, 1, limits.STUDY_RUNS)
        self.episodes = counter("Episodes", fields_of(Experiment)["episodes"].description, 1, limits.EPISODES)
        self.reach = named(
            QLineEdit(), "Reward to reach", "Rank by the episodes until the mean reward is this high."
        )
        self.reach.setPlaceholderText("optional")
        self.reach.textChanged.connect(self.changed)
        self.reach.returnPressed.connect(self.submitted)
        self.measures = {
            name: named(QCheckBox(measure.short), measure.title, measure.help)
            for name, measure in MEASURES.items()
        }
        ticks = QGridLayout()
        ticks.setSpacing(2)
        for place, box in enumerate(self.measures.values()):
            ticks.addWidget(box, *divmod(place, 2))
            box.toggled.connect(self.changed)
        self.seeds.valueChanged.connect(self.changed)
        self._unit, self._length_heading = "episodes", label("Episodes", "heading")
        counts = (
            column(label("Seeds", "heading"), self.seeds, spacing=4),
            column(self._length_heading, self.episodes, spacing=4),
        )
        self.setLayout(
            column(
                column(label("Vary", "heading"), self._sweep_rows, self._variant_rows, self.add, spacing=5),
                row(*counts),
                column(label("Curves", "heading"), ticks, spacing=4),
                row(label("Reward to reach", "heading"), (self.reach, 1)),
                None,
                spacing=10,
            )
        )

    @property
    def env_id(self) -> str:
        env = self.base.get("env")
        return str(env.get("id")) if isinstance(env, dict) else ""

    def set_base(self, base: Draft) -> None:
        """Change the experiment beneath the variants, and keep the rest of the form."""
        self.base = base
        for sweep in self.sweeps:
            sweep.offer_for(base, sweep.key)
        with suppress(InputError):  # which Run will report
            whole = with_defaults(base)
            self._unit = "steps" if "steps" in whole else "episodes"
            episodes, declared = whole[self._unit], fields_of(Experiment)[self._unit]
            self._length_heading.setText(declared.title)
            named(self.episodes, declared.title, declared.description)
            if type(episodes) is int and episodes != self._own_episodes:
                self._own_episodes = episodes
                self.episodes.setValue(max(1, min(episodes, limits.EPISODES)))
        self.changed.emit()

    def load(self, draft: Draft) -> None:
        self._settings, self._own_episodes = settings_of(draft), 0
        varied = list(sweeps(self._settings.vary))
        for old in (*self.sweeps, *self.variants):
            old.hide()
            old.deleteLater()
        self.sweeps, self.variants = [], []
        self.set_base(base_of(draft))
        for place, (key, values) in enumerate(varied + [("", [])] * (2 - len(varied))):
            sweep = SweepRow(
                *(("Second setting", "and a second setting…") if place else ("Setting", "a setting…"))
            )
            self.sweeps.append(sweep)
            self._sweep_rows.addWidget(sweep)
            sweep.load(self.base, key, values)
            sweep.changed.connect(self._rows_changed)
            sweep.values.returnPressed.connect(self.submitted)
        for variant in self._settings.variant:
            self._add(variant)
        self.seeds.setValue(min(self._settings.seeds, limits.STUDY_RUNS))
        self.reach.setText("" if self._settings.reach is None else spell(self._settings.reach))
        for name, box in self.measures.items():
            box.setChecked(name in self._settings.measures)
        self._rows_changed()

    def _add(self, variant: Draft) -> None:
        added = VariantRow(variant)
        self.variants.append(added)
        self._variant_rows.addWidget(added)
        added.show()  # now, so that it can take the focus
        added.changed.connect(self.changed)
        added.changes.returnPressed.connect(self.submitted)
        added.removed.connect(lambda: self._remove(added))

    def _add_example(self) -> None:
        if not self.variants:  # one variant alone would have nothing to be compared with
            self._add({"name": "Unchanged"})
        self._add({"exploration.epsilon": 0.1} if EXAMPLE.keys() & {s.key for s in self.sweeps} else EXAMPLE)
        self._rows_changed()
        self.variants[-1].changes.setFocus()
        self.variants[-1].changes.selectAll()

    def _remove(self, variant: VariantRow) -> None:
        self.variants.remove(variant)
        self.add.setFocus()
        variant.hide()
        variant.deleteLater()
        self.changed.emit()

    def _rows_changed(self) -> None:
        for earlier, sweep in pairwise(self.sweeps):
            sweep.setVisible(bool(earlier.key or sweep.key))
        self.changed.emit()

    def controls(self) -> Iterator[QWidget]:
        """In the order that the Tab key should visit them."""
        for sweep in self.sweeps:
            yield from (sweep.setting, sweep.values, sweep.pick)
        for variant in self.variants:
            yield from (variant.name, variant.changes, variant.remove)
        yield from (self.add, self.seeds, self.episodes, *self.measures.values(), self.reach)

    def draft(self) -> Draft:
        varied = [sweep for sweep in self.sweeps if sweep.key]
        if len({sweep.key for sweep in varied}) < len(varied):
            raise InputError("this setting is varied twice. Give all its values in one row.", varied[-1].key)
        ticked = [name for name in (*self._settings.measures, *MEASURES) if self.measures[name].isChecked()]
        if not ticked:
            raise InputError("Tick at least one curve.")
        for box in self.seeds, self.episodes:
            box.interpretText()
        episodes = {} if self.episodes.value() == self._own_episodes else {self._unit: self.episodes.value()}
        return {
            **self.base,
            **self._settings.model_dump(
                exclude_none=True, exclude={"reach", *({"against"} - self._settings.model_fields_set)}
            ),
            **episodes,
            **({"reach": parse_value(self.reach.text())} if self.reach.text().strip() else {}),
            "seeds": self.seeds.value(),
            "measures": list(dict.fromkeys(ticked)),
            "vary": {sweep.key: sweep.parsed() for sweep in varied},
            "variant": [variant.parsed() for variant in self.variants],
        }

    def count_variants(self) -> int:
        """0 while some values cannot be read."""
        try:
            own = own_sweeps({"variant": [variant.parsed() for variant in self.variants]})
            written = sum(len(axis.labels) if axis else 1 for _, axis in own)
            return math.prod(len(s.parsed()) for s in self.sweeps if s.key) * max(1, written)
        except InputError:
            return 0

    def mark_wrong(self, error: InputError | None) -> None:
        """Mark the fields that set what the error names."""
        key = error.key.removeprefix("vary.") if error else ""
        fields: list[tuple[QLineEdit, bool]] = [
            (s.values, bool(s.key) and key.startswith(s.key)) for s in self.sweeps
        ]
        fields.append((self.reach, key == "reach"))
        for variant in self.variants:
            blamed = f"“{variant.name.text().strip()}" in str(error)
            fields.append((variant.changes, bool(key) and key in variant.changes.text() and blamed))
        for field, wrong in fields:
            if wrong != bool(field.property("wrong")):
                restyle(field, "wrong", wrong)
