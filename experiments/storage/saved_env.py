"""What a saved run keeps of an environment that is not built in, so that it opens where that is missing."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from engine.errors import InputError
from envs.discovery.survey import Survey
from envs.generic import GenericEnv
from envs.gym.ids import file_in, short_id, with_file
from envs.registry import ENVIRONMENTS
from experiments.config.env_specs import config_of, spec_of, stand_in
from experiments.config.settings import Experiment


def relative_id(env_id: str, saved_in: Path) -> str:
    """A folder may bear the user's name. So the file is named as near the run, or else by itself."""
    if (named := file_in(env_id)) is None:
        return env_id
    file, above = Path(named[0]).resolve(), [saved_in.resolve(), *saved_in.resolve().parents]
    if file.parent in above:
        return with_file(env_id, "../" * above.index(file.parent) + file.name)
    for levels, folder in enumerate(above[:2]):
        with suppress(ValueError, RuntimeError):
            if folder not in Path.home().resolve().parents:
                return with_file(env_id, "../" * levels + file.relative_to(folder).as_posix())
    return short_id(env_id)


def located_id(env_id: str, saved_in: Path) -> str:
    named = file_in(env_id)
    return with_file(env_id, os.path.normpath(saved_in.absolute() / named[0])) if named else env_id


def as_it_was_run(experiment: Experiment, survey: Survey | None, was_masked: bool) -> Experiment:
    """If its environment cannot be made here, or no longer fits its table, one stands in that cannot step."""
    env = experiment.env
    if env.id in ENVIRONMENTS:
        return experiment
    if survey is None:  # the release that saved it kept to no mask
        has_mask = spec_of(env).optional_mask
        return experiment.model_copy(
            update={"env": env.model_copy(update={"mask": False if has_mask else env.mask})}
        )
    config = replace(config_of(env), mask=was_masked)
    stored = GenericEnv(config, survey)
    try:
        now = spec_of(env)
        if (now.shape, now.table_shape, now.learns_mask) == (stored.shape, stored.table_shape, was_masked):
            return experiment
        needs = f"{short_id(env.id)} as it was: its states or actions have changed since."
    except InputError as error:
        needs = f"its environment: {error.message}"
    stand_in(
        env, GenericEnv(config, survey, f"This run shows its results. To go on or back, it needs {needs}")
    )
    return experiment
