"""Lets the compiled loop step an environment that is ordinary Python, by calling back into it."""

import ctypes
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.compilable import compilable
from engine.protocols import Env

Callback = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64)
RESET = -1  # in place of an action
STATE, REWARD, ENDING = range(3)
NO_ANSWER = -1.0  # in place of a state


def call_back(address: int, state: int, action: int) -> None:
    """Compiled code does this with a plain machine call."""
    Callback(address)(state, action)


@compilable
class CallbackEnv(NamedTuple):
    address: int
    answer: Floats
    observation: Floats

    def reset(self) -> int:
        return self.ask(0, RESET)[0]

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        return self.ask(state, action)

    def ask(self, state: int, action: int) -> tuple[int, float, int]:
        self.answer[STATE] = NO_ANSWER
        call_back(self.address, state, action)
        if self.answer[STATE] == NO_ANSWER:
            raise RuntimeError("the environment gave no answer")
        return int(self.answer[STATE]), float(self.answer[REWARD]), int(self.answer[ENDING])


class EnvCallback:
    """Python's end of a bridge. An exception cannot cross compiled code, so it waits in `failure`."""

    def __init__(self, env: Env) -> None:
        answer = np.zeros(3)
        slots: Any = answer.data  # quicker to write to than the array
        reset, step = env.reset, env.step
        self.failure: list[BaseException] = []
        failure = self.failure

        def serve(state: int, action: int) -> None:
            try:
                if action == RESET:
                    slots[STATE] = reset()
                else:
                    slots[STATE], slots[REWARD], slots[ENDING] = step(state, action)
            except BaseException as error:
                failure.append(error)

        self._callback = Callback(serve)
        self.bridge = CallbackEnv(
            ctypes.cast(self._callback, ctypes.c_void_p).value or 0, answer, env.observation
        )
