"""Makes a Gymnasium environment, or says why it cannot be made."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from engine.errors import InputError, suggest
from engine.user_code.errors import UserCodeError
from envs.gym.users_env import UsersEnv


def make_gymnasium(env_id: str, options: Mapping[str, Any]) -> Any:
    """One of Gymnasium's own, or for a `module:Env-v0` id a `UsersEnv`."""
    from engine.user_code.child import environment  # here, since it imports Gymnasium

    users = UsersEnv(env_id) if ":" in env_id else None
    try:
        if users is None:
            return environment.make(env_id, options)
        users.make(options)
        return users
    except Exception as cause:
        kinds = cause.kinds if isinstance(cause, UserCodeError) else [k.__name__ for k in type(cause).__mro__]
        raise _refusal(env_id, bool(options), kinds, str(cause), (users or environment).registered) from None


def _refusal(
    env_id: str, has_options: bool, kinds: Sequence[str], cause: str, registered: Callable[[], list[Any]]
) -> InputError:
    module, colon, own_id = env_id.rpartition(":")
    if "DeprecatedEnv" in kinds or "VersionNotFound" in kinds:
        name = own_id.rpartition("-v")[0].rpartition("/")[2]
        _, successor = max((version, known) for known, alike, version in registered() if alike == name)
        return InputError(f"Gymnasium has no {env_id} now. Use {module}{colon}{successor}.", "env.id")
    if "UnregisteredEnv" in kinds:
        advice = suggest(own_id, [known for known, _, _ in registered()])
        advice = advice if advice.startswith("Did") else "`tdlab list` shows the built-in ones."
        return InputError(f"there is no environment {env_id}. {advice}", "env.id")
    if "DependencyNotInstalled" in kinds or "ImportError" in kinds:
        advice = "Install it where tdlab runs; a module of your own goes beside the experiment file."
        return InputError(f"{env_id} needs a package that is missing: {cause} {advice}", "env.id")
    return InputError(f"{env_id} could not be made: {cause}", "env.options" if has_options else "env.id")


def facts_of(env: Any) -> dict[str, Any]:
    """Its spaces, step limit and pass mark, and whether it draws."""
    from engine.user_code.child import environment

    return env.facts if isinstance(env, UsersEnv) else environment.facts_of(env)
