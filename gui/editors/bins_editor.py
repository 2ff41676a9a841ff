"""The dialog in which continuous observations are cut into bins."""

from typing import Any

import numpy as np
from PyQt6.QtWidgets import QVBoxLayout, QWidget

from engine.arrays import Array
from experiments.wording import plural
from gui.editors.bins_plan import BinsPlan
from gui.editors.dialog import EditorDialog
from gui.editors.variable_row import VariableRow
from gui.widgets.basic import holding, label, scrolling

HINT = (
    "Drag an edge, double-click to add one, right-click to remove one. "
    "Or choose one with ← and →, move it with Shift held, and press + or Delete."
)
NOTHING_SEEN = "Train for a while first, and what the agent has seen will show behind the edges."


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
        body.addWidget(scrolling(holding(listed)), 1)
        body.addWidget(label(HINT if len(seen) else f"{HINT} {NOTHING_SEEN}", "muted", wrap=True))
        self.arrange(body, 1000, min(700, 150 + 190 * len(self.rows)))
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
