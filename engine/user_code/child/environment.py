"""The role that runs a Gymnasium environment. tdlab makes and describes Gymnasium's own the same way."""

from __future__ import annotations

import atexit
import os
import sys
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium import spaces

from .imports import import_from

if TYPE_CHECKING:
    from .serving import Server

_SPACES = {
    spaces.Discrete: ("n", "start"),
    spaces.MultiDiscrete: ("nvec", "start"),
    spaces.MultiBinary: ("shape",),
    spaces.Box: ("shape", "low", "high"),
}


def make(env_id: str, options: Mapping[str, Any]) -> Any:
    """Without Gymnasium's time limit and checks: the loop counts the steps."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return gymnasium.make(env_id, max_episode_steps=-1, disable_env_checker=True, **options)


def registered() -> list[tuple[str, str, int]]:
    """Each environment's id, name and version."""
    return [(spec.id, spec.name, spec.version or 0) for spec in gymnasium.registry.values()]


def _space_facts(space: Any) -> dict[str, Any]:
    if isinstance(space, spaces.Tuple):
        return {"kind": "Tuple", "parts": [_space_facts(part) for part in space.spaces]}
    for kind, names in _SPACES.items():
        if isinstance(space, kind):
            return {"kind": kind.__name__} | {name: getattr(space, name) for name in names}
    return {"kind": type(space).__name__}


def facts_of(env: Any) -> dict[str, Any]:
    spec = gymnasium.registry.get(env.unwrapped.spec.id)
    return {
        "actions": _space_facts(env.action_space),
        "observations": _space_facts(env.observation_space),
        "limit": spec and spec.max_episode_steps,
        "threshold": spec and spec.reward_threshold,
        "renders": "rgb_array" in env.metadata.get("render_modes", ()),
    }


class Role:
    def __init__(self, server: Server) -> None:
        os.environ.setdefault("SDL_VIDEODRIVER", "dummy")  # it draws into memory, and needs no screen
        self._generator = np.random.default_rng()
        self._env: Any = None
        atexit.register(self._close)

    registered = staticmethod(registered)

    def _close(self) -> None:
        env, self._env = self._env, None
        if env is not None:
            env.close()

    def make(self, folder: str, path: list[str], env_id: str, options: Mapping[str, Any]) -> dict[str, Any]:
        self._close()
        sys.path += [entry for entry in path if entry not in sys.path]
        import_from(folder)
        self._env = make(env_id, options)
        return facts_of(self._env)

    def get_random_state(self) -> Mapping[str, Any]:
        return self._generator.bit_generator.state

    def set_random_state(self, state: Any) -> None:
        self._generator.bit_generator.state = state

    def reset(self) -> Any:
        self._env.unwrapped.np_random = self._generator
        return self._env.reset()[0]

    def step(self, action: int, with_info: bool) -> tuple[Any, float, bool, bool, Any]:
        observation, reward, terminated, truncated, info = self._env.step(action)
        return observation, float(reward), bool(terminated), bool(truncated), info if with_info else {}

    def render(self) -> Any:
        return np.array(self._env.render(), np.uint8)
