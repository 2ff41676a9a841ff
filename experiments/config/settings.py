"""Every setting of an experiment, declared once: its type, range, default, label and help."""

import math
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Discriminator, Field, Tag, model_validator

from agents.registry import ALGORITHMS
from engine import limits
from engine.errors import suggest
from engine.schedules import CONSTANT, ONE_OVER_N, SHAPES, ScheduleRow


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", strict=True, frozen=True, allow_inf_nan=False, serialize_by_alias=True
    )


class Schedule(Section):
    shape: Literal["linear", "geometric", "exponential"] = Field(description="How the value falls.")
    start: float = Field(ge=0, description="The first value.")
    end: float = Field(0.0, ge=0, description="The value that it never passes.")
    rate: float | None = Field(None, gt=0, description="The amount, factor or exponent of each fall.")
    over: float | None = Field(None, gt=0, le=1, description="The share of the episodes by which it arrives.")
    per: Literal["episode", "step"] = Field(
        "episode", description="Whether it falls each episode or each step."
    )

    @model_validator(mode="after")
    def _can_arrive(self) -> Self:
        if self.end > self.start:
            raise ValueError(f"a schedule only falls, but end ({self.end:g}) is above start ({self.start:g})")
        if (self.rate is None) == (self.over is None):
            raise ValueError("a schedule needs either rate or over")
        if self.over is not None and self.per == "step":
            raise ValueError('over counts episodes, so with per = "step" give a rate')
        if self.over is not None and self.shape == "exponential":
            raise ValueError("an exponential schedule never arrives, so give a rate instead of over")
        if self.over is not None and self.shape == "geometric" and self.end == 0:
            raise ValueError("a geometric schedule never arrives at 0: raise end, or give a rate")
        if self.shape == "geometric" and self.rate is not None and self.rate > 1:
            raise ValueError(f"a geometric rate is a factor of at most 1, not {self.rate:g}")
        return self

    def with_rate(self, episodes: int) -> "Schedule":
        """The same schedule with `over` turned into a rate, for a run of so many episodes."""
        if self.over is None:
            return self
        span = self.over * episodes
        rate = (
            (self.start - self.end) / span
            if self.shape == "linear"
            else (self.end / self.start) ** (1 / span)
        )
        return self.model_copy(update={"rate": max(rate, math.ulp(0)), "over": None})


def _form(value: Any) -> str:
    return (
        "<table>"
        if isinstance(value, dict | BaseModel)
        else "<word>"
        if isinstance(value, str)
        else "<plain>"
    )


def _within(top: float, above_zero: bool = False) -> AfterValidator:
    def check(value: Any) -> Any:
        ends = (value.start, value.end) if isinstance(value, Schedule) else () if value == "1/n" else (value,)
        for number in ends:
            if not 0 <= number <= top or (above_zero and number == 0):
                raise ValueError(
                    f"must be {'above 0' if above_zero else f'from 0 to {top:g}'}, not {number:g}"
                )
        return value

    return AfterValidator(check)


def _rising(edges: list[float]) -> list[float]:
    for lower, upper in pairwise(edges):
        if lower >= upper:
            raise ValueError(f"edges must rise, but {upper:g} follows {lower:g}")
    return edges


def _known_algorithm(name: str) -> str:
    if name not in ALGORITHMS:
        raise ValueError(f"there is no algorithm {name}. {suggest(name, ALGORITHMS)}")
    return name


_Number = Annotated[float, Tag("<plain>")]
_Scheduled = Annotated[Schedule, Tag("<table>")]
Scheduled = Annotated[
    _Number | _Scheduled,
    Discriminator(_form, custom_error_type="dial", custom_error_message="must be a number or a schedule"),
]
StepSize = Annotated[_Number | _Scheduled | Annotated[Literal["1/n"], Tag("<word>")], Discriminator(_form)]


def schedule_row(value: float | Schedule | str) -> ScheduleRow:
    """A setting as the engine takes it. A schedule must have its rate."""
    if isinstance(value, Schedule):
        assert value.rate is not None
        return ScheduleRow(SHAPES[value.shape], value.start, value.end, value.rate, value.per == "step")
    return ScheduleRow(CONSTANT, ONE_OVER_N if isinstance(value, str) else value)


class EvenBins(Section):
    low: float = Field(description="Where the first bin begins. Lower values go to it too.")
    high: float = Field(description="Where the last bin ends. Higher values go to it too.")
    count: int = Field(ge=1, le=limits.TABLE_VALUES, description="How many bins.")

    @model_validator(mode="after")
    def _has_width(self) -> Self:
        if not 0 < self.high - self.low < math.inf:
            raise ValueError("high must be above low")
        return self


