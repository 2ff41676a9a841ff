"""The best that any policy can do on a map."""

from typing import NamedTuple

from agents.planning import optimum
from engine.tasks.progress import ProgressCallback, ignore_progress
from envs.grids.grid import AT_GOAL
from envs.grids.painted import Painted
from envs.spec import EnvConfig
from experiments.analysis.diagnosis import HOPELESS
from experiments.wording import number, percent, plural
from gui.editors.grid_plan import GridPlan


class BestScore(NamedTuple):
    text: str
    bad: bool = False


def score(plan: GridPlan, progress: ProgressCallback = ignore_progress) -> BestScore:
    """A lake too is built as a painted grid, which has the same probabilities."""
    grid = Painted(EnvConfig("tdlab/Grid-v0", plan.grid_options(), plan.rows))
    model, limit = grid.model, plural(plan.max_steps, "step")
    assert model is not None
    progress()
    if grid.goal is None:
        best = optimum.best_score(model, plan.max_steps, progress)
        endless = "" if grid.true_endings else " It has no goal, so only the step limit ends an episode."
        return BestScore(f"Best possible score within {limit}: {number(best)}.{endless}")
    if not optimum.can_end(model, AT_GOAL):
        return BestScore("The goal cannot be reached from the start.", True)
    best = optimum.best_score(model, plan.max_steps, progress)
    probability = optimum.best_probability(model, AT_GOAL, plan.max_steps, lambda: best, progress)
    if probability == 0:
        return BestScore(f"The goal cannot be reached within {limit}. Raise the step limit.", True)
    reach = f"Best chance of reaching the goal within {limit}: {percent(probability)}."
    return BestScore(f"Best possible score: {number(best)}. {reach}", probability < HOPELESS)
