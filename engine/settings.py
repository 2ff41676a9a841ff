"""What settings are declared with, by experiments, algorithms and environments alike."""

import math
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Discriminator, Field, Tag, model_validator
from pydantic.fields import FieldInfo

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
    over: float | None = Field(None, gt=0, le=1, description="The share of the run by which it arrives.")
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
            raise ValueError(
                "over counts episodes, or steps if the run does, so leave per out or give a rate"
            )
        if self.over is not None and self.shape == "exponential":
            raise ValueError("an exponential schedule never arrives, so give a rate instead of over")
        if self.over is not None and self.shape == "geometric" and self.end == 0:
            raise ValueError("a geometric schedule never arrives at 0: raise end, or give a rate")
        if self.shape == "geometric" and self.rate is not None and self.rate > 1:
            raise ValueError(f"a geometric rate is a factor of at most 1, not {self.rate:g}")
        return self

    def with_rate(self, length: int, in_steps: bool = False) -> Schedule:
        """The same schedule with `over` turned into a rate, for a run of so many episodes or steps."""
        if self.over is None:
            return self
        span = self.over * length
        rate = (
            (self.start - self.end) / span
            if self.shape == "linear"
            else (self.end / self.start) ** (1 / span)
        )
        per = "step" if in_steps else "episode"
        return self.model_copy(update={"rate": max(rate, math.ulp(0)), "over": None, "per": per})


def written_as(value: Any) -> str:
    return (
        "<table>"
        if isinstance(value, dict | BaseModel)
        else "<word>"
        if isinstance(value, str)
        else "<plain>"
    )


def up_to(top: float, above_zero: bool = False) -> AfterValidator:
    def check(value: Any) -> Any:
        ends = (value.start, value.end) if isinstance(value, Schedule) else () if value == "1/n" else (value,)
        for number in ends:
            if not 0 <= number <= top or (above_zero and number == 0):
                raise ValueError(
                    f"must be {'above 0' if above_zero else f'from 0 to {top:g}'}, not {number:g}"
                )
        return value

    return AfterValidator(check)


_Number = Annotated[float, Tag("<plain>")]
_Scheduled = Annotated[Schedule, Tag("<table>")]
Scheduled = Annotated[
    _Number | _Scheduled,
    Discriminator(
        written_as, custom_error_type="schedule", custom_error_message="must be a number or a schedule"
    ),
]
StepSize = Annotated[
    _Number | _Scheduled | Annotated[Literal["1/n"], Tag("<word>")], Discriminator(written_as)
]


def schedule_row(value: float | Schedule | str) -> ScheduleRow:
    """A setting as the engine takes it. A schedule must have its rate."""
    if isinstance(value, Schedule):
        assert value.rate is not None
        return ScheduleRow(SHAPES[value.shape], value.start, value.end, value.rate, value.per == "step")
    return ScheduleRow(CONSTANT, ONE_OVER_N if isinstance(value, str) else value)


def fields_of(model: type[BaseModel]) -> dict[str, Any]:
    return {field.alias or name: field for name, field in model.model_fields.items()}


def takes_schedule(field: FieldInfo) -> bool:
    return any(Schedule in get_args(form) for form in get_args(field.annotation))
