"""The best that any policy can do on a map, worked out on a thread while the user paints on."""

from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import NamedTuple

from PyQt6.QtCore import QCoreApplication, QObject, QTimer, pyqtSignal

from agents import planning
from engine.tick import Tick, no_tick
from envs.description import Request
from envs.grid import AT_GOAL
from envs.painted import Painted
from experiments.diagnosis import HOPELESS
from experiments.wording import number, percent, plural
from gui.editors.grid_plan import GridPlan

PAUSE = 60  # milliseconds without an edit before work starts, and between looks at it


class Score(NamedTuple):
    text: str
    bad: bool = False


def score(plan: GridPlan, tick: Tick = no_tick) -> Score:
    """A lake too is built as a painted grid, which has the same chances."""
    model = Painted(Request("tdlab/Grid-v0", plan.grid_options(), plan.rows)).model
    assert model is not None
    tick()
    arrives = (model.ending == AT_GOAL) & (model.chance > 0)
    if not arrives[planning.reachable(model)].any():
        return Score("The goal cannot be reached from the start.", True)
    limit = plural(plan.max_steps, "step")
    best = planning.best_score(model, plan.max_steps, tick)
    chance = planning.best_chance(model, AT_GOAL, plan.max_steps, lambda: best, tick)
    if chance == 0:
        return Score(f"The goal cannot be reached within {limit}. Raise the step limit.", True)
    reach = f"Best chance of reaching the goal within {limit}: {percent(chance)}."
    return Score(f"Best possible score: {number(best)}. {reach}", chance < HOPELESS)


class Scorer(QObject):
    """Only the plan that was asked for last is ever reported."""

    scored = pyqtSignal(Score)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pool: ThreadPoolExecutor | None = None
        self._wanted: list[GridPlan | None] = [None]  # shared with the thread, which must not hold a QObject
        self._work: Future[Score] | None = None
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

        def tick() -> None:
            if wanted[0] is not plan:
                raise CancelledError

        if self._work is None:
            self._pool = self._pool or ThreadPoolExecutor(1, "map-score")
            self._work = self._pool.submit(score, plan, tick)
        elif (work := self._work).done():
            self.stop()
            self.scored.emit(work.result())
