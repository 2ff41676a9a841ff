"""The dialog in which a map is painted."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PyQt6.QtGui import QGuiApplication, QKeySequence
from PyQt6.QtWidgets import (
    QCheckBox,
    QFileDialog,
    QFormLayout,
    QGridLayout,
    QHBoxLayout,
    QMessageBox,
    QVBoxLayout,
    QWidget,
)

import assets
from engine import limits
from engine.errors import InputError
from envs.grids.maps import CLIFF, FLOOR, GOAL, GRID_LETTERS, HOLE, WALL, check_map
from envs.grids.painted import GridOptions
from experiments.config.drafts import Draft
from experiments.files.backups import backup_note
from gui.editors import grid_files, grid_score
from gui.editors.brushes import MOST_REWARD, Brushes
from gui.editors.dialog import EditorDialog
from gui.editors.grid_canvas import GridCanvas
from gui.editors.grid_plan import LAKE_SLIP, PAY_OPTIONS, Cell, GridPlan
from gui.editors.grid_score import BestScore
from gui.editors.grid_settings import tuned_for, with_env
from gui.editors.number_box import NumberBox
from gui.editors.scorer import Scorer
from gui.widgets.basic import button, holding, label, named, restyle, scrolling
from gui.widgets.theme import theme

HINT = (
    "Drag to paint; the right button rubs out. Or use the arrows, and Space or a letter: S F H G W C E. "
    "The wheel or Z zooms, and Ctrl with a drag pans."
)
MAP_FILES, EXPERIMENT_FILES = "Map (*.txt)", "Experiment, with slip, wind and rewards (*.toml)"
HOLE_SHARE, WALL_SHARE = 0.15, 0.3


class GridEditor(EditorDialog):
    def __init__(self, env: dict[str, Any], parent: QWidget | None = None) -> None:
        super().__init__("Edit the map", env, GridPlan.from_env(env), parent)
        self._rng, self._folder = np.random.default_rng(), Path.home()
        self._shown: GridPlan | None = None
        self.scorer = Scorer(self)
        self.scorer.scored.connect(self._show_score)
        self.canvas = named(GridCanvas(self.plan), "Map", "Paint here with the mouse or the keys.")
        self.place, self.kind, self.remark = label(), label(tone="muted"), label(HINT, "muted", wrap=True)
        self._tuned = tuned_for(env)
        self.retuning = named(
            QCheckBox("Retune training for this map"),
            "Retune training",
            "Episodes, α, γ, ε and the initial value, as a new experiment on this map would have them.",
        )
        room = self.retuning.sizePolicy()
        room.setRetainSizeWhenHidden(True)  # or the map would jump under the brush
        self.retuning.setSizePolicy(room)
        self.canvas.stroked.connect(self._stroke)
        self.canvas.moved.connect(self._show_place)
        form = QFormLayout()
        form.setContentsMargins(0, 0, 6, 0)
        form.setVerticalSpacing(2)
        form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)
        self.brushes = Brushes(form)
        self._add_map_controls(form)
        self._add_rule_controls(form)
        self.side = scrolling(holding(form))
        body, picture, facts = QHBoxLayout(), QVBoxLayout(), QHBoxLayout()
        facts.addWidget(self.place, 1)
        facts.addWidget(self.kind)
        picture.addWidget(self.canvas, 1)
        picture.addLayout(facts)
        picture.addWidget(self.remark)
        picture.addWidget(self.retuning)
        body.addWidget(self.side)
        body.addLayout(picture, 1)
        self.arrange(body, 980, 690)
        self._dress()
        theme.changed.connect(self._dress)
        self.canvas.setFocus()

    @property
    def plan(self) -> GridPlan:
        return self.history.now

    @property
    def retune(self) -> bool:
        """Whether the user wants more than the map to change."""
        return self.retuning.isChecked() and self.retuning.isEnabled()

    def applied_to(self, draft: Draft) -> Draft:
        """The experiment on the new map. An unfinished map has no defaults to hold the settings against."""
        if "env" not in draft or not self.ok.isEnabled():
            return draft | {"env": self.env()}
        return with_env(draft, self.env(), self.retune)

    def _dress(self) -> None:
        inside = self.side.widget()
        assert inside is not None
        self.side.setFixedWidth(max(theme.pixels(250), inside.minimumSizeHint().width()) + 16)
        self.kind.setVisible(theme.zoom < 1.5)

    def _add_map_controls(self, form: QFormLayout) -> None:
        form.addRow(label("Map", "heading"))
        self.sides = [
            NumberBox(name, f"How many {name.lower()} of cells the map has.", 1, limits.MAP_SIDE)
            for name in ("Rows", "Columns")
        ]
        for box in self.sides:
            box.valueChanged.connect(self._resize_map)
            form.addRow(box.accessibleName(), box)
        keys, grid = QKeySequence.StandardKey, QGridLayout()
        grid.setSpacing(4)
        always = "at random, always leaving a way to the goal."
        for i, widget in enumerate(
            (
                button("Random holes", f"Scatter holes {always}", partial(self._scatter, HOLE, HOLE_SHARE)),
                button("Random walls", f"Scatter walls {always}", partial(self._scatter, WALL, WALL_SHARE)),
                button("Clear", "Leave only a start and a goal.", lambda: self.change(self.plan.cleared())),
                button(
                    "Examples…",
                    "Open one of the maps that come with tdlab.",
                    partial(self._open, assets.FOLDER / "maps"),
                ),
                button("Open…", "Open a map, or the map of an experiment.", self._open, keys.Open),
                button("Save…", "Save this map to a file.", self._save, keys.Save),
                button("Copy", "Copy the map as letters.", self._copy, keys.Copy),
                button(
                    "Paste",
                    "Paste a map: lines of letters, spreadsheet cells or a Python list.",
                    self._paste,
                    keys.Paste,
                ),
            )
        ):
            grid.addWidget(widget, *divmod(i, 2))
        form.addRow(grid)

    def _add_rule_controls(self, form: QFormLayout) -> None:
        form.addRow(label("Rules", "heading"))
        slipping = "The chance of sliding sideways, which is 66.7% on Gymnasium's ice."
        self.slip = NumberBox("Slip chance", slipping, 0, 100, 1, " %")
        self.slip.setSingleStep(5)
        self.slip.valueChanged.connect(self._set_slip)
        self.limit = NumberBox(
            "Step limit", "An episode is stopped after this many steps.", 1, limits.EPISODE_STEPS
        )
        self.limit.setSingleStep(50)
        self.limit.valueChanged.connect(
            lambda steps: self.change(replace(self.plan, max_steps=int(steps)), "limit")
        )
        self.pay = {}
        for letter in FLOOR, GOAL, HOLE, CLIFF:
            field = GridOptions.model_fields[PAY_OPTIONS[letter]]
            self.pay[letter] = NumberBox(
                str(field.title), str(field.description), -MOST_REWARD, MOST_REWARD, 3
            )
            self.pay[letter].valueChanged.connect(partial(self._set_pay, letter))
        for box in self.slip, self.limit, *self.pay.values():
            form.addRow(box.accessibleName(), box)

    def refresh(self) -> None:
        super().refresh()
        plan = self.plan
        if plan is self._shown:
            return
        self._shown = plan
        self.canvas.show_plan(plan)
        boxes = *self.sides, self.slip, self.limit, *self.pay.values()
        values = *plan.shape, 100 * plan.slip, plan.max_steps, *(plan.pay[letter] for letter in self.pay)
        for box, value in zip(boxes, values, strict=True):
            box.show_value(value)
        self.kind.setText(self.env()["id"])
        self._remark(HINT)
        try:
            check_map(plan.rows, GRID_LETTERS)
        except InputError as error:
            self.scorer.stop()
            self.ok.setEnabled(False)
            self.tell(error.message[0].upper() + error.message[1:], bad=True)
        else:
            self.ok.setEnabled(True)
            self.tell("Best possible score: working it out…")
            self.retuning.setEnabled(tuned_for(self.env()) != self._tuned)
            self.retuning.setVisible(self.retuning.isEnabled())
            self.scorer.ask(partial(grid_score.score, plan))

    def done(self, result: int) -> None:
        self.scorer.stop()
        super().done(result)

    def _show_score(self, score: BestScore) -> None:
        self.tell(score.text, score.bad)

    def _show_place(self) -> None:
        self.place.setText(self.canvas.describe())

    def _remark(self, text: str, bad: bool = False) -> None:
        self.remark.setText(text)
        restyle(self.remark, "tone", "bad" if bad else "muted")

    def _stroke(self, cells: list[Cell], tool: str, gesture: int) -> None:
        self.change(self.brushes.stroke(self.plan, cells, tool, gesture), gesture)

    def _resize_map(self) -> None:
        self.change(self.plan.resized(*(int(box.value()) for box in self.sides)), "size")

    def _scatter(self, letter: str, share: float) -> None:
        self.change(self.plan.scattered(letter, share, self._rng))

    def _set_slip(self, percent: float) -> None:
        slip = LAKE_SLIP if math.isclose(percent, 100 * LAKE_SLIP, abs_tol=0.05) else round(percent / 100, 3)
        self.change(replace(self.plan, slip=slip), "slip")

    def _set_pay(self, letter: str, reward: float) -> None:
        self.change(replace(self.plan, pay={**self.plan.pay, letter: reward}), letter)

    def _attempt(self, failure: str, act: Callable[[], None]) -> None:
        try:
            act()
        except InputError as error:
            self._remark(f"{failure}: {error.message if error.key == 'env.map' else error}"[:300], bad=True)

    def _copy(self) -> None:
        if clipboard := QGuiApplication.clipboard():
            clipboard.setText(grid_files.as_text(self.plan))
            self._remark("Copied the map's letters.")

    def _paste(self) -> None:
        if clipboard := QGuiApplication.clipboard():
            self._attempt(
                "Nothing was pasted", lambda: self.change(grid_files.pasted(self.plan, clipboard.text()))
            )

    def _open(self, folder: Path | None = None) -> None:
        kinds = "Maps and experiments (*.txt *.csv *.toml);;All files (*)"
        if name := QFileDialog.getOpenFileName(self, "Open a map", str(folder or self._folder), kinds)[0]:
            self._folder = self._folder if folder else Path(name).parent
            self._attempt("Nothing was opened", lambda: self.change(grid_files.opened(self.plan, Path(name))))

    def _save(self) -> None:
        needs_more = self.plan.has_extras or self.plan.slip > 0
        kinds = (EXPERIMENT_FILES, MAP_FILES) if needs_more else (MAP_FILES, EXPERIMENT_FILES)
        offered = self._folder / ("map.toml" if needs_more else "map.txt")
        name, kind = QFileDialog.getSaveFileName(self, "Save the map", str(offered), ";;".join(kinds))
        if not name:
            return
        path = Path(name)
        if not path.suffix:  # then the file dialog has asked about another name than the one written
            path = path.with_suffix(".txt" if kind == MAP_FILES else ".toml")
            if path.exists() and not self._may_replace(path):
                return
        self._folder = path.parent

        def write() -> None:
            kept = grid_files.save(self.plan, path)
            lost = needs_more and not grid_files.is_experiment(path)
            advice = " It holds only the letters: save as .toml to keep slip, wind and rewards." * lost
            self._remark(f"Saved {path.name}.{advice} {backup_note(kept)}".strip(), bad=lost)

        self._attempt("Nothing was saved", write)

    def _may_replace(self, path: Path) -> bool:
        yes, no = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No
        question = f"A {path.suffix} file of that name exists. Replace it?"
        return QMessageBox.question(self, "Save the map", question, yes | no, no) == yes
