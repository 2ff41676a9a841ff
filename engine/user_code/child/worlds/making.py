"""Makes an environment that was found, and says what can be read from it without taking a step."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import gymnasium
from gymnasium import spaces

from . import names
from .drawing import render_options
from .finding import Found
from .minigrid_rooms import RoomObservation, is_minigrid
from .spaces import Unsupported
from .stepper import Stepper


def make(found: Found, options: Mapping[str, Any], draws: bool) -> Any:
    """Without Gymnasium's time limit and checks: the loop counts the steps."""
    spec, options = found.spec, {**(render_options(found.creator) if draws else {}), **options}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if spec and spec.additional_wrappers:
            return gymnasium.make(spec.id, max_episode_steps=-1, disable_env_checker=True, **options)
        env = found.creator(**{**(deepcopy(spec.kwargs) if spec else {}), **options})
    for name in "observation_space", "action_space":
        if not isinstance(getattr(env, name, None), spaces.Space):
            raise Unsupported(f"has no {name}. Give it one, such as self.{name} = spaces.Discrete(4).")
    return RoomObservation(env) if is_minigrid(env) else env


def facts_of(stepper: Stepper, found: Found) -> dict[str, Any]:
    env, spec = stepper.env, found.spec
    inner, actions = getattr(env, "unwrapped", env), stepper.action_names
    if isinstance(env.action_space, spaces.Discrete):
        actions = names.action_names(inner, len(actions)) or actions
    is_room = isinstance(env, RoomObservation)
    value_names = env.value_names if is_room else {}
    return {
        "variables": [v | {"names": list(value_names.get(v["group"], ()))} for v in stepper.variables],
        "is_discrete": stepper.is_discrete,
        "actions": actions,
        "has_levels": isinstance(env.action_space, spaces.Box) and env.action_space.dtype.kind == "f",
        "states": names.state_names(inner, int(env.observation_space.n)) if stepper.is_discrete else [],
        "limit": inner.max_steps if is_room else spec and spec.max_episode_steps,
        "threshold": spec and spec.reward_threshold,
        "is_room": is_room,
        "name": getattr(found.creator, "__name__", ""),
        "others": found.others,
    }
