"""Stands in for the environment of a saved run where it cannot be made, so that the results can be shown."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from engine.errors import InputError
from envs.discovery.survey import Survey
from envs.variables import Variable


class Absent(InputError):
    """Something needs a step of an environment that is not here."""


class AbsentEnv:
    """It knows one way to start, and no way to go on."""

    def __init__(self, lacking: str, survey: Survey, variables: Sequence[Variable]) -> None:
        self._lacking, self._random_state = lacking, None
        self.values, self.mask = np.array(survey.start), np.ones(len(survey.actions), np.bool_)
        places = [
            int(value) - v.first * (not survey.is_discrete)
            if v.edges is None
            else bisect_right(v.edges, value)
            for v, value in zip(variables, survey.start, strict=True)
        ]
        self._start = int(np.ravel_multi_index(places, [v.size for v in variables], mode="clip"))

    def number_states(self, cuts: Any, reads_mask: bool) -> None:
        """It has no observation to number."""

    def random_states(self) -> tuple[None, Any]:
        return None, self._random_state

    def set_random_state(self, state: Any) -> None:
        self._random_state = state

    def reset(self) -> int:
        return self._start

    def step(self, action: int) -> NoReturn:
        raise Absent(self._lacking)

    def picture(self) -> None:
        return None
