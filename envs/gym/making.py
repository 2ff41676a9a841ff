"""Makes a Gymnasium environment, or says why it cannot be made."""

import re
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from engine.errors import InputError, suggest
from engine.packages import missing_package
from engine.user_code.errors import UserCodeError
from envs.gym.ids import names_code, short_id
from envs.gym.users_env import UsersEnv

if TYPE_CHECKING:  # the others are imported late, since they import Gymnasium
    from engine.user_code.child.worlds.stepper import Stepper

type AnyStepper = Stepper | UsersEnv


def make_gymnasium(env_id: str, options: Mapping[str, Any]) -> Any:
    """One of Gymnasium's own."""
    from engine.user_code.child.worlds import finding, making

    with _explained(env_id, options, finding.registered):
        return making.make(finding.by_id(env_id), options, False)


def stepper_of(env: Any, levels: int | None = None) -> Stepper:
    from engine.user_code.child.worlds.stepper import Stepper

    stepper = Stepper(env, levels)
    weakref.finalize(stepper, env.close)
    return stepper


def make_stepper(
    env_id: str, options: Mapping[str, Any], levels: int | None = None
) -> tuple[AnyStepper, dict[str, Any]]:
    """Any environment, ready to draw, with what can be read from it."""
    if names_code(env_id):
        users = UsersEnv(env_id, options, levels)
        with _explained(env_id, options, users.registered):
            return users, users.make()
    from engine.user_code.child.worlds import finding, making

    with _explained(env_id, options, finding.registered):
        found = finding.by_id(env_id)
        stepper = stepper_of(making.make(found, options, True), levels)
        return stepper, making.facts_of(stepper, found)


@contextmanager
def _explained(env_id: str, options: Mapping[str, Any], registered: Callable[[], Any]) -> Iterator[None]:
    try:
        yield
    except Exception as cause:
        kinds = cause.kinds if isinstance(cause, UserCodeError) else [k.__name__ for k in type(cause).__mro__]
        raise _refusal(short_id(env_id), bool(options), kinds, str(cause), registered) from None


def _refusal(
    env_id: str, has_options: bool, kinds: Sequence[str], cause: str, registered: Callable[[], list[Any]]
) -> InputError:
    module, colon, own_id = env_id.rpartition(":")
    if "Unsupported" in kinds:
        return InputError(f"{env_id} {cause.removeprefix('Unsupported: ')}", "env.id")
    if "DeprecatedEnv" in kinds or "VersionNotFound" in kinds:
        name = own_id.rpartition("-v")[0].rpartition("/")[2]
        _, successor = max((version, known) for known, alike, version in registered() if alike == name)
        return InputError(f"Gymnasium has no {env_id} now. Use {module}{colon}{successor}.", "env.id")
    if "UnregisteredEnv" in kinds:
        advice = suggest(own_id, [known for known, _, _ in registered()])
        advice = advice if advice.startswith("Did") else "`tdlab list` shows the built-in ones."
        return InputError(f"there is no environment {env_id}. {advice}", "env.id")
    if "DependencyNotInstalled" in kinds or "ModuleNotFoundError" in kinds:
        named = re.search(r"No module named '([^'.]+)'|(\w+) is not installed", cause)
        if named and (error := missing_package(env_id, named[1] or named[2])):
            return error
        advice = "Install it with `tdlab install NAME`; a module of your own goes beside the experiment file."
        return InputError(f"{env_id} needs a package that is missing: {cause} {advice}", "env.id")
    return InputError(f"{env_id} could not be made: {cause}", "env.options" if has_options else "env.id")
