"""Long work on a run, which the window hands to the worker through `Player.apply`."""

from pathlib import Path

import numpy as np

from engine.arrays import Floats
from experiments.analysis.curves import Curves, curves_of
from experiments.analysis.evaluation import Evaluator
from experiments.files.backups import Saved, Stamp, save_over
from experiments.runs.run import Run
from gui.exports.data import export_log, export_states, export_table
from gui.exports.weights import export_weights
from gui.scenes.drawing.palette import Palette
from playback.player import Player
from playback.task import Task

SEEN_PLACES, SEEN_STEPS = 40, 100  # where in the run observations are gathered, and how many at each


def observations(run: Run, task: Task) -> Floats:
    """Some of what the agent has really seen, replayed from all over the run."""
    here, seen = run.steps, list[Floats]()
    starts = np.linspace(0, run.branch.steps, SEEN_PLACES, endpoint=False, dtype=np.int64)
    try:
        for place, start in enumerate(starts.tolist()):
            task.progress(place / SEEN_PLACES)
            run.seek(max(start, run.steps) if place else 0, task.progress)
            for _ in range(min(SEEN_STEPS, run.branch.steps - run.steps)):
                run.advance(1)
                seen.append(run.trainer.env.observation.copy())
    finally:
        run.seek(here)
    return np.array(seen).reshape(-1, run.spec.observed)


def whole_curves(run: Run, task: Task, errors: bool = False, td_errors: bool = False) -> Curves:
    return curves_of(run, Evaluator(run.experiment), task.progress, errors, td_errors)


def save(player: Player, path: Path, known: Stamp | None) -> Saved:
    """A command of its own, since saving leaves the run playing."""
    return save_over(path, known, player.save)


def table(run: Run, task: Task, path: Path) -> None:
    export_table(run, path, task.progress)


def states(run: Run, task: Task, path: Path) -> None:
    export_states(run, path, task.progress)


def weights(run: Run, task: Task, path: Path) -> None:
    export_weights(run, path)


def log(run: Run, task: Task, path: Path) -> None:
    export_log(run, path, task.progress)


def video(
    run: Run, task: Task, path: Path, episode: int | None, overlays: frozenset[str], palette: Palette
) -> None:
    """Of one episode, or without one a time-lapse of training."""
    from gui.exports.video import export_episode, export_time_lapse

    if episode is None:
        export_time_lapse(run, path, overlays, palette, task.progress)
    else:
        export_episode(run, path, episode, overlays, palette, task.progress)


def report(run: Run, task: Task, path: Path, plots_svg: str) -> None:
    from gui.exports.report import export_report

    export_report(run, Evaluator(run.experiment), path, plots_svg, task.progress)
