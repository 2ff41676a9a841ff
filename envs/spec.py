"""All that tdlab knows of an environment beyond its dynamics: names, units, layout, how to build it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from engine import limits
from engine.arrays import Array, Floats, constant, within
from engine.errors import InputError
from engine.model import Model
from engine.protocols import FIRST_ENDING, Env, Transition
from engine.rng import Rng
from engine.settings import Section
from engine.step import Step
from envs.gym.making import make_gymnasium, stepper_of
from envs.table import make_table_env
from envs.variables import Variable

OUR_LIMIT = 1000  # steps in an episode, where Gymnasium sets no limit
ENDLESS_LIMIT = 100  # where nothing else ever ends one


Flipped = frozenset[int]  # the cells that have turned from floor to wall, or back, since a run's start


class Wall(NamedTuple):
    """A cell becomes a wall, or floor, once so many steps are finished."""

    steps: int
    state: int
    stands: bool


class Options(Section):
    """An environment's `options`. The form and the reference page are made from its fields."""


@dataclass(frozen=True)
class EnvConfig:
    """The [env] section of an experiment."""

    id: str
    options: Mapping[str, Any] = field(default_factory=dict)
    map: tuple[str, ...] | None = None
    bins: Mapping[str, Any] = field(default_factory=dict)
    max_steps: int | None = None
    mask: bool | None = None
    levels: int | None = None
    layout: Sequence[int] | None = None
    action_names: Sequence[str] | None = None
    state_names: Sequence[str] | None = None
    variable_names: Sequence[str] | None = None
    model: str | None = None
    start: str | int | Mapping[str, float] | None = None


