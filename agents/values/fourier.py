"""Fourier features: Q(s,a) = Σ w(c,a) · cos(π c·s), with each variable of s scaled to lie from 0 to 1.

There is a feature for each vector c of whole numbers up to the order. They share α, and a feature that
waves faster gets less of it, in proportion to 1/‖c‖.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pydantic import Field

from agents.values.approximator import Approximator, FunctionContext
from agents.values.observations import Observations
from engine.arrays import Array, Floats, Ints, constant
from engine.compilable import compilable
from engine.saved_state import Saved
from engine.settings import Section

MOST_WEIGHTS = 50_000  # every one of them is used at every step
STATES_AT_ONCE = 1000  # in tabulating, to bound the memory


class FourierSettings(Section):
    order: int = Field(
        3, ge=1, le=100, title="Order", description="The most half waves across each variable's range."
    )


@compilable
class Fourier(NamedTuple):
    parameters: Floats  # [feature, action]
    observations: Observations
    features: Floats  # [row, feature]
    shares: Floats  # of α
    low: Floats
    width: Floats
    frequencies: Floats  # [variable, feature]: π c

    @property
    def is_binary(self) -> bool:
        return False

    @property
    def last_feature(self) -> int:
        return len(self.parameters) - 1

    def saved(self) -> Saved:
        return {"features": self.features}

    def state_of(self, state: int) -> int:
        return int(self.observations.env_states[state])

    def active_count(self) -> int:
        return len(self.shares)

    def feature_at(self, state: int, place: int) -> tuple[int, float]:
        return place, float(self.features[state, place])

    def nudge(self, feature: int, action: int, amount: float) -> None:
        self.parameters[feature, action] += amount * self.shares[feature]

    def encode(self, row: int) -> None:
        for k in range(len(self.shares)):
            self.features[row, k] = 0.0
        for i in range(len(self.low)):
            scaled = min(max((self.observations.inputs[row, i] - self.low[i]) / self.width[i], 0.0), 1.0)
            for k in range(len(self.shares)):
                self.features[row, k] += self.frequencies[i, k] * scaled
        for k in range(len(self.shares)):
            self.features[row, k] = math.cos(self.features[row, k])

    def estimate(self, state: int, action: int) -> float:
        total = 0.0
        for k in range(len(self.shares)):
            total += self.parameters[k, action] * self.features[state, k]
        return float(total)

    def adjust(self, state: int, action: int, amount: float) -> None:
        for k in range(len(self.shares)):
            self.nudge(k, action, amount * self.features[state, k])

    def tabulate(self, parameters: Floats) -> Floats:
        scaled = np.clip((self.observations.centres - self.low) / self.width, 0, 1)
        parts = np.split(scaled, range(STATES_AT_ONCE, len(scaled), STATES_AT_ONCE))
        return np.concatenate([np.cos(part @ self.frequencies) @ parameters for part in parts])


@dataclass(frozen=True, eq=False)
class Waves:
    low: Floats
    high: Floats
    order: int

    @property
    def coefficients(self) -> Ints:
        """[variable, feature]"""
        return np.indices((self.order + 1,) * len(self.low)).reshape(len(self.low), -1)

    @property
    def shares(self) -> Floats:
        shares = 1 / np.maximum(np.linalg.norm(self.coefficients, axis=0), 1)
        return np.asarray(shares / shares.sum())

    @property
    def arrays(self) -> dict[str, Array]:
        return {"low": self.low, "high": self.high, "coefficients": self.coefficients}

    @property
    def update_rule(self) -> str:
        count = (self.order + 1) ** len(self.low)
        return f"α · δ = {{step}} was shared among all {count:,} weights, each times its feature."

    def _features(self, points: Floats) -> Floats:
        scaled = np.clip((points - self.low) / (self.high - self.low), 0, 1)
        return np.asarray(np.cos(math.pi * scaled @ self.coefficients))

    def reach(self, origin: Floats, points: Floats) -> Floats:
        return self._features(points) @ (self.shares * self._features(origin))


def make_fourier(context: FunctionContext) -> Fourier:
    space = context.space
    waves = Waves(space.low, space.high, context.settings["order"])
    shares = waves.shares
    weights = np.zeros((len(shares), space.actions))
    weights[0] = context.settings["initial_value"]  # the constant feature's
    fixed: tuple[Array, ...] = shares, space.low, space.high - space.low, math.pi * waves.coefficients
    features = np.zeros((len(context.observations.inputs), len(shares)))
    return Fourier(weights, context.observations, features, *map(constant, fixed))


FOURIER = Approximator(
    name="fourier",
    title="Fourier features",
    build=make_fourier,
    count_weights=lambda settings, variables, actions: (settings["order"] + 1) ** variables * actions,
    settings=FourierSettings,
    most_weights=MOST_WEIGHTS,
    usual_weights=2_500,
    basis=lambda space, settings: Waves(space.low, space.high, settings["order"]),
    is_dense=True,
)
