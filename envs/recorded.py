"""An environment that tdlab knows only from a script's recording: it can be drawn, but not played."""

from typing import Annotated, Any

from pydantic import Field

from engine import limits
from engine.errors import InputError
from envs.spec import EnvConfig, EnvSpec, Options
from envs.variables import Variable, cut

RECORDED = "tdlab/Recorded-v0"


class RecordedOptions(Options):
    actions: list[str] = Field(min_length=1, description="Their names.")
    ranges: list[Annotated[list[int], Field(min_length=2, max_length=2)]] = Field(
        description="Each variable's lowest value and its number of values, which is 0 if it has bins."
    )


class Recorded(EnvSpec):
    options_model = RecordedOptions
    binned = True
    in_gymnasium = False
    default_limit = limits.EPISODE_STEPS

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        self.actions = tuple(self.options.actions)
        variables = tuple(
            Variable(f"obs_{i}", f"obs_{i}", max(1, size), first, None if size else ())
            for i, (first, size) in enumerate(self.options.ranges)
        )
        self.variables, self.bins = cut(variables, config.bins, {each.name: [] for each in variables})
        self.observed = len(variables)

    def make_gymnasium(self, **extra: Any) -> Any:
        raise InputError("this environment is a script's own, and only that script can play it.")
