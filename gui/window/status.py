"""The bottom line: the run's counters, and the progress of anything long, with Cancel."""

from PyQt6.QtCore import QEvent, QObject, Qt
from PyQt6.QtWidgets import QHBoxLayout, QLabel, QProgressBar, QPushButton, QSizePolicy, QWidget

from playback.messages import Frame, Progress, Subject

ENGINES = {"compiling": "Compiling for speed…", "python": "Interpreted", "gymnasium": "On Gymnasium"}
TICKS = 1000


def counters(frame: Frame, with_outcomes: bool = True) -> str:
    place, found = frame.place, frame.evaluation
    if frame.subject is Subject.PLAN:  # the run's own counts are not of what the scene shows
        done = "Planning" if frame.sweep is None else f"Planning: sweep {frame.sweep.number:,}"
        scored = frame.at_end and found.plan_text and frame.sweep and frame.sweep.kind != "evaluate"
        return f"{done}      Its policy {found.plan_text}" if scored else done
    with_outcomes &= frame.curves.word == "episode"  # a pull ends in only one way
    parts = [
        f"Step {place.steps:,} of {place.total_steps:,}"
        if place.total_steps
        else f"{frame.curves.word.capitalize()} {place.episode:,} of {place.total:,}",
        " · ".join(f"{name} {count:,}" for name, count in place.outcomes.items()) * with_outcomes,
    ]
    if found.greedy_text:
        parts.append(f"{found.objective.subject} {found.greedy_text}")
    return "      ".join(filter(None, parts))


class Status(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.counters, self.note = QLabel(), QLabel()
        self.counters.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.counters.setToolTip(
            "The greedy policy always takes its best action. The best possible also counts the "
            "steps left, so a table can stay just below it."
        )
        self.note.setProperty("tone", "muted")
        self.bar = QProgressBar()
        self.bar.setTextVisible(False)
        self.bar.setFixedSize(140, 10)
        self.bar.setAccessibleName("Progress")
        self.cancel = QPushButton("Cancel")
        self.cancel.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.cancel.setToolTip("Stop this (Esc).")
        self.cancel.setStyleSheet("padding: 0 8px")
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 2, 8, 4)
        row.addWidget(self.counters, 1)
        for widget in self.note, self.bar, self.cancel:
            row.addWidget(widget)
        self.busy, self._engine = False, ""
        self._frame: Frame | None = None
        self.show_progress(None)
        self.counters.installEventFilter(self)

    def show_frame(self, frame: Frame | None) -> None:
        self._frame = frame
        self._fit()
        self._engine = ENGINES.get(frame.engine, "") if frame else ""
        if not self.busy:
            self.note.setText(self._engine)

    def _fit(self) -> None:
        """On a narrow screen, the count of each ending gives way to the score."""
        text, metrics, room = "", self.counters.fontMetrics(), self.counters.width()
        if self._frame:
            text = counters(self._frame, metrics.horizontalAdvance(counters(self._frame)) <= room)
        self.counters.setText(metrics.elidedText(text, Qt.TextElideMode.ElideRight, room))

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if event and event.type() in (QEvent.Type.Resize, QEvent.Type.FontChange):
            self._fit()
        return False

    def show_progress(self, progress: Progress | None) -> None:
        self.busy = progress is not None
        self.bar.setVisible(self.busy)
        self.cancel.setVisible(self.busy)
        self.note.setText(f"{progress.label}…" if progress else self._engine)
        if progress:
            self.bar.setRange(0, 0 if progress.share is None else TICKS)
            self.bar.setValue(round(TICKS * min(1.0, progress.share or 0.0)))
