"""Compiles what the user is likely to choose next, in a process of the lowest priority."""

import threading
from collections import deque
from contextlib import closing, suppress
from itertools import chain, islice

from engine.errors import InputError
from engine.tasks.child_process import ChildProcess, when_idle
from engine.tasks.job import Job, check_cancelled
from envs.spec import EnvSpec
from experiments.config.settings import Experiment
from experiments.precompiling.targets import Target, content, neighbours

TARGETS_A_PROCESS = 15  # since the compiler keeps some megabytes of each


class Precompiler:
    """Neither its thread nor its process outlasts the work."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._likely, self._content = deque[Target](), deque(content())
        self._job: Job[None] | None = None
        self._ran_out = True

    @property
    def is_busy(self) -> bool:
        return bool(self._job and not self._job.done)

    def follow(self, experiment: Experiment, spec: EnvSpec) -> None:
        """This experiment is now on show, so its neighbours come first."""
        with self._lock:
            self._likely = deque(neighbours(experiment, spec))
            if self._ran_out:
                self._ran_out, self._job = False, Job(lambda _: self._work(), "precompiler")

    def _next(self) -> Target | None:
        check_cancelled()
        with self._lock:
            waiting = self._likely or self._content
            self._ran_out = not waiting
            return waiting.popleft() if waiting else None

    def _work(self) -> None:
        missing = (target for target in iter(self._next, None) if not target.is_compiled)
        for first in missing:
            with suppress(InputError, OSError), closing(ChildProcess(when_idle).start()) as child:
                for target in chain([first], islice(missing, TARGETS_A_PROCESS - 1)):
                    child.call(Target.compile, target)  # if it fails, whoever needs it meets the error
                    if not target.is_compiled:
                        return  # nothing can be kept, and so it never starts again

    def close(self) -> None:
        if job := self._job:
            job.cancel()
            job.wait()
