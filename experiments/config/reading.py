"""From a preset's name or a file, through overrides and defaults, to a checked experiment.

A draft is the nested dict that TOML gives. It holds only what the user said, so that a change of
environment brings that environment's defaults.
"""

import json
import re
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import assets
from agents.registry import ALGORITHMS
from agents.values.registry import APPROXIMATORS, TABLE
from engine.errors import InputError, suggest
from engine.user_code import folders
from envs.grids.drawings import number_grid
from envs.grids.maps import MAP_BYTES, check_map, read_drawing
from envs.gym.ids import file_in, with_file
from envs.mdp.spec import MDP_ID
from envs.registry import describe, entry_for
from envs.spec import EnvConfig, EnvSpec
from experiments.config.applicability import (
    abridged,
    check_approximator,
    check_rates,
    check_weights,
    is_spelled_out,
    with_switches,
)
from experiments.config.model_files import MODEL_SUFFIXES, model_draft, model_text
from experiments.config.settings import EnvSettings, Experiment
from experiments.config.validation import validate
from experiments.files.access import read_text, read_toml

Draft = dict[str, Any]
DEFAULT_PRESET = "frozen-lake"
LENGTHS = {"episodes", "steps"}  # either replaces the other
SECTIONS = {
    "",
    "env",
    "agent",
    "exploration",
    "env.options",
    "env.bins",
    "agent.options",
}  # merged key by key


@cache
def shipped(kind: str) -> dict[str, Path]:
    """The presets, studies or lessons that come with tdlab, by name."""
    return dict(sorted((path.stem, path) for path in (assets.FOLDER / kind).glob("*.toml")))


@cache
def preset_titles() -> dict[str, str]:
    return {name: read_toml(path)["title"] for name, path in shipped("presets").items()}


def code_named_in(draft: Draft) -> str | None:
    """The Python that running this draft would execute, if any."""
    agent, env = draft.get("agent"), draft.get("env")
    named = []
    if isinstance(agent, dict) and "file" in agent:
        named.append(f"the agent {agent['file']}")
    if isinstance(env, dict) and (file := file_in(str(env.get("id")))):
        named.append(f"the environment {file[0]}")
    elif isinstance(env, dict) and ":" in str(env.get("id")):
        named.append(f"the module {str(env['id']).partition(':')[0]}")
    return " and ".join(named) or None


class Untrusted(InputError):
    """The file would run code. Ask, and read it again with `trust`."""


def require_trust(draft: Draft, path: Path, trust: bool) -> None:
    if code := code_named_in(draft):
        if not trust:
            raise Untrusted(f"{path} would run Python code: {code}. If you trust it, add --trust.", "")
        allow_imports_from(path.parent)


def allow_imports_from(folder: Path) -> None:
    """Let a `module:Env-v0` id find its module there."""
    if folders.allow(folder):
        _describe.cache_clear()  # the same id may now mean another module
        _stand_ins.clear()


def names_file(policy: Any) -> bool:
    """Rather than being a policy's name, such as random, or the policy itself."""
    return isinstance(policy, str) and not re.fullmatch(r"[\w-]+", policy)


def anchor(draft: Draft, folder: Path) -> Draft:
    """With the files that it names made independent of the working folder."""
    for section, key in ("env", "map"), ("env", "model"), ("agent", "file"):
        name = draft[section].get(key) if isinstance(draft.get(section), dict) else None
        if isinstance(name, str) and "\n" not in name:
            draft = override(draft, f"{section}.{key}", str(folder.absolute() / name))
    if isinstance(draft.get("agent"), dict) and names_file(policy := draft["agent"].get("policy")):
        draft = override(draft, "agent.policy", str(folder.absolute() / str(policy)))
    env_id = draft["env"].get("id") if isinstance(draft.get("env"), dict) else None
    if isinstance(env_id, str) and (file := file_in(env_id)):
        draft = draft | {"env": draft["env"] | {"id": with_file(env_id, folder.absolute() / file[0])}}
    return draft


def read_draft(source: str | Path, trust: bool = False) -> Draft:
    path = shipped("presets").get(str(source), Path(source))
    if not path.suffix and not path.is_file():
        raise InputError(f"there is no preset or file {source}. {suggest(str(source), shipped('presets'))}")
    if path.suffix.lower() in MODEL_SUFFIXES:
        return model_draft(path)
    if file_in(str(source)):  # to name a Python file is to ask that it be run
        return anchor({"title": Path(str(source)).name[:200], "env": {"id": str(source)}}, Path.cwd())
    draft = read_toml(path)
    require_trust(draft, path, trust)
    return anchor(draft, path.parent)


def merge(base: Draft, top: Draft, section: str = "") -> Draft:
    """`top` laid over `base`. A schedule, or one variable's bins, is replaced whole."""
    merged = deepcopy(base)
    if not section and top.keys() & LENGTHS:
        merged = {key: value for key, value in merged.items() if key not in LENGTHS}
    for key, value in top.items():
        inner = f"{section}.{key}".strip(".")
        if section == "env.bins" and key.endswith(("_deg", "_rad")):  # either unit replaces the other
            merged = {k: v for k, v in merged.items() if k in top or k[:-4] != key[:-4]}
        if inner in SECTIONS and isinstance(value, dict) and isinstance(merged.get(key), dict):
            merged[key] = merge(merged[key], value, inner)
        else:
            merged[key] = deepcopy(value)
    return merged


