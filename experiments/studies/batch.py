"""Runs one variant on a batch of seeds. This is all that a worker does, wherever it is."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from agents.planning.policy_evaluation import ExactEvaluator, Performance
from agents.values.network import NETWORK
from agents.values.registry import TABLE
from engine.arrays import Floats, Ints
from engine.errors import InputError
from engine.jit.compiler import compiled
from engine.log import make_log
from engine.loop_runner import NEVER
from engine.model import Model
from engine.rng import seeded_rngs
from engine.tasks.progress import Cancelled, ProgressCallback, ignore_progress
from envs.spec import EnvSpec, Flipped
from envs.table import TableEnv
from experiments.analysis.evaluation import Evaluator, has_exact_curve
from experiments.analysis.summary import final_episodes
from experiments.config.env_specs import spec_of
from experiments.runs.changing_env import flipped_at
from experiments.runs.run import OVERFLOW
from experiments.runs.trainer import Trainer
from experiments.studies.intervals import Moments, moments_of
from experiments.studies.measures import CIRCLING, COLUMN, GREEDY_MEASURES, REACHED
from experiments.studies.plans import BATCH_SEEDS, VariantPlan
from experiments.studies.reduction import (
    FROM_LOG,
    Truth,
    episodes_to_reach,
    find_truth,
    optimal_shares,
    reduce_log,
    start_errors,
    value_errors,
)
from experiments.studies.step_marks import curves_at_marks, train_to_marks
from experiments.studies.updates_needed import updates_needed
from experiments.user_agents.agent import agent_maker

_AGAINST_TRUTH = {
    "optimal": (optimal_shares, "final_optimal"),
    "error": (value_errors, "final_error"),
    "start_error": (start_errors, "final_start_error"),
}


class Failure(NamedTuple):
    seed: int
    message: str


class Batch(NamedTuple):
    seeds: Ints  # those that finished
    scores: Floats  # a row for each of them
    curves: dict[str, Moments]
    failures: list[Failure]


def failed_batch(seeds: range, message: str) -> Batch:
    failures = [Failure(seed, message) for seed in seeds]
    return Batch(np.zeros(0, np.int64), np.zeros((0, len(COLUMN))), {}, failures)


@lru_cache(maxsize=2 * BATCH_SEEDS)  # the next variant's batch has the same seeds
def _draw(spec: EnvSpec, seed: int) -> tuple[Model, TableEnv]:
    fresh = seeded_rngs(seed)
    drawn = spec.drawn(fresh.builder)
    env = drawn.own_env(fresh.env)
    assert drawn.model is not None and isinstance(env, TableEnv)
    return drawn.model, env


@lru_cache(maxsize=2 * BATCH_SEEDS)
def _drawn_truth(spec: EnvSpec, seed: int, gamma: float, met: tuple[int, ...]) -> Truth | None:
    return find_truth(_draw(spec, seed)[0], gamma, ignore_progress, np.array(met, np.int64))


class BatchRunner:
    """One trainer, log and history, used for seed after seed: making them costs more than a short run."""

    def __init__(self, plan: VariantPlan, rows: int, progress: ProgressCallback) -> None:
        self.plan, self.progress, self.experiment = plan, progress, plan.variant.experiment
        self.scores = np.full((rows, len(COLUMN)), np.nan)
        self._logged = np.zeros((rows, len(FROM_LOG), len(plan.after["steps"])))
        self.curves = {
            name: self._logged[:, FROM_LOG.index(name)] if name in FROM_LOG else np.zeros((rows, len(after)))
            for name, after in plan.after.items()
        }
        kept = {name: after for name, after in plan.after.items() if name not in (*FROM_LOG, "episodes")}
        self._kept = reduce(np.union1d, kept.values(), np.zeros(0, np.int64))
        self._samples = {name: np.searchsorted(self._kept, after) for name, after in kept.items()}
        self._log = make_log(self.experiment.episodes)
        self._final_from = final_episodes(self.experiment.episodes).start
        self._kernels: dict[Callable[..., Any], Callable[..., Any]] = {}
        self._undrawn = spec_of(self.experiment.env)
        self._trainer: Trainer | None = None
        self._exact_evaluator: ExactEvaluator | None = None
        self._evaluator: Evaluator | None = None

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if function not in self._kernels:
            self._kernels[function] = compiled(function, *arguments)
        return self._kernels[function](*arguments)

    def _set_up(self, seed: int) -> Trainer:
        trainer = self._trainer
        # A network's first weights are drawn from its seed.
        if trainer is None or trainer.can_fail or self.experiment.approximator == NETWORK.name:
            experiment = self.plan.variant.on(seed)
            trainer = Trainer(experiment, make_rule=agent_maker(experiment, self.plan.variant.source))
            self._trainer, self._start = trainer, trainer.checkpoint(with_updates=False)
            self._history = trainer.new_history(self._kept)
            return trainer
        trainer.restore(self._start)
        trainer.reseed(seed)
        if self.plan.drawn:
            env = _draw(self._undrawn, seed)[1]._replace(rng=trainer.rngs.env, observation=np.zeros(1))
            trainer.loop.swap_env(env)
        return trainer

    def _greedy_scorer(self, seed: int) -> Callable[[Floats, int | None], Performance]:
        model = _draw(self._undrawn, seed)[0] if self.plan.drawn else self._undrawn.model
        gamma = self.plan.gamma
        if model is not None and (self.experiment.predicts or self._undrawn.wall_changes):
            if self._evaluator is None or self.plan.drawn:
                self._evaluator = Evaluator(self.plan.variant.on(seed))
            kept = self._evaluator
            return lambda q, at: kept.with_walls(self._walls_at(at)).performance(q, at, self.progress, gamma)
        # This spares an evaluator, which costs more than a short run.
        if model is not None and has_exact_curve(self._undrawn) and self.experiment.approximator == TABLE:
            exact_evaluator = self._exact_evaluator = self._exact_evaluator or ExactEvaluator(model)
            return lambda q, _: exact_evaluator.performance(
                model, q, self._undrawn.max_steps, gamma, self.progress
            )
        evaluator = Evaluator(self.plan.variant.on(seed))
        return lambda q, episode: evaluator.performance(q, episode, self.progress, gamma)

    def _walls_at(self, point: int | None) -> Flipped:
        """At a curve's point, or at the end."""
        assert self._trainer is not None
        if point is None:
            return self._trainer.flipped
        steps = point if self.experiment.steps else int(self._log.end_step[point - 1])
        return flipped_at(self._undrawn, (), steps - 1)

    def _hold_against_truth(self, seed: int, row: int) -> None:
        truth = self.plan.truth
        if truth and self.plan.drawn and self._evaluator:
            model, given = _draw(self._undrawn, seed)[0], self._evaluator.given
            truth = find_truth(model, self.experiment.agent.gamma, self.progress, given=given)
        elif truth and self.plan.drawn:
            truth = _drawn_truth(self._undrawn, seed, self.experiment.agent.gamma, tuple(truth.met.tolist()))
        history = self._history
        if truth and self._trainer and (self.experiment.approximator != TABLE or self.experiment.predicts):
            tables = list(map(self._trainer.agent.tabulate, history.parameters))
            history = history._replace(parameters=np.array(tables))
        for name, (kernel, score) in _AGAINST_TRUTH.items():
            if truth and name in self.curves:
                points = self.curves[name][row]
                final = self._call(kernel, history, self._samples[name], truth, points)
                self.scores[row, COLUMN[score]] = final
                if name == "error":
                    self.scores[row, COLUMN["mean_error"]] = points.mean()

    def _train(self, trainer: Trainer, row: int) -> tuple[float, float]:
        """Returns the mean reward of all episodes, and of the final ones."""
        log, after = self._log, self.plan.after["steps"]
        if self.experiment.steps is None:
            trainer.loop.fill(log, self._history, self.progress)
            mean, final = self._call(reduce_log, log, after, self._final_from, self._logged[row])
            return mean, final
        train_to_marks(trainer, log, self._history, self.experiment.steps, self.progress)
        for name, points in curves_at_marks(log, trainer.episodes, after).items():
            if name in self.curves:
                self.curves[name][row] = points
        self.scores[row, COLUMN["episodes_done"]] = trainer.episodes
        rewards = log.reward[: trainer.episodes] if trainer.episodes else trainer.cursor.earned
        return rewards.mean(), rewards[final_episodes(len(rewards))].mean()

    def run(self, seed: int, row: int) -> None:
        trainer = self._set_up(seed)
        scores, greedy = self.scores[row], self._greedy_scorer(seed)
        scores[COLUMN["mean_reward"]], scores[COLUMN["final_reward"]] = self._train(trainer, row)
        scores[COLUMN["mean_length"]] = trainer.steps / max(1, trainer.episodes)
        if trainer.episodes > 1:
            scores[COLUMN["later_length"]] = (trainer.steps - self._log.end_step[0]) / (trainer.episodes - 1)
        if self.plan.reach:
            needed = episodes_to_reach(self._log.reward[: trainer.episodes], *self.plan.reach)
            scores[COLUMN["episodes_to_reach"]] = needed or trainer.episodes
            scores[COLUMN[REACHED]] = needed is not None
        if trainer.has_overflowed:
            raise InputError(OVERFLOW)
        final = greedy(trainer.agent.parameters, None)
        scores[COLUMN["greedy_reward"]], scores[COLUMN["greedy_steps"]] = final.reward, final.steps
        scores[COLUMN["greedy_return"]] = final.discounted
        if self._undrawn.goal is not None:
            scores[COLUMN[CIRCLING]] = final.timed_out
        names = [name for name in GREEDY_MEASURES if name in self.curves]
        for point, sample in enumerate(self._samples[names[0]] if names else ()):
            performance = greedy(self._history.parameters[sample], int(self._kept[sample]))
            for name in names:
                self.curves[name][row, point] = getattr(performance, GREEDY_MEASURES[name])
        self._hold_against_truth(seed, row)
        if optimal := self.plan.optimal:
            length = self.experiment.episodes, self.experiment.steps or NEVER
            scores[COLUMN["updates"]] = updates_needed(self._set_up(seed), *length, optimal, self.progress)


def run_batch(plan: VariantPlan, seeds: range, progress: ProgressCallback = ignore_progress) -> Batch:
    """If `progress` stops it, the batch holds the runs that were finished by then."""
    runner, failures = BatchRunner(plan, len(seeds), progress), []
    finished: list[int] = []
    with suppress(Cancelled):
        for seed in seeds:
            try:
                runner.run(seed, len(finished))
                finished.append(seed)
            except InputError as error:
                failures.append(Failure(seed, str(error)))
    curves = {name: moments_of(rows[: len(finished)]) for name, rows in runner.curves.items()}
    return Batch(np.array(finished, np.int64), runner.scores[: len(finished)], curves, failures)
