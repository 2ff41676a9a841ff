"""From a preset's name or a file, through overrides and defaults, to a checked experiment."""

import re
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import assets
from agents.values.registry import APPROXIMATORS
from engine.errors import InputError, suggest
from envs.gym.ids import file_in, with_file
from envs.registry import entry_for
from envs.spec import EnvSpec
from experiments.config.applicability import (
    abridged,
    check_approximator,
    check_rates,
    check_weights,
    is_spelled_out,
)
from experiments.config.defaults import env_settings, with_defaults
from experiments.config.drafts import SECTIONS, Draft, merge
from experiments.config.env_specs import allow_imports_from, spec_of
from experiments.config.model_files import MODEL_SUFFIXES, model_draft
from experiments.config.settings import EnvSettings, Experiment
from experiments.config.validation import validate
from experiments.files.access import read_toml

DEFAULT_PRESET = "frozen-lake"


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


def _editable(draft: Draft) -> Draft:
    """A spelled-out experiment with the same meaning, in which a change is checked like any other."""
    with suppress(InputError):  # the change may be what mends it
        draft = draft | {"env": env_settings(draft).model_dump(exclude_defaults=True)}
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
            whole["env"]["bins"] = dict(spec_of(env_settings(draft)).bins)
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
