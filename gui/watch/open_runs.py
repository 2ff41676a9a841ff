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
from experiments.analysis.curves import BranchCurves
from experiments.config.drafts import Draft
from experiments.config.reading import check, code_named_in
from experiments.files.backups import Stamp
from experiments.runs.run import Run
from experiments.scripts.session import Launch
from experiments.storage.kept_work import Origin
from gui.persistence.recovery import Recovery
from playback.messages import Answer, Crashed, Failed, Frame, Opened, Progress
from playback.player import Player
from playback.process_worker import ProcessWorker
from playback.server import CLOSING
from playback.task import QUIET
from playback.worker import Worker

KEPT_RUNS = 5
FRAME_MS = 16
GLANCE = 0.005  # seconds between looks at a worker, once the timer has stopped
CLOSING_SECONDS = 3.0  # for other people's code to let its worker end
WRITING_SECONDS = 60.0  # for a file, without a sign of progress


@dataclass(eq=False)
class OpenRun:
    """A run, as the window knows it."""

    worker: Worker
    draft: Draft
    copy: Path | None  # for recovery
    table: Floats | None = None  # that it started from, if imported
    path: Path | None = None  # where it was opened from or saved to
    stamp: Stamp | None = None  # of that file, then
    by_hand: bool = False  # its map or bins have just been made
    from_file: bool = False  # its draft is to be replaced by the settings as the user wrote them
    launch: Launch | None = None  # of a script that runs
    earlier: BranchCurves | None = None  # that script's curves before it was last saved
    opened: Opened | None = None
    reopened: Opened | None = None  # waits for its first frame
    frame: Frame | None = None
    began: float = field(default_factory=time.perf_counter)
    waiting: dict[int, Callable[[Any], None]] = field(default_factory=dict)  # for answers, by ticket
    writes: list[int] = field(default_factory=list)  # the tickets of commands that write a file
    is_closed: bool = False

    @property
    def is_writing(self) -> bool:
        return bool(self.frame and self.writes and self.frame.answered < self.writes[-1])

    def write(self, method: Callable[..., Any], *arguments: Any, then: Callable[[Any], None]) -> None:
        """Only the user's cancel stops it: not a new run, nor closing the window."""
        self.writes.append(ticket := self.worker.send(method, *arguments))
        self.waiting[ticket] = then

    def halt(self) -> None:
        """Stop whatever it is doing, but for a file that the user has asked for."""
        self.waiting = {ticket: then for ticket, then in self.waiting.items() if ticket in self.writes}
        if self.is_writing:
            self.worker.send(Player.pause)
        else:
            self.worker.cancel()

    def close(self) -> None:
        """Not while it is writing, since one export can take several commands."""
        if not self.is_closed and not self.is_writing:
            self.halt()
            self.worker.close()
            self.is_closed = True

    @property
    def has_work(self) -> bool:
        frame = self.frame
        moved = bool(frame and (frame.place.steps or frame.place.computed or frame.bookmarks))
        return moved or self.path is not None or self.is_writing


def _is_foreign(draft: Draft) -> bool:
    """Other people's Python may never stop, and would take the GIL from the window at every step."""
    env = check(draft).env
    return bool(code_named_in(draft)) or entry_for(env.id).kind.needs_gymnasium(env.options)


