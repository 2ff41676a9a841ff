"""Every key of a lesson's file, declared once."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, PlainValidator

from engine.settings import Section

MOST_PAGES = 100
MOST_LETTERS = 5000
MOST_CHOICES = 12


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text.strip()


def _name_or_table(value: Any) -> Any:
    if not isinstance(value, str | dict):
        raise ValueError(f"must be a name or a table of settings, not {repr(value)[:60]}")
    return value


def _fact_or_literal(value: Any) -> Any:
    if isinstance(value, str) and len(value) <= 200:
        return _not_blank(value)
    if type(value) not in (int, float) or not abs(value) < 1e15:
        raise ValueError(
            f'must be a fact such as "new", a number, or one of `choices`, not {repr(value)[:60]}'
        )
    return value


Title = Annotated[str, Field(max_length=200), AfterValidator(_not_blank)]
Text = Annotated[str, Field(max_length=MOST_LETTERS), AfterValidator(_not_blank)]
Source = Annotated[str | dict[str, Any] | None, PlainValidator(_name_or_table)]
Event = Literal[
    "start",
    "end",
    "step",
    "episode",
    "goal",
    "reward",
    "change",
    "slip",
    "fall",
    "sweep",
    "last sweep",
    "evaluation",
    "improvement",
]
Overlay = Literal["values", "policy", "visits", "optimum", "trail", "v", "q"]
UNCOUNTED = ("start", "end", "last sweep")


class Position(Section):
    """A place in a run, and how it is shown."""

    at: Event = "start"
    nth: int = Field(1, ge=0, le=10**12)
    phase: Literal["choose", "move", "learn"] = "learn"
    method: Literal["value-iteration", "policy-iteration", "policy-evaluation"] = "value-iteration"
    in_place: bool = False
    overlays: list[Overlay] = Field(["values", "policy"])
    select: int | None = Field(None, ge=0)
    plots: bool = False

    @property
    def is_plan(self) -> bool:
        return self.at in ("sweep", "last sweep", "evaluation", "improvement")

    @property
    def place(self) -> tuple[str, int, str, bool]:
        return self.at, self.nth, self.method, self.in_place

    def changed_by(self, other: Position) -> Position:
        """With what the other one says itself. A new `at` counts from the first again."""
        said = {key: getattr(other, key) for key in other.model_fields_set}
        return self.model_copy(update={"phase": "learn"} | ({"nth": 1} if "at" in said else {}) | said)


class PageSettings(Section):
    title: Title
    text: Text
    experiment: Source = None
    study: Source = None
    set: dict[str, Any] = Field({})
    show: Position = Position()
    question: Text | None = None
    answer: Annotated[str | float | None, PlainValidator(_fact_or_literal)] = None
    choices: list[Title] | None = Field(None, min_length=2, max_length=MOST_CHOICES)
    within: float | None = Field(None, ge=0)
    reveal: Position = Position()
    explanation: Text | None = None


class LessonSettings(Section):
    title: Title
    summary: str = Field("", max_length=300)
    experiment: Source = None
    page: list[dict[str, Any]] = Field(min_length=1, max_length=MOST_PAGES)
