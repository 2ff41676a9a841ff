"""The best that any policy can do on a map, worked out on a thread while the user paints on."""

from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import NamedTuple

from PyQt6.QtCore import QCoreApplication, QObject, QTimer, pyqtSignal

from agents.planning import optimum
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
    arrives = (model.ending == AT_GOAL) & (model.probability > 0)
    if not arrives[optimum.reachable(model)].any():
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
        self._pool: ThreadPoolExecutor | None = None
        self._wanted: list[GridPlan | None] = [None]  # shared with the thread, which must not hold a QObject
        self._work: Future[BestScore] | None = None
        self._timer = QTimer(self)
        self._timer.setInterval(PAUSE)
        self._timer.timeout.connect(self._look)
        if application := QCoreApplication.instance():  # Python waits for the thread before it exits
            application.aboutToQuit.connect(self.stop)

    def ask(self, plan: GridPlan) -> None:
        self._wanted[0], self._work = plan, None
        self._timer.start()

    def stop(self) -> None:
        self._wanted[0], self._work = None, None
        self._timer.stop()
        if self._pool is not None:
            self._pool.shutdown(wait=False, cancel_futures=True)
            self._pool = None

    def _look(self) -> None:
        wanted, plan = self._wanted, self._wanted[0]
        assert plan is not None

        def progress() -> None:
            if wanted[0] is not plan:
                raise CancelledError

        if self._work is None:
            self._pool = self._pool or ThreadPoolExecutor(1, "map-score")
            self._work = self._pool.submit(score, plan, progress)
        elif (work := self._work).done():
            self.stop()
            self.scored.emit(work.result())
