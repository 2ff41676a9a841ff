"""What can be stepped through and played: training, and a test episode. plan.py adds planning."""

from abc import ABC, abstractmethod

from engine.log import make_log
from engine.tasks.progress import ProgressCallback
from experiments.analysis.evaluation import TEST, Evaluator
from experiments.runs.run import Run
from experiments.runs.snapshot import Recorder, Snapshot, recorder_for, travel
from playback.messages import Subject

FOLLOWED = 40  # steps at a time up to which the trail is kept


class Playable(ABC):
    subject: Subject
    position: int  # steps or sweeps done

    @property
    @abstractmethod
    def done(self) -> bool: ...

    @property
    def between_episodes(self) -> bool:
        return self.done

    @abstractmethod
    def forward(self, steps: int, progress: ProgressCallback) -> None:
        """Go on by so many steps, but not past an episode's end."""

    @abstractmethod
    def back(self, progress: ProgressCallback) -> None: ...

    @abstractmethod
    def snapshot(self, ahead: bool) -> Snapshot: ...


class Training(Playable):
    subject = Subject.TRAINING

    def __init__(self, run: Run) -> None:
        self.run, self._recorder = run, recorder_for(run)

    @property
    def recorder(self) -> Recorder:
        if self._recorder.trainer is not self.run.trainer:  # a script's run was made anew
            self._recorder = recorder_for(self.run)
        return self._recorder

    @property
    def position(self) -> int:  # type: ignore[override]
        return self.run.steps

    @property
    def done(self) -> bool:
        return self.run.finished

    @property
    def between_episodes(self) -> bool:
        return self.run.episode_step == 0

    def forward(self, steps: int, progress: ProgressCallback) -> None:
        if steps > FOLLOWED:
            self.run.advance(steps, episodes=1, seconds=0.02, progress=progress)
            return
        for _ in range(steps):
            self.run.advance(1, progress=progress)
            self.recorder.follow()
            if self.between_episodes:
                break

    def back(self, progress: ProgressCallback) -> None:
        travel(self.run, self.recorder, self.run.steps - 1, progress)

    def snapshot(self, ahead: bool) -> Snapshot:
        return self.recorder.take(ahead and not self.done)


class TestEpisode(Playable):
    """One greedy episode of the run's table as it is now. The first is also the verdict's first."""

    subject = Subject.TEST

    def __init__(self, run: Run, attempt: int) -> None:
        self.trainer = Evaluator(
            run.experiment, wait_for_compile=False, flipped=run.trainer.flipped
        ).greedy_trainer(run.learned)
        self.trainer.reseed(run.experiment.seed, TEST, *([attempt] if attempt else []))
        self._visits, self._start = run.visits.copy(), self.trainer.checkpoint()
        self._books = make_log(1), self.trainer.new_history()
        self._recorder, self.position = Recorder(self.trainer, None), 0

    @property
    def done(self) -> bool:
        return self.trainer.episodes > 0

    def forward(self, steps: int, progress: ProgressCallback) -> None:
        for _ in range(steps):
            if not self.done:
                self.trainer.loop(*self._books, self.trainer.steps + 1, 1)
                self._recorder.follow()
        self.position = self.trainer.steps

    def back(self, progress: ProgressCallback) -> None:
        self.trainer.restore(self._start)
        self._recorder.lose_track()
        self.forward(self.position - 1, progress)

    def snapshot(self, ahead: bool) -> Snapshot:
        snapshot = self._recorder.take()
        snapshot.visits[:] = self._visits
        return snapshot
