"""A user's Gymnasium environment. It runs in a process of its own, and this stands in for it."""

from collections.abc import Mapping
from typing import Any

from engine.user_code.folders import folder_of, inherited_path
from engine.user_code.process import LOADING, Setup, UserProcess, borrow, give_back_after


class _Generator:
    """As much of the environment's numpy Generator as it takes to read and set its state."""

    def __init__(self, process: UserProcess) -> None:
        self._process = process

    @property
    def bit_generator(self) -> "_Generator":
        return self

    @property
    def state(self) -> Any:
        return self._process.call("get_random_state")

    @state.setter
    def state(self, state: Any) -> None:
        self._process.call("set_random_state", state)


class UsersEnv:
    def __init__(self, env_id: str) -> None:
        self._id, self.with_info = env_id, False
        self._process = borrow(Setup("environment", folder_of(env_id.partition(":")[0])))
        give_back_after(self, self._process)
        self.generator: Any = _Generator(self._process)

    def make(self, options: Mapping[str, Any]) -> None:
        self.options = dict(options)
        where = self._process.setup.folder, inherited_path()
        self.facts = self._process.call("make", *where, self._id, self.options, patience=LOADING)

    @property
    def is_alive(self) -> bool:
        """If its process had to be ended, it must be made anew."""
        return self._process.is_running

    def registered(self) -> Any:
        return self._process.call("registered")

    def reset(self) -> tuple[Any, dict[str, Any]]:
        return self._process.call("reset", patience=LOADING), {}  # this is where worlds are built

    def step(self, action: int) -> Any:
        return self._process.call("step", action, self.with_info)

    def render(self) -> Any:
        return self._process.call("render", patience=LOADING)