class EnvSpec:
    """A subclass sets these attributes in `__init__`. It is immutable from then on, and picklable."""

    options_model: ClassVar[type[Options] | None] = Options  # None: passed on to Gymnasium unchecked
    scene: ClassVar[str] = "frame"
    letters: ClassVar[str] = ""  # that its map may hold; empty if it takes no map
    takes_model: ClassVar[bool] = False  # whether it takes env.model and env.start
    takes_start: ClassVar[bool] = False  # whether it takes env.start alone
    takes_walls: ClassVar[bool] = False  # whether they can come and go during a run
    binned: bool = False  # whether it takes [env.bins]
    in_gymnasium: bool = True
    optional_mask: bool = False  # whether `env.mask` can take actions away
    episode_word: ClassVar[str] = "episode"

    actions: tuple[str, ...]
    variables: tuple[Variable, ...]  # a state's number counts through these, the last fastest
    state_names: tuple[str, ...] = ()  # where the user gave them
    policies: Mapping[str, str] = {}  # the name and title of each that `policy_named` knows
    random_play: tuple[float, ...] = ()  # the odds of each action in off-policy prediction, if not even
    wall_changes: tuple[Wall, ...] = ()  # those that are part of the task
    true_endings: tuple[str, ...] = ("Ended",)  # numbered from FIRST_ENDING
    keys: Mapping[str, int] = {}  # the action of each arrow key: left, right, up, down
    default_limit: int = OUR_LIMIT
    observed: int = 1  # the length of `Env.observation`
    bins: Mapping[str, Any] = {}  # [env.bins] with the defaults spelled out
    drifts: bool = False  # whether it changes by chance for ever, so that no policy has a score
    hides_truth: bool = False  # whether its scores, too, wait until the user asks for the optimum
    renders: bool = False  # whether Gymnasium's own picture should be shown
    learns_mask: bool = False  # whether `legal` is filled in from info["action_mask"] during a run
    lacking: str = ""  # if it cannot be made here, what a saved run needs in order to go on
    model: Model | None = None
    features: ClassVar[Floats | None] = None  # [state, feature], if it brings some for a linear function
    first_weights: ClassVar[Floats | None] = None  # of those
    goal: int | None = None  # the ending that counts as success
    first_policy: str = ""  # the one of `policies` from which policy iteration starts, if not the random one
    planning_tolerance: float | None = None  # where sweeps must settle further than usual, to show ties
    threshold: float | None = None  # Gymnasium's registered pass mark
    balances: ClassVar[bool] = False  # whether the aim is to last until the step limit
    by_reward: ClassVar[bool] = (
        False  # whether reward alone counts, even where many policies come near the best
    )
    reward_is_flat: bool = False  # without a model: whether only an episode's length tells how well it went
    goal_share: float | None = None  # without a model: the share of episodes that must reach the goal

    def __init__(self, config: EnvConfig) -> None:
        self.config = config
        self.options: Any = self.options_model(**config.options) if self.options_model else config.options

    @classmethod
    def needs_gymnasium(cls, options: Mapping[str, Any]) -> bool:
        """Whether tdlab has no form of its own with these options. Asking makes nothing."""
        return False

    @property
    def only_on_gymnasium(self) -> bool:
        return self.needs_gymnasium(self.config.options)

    @property
    def max_steps(self) -> int:
        return self.config.max_steps or self.default_limit

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(variable.size for variable in self.variables)

    @property
    def is_continuous(self) -> bool:
        """Whether it moves smoothly, and not from cell to cell."""
        return self.binned

    @property
    def table_shape(self) -> tuple[int, int]:
        return math.prod(self.shape), len(self.actions)

    @property
    def endings(self) -> dict[int, str]:
        """Each way to end and its name, the time limit last."""
        return dict(enumerate(self.true_endings, FIRST_ENDING)) | {FIRST_ENDING - 1: "Timed out"}

    @cached_property
    def legal(self) -> Array:
        """Whether each state has each action."""
        if self.model is not None:
            return self.model.legal[: self.table_shape[0]]
        return constant(np.ones(self.table_shape, np.bool_))

    def actions_in(self, state: int) -> list[int]:
        return list(np.flatnonzero(self.legal[state]).tolist())

    @cached_property
    def by_discounted_value(self) -> bool:
        """Whether it is judged so, since it has nothing to arrive at and the step limit only cuts it up."""
        model = self.model
        return self.goal is None and model is not None and not model.ending[model.probability > 0].any()

    @property
    def notes(self) -> list[str]:
        """What the user should know of how it was read."""
        return []

    def check_discount(self, gamma: float) -> None:
        """Refuse one at which it has no finite values."""

    def check_size(self) -> None:
        states, actions = self.table_shape
        if states * actions > limits.TABLE_VALUES:
            size = f"{states:,} states × {actions:,} actions"
            advice = " Use fewer bins." if self.binned else ""
            raise InputError(f"{size} is past the limit of {limits.TABLE_VALUES:,} values.{advice}", "env")

    def drawn(self, builder: Rng) -> EnvSpec:
        """This environment for one seed. Only one that is itself random, like a bandit, differs."""
        return self

    def is_wall(self, state: int) -> bool:
        return False

    def check_flippable(self, state: int) -> None:
        raise InputError("Walls can be painted only on tdlab's own grids and mazes.")

    def with_flipped(self, flipped: Flipped) -> EnvSpec:
        return self

    def own_env(self, rng: Rng) -> Env | None:
        """The compilable form, or None if only Gymnasium can run it with these options."""
        return make_table_env(self.model, rng) if self.model else None

    def own_env_from(self, rng: Rng, starts: Array) -> Env | None:
        """The same, beginning in any of the marked states. None if it cannot be put into a state."""
        if self.model is None or not self.is_table:
            return None
        return make_table_env(self.model._replace(start=starts / starts.sum()), rng)

    def policy_named(self, name: str) -> Floats:
        """Each action's probability in each state."""
        raise KeyError(name)

    def make_gymnasium(self, **extra: Any) -> Any:
        return make_gymnasium(self.config.id, {**self.config.options, **extra})

    def make_stepper(self) -> Any:
        """The real environment, as the adapter steps it."""
        return stepper_of(self.make_gymnasium())

    def is_possible(self, observation: Floats, episode_step: int) -> bool:
        """Whether its compiled form can go on from this observation, which comes from a file."""
        return within(observation, -1e6, 1e6)

    def test_remarks(self, extremes: Mapping[str, tuple[float, float]]) -> list[str]:
        """On a test's episodes, from each variable's lowest and highest value."""
        lines = []
        for variable in self.variables:
            if variable.limit is not None:
                low, high, limit = map(variable.shown, (*extremes[variable.name], variable.limit))
                lines.append(f"{variable.label.capitalize()} {low} to {high} (limit ±{limit}).")
        return lines

    def ending_of(self, next_state: int, reward: float, observation: Floats) -> int:
        """Which true ending this is, when all that Gymnasium says is that it is one."""
        return FIRST_ENDING

    @property
    def is_table(self) -> bool:
        return type(self).own_env is EnvSpec.own_env

    def observation_of(self, state: int, observation: Floats) -> Any:
        """What Gymnasium would give as the observation, where tdlab's own form is in this state."""
        if self.binned:
            return observation[: len(self.variables)].astype(np.float32)
        if self.is_table or len(self.variables) == 1:
            return state
        return tuple(map(int, np.unravel_index(state, self.shape)))

    def info_of(self, step: Transition, observation: Floats) -> dict[str, Any]:
        """And as the info. A table of transitions gives the probability of the outcome that it drew."""
        if self.model is None or not self.is_table:
            return {}
        return {"prob": float(self.model.probability[step.state, step.action, int(observation[0])])}

    def action_name(self, state: int, action: int) -> str:
        return self.actions[action]

    def state_name(self, state: int) -> str:
        if len(self.variables) == 1 and self.variables[0].edges is None:
            return f"state {state}"
        places = zip(self.variables, np.unravel_index(state, self.shape), strict=True)
        return ", ".join(f"{variable.label} {variable.bin_name(int(i))}" for variable, i in places)

    def surprise(self, step: Step) -> str:
        """What chance or the environment added to the action, such as a slip; empty if nothing."""
        return ""

    def ending_remark(self, ending: int) -> str:
        return "The episode is over."

    def as_text(self, state: int, observation: Array) -> str:
        """The scene, for a terminal."""
        return self.state_name(state)
