"""The dialog in which continuous observations are cut into bins."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from engine import limits
from engine.arrays import Array, Floats
from engine.errors import InputError
from experiments.wording import plural
from gui.editors.bins_plan import BinsPlan, edges_text, read_edges, tidy
from gui.editors.controls import NumberBox, button, label, named, restyle
from gui.editors.dialog import EditorDialog, scrolling
from gui.editors.histogram import MOST_HANDLES, Histogram
from gui.theme import theme

HINT = (
    "Drag an edge, double-click to add one, right-click to remove one. "
    "Or choose one with ← and →, move it with Shift held, and press + or Delete."
)
NOTHING_SEEN = "Train for a while first, and what the agent has seen will show behind the edges."
FARTHEST = 1e9


class VariableRow(QWidget):
    """The controls of one variable. An edit that is refused is marked here, and changes nothing."""

    proposed = pyqtSignal(object, object)  # a plan, and the gesture that made it
    refused = pyqtSignal()

    def __init__(self, plan: BinsPlan, axis: int, seen: Floats) -> None:
        super().__init__()
        self.plan, self.axis, variable = plan, axis, plan.variables[axis]
        name, unit = variable.label, variable.unit.strip()
        self._name = f"{name[0].upper()}{name[1:]}{f' ({unit})' if unit else ''}"
        self._typing = False
        self.title, self.problem = label(tone="heading"), label(tone="bad", wrap=True)
        self.histogram = named(
            Histogram(variable, seen),
            f"Edges of {name}",
            "Drag the edges to where the agent needs to tell values apart.",
        )
        self.histogram.edited.connect(self._set_edges)
        self.field = named(
            QLineEdit(),
            f"Typed edges of {name}",
            "The values where one bin ends and the next begins, from low to high.",
        )
        self.field.textEdited.connect(self._type)
        self.count = NumberBox(
            f"Even bins of {name}", "How many bins of equal width to make.", 1, limits.TABLE_VALUES
        )
        self.low = NumberBox(
            f"Lowest {name}",
            "Where the first even bin begins; lower values go to it too.",
            -FARTHEST,
            FARTHEST,
            6,
        )
        self.high = NumberBox(
            f"Highest {name}",
            "Where the last even bin ends; higher values go to it too.",
            -FARTHEST,
            FARTHEST,
            6,
        )
        even = plan.section["bins"].get(variable.keys[0])
        ends = (
            (even["low"], even["high"])
            if isinstance(even, dict)
            else (float(f"{end * variable.scale:.3g}") for end in variable.shown_range)
        )
        for box, value in zip((self.low, self.high), ends, strict=True):
            box.setValue(tidy(value))
            box.setSingleStep(self.histogram.notch * 10)
        self.even = button("Make even", "Replace the edges with bins of equal width.", self._make_even)
        self.add = button("Add", "Cut the bin above the chosen edge in two.", self.histogram.add_edge)
        self.remove = button("Remove", "Join the two bins at the chosen edge.", self.histogram.remove_edge)
        for widget, action in (
            (self.even, "Make even bins of"),
            (self.add, "Add an edge to"),
            (self.remove, "Remove an edge from"),
        ):
            widget.setAccessibleName(f"{action} {name}")
        self._arrange()
        self._dress()
        theme.changed.connect(self._dress)

    def _arrange(self) -> None:
        layout, self._top, self._evenly, bottom = (
            QVBoxLayout(self),
            QHBoxLayout(),
            QHBoxLayout(),
            QHBoxLayout(),
        )
        layout.setContentsMargins(0, 0, 6, 4)
        layout.setSpacing(3)
        self._top.addWidget(self.title, 1)
        for widget in self.count, label("bins from"), self.low, label("to"), self.high, self.even:
            self._evenly.addWidget(widget)
        self._evenly.addStretch()
        self._top.addLayout(self._evenly)
        for part in self.field, self.add, self.remove:
            bottom.addWidget(part)
        layout.addLayout(self._top)
        layout.addWidget(self.histogram, 1)
        layout.addLayout(bottom)
        layout.addWidget(self.problem)

    def _dress(self) -> None:
        self.histogram.setMinimumHeight(theme.pixels(76))
        ways = QHBoxLayout.Direction
        self._top.setDirection(ways.TopToBottom if theme.zoom > 1.3 else ways.LeftToRight)
        for box in self.count, self.low, self.high:
            box.setFixedWidth(theme.pixels(78))

    def show_plan(self, plan: BinsPlan, afresh: bool) -> None:
        """Wrong text stays in the field while other variables are edited, unless it is shown `afresh`."""
        variable, changed = (
            plan.variables[self.axis],
            plan.variables[self.axis] != self.plan.variables[self.axis],
        )
        self.plan = plan
        if not (changed or afresh):
            return
        self.title.setText(f"{self._name}: {plural(variable.size, 'bin')}")
        self.histogram.show_variable(variable)
        self.count.show_value(variable.size)
        self.remove.setEnabled(variable.size > 1)
        if not self._typing:
            many = variable.size > MOST_HANDLES + 1
            self.field.setText("" if many else edges_text(plan.edges(self.axis)))
            self.field.setCursorPosition(0)
            self.field.setPlaceholderText("Too many edges to list" if many else "No edges: one bin for all")
        self._mark("")

    @property
    def wrong(self) -> bool:
        return bool(self.field.property("wrong"))

    def _mark(self, message: str) -> None:
        self.problem.setText(message[:1].upper() + message[1:])
        self.problem.setVisible(bool(message))
        restyle(self.field, "wrong", bool(message) and self._typing)

    def _propose(self, make: Callable[[], BinsPlan], gesture: Hashable = None) -> None:
        try:
            plan = make()
        except InputError as error:
            self.show_plan(self.plan, afresh=True)
            self._mark(error.message)
            self.refused.emit()
        else:
            self.show_plan(plan, afresh=True)
            self.proposed.emit(plan, gesture)

    def _type(self, text: str) -> None:
        self._typing = True
        self._propose(lambda: self.plan.with_edges(self.axis, read_edges(text)), (self.axis, "typed"))
        self._typing = False

    def _set_edges(self, edges: list[float], gesture: int) -> None:
        self._propose(lambda: self.plan.with_edges(self.axis, edges), (self.axis, gesture))

    def _make_even(self) -> None:
        self._propose(
            lambda: self.plan.evenly(self.axis, self.low.value(), self.high.value(), int(self.count.value()))
        )


class BinsEditor(EditorDialog):
    def __init__(self, env: dict[str, Any], seen: Array, parent: QWidget | None = None) -> None:
        """`seen` is observations × variables, in the environment's own units."""
        plan = BinsPlan.from_env(env)
        super().__init__("Edit the bins", env, plan, parent)
        seen = np.asarray(seen, float).reshape(-1, len(plan.variables))
        self.rows = [
            VariableRow(plan, axis, seen[:, axis])
            for axis, variable in enumerate(plan.variables)
            if variable.edges is not None
        ]
        listed, body = QVBoxLayout(), QVBoxLayout()
        listed.setContentsMargins(0, 0, 0, 0)
        for row in self.rows:
            row.show_plan(plan, afresh=True)
            row.proposed.connect(self.change)
            row.refused.connect(self.refresh)
            listed.addWidget(row)
        body.addWidget(scrolling(listed), 1)
        body.addWidget(label(HINT if len(seen) else f"{HINT} {NOTHING_SEEN}", "muted", wrap=True))
        self.arrange(body, 820, min(700, 150 + 190 * len(self.rows)))
        if self.rows:
            self.rows[0].histogram.setFocus()

    def refresh(self) -> None:
        super().refresh()
        plan = self.history.now
        for row in self.rows:
            row.show_plan(plan, afresh=False)
        self.ok.setEnabled(not any(row.wrong for row in self.rows))
        sizes = " × ".join(f"{variable.size:,}" for variable in plan.variables)
        values = plural(plan.states * plan.actions, "value")
        self.tell(f"{sizes} = {plural(plan.states, 'state')}, so {values} to learn.")
