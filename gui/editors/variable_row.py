"""One variable in the bins editor: its histogram, its typed edges, and even bins."""

from collections.abc import Callable, Hashable

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from engine import limits
from engine.arrays import Floats
from engine.errors import InputError
from experiments.wording import plural
from gui.editors.bins_plan import BinsPlan, edges_text, read_edges, tidy
from gui.editors.histogram import MOST_HANDLES, Histogram
from gui.editors.number_box import NumberBox
from gui.widgets.basic import button, label, named, restyle
from gui.widgets.theme import theme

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
        self._add_even_controls(name)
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

    def _add_even_controls(self, name: str) -> None:
        def end_box(title: str, tip: str, value: float) -> NumberBox:
            box = NumberBox(title, tip, -FARTHEST, FARTHEST, 6)
            box.setValue(tidy(value))
            box.setSingleStep(self.histogram.notch * 10)
            return box

        low, high = self.plan.even_range(self.axis)
        self.count = NumberBox(
            f"Even bins of {name}", "How many bins of equal width to make.", 1, limits.TABLE_VALUES
        )
        self.low = end_box(
            f"Lowest {name}", "Where the first even bin begins; lower values go to it too.", low
        )
        self.high = end_box(
            f"Highest {name}", "Where the last even bin ends; higher values go to it too.", high
        )
        self.even = button("Make even", "Replace the edges with bins of equal width.", self._make_even)

    def _arrange(self) -> None:
        layout, evenly, bottom = QVBoxLayout(self), QHBoxLayout(), QHBoxLayout()
        self._top = QHBoxLayout()
        layout.setContentsMargins(0, 0, 6, 4)
        layout.setSpacing(3)
        self._top.addWidget(self.title, 1)
        for widget in self.count, label("bins from"), self.low, label("to"), self.high, self.even:
            evenly.addWidget(widget)
        evenly.addStretch()
        self._top.addLayout(evenly)
        for part in self.field, self.add, self.remove:
            bottom.addWidget(part)
        layout.addLayout(self._top)
        layout.addWidget(self.histogram, 1)
        layout.addLayout(bottom)
        layout.addWidget(self.problem)

    def _dress(self) -> None:
        self.histogram.setMinimumHeight(theme.pixels(70))
        ways = QHBoxLayout.Direction
        self._top.setDirection(ways.TopToBottom if theme.zoom > 1.3 else ways.LeftToRight)
        for box in self.count, self.low, self.high:
            box.setFixedWidth(theme.pixels(78))

    def show_plan(self, plan: BinsPlan, afresh: bool) -> None:
        """Wrong text stays in the field while other variables are edited, unless it is shown `afresh`."""
        variable = plan.variables[self.axis]
        changed = variable != self.plan.variables[self.axis]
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
