"""An experiment's settings, each declared once: its type, range, default, label and help.

An algorithm declares its own in its file, and an environment its options.
"""

import math
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    Discriminator,
    Field,
    Tag,
    create_model,
    model_validator,
)

from agents.registry import ALGORITHMS
from agents.values.registry import APPROXIMATORS, TABLE
from engine import limits
from engine.errors import suggest
from engine.settings import (
    Schedule,
    Scheduled,
    Section,
    StepSize,
    fields_of,
    takes_schedule,
    up_to,
    written_as,
)


def _rising(edges: list[float]) -> list[float]:
    for lower, upper in pairwise(edges):
        if lower >= upper:
            raise ValueError(f"edges must rise, but {upper:g} follows {lower:g}")
    return edges


def _known_algorithm(name: str) -> str:
    if name not in ALGORITHMS:
        raise ValueError(f"there is no algorithm {name}. {suggest(name, ALGORITHMS)}")
    return name


def _spelled_out(text: str) -> str:
    if "\n" not in text:  # or a saved run could have any file read
        raise ValueError("the table itself is missing")
    return text


def _names_states(start: Any) -> Any:
    shares: Any = start.values() if isinstance(start, dict) else [1 if type(start) in (str, int) else None]
    if start is not None and not all(
        type(share) in (int, float) and math.isfinite(share) for share in shares
    ):
        raise ValueError(
            "must be a state's name, or names with probabilities such as { high = 0.5, low = 0.5 }"
        )
    return start


def _known_approximator(name: str) -> str:
    if name != TABLE and name not in APPROXIMATORS:
        raise ValueError(f"there is no approximator {name}. {suggest(name, [TABLE, *APPROXIMATORS])}")
    return name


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
    Discriminator(
        written_as, custom_error_type="cut", custom_error_message="must be a list of edges or a table"
    ),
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
    model: Annotated[str, AfterValidator(_spelled_out)] | None = Field(
        None,
        title="Transitions",
        description="A table of transitions: a .csv, .xlsx or .npz file, CSV text, or a list of rows.",
    )
    start: Annotated[Any, AfterValidator(_names_states)] = Field(
        None,
        title="Start",
        description="A state of that table, or several with probabilities; by default, the first named.",
    )
    mask: bool | None = Field(
        None,
        title="Legal actions only",
        description='Keep to the actions that info["action_mask"] allows. On by default, except on Taxi.',
    )
    options: dict[str, Any] = Field(
        {}, title="Options", description="The environment's own, as gymnasium.make takes them."
    )
    bins: dict[str, Cut] = Field(
        {}, title="Bins", description="How each continuous variable is cut into states."
    )
    levels: int | None = Field(
        None,
        ge=2,
        le=1000,
        title="Action levels",
        description="How many values a continuous action can take: 5, or 3 each if there are several.",
    )
    layout: list[Annotated[int, Field(ge=1)]] | None = Field(
        None,
        min_length=2,
        max_length=2,
        title="Layout",
        description="The rows and columns in which numbered states are drawn, such as [3, 4].",
    )
    action_names: list[str] | None = Field(
        None, title="Action names", description='A name for each action, such as ["left", "right"].'
    )
    state_names: list[str] | None = Field(
        None, title="State names", description="A name for each state, where the states are numbered."
    )
    variable_names: list[str] | None = Field(
        None, title="Variable names", description='A name for each observed number, such as ["x", "y"].'
    )


class _SharedAgentSettings(Section):
    algorithm: Annotated[str, AfterValidator(_known_algorithm)] = Field(
        "q-learning", title="Algorithm", description="The rule by which the agent changes its table."
    )
    approximator: Annotated[str, AfterValidator(_known_approximator)] = Field(
        TABLE,
        title="Values held in",
        description=f"What holds the values: {', '.join([TABLE, *APPROXIMATORS])}.",
    )
    file: str | None = Field(
        None, title="Agent file", description="A Python file whose rule replaces the algorithm."
    )
    options: dict[str, bool | int | float | str] | None = Field(
        None, description="New values for the constants at the top of the agent's file, by name."
    )
    alpha: Annotated[StepSize, up_to(1)] = Field(
        title="Step size α", description="How far each update moves a value towards its target."
    )
    gamma: Annotated[float, up_to(1)] = Field(
        title="Discount γ", description="What a reward is worth for each step that it lies in the future."
    )
    initial_value: float = Field(
        0.0,
        title="Initial value",
        description="What every value starts at; a high one makes the agent try everything.",
    )


# Every algorithm's settings are in one section, so that a study can vary the algorithm beneath them.
ALGORITHM_SETTINGS = {
    name: field
    for owner in (ALGORITHMS, APPROXIMATORS)
    for each in owner.values()
    for name, field in each.settings.model_fields.items()
}
if TYPE_CHECKING:
    AgentSettings = _SharedAgentSettings
