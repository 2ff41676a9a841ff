"""Tells the step under the scene: choose, move, learn. It never changes size, so the scene never jumps."""

from typing import NamedTuple

from PyQt6.QtCore import QPointF, QRectF, QSize, Qt
from PyQt6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent
from PyQt6.QtWidgets import QSizePolicy, QWidget

from experiments.runs.backup import action_line, result_line
from experiments.runs.explanation import Line, Term, plain_text
from experiments.wording import figure
from gui.widgets.theme import theme
from playback.messages import Frame, Mode, Subject

MARGIN = 8
SMALLEST = 9.4  # a line shrinks to this size before it is cut short


class Row(NamedTuple):
    label: str
    line: Line = ()
    size: int = 13
    muted: bool = False
    now: bool = False


HINT = Row("", (Term("Press Space to play, or Step to go one phase at a time.", "strong"),))


def _text(text: str) -> Line:
    return (Term(text),)


def _of_step(frame: Frame) -> list[Row]:
    told = frame.snapshot.explanation
    assert told is not None
    moved, learned = frame.told != "choose", frame.told == "learn"
    rule, numbers, remark = told.rule, told.numbers, _text(told.remark)
    if frame.subject is Subject.TEST:
        rule, numbers, remark = _text("Nothing: a test plays the values as they are."), (), ()
    return [
        Row("1 Choose", told.choose, now=frame.phase == "choose"),
        Row("", told.probabilities, 12, muted=True),
        Row("2 Move", told.move if moved else (), now=frame.phase == "move"),
        Row("3 Learn", rule if learned else (), now=frame.phase == "learn"),
        Row("", numbers if learned else (), 18),
        Row("", remark if learned else (), 12, muted=True),
    ]


def _of_plan(frame: Frame) -> list[Row]:
    sweep, place, backup = frame.sweep, frame.plan, frame.snapshot.backup
    assert place is not None
    if sweep is None:
        step = "backs up one state" if place.by_state else "makes one sweep over all states"
        return [Row("Planning", _text(f"Every value starts at 0. Step {step}."), now=True)]
    whole, remark = place.backups == place.states, sweep.remark
    if backup and not (whole and sweep.last):
        count = f" ({place.backups:,} of {place.states:,})" if place.by_state or not whole else ""
        remark = f"The backup of {backup.name}{count}."
    if sweep.kind == "improve":
        note = "The values stay as they are, and only the policy can change."
    else:
        note = "V(s′) is the newest value." if place.in_place else "V(s′) is from before this sweep."
        note = f"The largest change of a value was {figure(sweep.change)}. " * whole + note
    stage = {"maximise": "", "evaluate": "Evaluate", "improve": "Improve"}[sweep.kind]
    return [
        Row(f"Sweep {sweep.number:,}", _text(remark), now=not stage),
        Row(stage, (Term(sweep.rule, "strong"),), 13 if backup else 16, now=True),
        *([Row("", action_line(backup)), Row("", result_line(backup), 18)] if backup else []),
        Row("", _text(note), 12, muted=True),
    ]


def rows_of(frame: Frame | None) -> list[Row]:
    if frame is None:
        return []
    if frame.subject is Subject.PLAN:
        return _of_plan(frame)
    if frame.told is not None:
        return _of_step(frame)
    if frame.mode is not Mode.PAUSED:
        return [Row("", _text("Training, too fast to tell each step. Pause to look at one."), muted=True)]
    return [
        Row("1 Choose", _text("The agent picks an action,"), muted=True),
        Row("2 Move", _text("the environment answers with a reward and a new state,"), muted=True),
        Row("3 Learn", _text("and the agent corrects its values."), muted=True),
        Row(""),
        HINT,
    ]


class ExplanationPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self.brief = False  # without the small print, for the back row
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setAccessibleName("Explanation of the step")
        theme.changed.connect(self._refit)

    def _refit(self) -> None:
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(300, theme.pixels(2 * MARGIN + (77 if self.brief else 112)))

    def text(self) -> str:
        return "\n".join(f"{row.label} {plain_text(row.line)}".strip() for row in self.rows)

    def show_frame(self, frame: Frame) -> None:
        if (rows := rows_of(frame)) != self.rows:
            self.rows = rows
            if frame.mode is Mode.PAUSED:
                self.setAccessibleDescription(self.text())
            self.update()

    @staticmethod
    def _font(term: Term, size: float) -> QFont:
        return theme.font(size, bold=term.role != "plain")

    def _width(self, line: Line, size: float) -> float:
        return sum(QFontMetricsF(self._font(term, size)).horizontalAdvance(term.text) for term in line)

    def _fitting(self) -> list[Row]:
        rows = [row for row in self.rows if self.isEnabled() or row != HINT]
        if not self.brief:
            return rows
        main = [row for row in rows if row.size > 12 and (row.label or row.line)]
        return [*main, *(row for row in rows[-1:] if row.size == 12)][:4]  # the remark, if there is room

    def paintEvent(self, event: QPaintEvent | None) -> None:
        p = theme.palette
        colours = p.of_terms
        margin, y = theme.pixels(MARGIN + 4), float(theme.pixels(MARGIN - 4))
        labels = [self._width((Term(f"{row.label}  ", "strong"),), 13) for row in self.rows if row.label]
        indent = margin + (max(theme.pixels(80), *labels) if labels else 0)
        room = self.width() - indent - margin
        with QPainter(self) as painter:
            for row in (rows := self._fitting()):
                y += theme.pixels(row.size + 5.5)
                painter.setFont(theme.font(13, bold=True))
                painter.setPen(QColor(p.accent if row.now else p.muted))
                painter.drawText(QPointF(margin, y), row.label)
                size, x = float(row.size), float(indent)
                while size > SMALLEST and self._width(row.line, size) > room:
                    size -= 1 / theme.zoom
                if row is rows[-1] and len(row.line) == 1 and self._width(row.line, size) > room:
                    painter.setFont(self._font(row.line[0], size))  # the last has room for a second line
                    painter.setPen(QColor(p.muted if row.muted else p.ink))
                    box = QRectF(x, y - theme.pixels(14), room, theme.pixels(24))
                    painter.drawText(box, Qt.TextFlag.TextWordWrap, row.line[0].text)
                    continue
                for term in row.line:
                    font = self._font(term, size)
                    metrics = QFontMetricsF(font)
                    text = metrics.elidedText(term.text, Qt.TextElideMode.ElideRight, indent + room - x + 1)
                    painter.setFont(font)
                    painter.setPen(QColor(colours.get(term.role, p.muted if row.muted else p.ink)))
                    painter.drawText(QPointF(x, y), text)
                    x += metrics.horizontalAdvance(term.text)
