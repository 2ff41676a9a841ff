"""Any other Gymnasium environment with discrete actions and observations that a table can hold."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from engine import limits
from engine.errors import InputError
from envs.gym.making import facts_of
from envs.spec import OUR_LIMIT, EnvConfig, EnvSpec
from envs.variables import Variable, cut

MOST_VARIABLES = 12
DEFAULT_STATES = 50_000  # even bins are chosen to stay under this
DEFAULT_BINS = 10
UNBOUNDED = 1e30  # some environments write infinity as the largest float32


def _variables(space: Mapping[str, Any], env_id: str) -> list[dict[str, Any]]:
    kind = space["kind"]
    if kind == "Tuple":
        return [variable for part in space["parts"] for variable in _variables(part, env_id)]
    if kind == "Discrete":
        return [{"size": int(space["n"]), "first": int(space["start"])}]
    if kind == "MultiDiscrete":
        counts = zip(space["nvec"].flat, space["start"].flat, strict=True)
        return [{"size": int(n), "first": int(first)} for n, first in counts]
    if kind not in ("Box", "MultiBinary"):
        advice = "Wrap it to give Discrete, MultiDiscrete, Tuple or Box observations."
        raise InputError(f"{env_id} has {kind} observations. {advice}", "env.id")
    shape = space["shape"]
    if math.prod(shape) > MOST_VARIABLES:
        what = "an image" if len(shape) > 1 else "a vector"
        advice = f"A table can hold up to {MOST_VARIABLES}: wrap it to give a few that matter."
        size = " × ".join(map(str, shape))
        raise InputError(f"{env_id} observes {what} of {size} numbers. {advice}", "env.id")
    if kind == "MultiBinary":
        return [{"size": 2}] * math.prod(shape)
    bounds = zip(space["low"].ravel().tolist(), space["high"].ravel().tolist(), strict=True)
    whole = np.issubdtype(space["low"].dtype, np.integer)
    return [
        {"size": high - low + 1, "first": low}
        if whole and high - low < 1000
        else {"edges": (), "low": float(low), "high": float(high)}
        for low, high in bounds
    ]


class GenericEnv(EnvSpec):
    options_model = None
    binned = True

    @classmethod
    def needs_gymnasium(cls, options: Mapping[str, Any]) -> bool:
        return True

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        env = facts_of(self.make_gymnasium())
        actions = env["actions"]
        if actions["kind"] != "Discrete":
            kind = "continuous" if actions["kind"] == "Box" else actions["kind"]
            advice = "Use its discrete version, or wrap it in gymnasium.wrappers.DiscretizeAction."
            raise InputError(
                f"{config.id} has {kind} actions, and a table needs Discrete ones. {advice}", "env.id"
            )
        if actions["n"] > limits.TABLE_VALUES:
            raise InputError(f"{config.id} has more than {limits.TABLE_VALUES:,} actions.", "env.id")
        self.actions = tuple(f"action {actions['start'] + i}" for i in range(actions["n"]))
        found = _variables(env["observations"], config.id)
        variables = tuple(Variable(f"obs_{i}", f"obs_{i}", **facts) for i, facts in enumerate(found))
        self.variables, self.bins = cut(variables, config.bins, self._default_bins(variables))
        self.observed = len(variables)
        self.default_limit = min(env["limit"] or OUR_LIMIT, limits.EPISODE_STEPS)
        self.threshold, self.renders = env["threshold"], env["renders"]

    def _default_bins(self, variables: tuple[Variable, ...]) -> dict[str, Any]:
        wanting = [v for v in variables if v.edges is not None and v.name not in self.config.bins]
        for variable in wanting:
            if max(-variable.low, variable.high) > UNBOUNDED:
                example = f"{variable.name} = {{ low = -1, high = 1, count = 6 }}"
                message = f"it has no bounds, so say how to cut it under [env.bins], such as {example}."
                raise InputError(message, f"env.bins.{variable.name}")
        room = DEFAULT_STATES / math.prod(variable.size for variable in variables)
        count = max(2, min(DEFAULT_BINS, int(room ** (1 / max(1, len(wanting))))))
        return {
            v.name: {"low": v.low, "high": v.high, "count": count} if v.low < v.high else [] for v in wanting
        }
