"""One state's values and visits over a run."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from experiments.runs.run import Run


@dataclass(frozen=True, eq=False)
class StateHistory:
    state: int
    actions: list[int]  # the legal ones, which the columns below are of
    episodes: Ints
    values: Floats  # [sample, action]
    visits: Ints
    predicted: bool = False  # then there is one column, of the state itself


def state_history(run: Run, state: int) -> StateHistory:
    """The kept samples, and the present between them."""
    history, count, actions = run.branch.history, run.branch.samples, run.spec.actions_in(state)
    episodes, tabulate = history.after[:count], run.trainer.agent.tabulate
    values, visits = (
        np.array([tabulate(sample)[state, actions] for sample in history.parameters[:count]]),
        history.visits[:count, state, actions],
    )
    at = int(np.searchsorted(episodes, run.episodes, "right"))
    episodes = np.insert(episodes, at, run.episodes)
    values = np.insert(values, at, run.q[state, actions], axis=0)
    visits = np.insert(visits, at, run.visits[state, actions], axis=0)
    if run.experiment.predicts:
        return StateHistory(
            state, actions[:1], episodes, values[:, :1], visits.sum(axis=1, keepdims=True), True
        )
    return StateHistory(state, actions, episodes, values, visits)
