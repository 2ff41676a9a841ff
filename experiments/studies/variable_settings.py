"""Every setting of an experiment that a study could vary, from the settings' own declarations."""

from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple

from pydantic import BaseModel

from engine.errors import InputError
from engine.settings import Schedule, fields_of
from envs.registry import ENVIRONMENTS
from experiments.config.drafts import SECTIONS, Draft
from experiments.config.env_specs import spec_of
from experiments.config.reading import check
from experiments.config.settings import AgentSettings, EnvSettings, Experiment, ExplorationSettings
from experiments.user_agents.agent import read_source
from experiments.user_agents.constants import constants_of

SHARED = ("title", "seed", "pass_mark")  # by all variants, or without a part in training


class VariableSetting(NamedTuple):
    title: str
    value: Any  # in the experiment, where that can be told


def variable_settings(base: Draft) -> dict[str, VariableSetting]:
    """By dotted key. A schedule's parts follow it, and only an environment's own settings are listed."""
    env = base.get("env")
    entry = ENVIRONMENTS.get(str(env.get("id"))) if isinstance(env, dict) else None
    kind, whole, bins = entry.kind if entry else None, {}, {}
    with suppress(InputError):  # which running it will report
        experiment = check(base)
        whole = experiment.to_dict()
        bins = dict(spec_of(experiment.env).bins) if kind and kind.binned else {}
    sections: dict[str, type[BaseModel]] = {"agent.": AgentSettings, "exploration.": ExplorationSettings}
    if kind and kind.options_model:
        sections["env.options."] = kind.options_model
    sections |= {"env.": EnvSettings, "": Experiment}
    applies = dict.fromkeys(("env.model", "env.start"), kind and kind.takes_model)
    applies |= {"env.map": kind and kind.letters, "env.mask": not kind or kind.optional_mask}
    found = {}
    for prefix, model in sections.items():
        values = reduce(lambda part, name: part.get(name, {}), prefix.split(".")[:-1], whole)
        for name, field in fields_of(model).items():
            key = prefix + name
            if not field.title or key in (*SHARED, *SECTIONS) or not applies.get(key, True):
                continue
            value = values.get(name, None if field.is_required() else field.default)
            found[key] = VariableSetting(field.title, None if key in ("env.map", "env.model") else value)
            if isinstance(value, dict) and "shape" in value:
                for part in fields_of(Schedule):
                    found[f"{key}.{part}"] = VariableSetting(f"{field.title}: {part}", value.get(part))
    with suppress(InputError):
        source = read_source(check(base)) or ""
        for name, value in (constants_of(source) | whole["agent"].get("options", {})).items():
            found[f"agent.options.{name}"] = VariableSetting(name, value)
    return found | {f"env.bins.{name}": VariableSetting(f"Bins: {name}", cut) for name, cut in bins.items()}
