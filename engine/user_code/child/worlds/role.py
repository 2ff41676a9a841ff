"""The role that runs a user's environment. A step's results go through shared memory, unpickled."""

from __future__ import annotations

import atexit
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import old_gym
from ..imports import import_from, is_users
from . import chance, drawing, finding, making
from .memory import ACTION, WorldMemory
from .stepper import Stepper

if TYPE_CHECKING:
    from ..serving import Server


def _source_behind(found: finding.Found, folder: str) -> str:
    """The text of the user's modules, and of the package that the environment comes from."""
    package, texts = str(getattr(found.creator, "__module__", "")).partition(".")[0], []
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__") or ""
        if is_users(file, folder) or (name.partition(".")[0] == package and package != "gymnasium"):
            with suppress(OSError):
                texts.append(Path(file).read_text("utf-8", "replace"))
    return "\n".join(texts)


class Role:
    def __init__(self, server: Server) -> None:
        drawing.stay_off_screen()
        os.environ.setdefault("MPLBACKEND", "agg")
        old_gym.install()
        chance.replace_entropy()
        self._shared, self._home = WorldMemory(server.memory), Path.cwd()
        self._stepper: Any = None
        atexit.register(self.close)

    registered = staticmethod(finding.registered)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stepper, name)

    def close(self) -> None:
        stepper, self._stepper = self._stepper, None
        if stepper is not None:
            stepper.close()

    def make(
        self,
        folder: str,
        path: list[str],
        target: tuple[str, str, str],
        options: Mapping[str, Any],
        levels: int | None,
    ) -> dict[str, Any]:
        """`target` is a module, a class or id in it, and its file if named, which then runs in `folder`."""
        self.close()
        module, name, file = target
        sys.path += [entry for entry in path if entry not in sys.path]
        os.chdir(folder if file else self._home)
        import_from(folder)
        chance.seed_all(0, [])  # so that every copy is the same world, if it is built at random
        found = finding.in_module(module, file, name, options)
        drawing.prepare_pygame()
        env = making.make(found, options, True)
        stepper = self._stepper = Stepper(env, levels, chance.draws_elsewhere(_source_behind(found, folder)))
        stepper.values, stepper.mask = self._shared.arrays(len(stepper.values), len(stepper.mask))
        return making.facts_of(stepper, found)

    def on_step(self, message: bytes) -> None:
        """The quick kind of request: a step, or with a negative action a reset."""
        action = ACTION.unpack(message)[1]
        if action >= 0:
            self._shared.write(*self._stepper.step(action))
        else:
            self._shared.write(self._stepper.reset(), 0.0, 0)
