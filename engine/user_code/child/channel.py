"""Messages between two processes that take turns, through shared memory.

Waking a process costs several times as much as a step of training. So the one that waits first watches
the memory for a moment, and only then sleeps on a pipe, through which the other wakes it.
"""

from __future__ import annotations

import mmap
import os
import platform
import sys
import threading
import time
from functools import partial

MAILBOX = 2**16  # bytes in each direction, with the header
SIZE = 2 * MAILBOX
SENT, LENGTH, ASLEEP = range(3)  # the header's words. A negative length means that more follows
HEADER = 24
ROOM = MAILBOX - HEADER
WAKE = b"\0"
SPIN = 0.0002  # seconds
MOST_SKIPPED = 4000  # waits without spinning, where spinning has not paid
# Other processors may show one process's writes to another out of order, unless a pipe comes between.
ORDERED = platform.machine().lower() in ("x86_64", "amd64")

_give_way = getattr(os, "sched_yield", partial(time.sleep, 0))


def open_memory(name: str, size: int) -> mmap.mmap:
    """`name` is a mapping's tag on Windows, and elsewhere the number of an open file."""
    if sys.platform == "win32":
        return mmap.mmap(-1, size, name)
    return mmap.mmap(int(name), size)


class Channel:
    def __init__(self, memory: mmap.mmap, side: int, reading: int, writing: int, spins: bool) -> None:
        """The two processes take `side` 0 and 1. `reading` and `writing` are the pipes between them.

        Both must agree on `spins`, which is safe only where writes are ORDERED.
        """
        self._spins = spins
        self._memory, self._reading, self._writing = memory, reading, writing
        mine, theirs = side * MAILBOX, (1 - side) * MAILBOX
        self._mine, self._theirs = (memoryview(memory)[at : at + HEADER].cast("q") for at in (mine, theirs))
        self._outbox, self._inbox = mine + HEADER, theirs + HEADER
        self._barrier = threading.Lock()  # taking a lock keeps a read from overtaking a write
        self._skipping = self._backoff = 0
        self.received = 0
        self.aside = b""  # the end of whatever else came through the pipe

    def send(self, message: bytes) -> None:
        while len(message) > ROOM:
            self._post(message[:ROOM], -ROOM)
            self.receive()
            message = message[ROOM:]
        self._post(message, len(message))

    def _post(self, part: bytes, length: int) -> None:
        self._memory[self._outbox : self._outbox + len(part)] = part
        mine = self._mine
        mine[LENGTH] = length
        mine[SENT] += 1
        with self._barrier:
            asleep = self._theirs[ASLEEP]
        if asleep or not self._spins:
            os.write(self._writing, WAKE)

    def receive(self) -> bytes:
        """Raises EOFError if the other process has ended."""
        message = b""
        while True:
            if not (self._spins and self._spin()):
                self._sleep()
            self.received += 1
            length = self._theirs[LENGTH]
            message += self._memory[self._inbox : self._inbox + abs(length)]
            if length >= 0:
                return message
            self._post(b"", 0)

    def _spin(self) -> bool:
        if self._skipping:
            self._skipping -= 1
            return False
        theirs, received, clock = self._theirs, self.received, time.perf_counter
        deadline = clock() + SPIN
        while theirs[SENT] == received:
            _give_way()
            if clock() > deadline:  # the other is slow, or the machine is busy
                self._skipping = self._backoff = min(4 * self._backoff + 1, MOST_SKIPPED)
                return False
        if self._backoff:
            self._backoff -= 1 + self._backoff // 64
        return True

    def _sleep(self) -> None:
        self._mine[ASLEEP] = 1
        while True:
            with self._barrier:
                if self._spins and self._theirs[SENT] != self.received:
                    break
            heard = os.read(self._reading, MAILBOX)
            if not heard:
                raise EOFError
            if heard != WAKE:
                self.aside = (self.aside + heard.replace(WAKE, b""))[-MAILBOX:]
            if not self._spins and WAKE in heard:
                break
        self._mine[ASLEEP] = 0
