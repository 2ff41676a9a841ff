"""How a kind of value function presents itself to the rest of tdlab."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from agents.values.action_values import ValueFunction
from agents.values.linear import Basis
from agents.values.observations import InputSpace, Observations
from engine import limits
from engine.errors import InputError
from engine.rng import Rng
from engine.settings import Section, fields_of


class FunctionContext(NamedTuple):
    """What a value function is built from."""

    space: InputSpace
    observations: Observations
    settings: Mapping[str, Any]  # the experiment's [agent] section
    rng: Rng  # for first weights


@dataclass(frozen=True)
class Approximator:
    name: str
    title: str
    build: Callable[[FunctionContext], ValueFunction]
    count_weights: Callable[[Mapping[str, Any], int, int], int]  # from settings, variables and actions
    settings: type[Section] = Section  # its own keys of [agent]
    most_weights: int = limits.WEIGHTS
    usual_weights: int = 0  # past which its first setting's default is lowered; 0 for never
    basis: Callable[[InputSpace, Mapping[str, Any]], Basis] | None = None  # if it is linear
    is_dense: bool = False  # whether each step reads every weight

    @property
    def setting_names(self) -> tuple[str, ...]:
        return tuple(fields_of(self.settings))

    def fitted(self, settings: Mapping[str, Any], variables: int, actions: int) -> dict[str, int]:
        """Its first setting, if the default makes too many weights to learn with. Never just one group."""
        name = self.setting_names[0]
        size, least = settings[name], 1 + (self.count_weights({**settings, name: 1}, variables, 1) == 1)
        while (
            size > least
            and self.count_weights({**settings, name: size}, variables, actions) > self.usual_weights
        ):
            size -= 1
        return {name: size} if size < settings[name] else {}

    def check_size(self, settings: Mapping[str, Any], variables: int, actions: int) -> None:
        if (count := self.count_weights(settings, variables, actions)) > self.most_weights:
            names, size = self.setting_names, f"{count:,}" if count < 10**12 else "over a trillion"
            is_least = settings[names[0]] == 1
            advice = "So many variables need a network." if is_least else f"Lower {' or '.join(names)}."
            raise InputError(
                f"over {variables} variables and {actions:,} actions this makes {size} weights, "
                f"past the limit of {self.most_weights:,}. {advice}",
                f"agent.{names[0]}",
            )
