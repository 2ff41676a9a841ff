"""Gets between a script and each environment that it makes, by `make` or from a class of its own."""

from __future__ import annotations

import builtins
import functools
import inspect
import re
import sys
import weakref
from collections.abc import Callable
from contextlib import suppress
from threading import get_ident
from types import MethodType
from typing import Any

import numpy as np

from . import old_gym
from .headless import after_import
from .script_buffer import WIDEST
from .signatures import signature

_ACTIONS = re.compile(r"(n|num|possible|all)?_?actions|action_?(space|size)|na", re.I)


_PLAIN = {int, float, bool}


class WatchedEnv:
    """What is known of one environment object."""

    def __init__(self, env: Any, env_id: str | None = None, options: Any = None) -> None:
        self.id, self.options = env_id, options or {}
        self.name = env_id or type(env).__name__
        self.number = -1  # among the recording's environments, from its first step on
        self.seen: Any = None  # the last observation, as numbers
        self.reset_at = -1  # the steps so far when it was reset; -1 once it has stepped
        self.over = False
        self.width, self.actions = 0, 0
        self.words: dict[Any, int] = {}  # observations that are not numbers, numbered as they appear
        self.action_words: dict[Any, int] = {}
        self.attributes = [set(getattr(layer, "__dict__", ())) for layer in layers(env)]

    def numbers_of(self, observation: Any) -> Any:
        if type(observation) is int:
            return (observation,)
        if type(observation) is np.ndarray and observation.dtype.kind in "fiub":
            return observation.ravel().tolist() if observation.size <= WIDEST else ()
        if (
            type(observation) is tuple
            and len(observation) <= WIDEST
            and _PLAIN.issuperset(map(type, observation))
        ):
            return observation
        if isinstance(observation, (int, float, np.number, np.bool_)):
            return (float(observation),)
        if isinstance(observation, (tuple, list, dict)):
            parts = observation.values() if isinstance(observation, dict) else observation
            return [value for part in parts for value in self.numbers_of(part)][:WIDEST]
        if isinstance(observation, str):
            return (self.words.setdefault(observation, len(self.words)),)
        return ()

    def number_of(self, action: Any) -> int:
        """-1 for a continuous one."""
        if isinstance(action, str):
            return self.action_words.setdefault(action, len(self.action_words))
        with suppress(TypeError, ValueError, RuntimeError, OverflowError):
            if self.actions and 0 <= int(action) < 2**15:
                return int(action)
        return -1

    def facts(self, env: Any) -> dict[str, Any]:
        actions, states = getattr(env, "action_space", None), getattr(env, "observation_space", None)
        names = [name for name in dir(env) if _ACTIONS.fullmatch(name)] or ["nA"]
        for found in [getattr(actions, "n", None)] + [getattr(env, name, None) for name in names]:
            if isinstance(found, (list, tuple, range, dict)) and not self.action_words:
                self.action_words = {word: i for i, word in enumerate(found) if isinstance(word, str)}
                found = len(found)
            if isinstance(found, (int, np.integer)) and not self.actions:
                self.actions = int(found)
        self.actions = self.actions or (-1 if actions is None else 0)
        self.width = len(self.seen)
        bounds: list[Any] = [getattr(states, name, None) for name in ("low", "high")]
        limits = [
            vars(layer).get("_max_episode_steps") for layer in layers(env) if hasattr(layer, "__dict__")
        ]
        sizes: list[Any] = [getattr(part, "n", None) for part in getattr(states, "spaces", None) or [states]]
        return {
            "id": self.id,
            "name": self.name,
            "options": self.options,
            "actions": max(0, self.actions),
            "action_names": list(self.action_words),
            "width": self.width,
            "sizes": [int(n) for n in sizes] if all(isinstance(n, (int, np.integer)) for n in sizes) else [],
            "bounds": [
                np.ravel(each).tolist() for each in bounds if np.size(each) == self.width and each is not None
            ],
            "limit": next((int(limit) for limit in limits if isinstance(limit, (int, np.integer))), None),
        }

    def idle_options(self, env: Any) -> list[str]:
        """Arguments of its class that were assigned to after it was made, where nothing reads them."""
        found = layers(env)
        if self.id is None or len(found) != len(self.attributes):
            return []
        arguments = set(signature(type(found[-1]).__init__).parameters) - {"render_mode"}
        added = {name for at, layer in enumerate(found) for name in set(vars(layer)) - self.attributes[at]}
        return sorted(added & arguments)