def _editable(draft: Draft) -> Draft:
    """A spelled-out experiment with the same meaning, in which a change is checked like any other."""
    with suppress(InputError):  # the change may be what mends it
        draft = draft | {"env": _env_settings(draft).model_dump(exclude_defaults=True)}
    return abridged(draft)


def override(draft: Draft, key: str, value: Any) -> Draft:
    """The draft with one dotted key set. A key inside a schedule changes just that part of it."""
    *sections, last = key.split(".")
    is_schedule = isinstance(value, dict) or ".".join(sections) not in SECTIONS
    if is_spelled_out(draft) and (key.startswith("env") or is_schedule):
        draft = _editable(draft)
    if ".".join(sections) in SECTIONS:
        for part in reversed([*sections, last]):
            value = {part: value}
        return merge(draft, value)
    whole: Any = with_defaults(draft)
    if sections[:2] == ["env", "bins"]:
        with suppress(InputError):  # the bins being set may be the very ones that it lacks
            whole["env"]["bins"] = dict(spec_of(_env_settings(draft)).bins)
    for part in sections:
        whole = whole.get(part, {}) if isinstance(whole, dict) else {}
    rival = {"rate": "over", "over": "rate"}.get(last)
    kept = {k: v for k, v in whole.items() if k != rival} if isinstance(whole, dict) else {}
    return override(draft, ".".join(sections), kept | {last: value})


def parse_value(text: str) -> Any:
    """TOML, or what a Python programmer would type for it (True, .5), or else a bare word."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError) as error:
        if text.lstrip().startswith(("{", "[")):
            raise InputError(f"{text} is not valid TOML: {error}.") from None
    word = text.strip()
    if re.fullmatch(r"[+-]?(\.\d+|\d+\.)", word):
        return float(word)
    return {"true": True, "false": False}.get(word.lower(), word)


def parse_setting(setting: str) -> tuple[str, Any]:
    key, equals, text = setting.partition("=")
    if not equals or not key.strip():
        raise InputError(f"{setting!r} should be KEY=VALUE, such as agent.gamma=0.9.")
    return key.strip(), parse_value(text)


def apply_settings(draft: Draft, settings: Iterable[str]) -> Draft:
    """With each KEY=VALUE that the user typed, which needs no trust."""
    for setting in settings:
        key, value = parse_setting(setting)
        if key == "env.id" and draft.get("title") in preset_titles().values():
            draft = {name: part for name, part in draft.items() if name != "title"}  # it names another world
        draft = override(draft, key, value)
        if key in ("env", "env.id") and ":" in str(value):
            allow_imports_from(Path.cwd())
    return with_fitting_size(anchor(draft, Path.cwd()))


def with_fitting_size(draft: Draft) -> Draft:
    """With fewer tiles or a lower order, if none is given and the environment has many variables.

    This is no part of `with_defaults`, since counting them may run the user's code.
    """
    agent = draft.get("agent")
    approximator = APPROXIMATORS.get(str(agent.get("approximator"))) if isinstance(agent, dict) else None
    if approximator and approximator.usual_weights:
        with suppress(InputError):  # which checking or running it will raise again
            if approximator.setting_names[0] not in with_defaults(draft)["agent"]:
                experiment = check(draft)
                spec = spec_of(experiment.env)
                size = approximator.fitted(dict(experiment.agent), len(spec.variables), len(spec.actions))
                return merge(draft, {"agent": size})
    return draft


@cache
def _defaults() -> Draft:
    return read_toml(assets.FOLDER / "defaults.toml")


def _drawn(given: Any, env_id: Any, options: Draft) -> Draft:
    """A map as rows of letters. The numbers in a grid of them become its exits' rewards."""
    if isinstance(given, str):
        rows, exits = read_drawing(given if "\n" in given else read_text(Path(given), MAP_BYTES))
    elif numbers := number_grid(given):
        rows, exits = numbers
    else:
        return {}
    own = options.get("rewards", [])
    if not exits or not isinstance(own, list) or not str(env_id).startswith("tdlab/"):
        return {"map": rows}
    rewards = [{"row": row, "column": column, "reward": pay} for (row, column), pay in exits.items()]
    return {"map": rows, "options": options | {"rewards": rewards + own}}


