"""The k-armed bandit of Sutton and Barto's chapter 2: one state, and each pull is an episode."""

from copy import copy
from typing import NamedTuple

import numpy as np
from pydantic import Field

from engine.arrays import Array, Floats, constant
from engine.compilable import compilable
from engine.model import make_model
from engine.protocols import FIRST_ENDING
from engine.rng import Rng
from engine.step import Step
from envs.spec import EnvConfig, EnvSpec, Options
from envs.table import TableEnv, make_table_env
from envs.variables import Variable


class BanditOptions(Options):
    arms: int = Field(10, ge=2, le=1000, title="Arms", description="How many there are to choose from.")
    noise: float = Field(1.0, ge=0, title="Noise", description="The standard deviation of a pull's reward.")
    means: list[float] = Field(
        [], max_length=1000, description="The arms' true values. Without them, each seed draws its own."
    )
    centre: float = Field(
        0.0,
        ge=-1e5,
        le=1e5,
        title="Mean true value",
        description="Around which each seed draws the arms' true values.",
    )
    drift: float = Field(
        0.0,
        ge=0,
        le=10,
        title="Drift",
        description="The standard deviation of each true value's change a pull. They then start equal.",
    )
    hidden: bool = Field(
        False,
        title="Hide true values",
        description="Show them only while Optimum is ticked, to play against the agent.",
    )


@compilable
class DriftingArms(NamedTuple):
    observation: Floats  # the true values
    rng: Rng
    noise: float
    drift: float

    def reset(self) -> int:
        return 0

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        reward = self.observation[action] + self.noise * self.rng.normal()
        for arm in range(len(self.observation)):
            self.observation[arm] += self.drift * self.rng.normal()
        return 0, float(reward), FIRST_ENDING


class Bandit(EnvSpec):
    options_model = BanditOptions
    scene = "bandit"
    in_gymnasium = False
    episode_word = "pull"
    variables = (Variable("state", "state"),)
    true_endings = ("Pulls",)
    default_limit = 1

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        self.means: Floats = np.array(
            self.options.means or [self.options.centre] * self.options.arms, np.float64
        )
        self.actions = tuple(f"arm {i}" for i in range(len(self.means)))
        self.hides_truth = self.options.hidden
        if self.options.drift:
            self.drifts, self.observed = True, len(self.means)
            return
        reward = self.means.reshape(1, -1, 1)
        self.model = make_model(
            np.ones(1), np.ones_like(reward), reward * 0, reward, reward * 0 + FIRST_ENDING
        )

    def drawn(self, builder: Rng) -> EnvSpec:
        if self.options.means or self.drifts:
            return self
        assert self.model is not None
        bandit = copy(self)
        bandit.means = constant(np.array([self.options.centre + builder.normal() for _ in self.actions]))
        bandit.model = self.model._replace(reward=bandit.means.reshape(1, -1, 1))
        return bandit

    def own_env(self, rng: Rng) -> TableEnv | DriftingArms:
        if self.drifts:
            return DriftingArms(self.means.copy(), rng, float(self.options.noise), float(self.options.drift))
        assert self.model is not None
        return make_table_env(self.model, rng, self.options.noise)

    def means_at(self, observation: Floats) -> Floats:
        return observation if self.drifts else self.means

    def state_name(self, state: int) -> str:
        return "the only state"

    def surprise(self, step: Step) -> str:
        if self.options.hidden:
            return ""
        return f"which pays {self.means_at(step.before)[step.action]:.2f} on average".replace("-", "−")

    def ending_remark(self, ending: int) -> str:
        return "Each pull is a whole episode."

    def as_text(self, state: int, observation: Array) -> str:
        shown = (f"{mean:.2f}" for mean in self.means_at(observation)[:20])
        return "true values: " + ("hidden" if self.options.hidden else " ".join(shown))
