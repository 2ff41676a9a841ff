"""The runs that a tab holds: the one on show, one that is being made, and a few to go back to."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from PyQt6.QtCore import QObject, Qt, QTimer, pyqtSignal

from engine.arrays import Floats
from engine.errors import InputError
from envs.registry import entry_for
from experiments.reading import Draft, check, code_named_in
from experiments.run import Run
from gui.playback.messages import Answer, Crashed, Failed, Frame, Opened, Progress
from gui.playback.player import Player
from gui.playback.process_worker import ProcessWorker
from gui.playback.task import QUIET
from gui.playback.worker import Worker
from gui.recovery import Recovery

KEPT_RUNS = 5
FRAME_MS = 16
CLOSING_SECONDS = 5.0
WRITING_SECONDS = 60.0


@dataclass(eq=False)
class Session:
    """A run, as the window knows it."""

    worker: Worker
    draft: Draft
    copy: Path | None  # for recovery
    table: Floats | None = None  # that it started from, if imported
    path: Path | None = None  # where it was opened from or saved to
    from_file: bool = False  # its draft is to be replaced by the settings as the user wrote them
    opened: Opened | None = None
    frame: Frame | None = None
    began: float = field(default_factory=time.perf_counter)
    waiting: dict[int, Callable[[Any], None]] = field(default_factory=dict)  # for answers, by ticket
    writes: list[int] = field(default_factory=list)  # the tickets of commands that write a file

    @property
    def is_writing(self) -> bool:
        return bool(self.frame and self.writes and self.frame.answered < self.writes[-1])

    def halt(self) -> None:
        """Stop whatever it is doing, but for a file that the user has asked for."""
        self.waiting = {ticket: then for ticket, then in self.waiting.items() if ticket in self.writes}
        if self.is_writing:
            self.worker.send(Player.pause)
        else:
            self.worker.cancel()

    def close(self, keep_copy: bool = False) -> None:
        self.halt()
        self.worker.close(keep_copy)

    @property
    def has_work(self) -> bool:
        frame = self.frame
        moved = bool(frame and (frame.place.steps or frame.place.computed))
        return moved or self.path is not None or self.is_writing


def _is_foreign(draft: Draft) -> bool:
    """Other people's Python may never stop, and would take the GIL from the window at every step."""
    env = check(draft).env
    return bool(code_named_in(draft)) or entry_for(env.id).kind.needs_gymnasium(env.options)


