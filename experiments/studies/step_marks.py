"""The curves of a run whose length is in steps. Their points lie at steps, since episodes differ by seed."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.log import History, Log, make_history
from engine.loop_runner import NEVER
from engine.tasks.progress import ProgressCallback
from experiments.runs.trainer import Trainer


def train_to_marks(
    trainer: Trainer, log: Log, history: History, steps: int, progress: ProgressCallback
) -> None:
    """Here `history.after` counts steps."""
    nothing = make_history(history.after[:0], history.parameters.shape[1:], history.visits.shape[1:])
    for sample, mark in enumerate([*history.after.tolist(), steps]):
        while trainer.steps < mark and trainer.episodes < len(log.reward):
            progress()
            trainer.loop.run_slice(log, nothing, mark, NEVER)
        if sample < len(history.after):
            trainer.agent.copy_to(history, sample)


def curves_at_marks(log: Log, episodes: int, marks: Ints) -> dict[str, Floats]:
    """Each point is the mean of the episodes that ended since the last, or else of the one under way."""
    ends = log.end_step[:episodes]
    finished = np.searchsorted(ends, marks, "right")
    first = np.append(0, finished[:-1])
    last = np.maximum(finished, first + 1)
    columns = {
        "reward": log.reward[:episodes],
        "length": np.diff(ends, prepend=0),
        "epsilon": log.epsilon[:episodes],
    }
    curves = {"episodes": finished.astype(np.float64), "steps": marks.astype(np.float64)}
    for name, column in columns.items():
        sums = np.concatenate([[0.0], np.cumsum(column, dtype=np.float64), [np.nan]])  # the last never ended
        curves[name] = (sums[last] - sums[first]) / (last - first)
    return curves
