"""The role that runs a whole training script, unchanged, under the probe."""

from __future__ import annotations

import linecache
import os
import random
import re
import signal
import sys
import warnings
from collections.abc import Callable
from functools import lru_cache
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from . import headless, old_gym
from .headless import after_import
from .imports import import_from, is_users
from .probe import Probe
from .script_envs import Hooks

if TYPE_CHECKING:
    from .serving import Server


_SHEDDING = re.compile(r"(?<!\bself)\.env\b|unwrapped")


class Role:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._texts: dict[str, str] = {}
        self._modules_read = 0

    def _source(self) -> str:
        if len(sys.modules) != self._modules_read:
            self._modules_read = len(sys.modules)
            for module in list(sys.modules.values()):
                file = getattr(module, "__dict__", {}).get("__file__")
                if isinstance(file, str) and file not in self._texts and self._is_theirs(file):
                    self._texts[file] = "".join(linecache.getlines(file))
                    self._server.call("add_source", file, self._texts[file])
        return "\n".join(self._texts.values())

    def run(self, file: str, source: str, arguments: list[str], working: str, seed: int | None) -> None:
        """Each time that the probe pauses, this call seems to return. It returns None at the end."""
        folder = file.rpartition(os.sep)[0] or os.sep
        self._is_theirs = lru_cache(None)(lambda name: name == file or is_users(name, folder))
        self._texts[file] = source
        probe = Probe(self._server, self._is_theirs, self._source)
        old_gym.listener = lambda what: probe.note("bridged", what)
        old_gym.install(lambda: old_gym.expects_old_calls(self._source(), True))
        probe.hooks = Hooks(probe, self._is_theirs, lambda: old_gym.expects_old_calls(self._source(), False))
        probe.hooks.sheds_wrappers = lambda: bool(_SHEDDING.search(self._source()))
        probe.hooks.install()
        given = headless.install(lambda package: probe.note("stood in", package))
        self._tell_of_exits(probe)
        if seed is not None:
            _seed_everything(seed)
        warnings.filterwarnings("ignore", module="gymnasium")
        os.chdir(working)
        import_from(folder)
        sys.argv[:] = [file, *arguments]
        linecache.cache[file] = len(source), None, source.splitlines(True), file
        self._starter, module = sys.modules["__main__"], ModuleType("__main__")
        sys.modules["__main__"] = module
        vars(module).update(given if file.endswith(".ipynb") else {}, __file__=file)
        ended_well = False
        try:
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
            ended_well = True
        except SystemExit as leaving:
            ended_well = leaving.code in (None, 0)
            if not ended_well:
                raise
        finally:
            if self._server.busy:  # else tdlab has gone
                probe.finish(None, ended_well)

    def _tell_of_exits(self, probe: Probe) -> None:
        """A process that is killed leaves no trace of where it stood."""
        pid = os.getpid()

        def telling(real: Callable[..., Any], is_fatal: Callable[..., bool]) -> Callable[..., Any]:
            def call(*given: Any) -> Any:
                if os.getpid() == pid and self._server.busy and is_fatal(*given):
                    frame: Any = sys._getframe(1)
                    probe.finish(frame, False)
                    self._server.call("note_exit", frame.f_code.co_filename, frame.f_lineno)
                return real(*given)

            return call

        os._exit = telling(os._exit, lambda status: True)
        os.kill = telling(os.kill, lambda target, number: target == pid and number not in (0, signal.SIGINT))


def _seed_everything(seed: int) -> None:
    """Also the generators that the script and Gymnasium make without a seed."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    seeds, make = random.Random(seed), np.random.default_rng
    np.random.default_rng = lambda seed=None: make(seeds.getrandbits(63) if seed is None else seed)

    def seed_gymnasium(seeding: Any) -> None:
        real = seeding.np_random
        seeding.np_random = lambda seed=None: real(seeds.getrandbits(63) if seed is None else seed)

    after_import("gymnasium.utils.seeding", seed_gymnasium)
    after_import("torch", lambda torch: torch.manual_seed(seed))
