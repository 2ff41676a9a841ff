"""Between the loop and an agent that is not tabular: it turns each state into a row of observations."""

from typing import Any, NamedTuple

import numpy as np

from agents.values.observations import IN_EPISODE, Observations
from engine.arrays import INDEX, Floats, Ints
from engine.compilable import compilable
from engine.protocols import Transition
from engine.saved_state import Bounds, Saved


@compilable
class ObservingAgent(NamedTuple):
    inner: Any  # an `Agent` that also has `encode(row)`, which is called once for each new row
    observations: Observations

    def see_state(self, state: int) -> int:
        row = self.observations.add_row(state) & INDEX
        self.inner.encode(row)
        return row

    def act(self, state: int) -> int:
        if not self.observations.ring[IN_EPISODE]:
            self.observations.ring[IN_EPISODE] = 1
            self.see_state(state)
        return int(self.inner.act(self.observations.newest_row()))

    def learn(self, step: Transition) -> None:
        row = self.observations.newest_row() & INDEX
        next_row = self.see_state(step.next_state)
        self.inner.learn(
            Transition(row, step.action, step.reward, next_row, step.terminated, step.truncated, step.gamma)
        )

    def end_episode(self) -> None:
        self.observations.ring[IN_EPISODE] = 0
        self.inner.end_episode()

    def copy_to(self, history: Any, sample: int) -> None:
        self.inner.copy_to(history, sample)

    def force(self, action: int) -> None:
        self.inner.force(action)

    @property
    def parameters(self) -> Floats:
        return self.inner.parameters

    @property
    def visits(self) -> Ints:
        return self.inner.visits

    def tabulate(self, parameters: Floats) -> Floats:
        with np.errstate(all="ignore"):  # diverging values are reported by the diagnosis
            return self.inner.tabulate(parameters)

    def saved(self) -> Saved:
        return {"observations": self.observations, "": self.inner}

    def is_valid(self, bounds: Bounds) -> bool:
        return self.observations.is_valid(bounds)

    def narrowed(self, bounds: Bounds) -> Bounds:
        """What its parts are checked against: their states are rows."""
        seen = self.observations
        return bounds._replace(legal=bounds.legal[seen.env_states], state=seen.newest_row())