class OpenRuns(QObject):
    """A timer picks up what the workers have said. A run that cannot be made leaves the old one on show."""

    switched = pyqtSignal(object)  # the OpenRun now on show
    set_aside = pyqtSignal()  # a run with work in it has made way
    framed = pyqtSignal(object)
    progressed = pyqtSignal(object)  # a Progress, or None
    failed = pyqtSignal(object)  # an InputError
    died = pyqtSignal(object, object)  # the OpenRun, and the InputError
    crashed = pyqtSignal(str)

    def __init__(self, recovery: Recovery | None = None) -> None:
        super().__init__()
        self.recovery = recovery
        self.keeps_runs = True  # those that make way, so that they can be brought back
        self.current: OpenRun | None = None
        self.pending: OpenRun | None = None
        self.earlier: list[OpenRun] = []
        self._ending: list[OpenRun] = []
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
        run = self.current
        return not self.pending and bool(run and run.frame and run.frame.answered == run.worker.sent)

    def start(self, draft: Draft, make_run: Callable[[], Run], **facts: Any) -> None:
        self._drop_pending()
        imported = facts.get("table") is not None
        origin = Origin.TABLE if imported else Origin.RUN if self.keeps_runs else Origin.LESSON
        copy = self.recovery.new_copy(origin) if self.recovery else None
        if self.recovery and copy:
            self.recovery.in_use.add(copy)
        worker = (ProcessWorker if facts.get("launch") or _is_foreign(draft) else Worker)(make_run, copy)
        self.pending = OpenRun(worker, draft, copy, **facts)

    def send(
        self, method: Callable[..., Any], *arguments: Any, then: Callable[[Any], None] | None = None
    ) -> None:
        """To the newest run. `then` gets the result, unless the command fails or is cancelled."""
        if run := self.pending or self.current:
            ticket = run.worker.send(method, *arguments)
            if then:
                run.waiting[ticket] = then

    def when_ready(self, action: Callable[[], None]) -> None:
        """Once the run that is being made is on show."""
        self.switched.connect(lambda _: QTimer.singleShot(0, action), Qt.ConnectionType.SingleShotConnection)

    def cancel(self, writing_too: bool = False) -> None:
        if self.pending and self.current:
            self._drop_pending()
            self.switched.emit(self.current)
            self.progressed.emit(None)
        elif self.current and (writing_too or not self.current.is_writing):
            self.current.worker.cancel()

    def bring_back(self, index: int = -1) -> None:
        """Swap the run on show for one that was set aside."""
        if self.earlier:
            self._drop_pending()
            self._show(self.earlier.pop(index), behind=True)

    def _drop_pending(self) -> None:
        if self.pending:
            self._end(self.pending)
            self.pending = None

    def _end(self, run: OpenRun) -> None:
        run.halt()
        run.close()
        self._ending.append(run)

    def _show(self, run: OpenRun, behind: bool = False) -> None:
        old, self.current = self.current, run
        kept = self.keeps_runs and old is not None and (old.has_work or old.by_hand)
        if old and kept:
            old.halt()
            self.earlier.insert(0 if behind else len(self.earlier), old)
        elif old:
            self._end(old)
        if len(self.earlier) > KEPT_RUNS:
            self._end(self.earlier.pop(0))
        self.switched.emit(run)
        if kept and not behind:
            self.set_aside.emit()

    def _collect(self) -> None:
        if self.pending and time.perf_counter() > self.pending.began + 3 * QUIET:
            self.progressed.emit(Progress("Getting the run ready", None))
        writing = [run for run in (*self.earlier, *self._ending) if run.is_writing]
        for run in filter(None, (self.pending, self.current, *writing)):
            for message in run.worker.messages():
                self._take(run, message)
        for run in list(self._ending):
            run.close()
            if run.worker.join(0):
                self._ending.remove(run)
                if self.recovery and run.copy:
                    self.recovery.in_use.discard(run.copy)

    def _take(self, run: OpenRun, message: object) -> None:
        match message:
            case Opened() if run.frame:
                run.reopened = message
            case Opened():
                run.opened = message
            case Frame() if run.opened and message.revision != run.opened.revision:
                if run.reopened and message.revision == run.reopened.revision:
                    run.opened, run.frame = run.reopened, message
                    if run is self.current:
                        self.progressed.emit(None)
                        self.switched.emit(run)
            case Frame():
                run.frame = message
                if run is self.pending:
                    self.pending = None
                    self._show(run)
                if run is self.current:
                    self.progressed.emit(None)
                    self.framed.emit(message)
            case Progress() if run in (self.current, self.pending):
                self.progressed.emit(message)
            case Answer(ticket, result):
                if isinstance(result, Opened):
                    run.opened = result
                run.waiting.pop(ticket, lambda _: None)(result)
            case Failed(error, fatal):
                self._take_failure(run, error, fatal)
            case Crashed(details):
                self.crashed.emit(details)

    def _take_failure(self, run: OpenRun, error: InputError, fatal: bool) -> None:
        if fatal:
            run.writes.clear()
        if fatal and run is self.current:
            self.current = None
            self.died.emit(run, error)
            return
        if fatal and run is self.pending:
            self._drop_pending()
            self.progressed.emit(None)
        self.failed.emit(error)

    def _finish_writing(self, run: OpenRun) -> None:
        heard = time.perf_counter()
        while run.is_writing and time.perf_counter() < heard + WRITING_SECONDS:
            for message in run.worker.messages():
                self._take(run, message)
                heard = time.perf_counter()
            time.sleep(GLANCE)
        run.writes.clear()

    @staticmethod
    def _await_end(run: OpenRun, deadline: float) -> None:
        """A process that is stuck in other people's code is killed, but never one that writes its copy."""
        worker, copying = run.worker, not isinstance(run.worker, ProcessWorker)
        while not (copying or worker.join(0)) and time.perf_counter() < deadline:
            time.sleep(GLANCE)
            copying = any(isinstance(said, Progress) and said.label == CLOSING for said in worker.messages())
        worker.join(WRITING_SECONDS if copying else 10 * GLANCE)

    def shutdown(self) -> Path | None:
        """Ends every worker, once it has written its files. Returns the copy of the last run with work."""
        self._timer.stop()
        open_runs = [*filter(None, (self.current, *reversed(self.earlier), self.pending)), *self._ending]
        for run in open_runs:
            run.halt()
            run.close()
        for run in open_runs:
            self._finish_writing(run)
            run.close()
        deadline = time.perf_counter() + CLOSING_SECONDS
        for run in open_runs:
            self._await_end(run, deadline)
        self.current, self.pending, self.earlier, self._ending = None, None, [], []
        return next((run.copy for run in open_runs if run.copy and run.copy.exists()), None)
