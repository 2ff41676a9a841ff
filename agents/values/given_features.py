"""A linear function of the features that an environment brings with it: w ← w + α · δ · x(s)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.values.approximator import Approximator, FunctionContext
from agents.values.observations import Observations
from engine.arrays import Array, Floats
from engine.compilable import compilable


@compilable
class GivenFeatures(NamedTuple):
    parameters: Floats  # [feature, action]
    observations: Observations
    features: Floats  # [state, feature]

    @property
    def is_binary(self) -> bool:
        return False

    @property
    def last_feature(self) -> int:
        return len(self.parameters) - 1

    def state_of(self, state: int) -> int:
        return int(self.observations.env_states[state])

    def encode(self, row: int) -> None:
        pass

    def active_count(self) -> int:
        return len(self.parameters)

    def feature_at(self, state: int, place: int) -> tuple[int, float]:
        return place, float(self.features[self.state_of(state), place])

    def nudge(self, feature: int, action: int, amount: float) -> None:
        self.parameters[feature, action] += amount

    def estimate(self, state: int, action: int) -> float:
        total = 0.0
        for k in range(len(self.parameters)):
            total += self.parameters[k, action] * self.features[self.state_of(state), k]
        return float(total)

    def adjust(self, state: int, action: int, amount: float) -> None:
        for k in range(len(self.parameters)):
            self.nudge(k, action, amount * self.features[self.state_of(state), k])

    def tabulate(self, parameters: Floats) -> Floats:
        return self.features @ parameters


@dataclass(frozen=True, eq=False)
class FeatureTable:
    features: Floats
    update_rule = "Each weight moved by α · δ = {step} times its feature."

    @property
    def arrays(self) -> dict[str, Array]:
        return {"features": self.features}

    def reach(self, origin: Floats, points: Floats) -> Floats:
        return np.asarray(self.features[points[..., 0].round().astype(int)] @ self.features[round(origin[0])])


def make_given_features(context: FunctionContext) -> GivenFeatures:
    space = context.space
    assert space.features is not None and space.first_weights is not None
    weights = np.repeat(space.first_weights[:, None], space.actions, axis=1)
    return GivenFeatures(weights, context.observations, space.features)


GIVEN_FEATURES = Approximator(
    name="features",
    title="The environment's features",
    build=make_given_features,
    count_weights=lambda *sizes: 0,
    basis=lambda space, settings: FeatureTable(np.asarray(space.features)),
)