def layers(env: Any) -> list[Any]:
    """It, and what it wraps."""
    inner = getattr(env, "__dict__", {}).get("env")
    return [env, *layers(inner)] if hasattr(inner, "step") and inner is not env else [env]


class Hooks:
    """Only the outermost call is a step, with its reward. The innermost environment gives the observation."""

    def __init__(self, probe: Any, is_theirs: Callable[[str], bool], four_values: Callable[[], bool]) -> None:
        self._probe, self._is_theirs, self._four_values = probe, is_theirs, four_values
        self.watched: dict[int, WatchedEnv] = {}  # by the id of each of its layers
        self._made: dict[int, Any] = {}  # weak references to what `make` returned, by the id of its record
        self._thread, self._inside, self._inner = get_ident(), False, None
        self.sheds_wrappers: Callable[[], bool] = lambda: True  # whether the script may step an inner layer
        self.bridged: Callable[[str], None] = old_gym.listener

    def install(self) -> None:
        build = builtins.__build_class__

        def build_class(body: Any, *given: Any, **named: Any) -> Any:
            kind = build(body, *given, **named)
            if self._is_theirs(body.__code__.co_filename) and _is_env_class(kind):
                self._hook(kind)
            return kind

        builtins.__build_class__ = build_class  # type: ignore[assignment]
        after_import("gymnasium", self._hook_package)
        after_import("gym", lambda gym: self._hook_package(gym) if "__file__" in vars(gym) else None)

    def _hook_package(self, package: Any) -> None:
        real_make, wrap = package.make, package.Wrapper.__init__
        is_new = package.__name__ == "gymnasium"

        @functools.wraps(real_make)
        def make(id: Any, *given: Any, **options: Any) -> Any:
            mode = options.pop("render_mode", None)
            id = old_gym.current_id(id) if is_new and isinstance(id, str) else id
            env = real_make(id, *given, **options)
            base = env.unwrapped
            if type(base).__module__.startswith(package.__name__ + "."):
                for layer in layers(env):  # the wrappers would refuse it before the first reset
                    layer.render = functools.partial(_blank, mode)
            elif mode not in (None, "human"):
                base.render_mode = mode
            known = dict(getattr(base.spec, "kwargs", None) or {}, **options)
            if _builtin_id(package, base):  # its map may have been drawn at random
                known["desc"] = [b"".join(row).decode() for row in base.desc]
            watched = WatchedEnv(env, _builtin_id(package, base) or base.spec.id, known)
            self._made[builtins.id(watched)] = weakref.ref(env)
            for layer in layers(env):
                self._register(layer, watched)
            for layer in env, getattr(env, "env", base), base:  # scripts shed the wrappers
                self._hook(type(layer))
            if not self.sheds_wrappers():
                for layer in layers(env)[1:]:  # a hook on each would cost a tenth of a step
                    if hasattr(layer.step, "_is_watched"):
                        layer.step = MethodType(layer.step.__wrapped__, layer)
            if is_new and self._is_theirs(sys._getframe(1).f_code.co_filename) and self._four_values():
                self.bridged("step() with four values")
                return old_gym.OldCalls(env)
            return env

        def init(wrapper: Any, env: Any, *given: Any, **named: Any) -> None:
            wrap(wrapper, env, *given, **named)
            if any(id(layer) in self.watched for layer in layers(env)):
                self._hook(type(wrapper))

        package.make, package.Wrapper.__init__ = make, init
        if is_new:
            package.wrappers.RecordVideo = package.wrappers.HumanRendering = lambda env, *_, **__: env
            package.Env.seed = package.Wrapper.seed = self._seeder()
            package.Env.__init_subclass__ = classmethod(self._hook_builtin)

    def _hook_builtin(self, kind: Any) -> None:
        """A script may call one of Gymnasium's classes itself, without `make`."""
        if kind.__module__.startswith("gymnasium.envs.") and "step" in vars(kind):
            self._hook(kind)

    def _seeder(self) -> Callable[..., Any]:
        def seed(env: Any, seed: int | None = None) -> list[int | None]:
            self.bridged("seed()")
            env.unwrapped.np_random = np.random.default_rng(seed)
            return [seed]

        return seed

    def _register(self, env: Any, watched: WatchedEnv) -> WatchedEnv:
        self.watched[id(env)] = watched
        with suppress(TypeError):
            weakref.finalize(env, self.watched.pop, id(env), None)
        return watched

    def _watched(self, env: Any) -> WatchedEnv:
        """Of an object that has not been met yet."""
        parts = [*layers(env), *getattr(env, "__dict__", {}).values()]
        parts = [part._inner if type(part) is old_gym.OldCalls else part for part in parts]
        inner = next((self.watched[id(part)] for part in parts if id(part) in self.watched), None)
        return self._register(env, inner or WatchedEnv(env))

    def source_of(self, watched: WatchedEnv, env: Any) -> Any:
        """The object that gives its observations."""
        made = self._made.get(id(watched)) if watched.id else None
        return (made and made()) or env

    def _hook(self, kind: Any) -> None:
        if not hasattr(kind.step, "_is_watched") or "step" in vars(kind):
            for name, around in ("step", self._around_step), ("reset", self._around_reset):
                real = getattr(kind, name)
                if not hasattr(real, "_is_watched"):
                    hooked = functools.wraps(real)(around(real))
                    hooked._is_watched = True  # type: ignore[attr-defined]
                    setattr(kind, name, hooked)

    def _around_reset(self, real: Any) -> Any:
        def reset(env: Any, *given: Any, **named: Any) -> Any:
            if get_ident() != self._thread:
                return real(env, *given, **named)
            inside, self._inside = self._inside, True
            if not inside:
                self._inner = None
            try:
                result = real(env, *given, **named)
            finally:
                self._inside = inside
            if self._inner is None:
                self._inner = (old_gym.new_reset(result)[0],)  # type: ignore[assignment]
            if not inside:
                self._probe.on_reset(self.watched.get(id(env)) or self._watched(env), self._inner[0])  # type: ignore[index]
            return result

        return reset

    def _around_step(self, real: Any) -> Any:
        probe = self._probe

        def step(env: Any, *given: Any, **named: Any) -> Any:
            if self._inside or get_ident() != self._thread:
                result = real(env, *given, **named)
                if self._inner is None:
                    self._inner = result
                return result
            watched = self.watched.get(id(env)) or self._watched(env)
            followed = probe.before_step(watched, env, sys._getframe(1))
            self._inside, self._inner = True, None
            try:
                result = real(env, *given, **named)
            finally:
                self._inside = False
            if followed and isinstance(result, (tuple, list)) and 2 <= len(result) <= 5:
                action = given[-1] if given else next(iter(named.values()), None)
                probe.after_step(watched, action, (self._inner or result)[0], result)
            return result

        return step


def _blank(mode: str | None, *_: Any, **named: Any) -> Any:
    """tdlab draws the scene, so the script's own drawing would only cost time."""
    mode = named.get("mode", mode)
    return "" if mode == "ansi" else None if mode == "human" else np.zeros((16, 16, 3), np.uint8)


def _builtin_id(package: Any, base: Any) -> str | None:
    """Scripts register Gymnasium's own lake under another id, to make its ice firm."""
    if type(base).__name__ == "FrozenLakeEnv" and type(base).__module__.startswith(package.__name__ + "."):
        return "FrozenLake-v1"
    return None


def _is_env_class(kind: Any) -> bool:
    """An agent may have `step` and `reset` too, but its `step` takes more than an action."""
    step = getattr(kind, "step", None) if isinstance(kind, type) else None
    if not inspect.isfunction(step) or not inspect.isfunction(getattr(kind, "reset", None)):
        return False
    parameters = list(signature(step).parameters.values())[1:]
    needed = [each.name for each in parameters if each.default is each.empty]
    is_agent = any(word in kind.__name__.lower() for word in ("agent", "learner", "noise", "policy"))
    return len(needed) == 1 and not (is_agent and "env" not in kind.__name__.lower())
