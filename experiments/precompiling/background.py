"""Compiles what the user is likely to choose next, in a process of the lowest priority."""

import threading
from collections import deque
from contextlib import suppress

from engine.errors import InputError
from engine.tasks.child_process import ChildProcess, when_idle
from engine.tasks.job import Job
from engine.tasks.progress import ProgressCallback
from envs.spec import EnvSpec
from experiments.config.settings import Experiment
from experiments.precompiling.targets import Target, content, neighbours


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
                self._ran_out, self._job = False, Job(self._work, "precompiler")

    def _next(self) -> Target | None:
        with self._lock:
            waiting = self._likely or self._content
            self._ran_out = not waiting
            return waiting.popleft() if waiting else None

    def _work(self, progress: ProgressCallback) -> None:
        child = None
        try:
            while target := self._next():
                progress()
                if not target.is_compiled:
                    with suppress(InputError, OSError):  # whoever needs it compiles it, and meets the error
                        child = child if child and child.is_alive else ChildProcess(when_idle).start()
                        child.call(Target.compile, target)
                        if not target.is_compiled:
                            return  # nothing can be kept, and so it never starts again
        finally:
            if child:
                child.close()

    def close(self) -> None:
        if job := self._job:
            job.cancel()
            job.wait()
