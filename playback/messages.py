"""What the worker tells the window. All of it is immutable and picklable."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from agents.planning.dynamic_programming import Sweep
from agents.planning.optimum import Solution
from engine.errors import InputError
from envs.spec import EnvSpec
from experiments.analysis.curves import Bookmark, Curves
from experiments.analysis.diagnosis import Finding
from experiments.analysis.objective import Objective
from experiments.analysis.verdict import Verdict
from experiments.config.settings import Experiment
from experiments.runs.snapshot import Phase, Snapshot
from experiments.runs.state_history import StateHistory
from experiments.scripts.status import ScriptStatus


class Mode(Enum):
    PAUSED = auto()
    PLAYING = auto()
    FINISHING = auto()  # flat out to the end


class Subject(Enum):
    """What the scene shows, and what Step and Play move."""

    TRAINING = auto()
    TEST = auto()
    PLAN = auto()


@dataclass(frozen=True)
class Place:
    """Where the run stands, as people count: during a step, and from 1."""

    steps: int
    episode: int
    episode_step: int  # the step within the episode; 0 before the run's first
    finished: int  # episodes
    computed: int  # episodes that the branch knows
    total: int  # episodes; a guess, while a run of so many steps is under way
    total_steps: int | None  # if those are its length
    outcomes: dict[str, int]
    parameters: dict[str, float]  # α, γ, ε and so on, as they are now

    @property
    def is_end(self) -> bool:
        return self.steps >= self.total_steps if self.total_steps else self.finished >= self.total


@dataclass(frozen=True)
class PlanPlace:
    """How planning goes, and how far its sweep has come."""

    by_state: bool
    in_place: bool
    backups: int
    states: int  # in a sweep
    method: str


@dataclass(frozen=True)
class Evaluation:
    """Each part is missing until it has been worked out."""

    best: float | None = None
    objective: Objective = field(default_factory=Objective)  # at the experiment's own γ, for the plots
    greedy: float | None = None
    greedy_text: str = ""  # by the measure that counts
    plan_text: str = ""  # the same of the policy at which planning has arrived
    findings: tuple[Finding, ...] = ()
    solution: Solution | None = None
    verdict: Verdict | None = None


@dataclass(frozen=True, eq=False)
class Frame:
    answered: int  # commands carried out so far
    mode: Mode
    subject: Subject
    snapshot: Snapshot
    phase: Phase | None  # for the scene
    told: Phase | None  # how far the explanation goes
    beat: int  # changes when an animation should begin
    duration: float  # of that animation, in seconds
    caption: str  # what the time-lapse is doing
    at_start: bool
    at_end: bool  # of the subject
    place: Place
    curves: Curves
    bookmarks: tuple[Bookmark, ...]
    evaluation: Evaluation
    history: StateHistory | None
    sweep: Sweep | None
    engine: str
    plan: PlanPlace | None = None
    printed: str = ""  # the end of what a user's code has printed
    script: ScriptStatus | None = None
    revision: int = 0  # of the `Opened` that it goes with


@dataclass(frozen=True)
class Opened:
    """The run is ready, or its settings have changed."""

    experiment: Experiment
    spec: EnvSpec
    source: str | None
    is_script: bool = False
    revision: int = 0  # rises when a script's run is shown anew, perhaps in another environment


@dataclass(frozen=True)
class Progress:
    """Of a command that is taking a while. It ends with the next frame."""

    label: str
    share: float | None


@dataclass(frozen=True)
class Answer:
    ticket: int
    result: Any


@dataclass(frozen=True)
class Failed:
    error: InputError
    fatal: bool = False  # the worker has no run any more


@dataclass(frozen=True)
class Crashed:
    """A fault of tdlab's own."""

    details: str
