"""The three things that can be stepped through and played: training, a test episode, and planning."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import islice

import numpy as np

from agents.sweeps import METHODS, Sweep
from engine.arrays import Array
from engine.errors import InputError
from engine.log import make_history, make_log
from engine.tick import Tick
from experiments.evaluation import TEST, Judge
from experiments.moment import Camera, Moment, camera_for, travel
from experiments.run import Run
from gui.playback.messages import Subject

FOLLOWED = 40  # steps at a time up to which the trail is kept


class Show(ABC):
    subject: Subject
    position: int  # steps or sweeps done

    @property
    @abstractmethod
    def done(self) -> bool: ...

    @property
    def between_episodes(self) -> bool:
        return self.done

    @abstractmethod
    def forward(self, steps: int, tick: Tick) -> None:
        """Go on by so many steps, but not past an episode's end."""

    @abstractmethod
    def back(self, tick: Tick) -> None: ...

    @abstractmethod
    def moment(self, ahead: bool) -> Moment: ...


class Training(Show):
    subject = Subject.TRAINING

    def __init__(self, run: Run) -> None:
        self.run, self.camera = run, camera_for(run)

    @property
    def position(self) -> int:  # type: ignore[override]
        return self.run.steps

    @property
    def done(self) -> bool:
        return self.run.finished

    @property
    def between_episodes(self) -> bool:
        return self.run.machine.age == 0

    def forward(self, steps: int, tick: Tick) -> None:
        if steps > FOLLOWED:
            self.run.advance(steps, episodes=1, seconds=0.02, tick=tick)
            return
        for _ in range(steps):
            self.run.advance(1, tick=tick)
            self.camera.follow()
            if self.between_episodes:
                break

    def back(self, tick: Tick) -> None:
        travel(self.run, self.camera, self.run.steps - 1, tick)

    def moment(self, ahead: bool) -> Moment:
        return self.camera.take(ahead and not self.done)


class TestEpisode(Show):
    """One greedy episode of the run's table as it is now. The first is also the verdict's first."""

    subject = Subject.TEST

    def __init__(self, run: Run, attempt: int) -> None:
        self.machine = Judge(run.experiment, patient=False).greedy_machine(run.q)
        self.machine.reseed(run.experiment.seed, TEST, *([attempt] if attempt else []))
        self._visits, self._start = run.machine.q.visits.copy(), self.machine.checkpoint()
        self._books = make_log(1), make_history(np.zeros(0, np.int64), run.q.shape)
        self._camera, self.position = Camera(self.machine, None), 0

    @property
    def done(self) -> bool:
        return self.machine.episodes > 0

    def forward(self, steps: int, tick: Tick) -> None:
        for _ in range(steps):
            if not self.done:
                self.machine.loop(*self._books, self.machine.steps + 1, 1)
                self._camera.follow()
        self.position = self.machine.steps

    def back(self, tick: Tick) -> None:
        self.machine.restore(self._start)
        self._camera.lose_track()
        self.forward(self.position - 1, tick)

    def moment(self, ahead: bool) -> Moment:
        moment = self._camera.take()
        moment.visits[:] = self._visits
        return moment


class Plan(Show):
    subject = Subject.PLAN

    def __init__(self, run: Run, method: str, gamma: float, on_done: Callable[[Array], None]) -> None:
        if run.description.model is None:
            raise InputError("Planning needs the environment's model, and this one's is not known.")
        self._arguments, self._method, self._shape = (
            (run.description.model, gamma),
            METHODS[method],
            run.q.shape,
        )
        self._on_done = on_done  # given the last sweep's policy
        self._state, self._observation = run.machine.upcoming()
        self._go_to(0)

    def _go_to(self, position: int, tick: Tick = lambda: None) -> None:
        sweeps, sweep = self._method(*self._arguments), None
        for sweep in islice(sweeps, position):  # noqa: B007 - the last one is wanted
            tick()
        self._sweeps, self.position = sweeps, position
        self.sweep: Sweep | None = sweep

    @property
    def done(self) -> bool:
        return self.sweep is not None and self.sweep.last

    def forward(self, steps: int, tick: Tick) -> None:
        for sweep in islice(self._sweeps, min(steps, FOLLOWED)):
            self.sweep, self.position = sweep, self.position + 1
            if sweep.last:
                self._on_done(sweep.policy[: self._shape[0]])

    def back(self, tick: Tick) -> None:
        self._go_to(max(0, self.position - 1), tick)

    def moment(self, ahead: bool) -> Moment:
        rows, known = self._shape[0], np.ones(self._shape, np.int64)
        if self.sweep is None:
            return Moment(np.zeros(self._shape), known, self._state, self._observation)
        return Moment(
            self.sweep.q[:rows], known, self._state, self._observation, policy=self.sweep.policy[:rows]
        )
