"""How a step is asked for, and where its results lie in the memory that both processes see."""

from __future__ import annotations

import struct
from functools import partial
from typing import Any

import numpy as np

from .. import channel

MOST_VARIABLES = 32
MOST_ACTIONS = 2**16
GOING_ON, TRUNCATED, TERMINATED = range(3)
ACTION = struct.Struct("<cq")  # after `messages.STEP`. A negative one asks for a reset
_OUTCOME = struct.Struct("<qdq")  # the state, the reward and the ending
SIZE = _OUTCOME.size + 8 * MOST_VARIABLES + MOST_ACTIONS


class WorldMemory:
    def __init__(self, memory: Any) -> None:
        self._memory = memory
        self.write = partial(_OUTCOME.pack_into, memory, channel.SIZE)
        self.read = partial(_OUTCOME.unpack_from, memory, channel.SIZE)

    def arrays(self, variables: int, actions: int) -> tuple[Any, Any]:
        """The observation's numbers, and the mask."""
        at = channel.SIZE + _OUTCOME.size
        values = np.ndarray(variables, np.float64, self._memory, at)
        return values, np.ndarray(actions, np.bool_, self._memory, at + 8 * MOST_VARIABLES)
