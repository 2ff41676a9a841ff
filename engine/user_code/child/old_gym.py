"""Lets code that was written for the old `gym` run on Gymnasium.

`install` makes `import gym` work. `OldCalls` shows a Gymnasium environment to old code, and `new_step` and
`new_reset` read what an old environment class returns. Each thing that was bridged is told to `listener`.
"""

from __future__ import annotations

import importlib
import importlib.util
import re
import sys
from collections.abc import Callable
from functools import lru_cache
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np

_RENAMED_NUMPY: dict[str, Any] = {
    "float": float,
    "int": int,
    "bool": bool,
    "object": object,
    "bool8": np.bool_,
}
_RENAMED_NUMPY.update({"float_": np.float64, "Inf": np.inf, "NaN": np.nan, "NINF": -np.inf})
# The viewer can be imported, as many environments do at their top, but draws nothing.
_REMOVED_MODULES = "gym.envs.toy_text.discrete", "gym.wrappers.monitor", "gym.envs.classic_control.rendering"
_FOUR_VALUES = re.compile(r"^[ \t(\[]*(?:[\w.]+\s*,\s*){3}[\w.]+[ )\]]*=[^=\n]*\.step\(", re.M)
_FIVE_VALUES = re.compile(r"^[ \t(\[]*(?:[\w.]+\s*,\s*){4}[\w.]+[ )\]]*=[^=\n]*\.step\(", re.M)
_RESET_PAIR = re.compile(r"^[ \t(]*[\w.]+\s*,\s*\*?\w+[ )]*=\s*[\w.]+\.reset\([^()]*\)\s*(#|$)", re.M)
_RESET_FIRST = re.compile(r"\.reset\([^()]*\)\[0\]")


def listener(what: str) -> None:
    """Replace this to hear what was bridged."""


def expects_old_calls(source: str, by_default: bool) -> bool:
    """Whether this code takes four values from `step`. The last releases of `gym` gave five already."""
    if _FIVE_VALUES.search(source):
        return False
    if _FOUR_VALUES.search(source):
        return True
    return by_default and not (_RESET_PAIR.search(source) or _RESET_FIRST.search(source))


def new_step(result: Any) -> tuple[Any, Any, Any, Any, Any]:
    """Gymnasium's five values, from two to five."""
    if len(result) == 5:
        return tuple(result)
    observation, reward = result[:2]
    done, info = result[2] if len(result) > 2 else False, result[3] if len(result) > 3 else {}
    late = bool(done) and isinstance(info, dict) and bool(info.get("TimeLimit.truncated"))
    return observation, reward, bool(done) and not late, late, info


def new_reset(result: Any) -> tuple[Any, Any]:
    """The observation and the info, from either form."""
    paired = isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict)
    return result if paired else (result, {})


def current_id(env_id: str) -> str:
    """The successor of a retired id; any other as it is."""
    from gymnasium import registry

    name, _, version = env_id.rpartition("-v")
    versions = [spec.version or 0 for spec in registry.values() if spec.name == name and not spec.namespace]
    if env_id in registry or not version.isdigit() or int(version) > max(versions, default=-1):
        return env_id
    listener(f"{env_id} as {name}-v{max(versions)}")
    return f"{name}-v{max(versions)}"


