"""What a run leaves behind it: a line for each episode, and the agent's parameters at chosen episodes."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints
from engine.compilable import compilable
from engine.saved_state import Saved


@compilable
class Log(NamedTuple):
    reward: Floats
    end_step: Ints  # steps of the whole run when the episode ended
    ending: Array
    epsilon: Array  # at the episode's last step

    def saved(self) -> Saved:
        return {
            "reward": self.reward,
            "end_step": self.end_step,
            "ending": self.ending,
            "epsilon": self.epsilon,
        }


def make_log(episodes: int) -> Log:
    end_step, ending = np.zeros(episodes, np.int64), np.zeros(episodes, np.uint8)
    return Log(np.zeros(episodes), end_step, ending, np.zeros(episodes, np.float32))


@compilable
class History(NamedTuple):
    after: Ints  # rising numbers of finished episodes
    parameters: Floats  # of a table, [sample, state, action]
    visits: Ints  # [sample, state, action]

    def keep(self, sample: int, parameters: Floats, visits: Ints) -> None:
        for row in range(len(parameters)):
            for column in range(parameters.shape[1]):
                self.parameters[sample, row, column] = parameters[row, column]
        for state in range(len(visits)):
            for action in range(visits.shape[1]):
                self.visits[sample, state, action] = visits[state, action]


def make_history(after: Ints, parameters: tuple[int, ...], visits: tuple[int, ...]) -> History:
    """For parameters and visits of these shapes."""
    count = len(after)
    return History(
        np.array(after, np.int64), np.zeros((count, *parameters)), np.zeros((count, *visits), np.int64)
    )
