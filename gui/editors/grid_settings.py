"""Puts an edited map into an experiment. Defaults depend on the map, so the rest must be held in place."""

from typing import Any

from experiments.config.defaults import with_defaults
from experiments.config.drafts import Draft
from experiments.config.reading import check, override
from experiments.studies.notation import dotted
from gui.editors.grid_files import pasted
from gui.editors.grid_plan import GridPlan


def _beside_env(whole: Draft) -> dict[str, Any]:
    return dict(dotted({key: value for key, value in whole.items() if key != "env"}))


def tuned_for(env: Draft) -> dict[str, Any]:
    """The defaults that come with this [env] section, by dotted key."""
    return _beside_env(check({"env": env}).to_dict())


def with_env(draft: Draft, env: Draft, retune: bool = False) -> Draft:
    """With another [env] section and every other setting as it was, or else as is tuned for the new one."""
    wanted, changed = _beside_env(check(draft).to_dict()), draft | {"env": env}
    if retune:
        old = tuned_for(with_defaults(draft)["env"])
        wanted |= {key: value for key, value in tuned_for(env).items() if value != old.get(key)}
    found = _beside_env(check(changed).to_dict())
    for key, value in wanted.items():
        if value != found.get(key):
            changed = override(changed, key, value)
    return changed


def with_pasted(draft: Draft, text: str) -> Draft:
    """A grid's experiment, as if this map were pasted in the editor."""
    plan = GridPlan.from_env(with_defaults(draft)["env"])
    return with_env(draft, pasted(plan, text).to_env())
