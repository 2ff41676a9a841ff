"""What a run leaves behind it: a line for each episode, and the table at chosen episodes."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints
from engine.compilable import compilable
from engine.protocols import Values


@compilable
class Log(NamedTuple):
    reward: Floats
    end_step: Ints  # steps of the whole run when the episode ended
    ending: Array
    epsilon: Array  # at the episode's last step


def make_log(episodes: int) -> Log:
    end_step, ending = np.zeros(episodes, np.int64), np.zeros(episodes, np.uint8)
    return Log(np.zeros(episodes), end_step, ending, np.zeros(episodes, np.float32))


@compilable
class History(NamedTuple):
    after: Ints  # rising numbers of finished episodes
    values: Floats  # [sample, state, action]
    visits: Ints

    def keep(self, sample: int, q: Values) -> None:
        for state in range(q.values.shape[0]):
            for action in range(q.values.shape[1]):
                self.values[sample, state, action] = q.values[state, action]
                self.visits[sample, state, action] = q.visits[state, action]


def make_history(after: Ints, shape: tuple[int, ...]) -> History:
    size = len(after), *shape
    return History(np.array(after, np.int64), np.zeros(size), np.zeros(size, np.int64))
