"""The worker's own loop: take a command, or go on playing, and tell the window what there is to see."""

import queue
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from engine.errors import InputError
from experiments.runs.run import Run
from playback.autosaver import Autosaver
from playback.messages import Answer, Crashed, Failed, Mode, Progress
from playback.player import Player
from playback.task import Cancelled, Flag, Task

FRAME_GAP = 1 / 60  # seconds at least between frames
RACING_GAP = 1 / 25
CLOSING = "Keeping a copy"  # the last progress of a worker, which runs no user's code after it
POLL = 0.01  # seconds between looks at the evaluator and the compiler


class Command(NamedTuple):
    """`method` is called with the player first. Without one the worker ends."""

    method: Callable[..., Any] | None
    arguments: tuple[Any, ...] = ()


class Inbox(Protocol):
    def get(self, block: bool = True, timeout: float | None = None) -> Command: ...


class _Server:
    def __init__(self, run: Run, send: Callable[[object], None], task: Task, copy: Path | None) -> None:
        self.player, self.send = Player(run, task), send
        self.autosaver = Autosaver(run, copy, lambda error: send(Failed(error)))
        self.answered = self.revision = 0
        self.work_due: float | None = None
        self.frame_due, self.shown = 0.0, object()

    def _keep_up(self) -> None:
        self.player.keep_up()
        if self.revision != self.player.revision:
            self.revision = self.player.revision
            self.send(self.player.opened())

    def _safely(self, action: Callable[[], Any]) -> Any:
        try:
            self.player.task.begin("Working")
            return action()
        except Cancelled:
            pass
        except InputError as error:
            self.send(Failed(error))
        except Exception:
            self.send(Crashed(traceback.format_exc()))
        self.player.pause()
        self.shown = object()
        return None

    def obey(self, method: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self.answered += 1
        ticket, beat, mode = self.answered, self.player.pacer.beat, self.player.mode
        self._safely(lambda: self.send(Answer(ticket, method(self.player, *arguments))))
        if self.work_due is None or (beat, mode) != (self.player.pacer.beat, self.player.mode):
            self.work_due = 0.0
        self.frame_due = 0.0
        self._publish()

    def _publish(self) -> bool:
        """True if there is something new that has to wait for the next frame."""
        self._keep_up()
        player, now = self.player, time.perf_counter()
        scores = sum(len(branch.scores) for branch in player.run.branches)
        state = (
            self.answered,
            player.pacer.beat,
            id(player.evaluator.evaluation),
            scores,
            player.run.is_at_full_speed(),
        )
        if state != self.shown and now >= self.frame_due:
            self._safely(lambda: self.send(player.frame(self.answered)))
            # A huge table is shown less often, so that copying it stays a small part of the work.
            gap = RACING_GAP if player.mode is Mode.FINISHING else FRAME_GAP
            self.frame_due = now + max(
                0.9 * gap, (time.perf_counter() - now) * (25 if player.mode is Mode.FINISHING else 5)
            )
            self.shown = state
        return state != self.shown

    def turn(self) -> float | None:
        """Do what is due. Returns how long the worker may then wait for a command."""
        player = self.player
        if self.work_due is not None and time.perf_counter() >= self.work_due:
            began = time.perf_counter()
            wait = self._safely(player.work)
            self.work_due = None if wait is None else began + wait
        self._keep_up()
        racing = player.mode is not Mode.PAUSED and player.pacer.told is None
        assessing = self._safely(lambda: player.evaluator.poll(racing))
        unsettled = self._publish() or assessing or not player.run.is_at_full_speed()
        self._safely(self.autosaver.consider)
        now = time.perf_counter()
        dues = [
            self.work_due,
            now + POLL if unsettled else None,
            max(self.autosaver.due, now + 0.1) if self.autosaver.pending else None,
        ]
        return min((max(0.0, due - now) for due in dues if due is not None), default=None)


def serve(
    make_run: Callable[[], Run], inbox: Inbox, send: Callable[[object], None], cancel: Flag, copy: Path | None
) -> None:
    """`copy` is where the run is kept for recovery."""
    try:
        server = _Server(make_run(), send, Task(send, cancel), copy)
    except InputError as error:
        send(Failed(error, fatal=True))
        return
    except Exception:
        send(Crashed(traceback.format_exc()))
        send(Failed(InputError("The run could not be made."), fatal=True))
        return
    send(server.player.opened())
    try:
        while True:
            wait = server.turn()
            with suppress(queue.Empty):
                method, arguments = inbox.get(timeout=wait)
                if method is None:
                    send(Progress(CLOSING, None))
                    server.autosaver.consider(closing=True)
                    return
                if method is acknowledge_cancel:
                    cancel.clear()
                server.obey(method, arguments)
    finally:
        server.player.evaluator.close()


def acknowledge_cancel(player: Player) -> None:
    """Queued behind whatever a cancel was meant for, so that it cancels nothing later."""
    player.pause()
