"""The best that any policy can do on a map, worked out on a thread while the user paints on."""

from functools import partial
from typing import NamedTuple

from PyQt6.QtCore import QObject, QTimer, pyqtSignal

from agents.planning import optimum
from engine.tasks.job import Job
from engine.tasks.progress import ProgressCallback, ignore_progress
from envs.grids.grid import AT_GOAL
from envs.grids.painted import Painted
from envs.spec import EnvConfig
from experiments.analysis.diagnosis import HOPELESS
from experiments.wording import number, percent, plural
from gui.editors.grid_plan import GridPlan

PAUSE = 60  # milliseconds without an edit before work starts, and between looks at it


class BestScore(NamedTuple):
    text: str
    bad: bool = False


def score(plan: GridPlan, progress: ProgressCallback = ignore_progress) -> BestScore:
    """A lake too is built as a painted grid, which has the same probabilities."""
    model = Painted(EnvConfig("tdlab/Grid-v0", plan.grid_options(), plan.rows)).model
    assert model is not None
    progress()
    if not optimum.can_end(model, AT_GOAL):
        return BestScore("The goal cannot be reached from the start.", True)
    limit = plural(plan.max_steps, "step")
    best = optimum.best_score(model, plan.max_steps, progress)
    probability = optimum.best_probability(model, AT_GOAL, plan.max_steps, lambda: best, progress)
    if probability == 0:
        return BestScore(f"The goal cannot be reached within {limit}. Raise the step limit.", True)
    reach = f"Best chance of reaching the goal within {limit}: {percent(probability)}."
    return BestScore(f"Best possible score: {number(best)}. {reach}", probability < HOPELESS)


class Scorer(QObject):
    """Only the plan that was asked for last is ever reported."""

    scored = pyqtSignal(BestScore)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._wanted: GridPlan | None = None
        self._job: Job[BestScore] | None = None
        self._timer = QTimer(self)
        self._timer.setInterval(PAUSE)
        self._timer.timeout.connect(self._look)

    def ask(self, plan: GridPlan) -> None:
        self.stop()
        self._wanted = plan
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()
        if self._job:
            self._job.cancel()
        self._job = None

    def _look(self) -> None:
        assert self._wanted is not None
        if self._job is None:
            self._job = Job(partial(score, self._wanted), "map-score")
        elif (job := self._job).done:
            self.stop()
            self.scored.emit(job.result())
