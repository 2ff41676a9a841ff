"""The role that runs a file with `learn(q, step)`, and perhaps `act`."""

from __future__ import annotations

import linecache
import os
import random
import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.random

from . import channel
from .imports import import_from
from .messages import NO_OFFER, TRANSITION, call_of, decode
from .write_log import WriteLog

if TYPE_CHECKING:
    from .serving import Server

MODULE = "student_agent"
_COMMIT = call_of("commit")


class Step:
    """What `learn` is given."""

    __slots__ = (  # noqa: RUF023 - in the order of the manual
        "state", "action", "reward", "next_state", "terminated", "truncated", "gamma", "alpha", "epsilon",
        "observation", "next_observation", "info", "rng", "memory", "_role", "_next_action",
    )  # fmt: skip

    def __init__(self, role: Role, message: bytes) -> None:
        (
            _, self.state, self.action, self.reward, self.next_state,
            self.terminated, self.truncated, self.gamma, self.alpha, self.epsilon, role.offer,
        ) = TRANSITION.unpack_from(message)  # fmt: skip
        if len(message) > TRANSITION.size:
            self.observation, self.next_observation, self.info = decode(message[TRANSITION.size :])
        self.rng, self.memory, self._role = role.rng, role.memory, role
        self._next_action = 0 if self.terminated else None  # nothing follows a true ending

    @property
    def next_action(self) -> int:
        """Reading it chooses the next action and commits the agent to it."""
        if self._next_action is None:
            if self._role.step is not self:
                raise RuntimeError("next_action can be chosen only during its own step. Keep its value.")
            self._next_action = self._role.next_action(self.next_state)
        return self._next_action

    def __repr__(self) -> str:
        return f"Step({', '.join(f'{name}={getattr(self, name)!r}' for name in self.__slots__[:9])})"


class Role:
    def __init__(self, server: Server) -> None:
        self.server = server
        self.step: Step | None = None
        self.offer = NO_OFFER

    def load(self, folder: str, file: str, source: str, shape: tuple[int, int], seed: list[int]) -> list[str]:
        """Run the file afresh, with every source of chance seeded. Returns the functions that it has."""
        self._q = np.ndarray(shape, np.float64, self.server.memory, channel.SIZE)
        seeds = np.random.SeedSequence(seed)
        self.rng, self.memory = np.random.default_rng(seeds), dict[Any, Any]()
        random.seed(seeds.generate_state(4).tobytes())
        np.random.seed(seeds.generate_state(4))
        import_from(folder)
        linecache.cache[file] = len(source), None, source.splitlines(True), file  # it may not be on disk
        # Python clears the globals of a module that is still held at exit, which closes their files.
        module = self._module = sys.modules[MODULE] = ModuleType(MODULE)
        module.__file__ = file
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        self._learn: Any = vars(module).get("learn")
        self._act: Any = vars(module).get("act")
        return [name for name in ("learn", "act") if callable(vars(module).get(name))]

    def on_step(self, message: bytes) -> int | None:
        """Returns the next action that was offered, if it was not taken."""
        self.step = step = Step(self, message)
        if self.offer != NO_OFFER:
            self._offered_on = self._q[step.next_state].tobytes()
        self._learn(self._q, step)
        return None if self.offer == NO_OFFER else self.offer

    def next_action(self, state: int) -> int:
        offer, self.offer = self.offer, NO_OFFER
        if offer != NO_OFFER and self._q[state].tobytes() == self._offered_on:
            return offer
        return int(self.server.request(_COMMIT))

    work_in = staticmethod(os.chdir)

    def log_writes(self) -> None:
        log = WriteLog(self._q)
        self._q, self.take_writes = log.table, log.take

    def act(self, state: int, epsilon: float) -> Any:
        return self._act(self._q, state, epsilon, self.rng)