class Desk(QObject):
    """A timer picks up what the workers have said. A run that cannot be made leaves the old one on show."""

    switched = pyqtSignal(object)  # the Session now on show
    set_aside = pyqtSignal()  # a run with work in it has made way
    framed = pyqtSignal(object)
    progressed = pyqtSignal(object)  # a Progress, or None
    failed = pyqtSignal(object)  # an InputError
    died = pyqtSignal(object, object)  # the Session, and the InputError
    crashed = pyqtSignal(str)

    def __init__(self, recovery: Recovery | None = None) -> None:
        super().__init__()
        self.recovery = recovery
        self.keeps_runs = True  # those that make way, so that they can be brought back
        self.current: Session | None = None
        self.pending: Session | None = None
        self.earlier: list[Session] = []
        self._ending: list[Session] = []
        self._timer = QTimer(self)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._collect)
        self._timer.start(FRAME_MS)

    @property
    def frame(self) -> Frame | None:
        return self.current.frame if self.current else None

    @property
    def is_idle(self) -> bool:
        """Whether every command has been carried out and its frame has arrived."""
        session = self.current
        return not self.pending and bool(
            session and session.frame and session.frame.answered == session.worker.sent
        )

    def start(self, draft: Draft, make_run: Callable[[], Run], **facts: Any) -> None:
        self._drop_pending()
        copy = self.recovery.new_copy() if self.recovery else None
        worker = (ProcessWorker if _is_foreign(draft) else Worker)(make_run, copy)
        self.pending = Session(worker, draft, copy, **facts)

    def send(
        self, method: Callable[..., Any], *arguments: Any, then: Callable[[Any], None] | None = None
    ) -> None:
        """To the newest run. `then` gets the result, unless the command fails or is cancelled."""
        if session := self.pending or self.current:
            ticket = session.worker.send(method, *arguments)
            if then:
                session.waiting[ticket] = then

    def write(self, method: Callable[..., Any], *arguments: Any, then: Callable[[Any], None]) -> None:
        """To the run on show. Only a cancel stops it: not a new run, nor closing the window."""
        if session := self.current:
            session.writes.append(ticket := session.worker.send(method, *arguments))
            session.waiting[ticket] = then

    def when_ready(self, action: Callable[[], None]) -> None:
        """Once the run that is being made is on show."""
        self.switched.connect(lambda _: QTimer.singleShot(0, action), Qt.ConnectionType.SingleShotConnection)

    def cancel(self) -> None:
        if self.pending and self.current:
            self._drop_pending()
            self.switched.emit(self.current)
            self.progressed.emit(None)
        elif self.current:
            self.current.worker.cancel()

    def bring_back(self) -> None:
        """Swap the run on show for the last one set aside."""
        if self.earlier:
            self._drop_pending()
            self._show(self.earlier.pop(), behind=True)

    def _drop_pending(self) -> None:
        if self.pending:
            self._end(self.pending)
            self.pending = None

    def _end(self, session: Session) -> None:
        session.close()
        self._ending.append(session)

    def _show(self, session: Session, behind: bool = False) -> None:
        old, self.current = self.current, session
        kept = self.keeps_runs and old is not None and old.has_work
        if old and kept:
            old.halt()
            self.earlier.insert(0 if behind else len(self.earlier), old)
        elif old:
            self._end(old)
        if len(self.earlier) > KEPT_RUNS:
            self._end(self.earlier.pop(0))
        self.switched.emit(session)
        if kept and not behind:
            self.set_aside.emit()

    def _collect(self) -> None:
        if self.pending and time.perf_counter() > self.pending.began + 3 * QUIET:
            self.progressed.emit(Progress("Getting the run ready", None))
        writing = [session for session in self.earlier if session.is_writing]
        for session in filter(None, (self.pending, self.current, *writing)):
            for message in session.worker.messages():
                self._take(session, message)
        for session in [session for session in self._ending if session.worker.join(0)]:
            self._ending.remove(session)
            if session.copy:
                session.copy.unlink(missing_ok=True)

    def _take(self, session: Session, message: object) -> None:
        match message:
            case Opened():
                session.opened = message
            case Frame():
                session.frame = message
                if session is self.pending:
                    self.pending = None
                    self._show(session)
                if session is self.current:
                    self.progressed.emit(None)
                    self.framed.emit(message)
            case Progress() if session in (self.current, self.pending):
                self.progressed.emit(message)
            case Answer(ticket, result):
                if isinstance(result, Opened):
                    session.opened = result
                session.waiting.pop(ticket, lambda _: None)(result)
            case Failed(error, fatal):
                self._take_failure(session, error, fatal)
            case Crashed(details):
                self.crashed.emit(details)

    def _take_failure(self, session: Session, error: InputError, fatal: bool) -> None:
        if fatal and session is self.current:
            self.current = None
            self.died.emit(session, error)
            return
        if fatal and session is self.pending:
            self._drop_pending()
            self.progressed.emit(None)
        self.failed.emit(error)

    def shutdown(self) -> None:
        """Ends every worker. The last run with work in it is kept for next time."""
        self._timer.stop()
        sessions = [*filter(None, (self.current, *reversed(self.earlier), self.pending))]
        last = next((session for session in sessions if session.has_work and session.copy), None)
        for session in sessions:
            session.close(keep_copy=session is last)
        for session in (*sessions, *self._ending):
            session.worker.join(WRITING_SECONDS if session is last or session.is_writing else CLOSING_SECONDS)
        if self.recovery and last and last.copy:
            self.recovery.keep_as_last(last.copy)
        self.current, self.pending, self.earlier, self._ending = None, None, [], []