else:
    AgentSettings = create_model(
        "AgentSettings",
        __base__=_SharedAgentSettings,
        __module__=__name__,
        **{name: (field.annotation, field) for name, field in ALGORITHM_SETTINGS.items()},
    )


class Parameter(NamedTuple):
    """A setting that can change during a run."""

    section: str
    name: str  # empty for a strategy without one
    symbol: str
    value: float | Schedule | str

    @property
    def key(self) -> str:
        return f"{self.section}.{self.name}"


class ExplorationSettings(Section):
    strategy: Literal["epsilon-greedy", "random", "softmax", "ucb", "exploring-starts"] = Field(
        "epsilon-greedy",
        title="Strategy",
        description="How the agent chooses between trying and using what it knows.",
    )
    epsilon: Annotated[Scheduled, up_to(1)] = Field(
        title="Exploration ε", description="The chance of acting at random instead of taking the best action."
    )
    temperature: Annotated[Scheduled, up_to(math.inf, above_zero=True)] = Field(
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


# Each setting that can change during a run has its symbol at the end of its title.
LIVE_SYMBOLS: dict[str, str] = {
    name: field.title.split()[-1]
    for name, field in (fields_of(AgentSettings) | fields_of(ExplorationSettings)).items()
    if name == "gamma" or takes_schedule(field)
}


class Experiment(Section):
    title: str = Field("", max_length=200, title="Title", description="A name for plots and reports.")
    episodes: int = Field(
        ge=1, le=limits.EPISODES, title="Episodes", description="How many episodes to train for."
    )
    steps: int | None = Field(
        None,
        ge=1,
        le=limits.EPISODES * 100,
        title="Steps",
        description="How many steps to train for, in place of a number of episodes.",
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

    @model_validator(mode="before")
    @classmethod
    def _room_for_episodes(cls, written: Any) -> Any:
        """In a run of so many steps, `episodes` is the most that it can have."""
        if not isinstance(written, dict) or type(written.get("steps")) is not int:
            return written
        most = max(1, min(written["steps"], limits.EPISODES))
        if written.get("episodes", most) != most:
            raise ValueError("give either episodes or steps as the length of a run, not both")
        return written | {"episodes": most}

    @property
    def unit(self) -> str:
        """The setting that gives the run's length."""
        return "steps" if self.steps else "episodes"

    @property
    def length(self) -> int:
        return self.steps or self.episodes

    def with_length(self, length: int) -> Experiment:
        return self.model_copy(update={"episodes": min(length, limits.EPISODES), self.unit: length})

    def to_dict(self) -> dict[str, Any]:
        """As a TOML file would give it."""
        return self.model_dump(exclude_none=True, exclude={"episodes"} if self.steps else None)

    @property
    def approximator(self) -> str:
        """An agent from a file is given a table."""
        return TABLE if self.agent.file else self.agent.approximator

    @property
    def learns_policy(self) -> bool:
        """If so, [exploration] does nothing."""
        return not self.agent.file and ALGORITHMS[self.agent.algorithm].learns_policy

    @property
    def predicts(self) -> bool:
        """Whether it learns a given policy's state values, and not how to act."""
        return not self.agent.file and ALGORITHMS[self.agent.algorithm].predicts

    @property
    def explores_starts(self) -> bool:
        return self.exploration.strategy == "exploring-starts" and not (self.predicts or self.learns_policy)

    @property
    def averages_returns(self) -> bool:
        """Then it has no use for α."""
        return not self.agent.file and ALGORITHMS[self.agent.algorithm].off_policy_returns

    @property
    def parameters(self) -> list[Parameter]:
        """In the order of the engine's `Schedules`."""

        def parameter(section: str, name: str) -> Parameter:
            return Parameter(section, name, LIVE_SYMBOLS[name], getattr(getattr(self, section), name))

        own = {} if self.agent.file else fields_of(ALGORITHMS[self.agent.algorithm].settings)
        name = None if self.learns_policy else self.exploration.parameter
        always = float(self.exploration.strategy == "random" and not self.learns_policy)
        if self.predicts:
            name, always = None, 0.0
        return [
            Parameter("agent", "", "", 1.0) if self.averages_returns else parameter("agent", "alpha"),
            parameter("agent", "gamma"),
            parameter("exploration", name)
            if name
            else Parameter("exploration", "", "ε" * int(always), always),
            *(parameter("agent", name) for name, field in own.items() if takes_schedule(field)),
        ]

    def with_rates(self) -> Experiment:
        """With each `over` turned into a rate, so that more episodes do not stretch a schedule."""

        def fixed(section: Section) -> Section:
            schedules = {key: value for key, value in section if isinstance(value, Schedule)}
            rates = {key: each.with_rate(self.length, bool(self.steps)) for key, each in schedules.items()}
            return section.model_copy(update=rates)

        return self.model_copy(update={"agent": fixed(self.agent), "exploration": fixed(self.exploration)})
