"""How good a table is when played greedily, and how good any policy can be."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from agents import planning
from agents.greedy import Greedy, make_greedy
from agents.outlook import Forecaster, Outlook
from agents.planning import Solution
from engine.arrays import Array, Floats, Ints
from engine.log import History, make_history, make_log
from engine.protocols import TIMED_OUT
from engine.stream import streams
from engine.tick import Tick, no_tick
from envs.description import Description
from experiments.branch import Branch
from experiments.machine import NEVER, Engine, Machine
from experiments.objective import Objective, find_objective
from experiments.reading import description_of
from experiments.settings import Experiment, ExplorationSettings

# Why greedy episodes are played. Each purpose has random streams of its own.
SCORE, SAMPLE, TEST = range(3)
EXACT_CURVE = 1_000_000  # states times steps
ROLLOUTS = {SCORE: (1000, 100), SAMPLE: (20, 3)}  # episodes: compiled, and on real Gymnasium


@dataclass(frozen=True, eq=False)
class Rollouts:
    rewards: Floats
    lengths: Ints
    endings: Array
    extremes: dict[str, tuple[float, float]]  # of each variable, in the environment's own unit


def has_exact_curve(description: Description) -> bool:
    """Whether hundreds of tables can be scored exactly while someone waits."""
    return description.model is not None and description.table_shape[0] * description.max_steps <= EXACT_CURVE


class Judge:
    """Evaluates tables on one seed's environment. It never touches a run."""

    def __init__(self, experiment: Experiment, engine: Engine = "auto", patient: bool = True) -> None:
        self.experiment, self.engine, self.patient = experiment, engine, patient
        self.description: Description = description_of(experiment.env).drawn(streams(experiment.seed).builder)
        self._solutions: dict[float, Solution] = {}
        self._objectives: dict[float, Objective] = {}
        self._best: dict[str, float] = {}
        self._forecaster: Forecaster | None = None

    @cached_property
    def _player(self) -> Machine:
        return self.greedy_machine()

    def greedy_machine(self, q: Floats | None = None) -> Machine:
        """A machine that plays greedily and learns nothing."""
        greedy = self.experiment.model_copy(update={"exploration": ExplorationSettings(epsilon=0.0)})
        return Machine(greedy, self.engine, self.patient, q, make_greedy)

    def play(self, q: Floats, episodes: int, *purpose: int, tick: Tick = no_tick) -> Rollouts:
        machine, log = self._player, make_log(episodes)
        agent, history = machine.agent, make_history(np.zeros(0, np.int64), q.shape)
        assert isinstance(agent, Greedy)
        agent.lowest[:], agent.highest[:], agent.reached[:] = np.inf, -np.inf, False
        machine.cursor.place[:], machine.q.values[:] = 0, q
        machine.reseed(self.experiment.seed, *purpose)
        while machine.episodes < episodes:
            tick()
            fast = machine.loop.compiles and machine.loop.prepare(log, history)
            machine.loop(log, history, machine.steps + (100_000 if fast else 200), NEVER)
        return Rollouts(log.reward, np.diff(log.end_step, prepend=0), log.ending, self._extremes(agent))

    def _extremes(self, agent: Greedy) -> dict[str, tuple[float, float]]:
        variables = self.description.variables
        if self.description.binned:
            bounds = list(zip(agent.lowest.tolist(), agent.highest.tolist(), strict=True))
        else:
            places = np.unravel_index(np.flatnonzero(agent.reached), self.description.shape)
            bounds = [(int(place.min()), int(place.max())) for place in places]
        return {variable.name: bound for variable, bound in zip(variables, bounds, strict=True)}

    def _exact(self, table: Floats, gamma: float, tick: Tick, greedy: bool) -> Outlook:
        model = self.description.model
        assert model is not None
        self._forecaster = self._forecaster or Forecaster(model)
        return self._forecaster.outlook(model, table, self.description.max_steps, gamma, tick, greedy)

    def outlook(
        self, q: Floats, sample: int | None = None, tick: Tick = no_tick, gamma: float | None = None
    ) -> Outlook:
        """Exact where the model is known, else from rollouts. A curve's `sample` episode gets less work."""
        if self.description.model is not None and (sample is None or has_exact_curve(self.description)):
            return self._exact(q, self.experiment.agent.gamma if gamma is None else gamma, tick, True)
        purpose = (SCORE,) if sample is None else (SAMPLE, sample)
        played = self.play(q, ROLLOUTS[purpose[0]][self.description.only_on_gymnasium], *purpose, tick=tick)
        timed_out = float(np.mean(played.endings == TIMED_OUT))
        return Outlook(float(played.rewards.mean()), timed_out, float(played.lengths.mean()), np.nan)

    @np.errstate(all="ignore")  # values that overflow are reported by the diagnosis
    def objective(self, gamma: float | None = None, tick: Tick = no_tick) -> Objective:
        """At the experiment's own γ, unless another is given."""
        discount, model = self.experiment.agent.gamma if gamma is None else gamma, self.description.model
        if model is None:
            lasting = getattr(self.description, "lasting", False)
            return Objective("steps" if lasting else "reward", longer_is_better=lasting)
        if discount not in self._objectives:
            solution = self.solution(discount, tick)
            assert solution is not None
            best = solution.best
            if discount == 1 and solution.settled:
                best = planning.quickest(model, best, self.description.max_steps, tick)
            self._objectives[discount] = find_objective(
                model, best, discount, lambda policy: self._exact(policy, discount, tick, False)
            )
        return self._objectives[discount]

    def score(self, history: History, sample: int, tick: Tick = no_tick) -> Outlook:
        """A point of the greedy curves."""
        return self.outlook(history.values[sample], int(history.after[sample]), tick)

    def score_samples(self, branch: Branch, tick: Tick = no_tick) -> None:
        """Give each of its kept tables a greedy score."""
        for sample in range(len(branch.scores), branch.samples):
            branch.scores.append(self.score(branch.history, sample, tick))

    def best_reward(self, tick: Tick = no_tick) -> float | None:
        """The most that any policy can expect within the step limit, if the model is known."""
        model = self.description.model
        if model is not None and "reward" not in self._best:
            self._best["reward"] = planning.best_score(model, self.description.max_steps, tick)
        return self._best.get("reward")

    def goal_chance(self, tick: Tick = no_tick) -> float | None:
        """The best chance of reaching the goal within the step limit, if there is one and a model."""
        model, goal = self.description.model, self.description.goal
        if model is not None and goal is not None and "goal" not in self._best:
            limit, best = self.description.max_steps, lambda: self.best_reward(tick) or 0.0
            self._best["goal"] = planning.best_chance(model, goal, limit, best, tick)
        return self._best.get("goal")

    def solution(self, gamma: float, tick: Tick = no_tick) -> Solution | None:
        if self.description.model is not None and gamma not in self._solutions:
            self._solutions = {gamma: planning.solve(self.description.model, gamma, tick)}
        return self._solutions.get(gamma)
