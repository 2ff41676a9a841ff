"""The field of a setting that may follow a schedule: α, ε or the temperature."""

from typing import Any

from pydantic.fields import FieldInfo
from PyQt6.QtWidgets import QHBoxLayout, QLabel, QWidget

from gui.watch.fields import Choice, Field, LineEdit, typed

KINDS = {"constant": "fixed", "geometric": "geometric", "linear": "linear", "exponential": "exponential"}
PACES = {"over": "% of the run", "episode": "an episode", "step": "a step"}
USUAL_SHARE = 0.8
USUAL_RATES = {"geometric": 0.999, "linear": 0.001, "exponential": 0.001}


def _row(*parts: QWidget | str) -> QWidget:
    row = QWidget()
    layout = QHBoxLayout(row)
    layout.setContentsMargins(8, 0, 0, 0)
    layout.setSpacing(4)
    for part in parts:
        layout.addWidget(
            QLabel(part) if isinstance(part, str) else part,
            0 if isinstance(part, str) else 2 if isinstance(part, Choice) else 1,
        )
    return row


class ScheduleField(Field):
    def __init__(self, key: str, info: FieldInfo) -> None:
        super().__init__(key, info)
        kinds = KINDS | ({"1/n": "1/n"} if key == "agent.alpha" else {})
        self.kind = Choice(f"{self.name}: schedule", f"{self.tip} It can stay fixed or fall.", kinds)
        self.fixed = LineEdit(self.name, self.tip)
        self.start = LineEdit(f"{self.name}: from", "The value in the first episode.")
        self.end = LineEdit(f"{self.name}: down to", "The lowest that it gets.")
        self.amount = LineEdit(
            f"{self.name}: pace", "When it arrives, or else its rate: the amount, factor or exponent."
        )
        self.pace = Choice(
            f"{self.name}: unit of the pace",
            "Whether it arrives by a share of the run, or has a rate.",
            PACES,
        )
        self.labelled(self.kind)
        self._rows = (
            _row("at", self.fixed),
            _row("from", self.start, "to", self.end),
            _row("by", self.amount, self.pace),
        )
        for number, row in enumerate(self._rows, 1):
            self.grid.addWidget(row, number, 0, 1, 2)
        self._shown: Any = 0.1
        self._value: Any = None
        self.kind.activated.connect(self._reshape)
        self.pace.activated.connect(self._reshape)
        for entry in self.fixed, self.start, self.end, self.amount:
            entry.entered.connect(self._retype)

    def _reshape(self) -> None:
        """Go to the nearest value of the chosen form that works, so that a choice is never an error."""
        kind, pace, old = self.kind.currentData(), self.pace.currentData(), self._shown
        start = old["start"] if isinstance(old, dict) else 0.1 if old == "1/n" else old
        if kind in ("constant", "1/n"):
            self._value = "1/n" if kind == "1/n" else min(start, 0.1) if isinstance(old, dict) else start
        else:
            start = start or 1.0
            end = old.get("end") if isinstance(old, dict) else None
            self._value = {"shape": kind, "start": start, "end": end or start / 10}
            if pace == "over" and kind != "exponential":
                self._value["over"] = old.get("over", USUAL_SHARE) if isinstance(old, dict) else USUAL_SHARE
            else:
                same = isinstance(old, dict) and old["shape"] == kind and "rate" in old
                self._value |= {
                    "rate": old["rate"] if same else USUAL_RATES[kind],
                    "per": "step" if pace == "step" else "episode",
                }
        self.changed.emit()

    def _retype(self) -> None:
        self._value = None
        self.changed.emit()

    def value(self) -> Any:
        if self._value is not None:
            return self._value
        if self.kind.currentData() == "constant":
            return self.fixed.value()
        amount, pace = self.amount.value(), self.pace.currentData()
        schedule = {"shape": self.kind.currentData(), "start": self.start.value(), "end": self.end.value()}
        if pace == "over":
            schedule["over"] = amount / 100 if isinstance(amount, int | float) else amount
        else:
            schedule |= {"rate": amount, "per": pace}
        return {key: value for key, value in schedule.items() if value is not None}

    def show_value(self, value: Any) -> None:
        self._shown, falls = value, isinstance(value, dict)
        self.kind.pick(value["shape"] if falls else "1/n" if value == "1/n" else "constant")
        for row, shown in zip(self._rows, (not falls and value != "1/n", falls, falls), strict=True):
            row.setVisible(shown)
        if falls:
            self.start.show_text(typed(value["start"]))
            self.end.show_text(typed(value["end"]))
            self.amount.show_text(typed(value["over"] * 100 if "over" in value else value["rate"]))
            self.pace.pick("over" if "over" in value else value["per"])
        else:
            self.fixed.show_text(typed(value))
            self.pace.pick("over")
