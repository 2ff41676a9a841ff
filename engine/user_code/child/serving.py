"""The child's main loop: it answers tdlab's requests, with the functions of one role."""

from __future__ import annotations

import importlib
import sys
import traceback
from collections.abc import Callable
from typing import Any

from . import channel, stacks, streams
from .messages import CALL, ERROR, RESULT, call_of, decode, encode


def _described(error: BaseException) -> tuple[list[str], str, list[tuple[str, int]]]:
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    text = str(error)
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        frames, text = [*frames, (error.filename, error.lineno)], error.msg
    return [kind.__name__ for kind in type(error).__mro__], text, frames


class Server:
    def __init__(self, role: str, memory: str, size: int, spins: bool) -> None:
        self.memory = channel.open_memory(memory, size)
        reading, writing = streams.take_pipes()
        self.channel = channel.Channel(self.memory, 1, reading, writing, spins)
        self.calls, self.busy = 0, False
        self.unfinished: list[Callable[[], None]] = []  # to be done before the next answer
        self._role = importlib.import_module(f"{__package__}.{role}").Role(self)
        streams.redirect(self)
        stacks.report(writing, lambda: self.calls if self.busy else None)

    def _answer(self, request: bytes) -> bytes:
        try:
            if request[:1] == CALL:
                name, arguments = decode(request[1:])
                answer = RESULT + encode(getattr(self._role, name)(*arguments))
            else:
                answer = RESULT + encode(self._role.on_step(request))
        except BaseException as error:
            answer = ERROR + encode(_described(error))
        while self.unfinished:
            self.unfinished.pop()()
        return answer

    def request(self, message: bytes) -> Any:
        """Send this, and answer requests until its result comes."""
        send, receive, busy = self.channel.send, self.channel.receive, self.busy
        while True:
            try:
                send(message)
                message = receive()
            except (EOFError, OSError):
                sys.exit()  # in the usual way, so that the user's open files are written out
            if message[:1] == RESULT:
                return decode(message[1:])
            self.calls += 1
            self.busy = True
            message = self._answer(message)
            self.busy = busy

    def call(self, name: str, *arguments: Any) -> Any:
        return self.request(call_of(name, *arguments))


def serve(role: str, memory: str, size: str, spins: str) -> None:
    del sys.argv[1:]
    Server(role, memory, int(size), spins == "True").request(RESULT)