def _env_settings(draft: Draft) -> EnvSettings:
    section = draft.get("env", {})
    if isinstance(section, dict):
        section = deepcopy(section)
        options = section["options"] if isinstance(section.get("options"), dict) else {}
        for theirs, ours in ("desc", "map"), ("max_episode_steps", "max_steps"):  # gymnasium.make's names
            if theirs in options and (ours != "map" or "FrozenLake" in str(section.get("id"))):
                section[ours] = options.pop(theirs)
        section |= _drawn(section.get("map"), section.get("id"), options)
        if section.get("model") is not None:
            section = {"id": MDP_ID} | section | {"model": model_text(section["model"])}
    env = validate(EnvSettings, section, "env")
    kind = entry_for(env.id).kind
    if kind.options_model:
        validate(kind.options_model, env.options, "env.options")
        env = with_switches(env, is_spelled_out(draft))
    for key in () if kind.takes_model else ("model",) if kind.takes_start else ("model", "start"):
        if getattr(env, key) is not None:
            raise InputError(f"{env.id} takes no table of transitions. Use {MDP_ID}.", f"env.{key}")
    if env.bins and not kind.binned:
        raise InputError(f"{env.id} has no continuous variables to cut into bins.", "env.bins")
    if env.map is None:
        return env
    if not kind.letters:
        raise InputError(f"{env.id} takes no map.", "env.map")
    return env.model_copy(update={"map": list(check_map(env.map, kind.letters))})


def _applies(case: Draft, env: EnvSettings) -> bool:
    cells = len(env.map) * len(env.map[0]) if env.map else 0
    return (
        env.id in case["ids"]
        and cells >= case.get("least_cells", 0)
        and all(env.options.get(key) == value for key, value in case.get("options", {}).items())
    )


def _approximator_of(draft: Draft, tuned: Draft) -> str:
    """The one that is named, or else the environment's usual one, or else the algorithm's first."""
    agent = draft["agent"] if isinstance(draft.get("agent"), dict) else {}
    if "file" in agent:
        return TABLE
    usual = tuned.get("agent", {}).get("approximator")
    fitting = ALGORITHMS.get(str(agent.get("algorithm")), ALGORITHMS["q-learning"]).approximators
    return str(agent.get("approximator", usual if usual in fitting else fitting[0]))


def with_defaults(draft: Draft) -> Draft:
    """By environment and approximator. Only rules whose α means something else have their own."""
    env, defaults = _env_settings(draft), _defaults()
    name = next((case["use"] for case in defaults["case"] if _applies(case, env)), env.id)
    tuned = defaults["tuned"].get(name, {})
    approximator = _approximator_of(draft, tuned)
    own = defaults.get("approximator", {}).get(approximator, {})
    for layer in {"agent": {"approximator": approximator}}, own.get("any", {}), own.get(env.id, {}):
        tuned = merge(tuned, layer)
    named = draft["agent"] if isinstance(draft.get("agent"), dict) and "file" not in draft["agent"] else {}
    own = defaults["algorithm"].get(str(named.get("algorithm", tuned["agent"].get("algorithm"))), {})
    for place in "any", env.id:
        tuned = merge(tuned, own.get("network" if approximator == "network" else "linear", {}).get(place, {}))
    return merge(merge(defaults["any"], tuned), draft | {"env": env.model_dump(exclude_none=True)})


@lru_cache(maxsize=4)
def _describe(env_json: str, version: object) -> EnvSpec:
    return describe(_config(env_json))


def _config(env_json: str) -> EnvConfig:
    env = json.loads(env_json)
    return EnvConfig(**env | {"map": env["map"] and tuple(env["map"])})


def config_of(env: EnvSettings) -> EnvConfig:
    return _config(env.model_dump_json())


def _key_of(env: EnvSettings) -> tuple[str, object]:
    """A file that has been saved since is another environment."""
    version = None
    if file := file_in(env.id):
        with suppress(OSError, ValueError):
            version = Path(file[0]).stat().st_mtime_ns
    return env.model_dump_json(), version


_stand_ins: dict[tuple[str, object], EnvSpec] = {}


def stand_in(env: EnvSettings, spec: EnvSpec) -> None:
    """This is what these settings describe, until their file or the folders to import from change."""
    _stand_ins[_key_of(env)] = spec


def spec_of(env: EnvSettings) -> EnvSpec:
    """The same for every seed; see `EnvSpec.drawn`."""
    key = _key_of(env)
    return _stand_ins.get(key) or _describe(*key)


def check(draft: Draft) -> Experiment:
    """All that can be checked at once, without making the environment."""
    experiment = validate(Experiment, with_defaults(draft))
    check_approximator(experiment)
    if not is_spelled_out(draft):
        check_rates(experiment)
    if entry_for(experiment.env.id).kind.check_discount is not EnvSpec.check_discount:  # ours: no code runs
        spec_of(experiment.env).check_discount(experiment.agent.gamma)
    return experiment


def load(source: str | Path, settings: Iterable[str] = (), trust: bool = False) -> Experiment:
    return check(apply_settings(read_draft(source, trust), settings))


def resolve(experiment: Experiment) -> Experiment:
    """With nothing left to a default or to the number of episodes, as a saved run keeps it."""
    spec = spec_of(experiment.env)
    check_weights(experiment, spec)
    spelled = {"max_steps": spec.max_steps, "bins": dict(spec.bins)} | (
        {"mask": True} if spec.learns_mask else {}
    )
    env = validate(EnvSettings, experiment.env.model_dump() | spelled, "env")
    return experiment.with_rates().model_copy(update={"env": env})
