"""Fills in what a draft leaves unsaid, from assets/defaults.toml."""

from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import assets
from agents.registry import ALGORITHMS
from agents.values.registry import TABLE
from engine.errors import InputError
from envs.grids.drawings import number_grid
from envs.grids.maps import MAP_BYTES, check_map, read_drawing
from envs.mdp.spec import MDP_ID
from envs.registry import entry_for
from experiments.config.applicability import (
    is_spelled_out,
    with_switches,
)
from experiments.config.drafts import Draft, merge
from experiments.config.model_files import model_text
from experiments.config.settings import EnvSettings
from experiments.config.validation import validate
from experiments.files.access import read_text, read_toml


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


def env_settings(draft: Draft) -> EnvSettings:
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
    env, defaults = env_settings(draft), _defaults()
    name = next((case["use"] for case in defaults["case"] if _applies(case, env)), env.id)
    tuned = defaults["tuned"].get(name, {})
    approximator = _approximator_of(draft, tuned)
    own = defaults.get("approximator", {}).get(approximator, {})
    for layer in {"agent": {"approximator": approximator}}, own.get("any", {}), own.get(env.id, {}):
        tuned = merge(tuned, layer)
    named = draft["agent"] if isinstance(draft.get("agent"), dict) and "file" not in draft["agent"] else {}
    algorithm = str(named.get("algorithm", tuned["agent"].get("algorithm")))
    if (
        tuned["agent"].get("alpha") == "1/n"
        and not ALGORITHMS.get(algorithm, ALGORITHMS["q-learning"]).counts_updates
    ):
        tuned = merge(tuned, defaults["uncounted"])
    own = defaults["algorithm"].get(algorithm, {})
    for place in "any", env.id:
        tuned = merge(tuned, own.get("network" if approximator == "network" else "linear", {}).get(place, {}))
    return merge(merge(defaults["any"], tuned), draft | {"env": env.model_dump(exclude_none=True)})
