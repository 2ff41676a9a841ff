"""How far the values that a run kept on its way are from the optimal ones."""

from weakref import WeakKeyDictionary

import numpy as np

from agents.planning.optimum import Solution, reachable
from engine.arrays import Floats
from experiments.runs.branch import Branch
from experiments.runs.run import Run


class ValueErrors:
    """The root mean square error of each state's best value, over the states that can be reached."""

    def __init__(self, run: Run, solution: Solution) -> None:
        assert run.spec.model is not None
        self.run, self.solution = run, solution
        self._met = np.flatnonzero(reachable(run.spec.model)[: len(solution.values)])
        self._known: WeakKeyDictionary[Branch, dict[int, float]] = WeakKeyDictionary()

    def forget(self, branch: Branch) -> None:
        self._known.pop(branch, None)

    @np.errstate(all="ignore")  # diverging values are reported by the diagnosis
    def _error(self, parameters: Floats) -> float:
        q = self.run.trainer.agent.tabulate(parameters)[self._met]
        values = np.where(self.run.spec.legal[self._met], q, -np.inf).max(axis=1)
        return float(np.sqrt(np.mean((values - self.solution.values[self._met]) ** 2)))

    def of(self, branch: Branch) -> Floats:
        """At each sample that has a greedy score."""
        known = self._known.setdefault(branch, {})
        episodes = branch.history.after[: len(branch.scores)].tolist()
        for sample, episode in enumerate(episodes):
            if episode not in known:
                known[episode] = self._error(branch.history.parameters[sample])
        return np.array([known[episode] for episode in episodes])
