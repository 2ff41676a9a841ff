"""Any other Gymnasium environment with discrete actions and observations that a table can hold."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from engine import limits
from engine.errors import InputError
from envs.description import OUR_LIMIT, Description, Request
from envs.variables import Variable, cut

MOST_VARIABLES = 12
DEFAULT_STATES = 50_000  # even bins are chosen to stay under this
DEFAULT_BINS = 10
UNBOUNDED = 1e30  # some environments write infinity as the largest float32


def _variables(space: Any, env_id: str) -> list[dict[str, Any]]:
    from gymnasium import spaces

    if isinstance(space, spaces.Tuple):
        return [variable for part in space.spaces for variable in _variables(part, env_id)]
    if isinstance(space, spaces.Discrete):
        return [{"size": int(space.n), "first": int(space.start)}]
    if isinstance(space, spaces.MultiDiscrete):
        return [
            {"size": int(n), "first": int(s)} for n, s in zip(space.nvec.flat, space.start.flat, strict=True)
        ]
    if isinstance(space, spaces.MultiBinary) and math.prod(space.shape) <= MOST_VARIABLES:
        return [{"size": 2}] * math.prod(space.shape)
    if not isinstance(space, spaces.Box | spaces.MultiBinary):
        advice = "Wrap it to give Discrete, MultiDiscrete, Tuple or Box observations."
        raise InputError(f"{env_id} has {type(space).__name__} observations. {advice}", "env.id")
    if math.prod(space.shape) > MOST_VARIABLES:
        what = "an image" if len(space.shape) > 1 else "a vector"
        advice = f"A table can hold up to {MOST_VARIABLES}: wrap it to give a few that matter."
        size = " × ".join(map(str, space.shape))
        raise InputError(f"{env_id} observes {what} of {size} numbers. {advice}", "env.id")
    assert isinstance(space, spaces.Box)
    bounds = zip(space.low.ravel().tolist(), space.high.ravel().tolist(), strict=True)
    whole = np.issubdtype(space.dtype, np.integer)
    return [
        {"size": high - low + 1, "first": low}
        if whole and high - low < 1000
        else {"edges": (), "low": float(low), "high": float(high)}
        for low, high in bounds
    ]


class Other(Description):
    options_model = None
    binned = True

    @classmethod
    def needs_gymnasium(cls, options: Mapping[str, Any]) -> bool:
        return True

    def __init__(self, request: Request) -> None:
        import gymnasium

        super().__init__(request)
        env = self.make_gymnasium()
        actions = env.action_space
        if not isinstance(actions, gymnasium.spaces.Discrete):
            kind = "continuous" if isinstance(actions, gymnasium.spaces.Box) else type(actions).__name__
            advice = "Use its discrete version, or wrap it in gymnasium.wrappers.DiscretizeAction."
            raise InputError(
                f"{request.id} has {kind} actions, and a table needs Discrete ones. {advice}", "env.id"
            )
        if actions.n > limits.TABLE_VALUES:
            raise InputError(f"{request.id} has more than {limits.TABLE_VALUES:,} actions.", "env.id")
        self.actions = tuple(f"action {actions.start + i}" for i in range(actions.n))
        found = _variables(env.observation_space, request.id)
        variables = tuple(Variable(f"obs_{i}", f"obs_{i}", **facts) for i, facts in enumerate(found))
        self.variables, self.bins = cut(variables, request.bins, self._default_bins(variables))
        self.observed = len(variables)
        spec = gymnasium.registry.get(env.unwrapped.spec.id)
        self.default_limit = min((spec and spec.max_episode_steps) or OUR_LIMIT, limits.EPISODE_STEPS)
        self.threshold = spec.reward_threshold if spec else None
        self.renders = "rgb_array" in env.metadata.get("render_modes", ())

    def _default_bins(self, variables: tuple[Variable, ...]) -> dict[str, Any]:
        wanting = [v for v in variables if v.edges is not None and v.name not in self.request.bins]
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
