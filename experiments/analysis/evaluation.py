"""How good an agent's parameters are when played greedily, and how good any policy can be."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

import numpy as np

from agents.greedy import Greedy, make_greedy
from agents.planning import optimum
from agents.planning.optimum import Solution
from agents.planning.policy_evaluation import ExactEvaluator, Performance
from agents.planning.policy_values import policy_values, states_met
from agents.values.registry import APPROXIMATORS, TABLE
from engine.arrays import Array, Floats, Ints
from engine.errors import InputError
from engine.log import make_log
from engine.protocols import TIMED_OUT
from engine.rng import seeded_rngs
from engine.tasks.job import alongside, cores
from engine.tasks.progress import ProgressCallback, ignore_progress
from envs.spec import EnvSpec, Flipped
from experiments.analysis.objective import Objective, find_objective
from experiments.config.env_specs import spec_of
from experiments.config.settings import Experiment, ExplorationSettings
from experiments.runs.branch import Branch
from experiments.runs.changing_env import changed, flipped_at
from experiments.runs.given_policy import given_policy
from experiments.runs.trainer import Engine, Trainer

# Why greedy episodes are played. Each purpose has random streams of its own.
SCORE, SAMPLE, TEST = range(3)
EXACT_CURVE = 1_000_000  # states times steps
FADED, LONGEST_HORIZON = 1e-8, 20_000_000
KEPT_WORLDS = 4
MOST_SCORERS = 4  # threads, each with arrays as large as the model
ROLLOUTS = {SCORE: (1000, 100), SAMPLE: (20, 3)}  # episodes: where steps are quick, and where they are slow
MANY_WEIGHTS = 10_000  # for each step to read
ROLLOUT_STEPS, FEWEST_ROLLOUTS = 500_000, 20


@dataclass(frozen=True, eq=False)
class Rollouts:
    rewards: Floats
    lengths: Ints
    endings: Array
    extremes: dict[str, tuple[float, float]]  # of each variable, in the environment's own unit


def _horizon(gamma: float) -> int:
    """The steps after which a reward no longer shows in a discounted return."""
    return min(math.ceil(math.log(FADED, gamma)), LONGEST_HORIZON) if 0 < gamma < 1 else 0


def has_exact_curve(spec: EnvSpec) -> bool:
    """Whether each of a curve's hundreds of tables is scored exactly."""
    small = spec.table_shape[0] * spec.max_steps <= EXACT_CURVE
    return spec.model is not None and (small or spec.by_discounted_value)  # episodes cannot give that value