class OldCalls:
    """A Gymnasium environment as `gym` showed it. Unless `four_values`, as its last releases did."""

    def __init__(self, env: Any, four_values: bool = True) -> None:
        self._inner, self._four_values, self._seed = env, four_values, None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "_inner":
            raise AttributeError(name)
        if name in ("nS", "nA"):
            return int((self.observation_space if name == "nS" else self.action_space).n)
        return self._inner.get_wrapper_attr(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("_inner", "_four_values", "_seed"):
            object.__setattr__(self, name, value)
        else:
            setattr(self._inner, name, value)

    @property
    def env(self) -> OldCalls:
        """Old scripts shed the time limit so."""
        return OldCalls(getattr(self._inner, "env", self._inner), self._four_values)

    @property
    def unwrapped(self) -> OldCalls:
        return OldCalls(self._inner.unwrapped, self._four_values)

    def seed(self, seed: int | None = None) -> list[int | None]:
        listener("seed()")
        self._seed = seed  # type: ignore[assignment]
        return [seed]

    def reset(self, *, seed: int | None = None, return_info: bool = False, options: Any = None) -> Any:
        seed, self._seed = self._seed if seed is None else seed, None
        result = self._inner.reset(seed=seed, options=options)
        return result[0] if self._four_values and not return_info else result

    def step(self, action: Any) -> Any:
        result = self._inner.step(action)
        if not self._four_values or len(result) != 5:
            return result
        observation, reward, terminated, truncated, info = result
        if truncated:
            info = {**info, "TimeLimit.truncated": not terminated}
        return observation, reward, terminated or truncated, info

    def render(self, *_: Any, **__: Any) -> Any:
        return self._inner.render()


class OldGenerator(np.random.Generator):
    """An old environment's `np_random` was a RandomState, which has these names too."""

    def randint(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
        return self.integers(low, high, size, dtype)

    def rand(self, *shape: int) -> Any:
        return self.random(shape or None)

    def randn(self, *shape: int) -> Any:
        return self.standard_normal(shape or None)


def _np_random(seed: int | None = None) -> tuple[OldGenerator, int | None]:
    return OldGenerator(np.random.PCG64(seed)), seed


def _monitor(env: Any, *_: Any, **__: Any) -> Any:
    listener("Monitor")
    return env


def _old_classes(gymnasium: Any) -> dict[str, type]:
    """Gymnasium's wrappers insist on its own classes and five values. These take either form."""

    class Wrapper(gymnasium.Env):
        def __init__(self, env: Any) -> None:
            self.env = env

        def __getattr__(self, name: str) -> Any:
            if name.startswith("__") or name == "env":
                raise AttributeError(name)
            return getattr(self.env, name)

        spec = property(lambda self: self.env.spec)
        unwrapped = property(lambda self: self.env.unwrapped)

        def reset(self, **given: Any) -> Any:
            result = self.env.reset(**given)
            if not isinstance(self, ObservationWrapper):
                return result
            seen, info = new_reset(result)
            return self.observation(seen) if seen is result else (self.observation(seen), info)

        def step(self, action: Any) -> Any:
            seen, reward, *rest = self.env.step(
                self.action(action) if isinstance(self, ActionWrapper) else action
            )
            seen = self.observation(seen) if isinstance(self, ObservationWrapper) else seen
            return (seen, self.reward(reward) if isinstance(self, RewardWrapper) else reward, *rest)

        def render(self, *given: Any, **named: Any) -> Any:
            return self.env.render(*given, **named)

    class ObservationWrapper(Wrapper): ...

    class RewardWrapper(Wrapper): ...

    class ActionWrapper(Wrapper): ...

    return {kind.__name__: kind for kind in (Wrapper, ObservationWrapper, RewardWrapper, ActionWrapper)}


def _discrete_env(gymnasium: Any) -> type:
    class DiscreteEnv(gymnasium.Env):
        """The base class of many courses' grids: `P[state][action]` lists the outcomes."""

        def __init__(self, nS: int, nA: int, P: Any, isd: Any) -> None:
            self.nS, self.nA, self.P, self.isd = nS, nA, P, isd
            self.observation_space = gymnasium.spaces.Discrete(nS)
            self.action_space = gymnasium.spaces.Discrete(nA)
            self.s, self.lastaction = self._draw(isd), None

        def _draw(self, probabilities: Any) -> int:
            return int(np.argmax(np.cumsum(probabilities) > self.np_random.random()))

        def seed(self, seed: int | None = None) -> list[int | None]:
            self.np_random = np.random.default_rng(seed)
            return [seed]

        def reset(self) -> int:
            self.s, self.lastaction = self._draw(self.isd), None
            return self.s

        def step(self, action: Any) -> Any:
            outcomes = self.P[self.s][action]
            probability, self.s, reward, done = outcomes[self._draw([each[0] for each in outcomes])]
            self.lastaction = action
            return self.s, reward, done, {"prob": probability}

    return DiscreteEnv


@lru_cache(None)
def _with_old_calls(kind: Any) -> type:
    """One of Gymnasium's classes, for code that calls it or derives from it, without `make`."""

    class Old(kind):
        def reset(self) -> Any:
            return super().reset()[0]

        def step(self, action: Any) -> Any:
            observation, reward, terminated, truncated, info = super().step(action)
            return observation, reward, terminated or truncated, info

        def render(self, *_: Any, **__: Any) -> None: ...

    Old.__name__ = Old.__qualname__ = kind.__name__
    return Old


class _Finder:
    """`gym.x` is a module of its own, which has `gymnasium.x`'s names and those that were removed."""

    def __init__(self, four_values: Callable[[], bool]) -> None:
        self._four_values = four_values

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name.partition(".")[0] != "gym" or not importlib.util.find_spec("gymnasium"):
            return None
        removed = name in _REMOVED_MODULES
        try:
            if not removed and not importlib.util.find_spec(f"gymnasium{name[3:]}"):
                return None
        except ModuleNotFoundError:  # it is a name in a module, not a module in a package
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        import gymnasium

        name = module.__name__
        vars(module).update(self._removed(gymnasium, name))

        def find(wanted: str) -> Any:
            if not wanted.startswith("__") and wanted.islower() and self.find_spec(f"{name}.{wanted}"):
                found = getattr(sys.modules.get(f"gymnasium{name[3:]}"), wanted, None)
                if found is None or isinstance(found, ModuleType):
                    return importlib.import_module(f"{name}.{wanted}")
            if wanted.startswith("__"):
                raise AttributeError(wanted)
            found = getattr(importlib.import_module(f"gymnasium{name[3:]}"), wanted)
            is_env = (
                name.startswith("gym.envs.") and isinstance(found, type) and issubclass(found, gymnasium.Env)
            )
            return _with_old_calls(found) if is_env and self._four_values() else found

        vars(module)["__getattr__"] = find

    def _removed(self, gymnasium: Any, name: str) -> dict[str, Any]:
        def make(env_id: Any, *given: Any, new_step_api: bool = False, **options: Any) -> OldCalls:
            four_values = self._four_values() and not new_step_api
            if four_values:
                listener("step() with four values")
            env_id = current_id(env_id) if isinstance(env_id, str) else env_id
            env = gymnasium.make(env_id, *given, **options)
            return OldCalls(getattr(env, "_inner", env), four_values)

        def register(id: str, entry_point: Any = None, **options: Any) -> None:
            if isinstance(entry_point, str):
                entry_point = re.sub(r"^gym\.", "gymnasium.", entry_point)
            options.setdefault("max_episode_steps", options.pop("timestep_limit", None))
            gymnasium.register(id, entry_point, **options)

        if name == "gym":
            listener("import gym")
            restore_numpy_names()
            gymnasium.Env.seed = lambda self, seed=None: [seed]
            version = "0.18.0" if self._four_values() else "0.26.2"  # some scripts insist on an old one
            return {"make": make, "register": register, "__version__": version, **_old_classes(gymnasium)}
        if name in ("gym.envs", "gym.envs.registration"):
            return {"make": make, "register": register}
        if name in ("gym.wrappers", "gym.wrappers.monitor"):
            return {"Monitor": _monitor, "RecordVideo": _monitor}
        if name == "gym.envs.toy_text.discrete":
            return {"DiscreteEnv": _discrete_env(gymnasium)}
        if name == "gym.utils.seeding":
            return {"np_random": _np_random}
        if name == "gym.logger":
            return {"set_level": lambda level: None, "ERROR": 40, "WARN": 30, "INFO": 20}
        return {}


def restore_numpy_names() -> None:
    """Code of that age says `np.float`."""
    for name, value in _RENAMED_NUMPY.items():
        vars(np).setdefault(name, value)


def install(four_values: Callable[[], bool] = lambda: True) -> None:
    """`four_values` is asked at each `gym.make`. A real `gym`, or a user's gym.py, still comes first."""
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.append(_Finder(four_values))
