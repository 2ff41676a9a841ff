"""The dialog in which an MDP is drawn as a graph, or typed as a table."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PyQt6.QtCore import QModelIndex, Qt
from PyQt6.QtGui import QKeyEvent, QKeySequence
from PyQt6.QtWidgets import QFileDialog, QLineEdit, QWidget

from engine.errors import InputError
from envs.mdp.csv_text import COLUMNS, write_rows
from experiments.config.drafts import Draft
from experiments.config.model_files import MODEL_SUFFIXES
from experiments.config.reading import override
from experiments.files.access import check_format, replacing
from experiments.files.backups import back_up, backup_note
from experiments.wording import number
from gui.editors.dialog import EditorDialog
from gui.editors.graph_canvas import GraphCanvas, GraphPart
from gui.editors.graph_plan import MOST_ROWS, MOST_STATES, GraphPlan, Place, TransitionRow
from gui.editors.graph_table import PROBABILITY, TransitionTable
from gui.editors.graph_values import GraphValues, exact_values, playable
from gui.editors.number_box import NumberBox
from gui.editors.scorer import Scorer
from gui.exports.data import spreadsheet_name
from gui.widgets.basic import button, column, label, named, restyle, row
from gui.widgets.theme import theme

HINT = (
    "Double-click to add or rename. Drag a state's + to a state for a new action, and an action to a state "
    "for another outcome. A square has no actions, and ends the episode."
)


class GraphEditor(EditorDialog):
    def __init__(self, env: dict[str, Any], gamma: float, parent: QWidget | None = None) -> None:
        super().__init__("Edit the graph", env, GraphPlan.from_env(env, gamma), parent)
        self._folder, self._naming = Path.home(), GraphPart()
        self._solved: object = None
        self.scorer = Scorer(self)
        self.scorer.scored.connect(self._show_values)
        self.canvas = named(GraphCanvas(), "Graph", "Draw here, or type in the table.")
        self.canvas.added.connect(self._add_state)
        self.canvas.dragged.connect(
            lambda state, place, gesture: self.change(self.plan.moved(state, place), gesture)
        )
        self.canvas.linked.connect(self._link)
        self.canvas.picked.connect(self._pick)
        self.canvas.opened.connect(self._open_part)
        self.name = named(QLineEdit(self.canvas), "Name", "Type a name, and press Enter.")
        self.name.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.name.editingFinished.connect(self._rename)
        self.name.hide()
        self.table = named(
            TransitionTable(), "Transitions", "A row for each arrow. Tab goes to the next cell."
        )
        self.table.rows.typed.connect(self._type)
        if selection := self.table.selectionModel():
            selection.currentRowChanged.connect(self._show_row)
        self.gamma = NumberBox(
            "Discount γ", "What a reward is worth for each step that it lies ahead.", 0, 1, 4
        )
        self.gamma.setSingleStep(0.05)
        self.gamma.valueChanged.connect(lambda gamma: self.change(replace(self.plan, gamma=gamma), "gamma"))
        self.remark, keys = label(HINT, "muted", wrap=True), QKeySequence.StandardKey
        self.remove = button("Remove", "Take away the chosen state, action or rows (Delete).", self._remove)
        self.begin = button("Start here", "Begin each episode in the chosen state.", self._start_here)
        tidy = button("Tidy", "Lay the graph out anew.", lambda: self.change(replace(self.plan, pinned={})))
        add = button("Add state", "Put a new state in a free place.", self._add_state)
        files = row(
            button("Clear", "Begin from nothing.", lambda: self.change(GraphPlan(gamma=self.plan.gamma))),
            button("Open…", "Open a table of transitions.", self._open, keys.Open),
            button("Save…", "Save the table as CSV.", self._save, keys.Save),
        )
        side = column((self.table, 1), row(label("Discount γ"), (self.gamma, 1)), files)
        picture = column(row(add, self.begin, self.remove, tidy, None), (self.canvas, 1), self.remark)
        self.table.setMinimumWidth(theme.pixels(400))
        self.arrange(row((picture, 4), (side, 3)), 1100, 640)
        self.table.setFocus()

    @property
    def plan(self) -> GraphPlan:
        return self.history.now

    def applied_to(self, draft: Draft) -> Draft:
        if self.plan.gamma != self.history.first.gamma or "env" not in draft:
            draft = override(draft, "agent.gamma", self.plan.gamma)
        return super().applied_to(draft)

    def refresh(self) -> None:
        super().refresh()
        plan = self.canvas.plan = self.plan
        self.table.rows.show_rows(plan.rows)
        self.gamma.show_value(plan.gamma)
        self._choose(self.canvas.chosen)
        self._remark(HINT)
        if self._solved == (meaning := (plan.rows, plan.start, plan.gamma, set(plan.pinned))):
            return  # a state was only moved
        self._solved, self.canvas.values = meaning, None
        try:
            self.scorer.ask(partial(exact_values, playable(plan), plan.gamma))
        except InputError as error:
            self.scorer.stop()
            self.ok.setEnabled(False)
            self.tell(f"Not finished: {error.message}", bad=True)
        else:
            self.ok.setEnabled(True)
            self.tell("Working out the exact values…")

    def done(self, result: int) -> None:
        self.scorer.stop()
        super().done(result)

    def _show_values(self, values: GraphValues) -> None:
        self.canvas.values = values if values.settled else None
        self.canvas.update()
        worth = f"The start is worth {number(values.start, 6)}. Each state's best action is in bold."
        self.tell(
            worth if values.settled else "At this γ the values do not settle. Lower it.", not values.settled
        )

    def _remark(self, text: str, bad: bool = False) -> None:
        self.remark.setText(text)
        restyle(self.remark, "tone", "bad" if bad else "muted")

    def _choose(self, part: GraphPart) -> None:
        self.canvas.chosen = part = part if part.state in self.plan.states else GraphPart()
        self.begin.setEnabled(bool(part.state))
        self.remove.setEnabled(bool(part.state or self.table.chosen_rows()))
        self.canvas.update()

    def _pick(self, part: GraphPart) -> None:
        self.table.setCurrentIndex(
            QModelIndex() if part.row is None else self.table.rows.index(part.row, PROBABILITY)
        )
        if part.row is None:
            self.table.clearSelection()
        self._choose(part)

    def _show_row(self, index: QModelIndex) -> None:
        if 0 <= (row := index.row()) < len(self.plan.rows):
            self._choose(GraphPart(*self.plan.rows[row][:2], row))
            self.remove.setEnabled(True)

    def _type(self, row: int, column: int, typed: TransitionRow) -> None:
        self.change(self.plan.with_row(row, typed), (row, column))
        self._choose(GraphPart(*typed[:2], row))

    def _has_room(self) -> bool:
        if full := len(self.plan.states) >= MOST_STATES or len(self.plan.rows) >= MOST_ROWS:
            self._remark(f"The editor draws up to {MOST_STATES} states and {MOST_ROWS} transitions.", True)
        return not full

    def _add_state(self, place: Place | None = None) -> None:
        if self._has_room():
            plan, name = self.plan.with_new_state(place)
            self.change(plan)
            self._open_part(GraphPart(name))

    def _link(self, source: GraphPart, target: str, place: Place) -> None:
        if not self._has_room():
            return
        plan, target = (self.plan, target) if target else self.plan.with_new_state(place)
        plan, row = plan.linked(source.state, source.action, target)
        self.change(plan)
        self.table.type_in(row, PROBABILITY if source.action else 1)

    def _open_part(self, part: GraphPart) -> None:
        self._pick(part)
        if part.row is not None:
            self.table.type_in(part.row, PROBABILITY)
            return
        self.name.setText(part.action or part.state)
        self.name.resize(theme.pixels(110), self.name.sizeHint().height())
        self.name.move(self.canvas.centre_of(part) - self.name.rect().center())
        self.name.show()
        self.name.selectAll()
        self.name.setFocus()
        self._naming = part

    def _rename(self) -> None:
        (state, action, _), new, plan = self._naming, self.name.text().strip(), self.plan
        self._naming = GraphPart()
        if self.name.hasFocus():
            self.canvas.setFocus()
        self.name.hide()
        if not state or new in ("", action or state):
            return
        if new in ({row.action for row in plan.rows if row.state == state} if action else plan.states):
            self._remark(f"The name {new} is taken.", True)
            return
        self.change(
            plan.with_action_renamed(state, action, new) if action else plan.with_state_renamed(state, new)
        )
        self._choose(GraphPart(state, new) if action else GraphPart(new))

    def _remove(self) -> None:
        (state, action, _), rows = self.canvas.chosen, self.table.chosen_rows()
        rows = rows or {n for n, row in enumerate(self.plan.rows) if action and row[:2] == (state, action)}
        self.change(self.plan.without(rows, "" if rows or action else state))
        self._pick(GraphPart())

    def _start_here(self) -> None:
        self.change(replace(self.plan, start=self.canvas.chosen.state))

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        """While something is typed, Enter and Escape finish that and not the dialog."""
        key = event.key() if event else 0
        if key == Qt.Key.Key_Escape and self.name.isVisible():
            self.name.clear()
            self._rename()
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._remove()
        elif key not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def _open(self) -> None:
        kinds = f"Tables of transitions ({' '.join(f'*{suffix}' for suffix in MODEL_SUFFIXES)})"
        if name := QFileDialog.getOpenFileName(self, "Open a table of transitions", str(self._folder), kinds)[
            0
        ]:
            self._folder = Path(name).parent
            try:
                self.change(GraphPlan.from_env({"model": name}, self.plan.gamma))
            except InputError as error:
                self._remark(f"Nothing was opened: {error.message}"[:300], True)

    def _save(self) -> None:
        if name := QFileDialog.getSaveFileName(
            self, "Save the table", str(self._folder / "mdp.csv"), "CSV (*.csv)"
        )[0]:
            path = Path(name) if Path(name).suffix else Path(f"{name}.csv")
            self._folder = path.parent
            try:
                self._remark(f"Saved {path.name}. {backup_note(save_table(self.plan, path))}".strip())
            except InputError as error:
                self._remark(f"Nothing was saved: {error.message}"[:300], True)


def save_table(plan: GraphPlan, path: Path) -> Path | None:
    """With the start's rows first, which is how a table says so. Returns where a replaced file is kept."""
    check_format(path, [".csv"])
    rows = sorted(plan.to_env()["model"], key=lambda cells: cells[0] not in plan.starts)
    kept = back_up(path)
    with replacing(path) as draft:
        text = write_rows([COLUMNS, *(list(map(spreadsheet_name, cells)) for cells in rows)])
        draft.write_text(text, "utf-8-sig")
    return kept