Cut = Annotated[
    Annotated[list[float], AfterValidator(_rising), Tag("<plain>")] | Annotated[EvenBins, Tag("<table>")],
    Discriminator(_form, custom_error_type="cut", custom_error_message="must be a list of edges or a table"),
]


class EnvSettings(Section):
    id: str = Field(title="Environment", description="The world in which the agent acts.")
    max_steps: int | None = Field(
        None,
        ge=1,
        le=limits.EPISODE_STEPS,
        title="Step limit",
        description="An episode is cut off after this many steps; by default, the environment's own limit.",
    )
    map: list[str] | None = Field(
        None, title="Map", description="Rows of letters, or the name of a file of them."
    )
    options: dict[str, Any] = Field(
        {}, title="Options", description="The environment's own, as gymnasium.make takes them."
    )
    bins: dict[str, Cut] = Field(
        {}, title="Bins", description="How each continuous variable is cut into states."
    )


class AgentSettings(Section):
    algorithm: Annotated[str, AfterValidator(_known_algorithm)] = Field(
        "q-learning", title="Algorithm", description="The rule by which the agent changes its table."
    )
    file: str | None = Field(
        None, title="Agent file", description="A Python file whose rule replaces the algorithm."
    )
    alpha: Annotated[StepSize, _within(1)] = Field(
        title="Step size α", description="How far each update moves a value towards its target."
    )
    gamma: Annotated[float, _within(1)] = Field(
        title="Discount γ", description="What a reward is worth for each step that it lies in the future."
    )
    initial_value: float = Field(
        0.0,
        title="Initial value",
        description="What every value starts at; a high one makes the agent try everything.",
    )
    n: int = Field(
        4, ge=1, le=10_000, title="Steps n", description="How many real rewards go into each target."
    )
    lambda_: Annotated[float, _within(1)] = Field(
        0.5,
        alias="lambda",
        title="Trace decay λ",
        description="How much of an error reaches each earlier step.",
    )
    first_visit: bool = Field(
        True,
        title="First visit only",
        description="Learn only from an action's first use in a state each episode.",
    )
    planning_steps: int = Field(
        5,
        ge=0,
        le=10_000,
        title="Planning steps",
        description="How many remembered steps to rehearse after a real one.",
    )
    bonus: float = Field(
        0.0, ge=0, title="Bonus κ", description="Above 0, long-untried actions grow tempting: Dyna-Q+."
    )


class ExplorationSettings(Section):
    strategy: Literal["epsilon-greedy", "random", "softmax", "ucb"] = Field(
        "epsilon-greedy",
        title="Strategy",
        description="How the agent chooses between trying and using what it knows.",
    )
    epsilon: Annotated[Scheduled, _within(1)] = Field(
        title="Exploration ε", description="The chance of acting at random instead of taking the best action."
    )
    temperature: Annotated[Scheduled, _within(math.inf, above_zero=True)] = Field(
        0.1,
        title="Temperature τ",
        description="High makes all actions about as likely; low favours the best.",
    )
    confidence: float = Field(
        2.0, ge=0, title="Confidence c", description="How strongly rarely tried actions are favoured."
    )

    @property
    def parameter(self) -> str | None:
        """The setting that can change during a run, if the strategy has one."""
        return {"epsilon-greedy": "epsilon", "softmax": "temperature"}.get(self.strategy)


class Experiment(Section):
    title: str = Field("", max_length=200, title="Title", description="A name for plots and reports.")
    episodes: int = Field(
        ge=1, le=limits.EPISODES, title="Episodes", description="How many episodes to train for."
    )
    seed: int = Field(
        0, ge=0, lt=2**63, title="Seed", description="The same seed gives the same run, step for step."
    )
    pass_mark: float | None = Field(
        None, title="Pass mark", description="The greedy score that a test must reach."
    )
    env: EnvSettings
    agent: AgentSettings
    exploration: ExplorationSettings

    def to_dict(self) -> dict[str, Any]:
        """As a TOML file would give it."""
        return self.model_dump(exclude_none=True)

    def with_rates(self) -> "Experiment":
        """With each `over` turned into a rate, so that more episodes do not stretch a schedule."""

        def fixed(section: Section) -> Section:
            schedules = {key: value for key, value in section if isinstance(value, Schedule)}
            return section.model_copy(update={k: s.with_rate(self.episodes) for k, s in schedules.items()})

        return self.model_copy(update={"agent": fixed(self.agent), "exploration": fixed(self.exploration)})
