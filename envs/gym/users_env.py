"""A user's environment. It runs in a process of its own, and this stands in for its `Stepper`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.user_code.child.messages import STEP
from engine.user_code.child.worlds import memory
from engine.user_code.errors import UserCodeError
from engine.user_code.folders import folder_of, inherited_path
from engine.user_code.process import LOADING, Setup, borrow, give_back_after
from envs.gym.ids import file_in, module_of

_RESET = memory.ACTION.pack(STEP, -1)


def _locate(env_id: str) -> tuple[str, tuple[str, str, str]]:
    """The folder to import from; and the module, the name in it, and its file if the id gives one."""
    if (named := file_in(env_id)) is None:
        module, _, name = env_id.partition(":")
        return folder_of(module), (module, name, "")
    if not (file := Path(named[0]).absolute()).is_file():
        raise InputError(f"there is no file {file}.", "env.id")
    folder, module = module_of(file)
    return str(folder), (module, named[1], str(file))


class UsersEnv:
    def __init__(self, env_id: str, options: Mapping[str, Any], levels: int | None) -> None:
        folder, target = _locate(env_id)
        self._making = folder, inherited_path(), target, dict(options), levels
        self._process = borrow(Setup("worlds.role", folder, memory.SIZE))
        give_back_after(self, self._process)
        self._shared = memory.WorldMemory(self._process.memory)
        self._numbering: tuple[Any, ...] | None = None

    def make(self) -> dict[str, Any]:
        """Returns its facts."""
        facts: dict[str, Any] = self._process.call("make", *self._making, patience=LOADING)
        self.values, self.mask = self._shared.arrays(len(facts["variables"]), len(facts["actions"]))
        if self._numbering:
            self.number_states(*self._numbering)
        return facts

    @property
    def is_alive(self) -> bool:
        """If its process had to be ended, it must be made anew."""
        return self._process.is_running

    def registered(self) -> Any:
        return self._process.call("registered")

    def number_states(self, cuts: Sequence[Any], reads_mask: bool) -> None:
        self._numbering = cuts, reads_mask
        self._process.call("number_states", cuts, reads_mask)

    def reset(self) -> int:
        self._process.request(_RESET, LOADING)  # this is where worlds are built
        return int(self._shared.read()[0])

    def step(self, action: int) -> Any:
        self._process.request(memory.ACTION.pack(STEP, action))
        return self._shared.read()

    def random_states(self) -> Any:
        return self._process.call("random_states")

    def set_random_state(self, state: Any) -> None:
        self._process.call("set_random_state", state)

    def has_given_mask(self) -> bool:
        return bool(self._process.call("has_given_mask"))

    def published_model(self) -> Any:
        return self._process.call("published_model", patience=LOADING)

    def last(self) -> Any:
        return self._process.call("last")

    def picture(self) -> Any:
        return self._process.call("picture", patience=LOADING)

    def close(self) -> None:
        if self.is_alive:
            with suppress(UserCodeError):
                self._process.call("close")
