"""From an environment's settings to what tdlab knows of it. The last few are kept."""

import json
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from engine.user_code import folders
from envs.gym.ids import file_in
from envs.registry import describe
from envs.spec import EnvConfig, EnvSpec
from experiments.config.settings import EnvSettings


class _Key(NamedTuple):
    settings: str  # as JSON
    model: str | None  # apart, since a table of transitions can take many megabytes
    version: int | None  # of the environment's file


def allow_imports_from(folder: Path) -> None:
    """Let a `module:Env-v0` id find its module there."""
    if folders.allow(folder):
        _describe.cache_clear()  # the same id may now mean another module
        _stand_ins.clear()


@lru_cache(maxsize=4)
def _describe(key: _Key) -> EnvSpec:
    return describe(_config(key))


def _config(key: _Key) -> EnvConfig:
    env = json.loads(key.settings)
    return EnvConfig(**env | {"map": env["map"] and tuple(env["map"]), "model": key.model})


def config_of(env: EnvSettings) -> EnvConfig:
    return _config(_key_of(env))


def _key_of(env: EnvSettings) -> _Key:
    """A file that has been saved since is another environment."""
    version = None
    if file := file_in(env.id):
        with suppress(OSError, ValueError):
            version = Path(file[0]).stat().st_mtime_ns
    return _Key(env.model_dump_json(exclude={"model"}), env.model, version)


_stand_ins: dict[_Key, EnvSpec] = {}


def stand_in(env: EnvSettings, spec: EnvSpec) -> None:
    """This is what these settings describe, until their file or the folders to import from change."""
    _stand_ins[_key_of(env)] = spec


def spec_of(env: EnvSettings) -> EnvSpec:
    """The same for every seed; see `EnvSpec.drawn`."""
    key = _key_of(env)
    return _stand_ins.get(key) or _describe(key)