class Evaluator:
    """Evaluates parameters, `q`, on one seed's environment: a table, or weights. It never touches a run."""

    def __init__(
        self,
        experiment: Experiment,
        engine: Engine = "auto",
        wait_for_compile: bool = True,
        flipped: Flipped = frozenset(),
    ) -> None:
        self.experiment, self.engine, self.wait_for_compile = experiment, engine, wait_for_compile
        self._first = spec_of(experiment.env).drawn(seeded_rngs(experiment.seed).builder)
        self.spec: EnvSpec = changed(self._first, flipped)
        self.flipped, self._others = flipped, dict[Flipped, Evaluator]()
        self._solutions: dict[float, Solution] = {}
        self._objectives: dict[float, Objective] = {}
        self._best: dict[str, float] = {}
        self._of_given: dict[float, Performance] = {}
        self._exact_evaluator: ExactEvaluator | None = None

    def with_walls(self, flipped: Flipped) -> Evaluator:
        """The one for the world as it is after these changes."""
        if flipped == self.flipped:
            return self
        if (other := self._others.get(flipped)) is None:
            other = Evaluator(self.experiment, self.engine, self.wait_for_compile, flipped)
            self._others = dict([*self._others.items()][-KEPT_WORLDS:]) | {flipped: other}
        return other

    @cached_property
    def _player(self) -> Trainer:
        return self.greedy_trainer()

    @cached_property
    def given(self) -> Floats:
        """In prediction, the policy. It stands in for the greedy one throughout."""
        return given_policy(self.experiment, self._first)

    @cached_property
    def _met(self) -> Ints:
        assert self.spec.model is not None
        return states_met(self.spec.model, self.given)

    def _predicted(self, parameters: Floats, gamma: float, progress: ProgressCallback) -> Performance:
        if gamma not in self._of_given:
            self._of_given[gamma] = self._exact(self.given, gamma, progress, False)
        exact = self.solution(gamma, progress)
        assert exact is not None
        with np.errstate(all="ignore"):  # diverging values are reported by the diagnosis
            error = np.sqrt(np.mean((self.tabulate(parameters)[:, 0] - exact.values)[self._met] ** 2))
        return self._of_given[gamma]._replace(error=float(error) if exact.settled else None)

    def greedy_trainer(self, q: Floats | None = None) -> Trainer:
        """A trainer that plays greedily and learns nothing."""
        if self.spec.drifts:
            raise InputError("These arms drift, so there is no fixed bandit to test on.")
        greedy = self.experiment.model_copy(update={"exploration": ExplorationSettings(epsilon=0.0)})
        trainer = Trainer(greedy, self.engine, self.wait_for_compile, q, make_greedy)
        trainer.hold_walls(self.flipped)
        return trainer

    @property
    def blank(self) -> Floats:
        """Parameters by which all actions tie."""
        return np.zeros_like(self._player.agent.parameters)

    def tabulate(self, parameters: Floats) -> Floats:
        return (
            parameters if self.experiment.approximator == TABLE else self._player.agent.tabulate(parameters)
        )

    def play(
        self, q: Floats, episodes: int, *purpose: int, progress: ProgressCallback = ignore_progress
    ) -> Rollouts:
        trainer, log = self._player, make_log(episodes)
        agent = trainer.rule
        assert isinstance(agent, Greedy)
        agent.lowest[:], agent.highest[:], agent.reached[:] = np.inf, -np.inf, False
        trainer.cursor.place[:], trainer.agent.parameters[:] = 0, q
        trainer.agent.end_episode()  # the last play may have been cancelled within one
        trainer.reseed(self.experiment.seed, *purpose)
        trainer.loop.fill(log, trainer.new_history(), progress)
        return Rollouts(log.reward, np.diff(log.end_step, prepend=0), log.ending, self._extremes(agent))

    def _extremes(self, agent: Greedy) -> dict[str, tuple[float, float]]:
        variables = self.spec.variables
        if self.spec.binned:
            bounds = list(zip(agent.lowest.tolist(), agent.highest.tolist(), strict=True))
        else:
            places = np.unravel_index(np.flatnonzero(agent.reached), self.spec.shape)
            bounds = [(int(place.min()), int(place.max())) for place in places]
        return {variable.name: bound for variable, bound in zip(variables, bounds, strict=True)}

    def _exact(self, table: Floats, gamma: float, progress: ProgressCallback, greedy: bool) -> Performance:
        model = self.spec.model
        assert model is not None
        self._exact_evaluator = self._exact_evaluator or ExactEvaluator(model)
        horizon = _horizon(gamma) if self.spec.by_discounted_value else 0
        limit = self.spec.max_steps
        return self._exact_evaluator.performance(model, table, limit, gamma, progress, greedy, horizon)

    def performance_of_table(self, table: Floats, gamma: float, progress: ProgressCallback) -> Performance:
        """Whatever holds the experiment's own values. The model must be known."""
        return self._exact(table, gamma, progress, True)

    def _rollouts(self, purpose: int) -> int:
        """An approximator is often given a very long step limit, which a policy that circles uses up."""
        approximator = APPROXIMATORS.get(self.experiment.approximator)
        if approximator is None:
            return ROLLOUTS[purpose][self.spec.only_on_gymnasium]
        large = approximator.is_dense and self._player.agent.parameters.size > MANY_WEIGHTS
        affordable = max(FEWEST_ROLLOUTS, ROLLOUT_STEPS // self.spec.max_steps)
        return min(ROLLOUTS[purpose][self.spec.only_on_gymnasium or large], affordable)

    def performance(
        self,
        q: Floats,
        sample: int | None = None,
        progress: ProgressCallback = ignore_progress,
        gamma: float | None = None,
    ) -> Performance:
        """Exact where the model is known, else from rollouts. A curve's `sample` episode gets less work."""
        if self.spec.drifts:
            return Performance(np.nan, np.nan, np.nan, np.nan)
        if self.spec.model is not None and self.experiment.predicts:
            return self._predicted(q, self.experiment.agent.gamma if gamma is None else gamma, progress)
        if self.spec.model is not None and (sample is None or has_exact_curve(self.spec)):
            discount = self.experiment.agent.gamma if gamma is None else gamma
            return self.performance_of_table(self.tabulate(q), discount, progress)
        purpose = (SCORE,) if sample is None else (SAMPLE, sample)
        played = self.play(q, self._rollouts(purpose[0]), *purpose, progress=progress)
        timed_out = float(np.mean(played.endings == TIMED_OUT))
        return Performance(float(played.rewards.mean()), timed_out, float(played.lengths.mean()), np.nan)

    @np.errstate(all="ignore")  # values that overflow are reported by the diagnosis
    def objective(
        self, gamma: float | None = None, progress: ProgressCallback = ignore_progress
    ) -> Objective:
        """At the experiment's own γ, unless another is given."""
        discount, model = self.experiment.agent.gamma if gamma is None else gamma, self.spec.model
        if self.experiment.predicts:
            return Objective(predicts=True)
        if model is None:
            return Objective(
                "steps" if self.spec.reward_is_flat else "reward", longer_is_better=self.spec.balances
            )
        if discount not in self._objectives:
            solution = self.solution(discount, progress)
            assert solution is not None
            best = solution.best
            if discount == 1 and solution.settled:
                best = optimum.quickest(model, best, self.spec.max_steps, progress)
            found = find_objective(
                model,
                best,
                discount,
                lambda policy: self._exact(policy, discount, progress, False),
                self.spec.by_discounted_value,
            )
            self._objectives[discount] = replace(found, measure="reward") if self.spec.by_reward else found
        return self._objectives[discount]

    def score(self, branch: Branch, sample: int, progress: ProgressCallback = ignore_progress) -> Performance:
        """A point of the greedy curves, in the world in which its last step was taken."""
        history = branch.history
        episodes = int(history.after[sample])
        evaluator = self.with_walls(flipped_at(self._first, branch.events, branch.start_of(episodes) - 1))
        return evaluator.performance(history.parameters[sample], episodes, progress)

    def score_samples(self, branch: Branch, progress: ProgressCallback = ignore_progress) -> None:
        """Give each of its kept tables a greedy score. Exact scores are shared out among the cores."""
        if self.spec.lacking or self.spec.drifts:
            return
        missing = np.arange(len(branch.scores), branch.samples)
        count = min(cores(), MOST_SCORERS, len(missing)) if has_exact_curve(self.spec) else 1
        own, *shares = (share.tolist() for share in np.array_split(missing, max(1, count)))

        def score_share(samples: list[int], progress: ProgressCallback) -> list[Performance]:
            evaluator = Evaluator(self.experiment, self.engine, self.wait_for_compile)
            return [evaluator.score(branch, sample, progress) for sample in samples]

        with alongside((partial(score_share, share) for share in shares), "scorer", progress) as others:
            for sample in own:
                branch.scores.append(self.score(branch, sample, progress))
        branch.scores.extend(chain.from_iterable(others))

    def optimum(
        self, gamma: float | None = None, progress: ProgressCallback = ignore_progress
    ) -> tuple[Objective, float | None]:
        """The objective and the best reward. On a large model each takes a core for seconds."""
        with alongside([self.best_reward], "solver", progress) as best:
            objective = self.objective(gamma, progress)
        return objective, best[0]

    def best_reward(self, progress: ProgressCallback = ignore_progress) -> float | None:
        """The most that any policy can expect within the step limit, if the model is known."""
        model = self.spec.model
        if model is not None and "reward" not in self._best:
            self._best["reward"] = optimum.best_score(model, self.spec.max_steps, progress)
        return self._best.get("reward")

    def goal_probability(self, progress: ProgressCallback = ignore_progress) -> float | None:
        """The best probability of reaching the goal within the step limit, if there is one and a model."""
        model, goal = self.spec.model, self.spec.goal
        if model is not None and goal is not None and "goal" not in self._best:
            limit, best = self.spec.max_steps, lambda: self.best_reward(progress) or 0.0
            self._best["goal"] = optimum.best_probability(model, goal, limit, best, progress)
        return self._best.get("goal")

    def solution(self, gamma: float, progress: ProgressCallback = ignore_progress) -> Solution | None:
        if self.spec.model is not None and gamma not in self._solutions:
            if self.experiment.predicts:
                self._solutions = {gamma: policy_values(self.spec.model, self.given, gamma, progress)}
            else:
                self._solutions = {gamma: optimum.solve(self.spec.model, gamma, progress)}
        return self._solutions.get(gamma)
