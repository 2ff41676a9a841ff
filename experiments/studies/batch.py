"""Runs one variant on a batch of seeds. This is all that a worker does, wherever it is."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from agents.outlook import Forecaster, Outlook
from engine.arrays import Floats, Ints
from engine.compiler import compiled
from engine.errors import InputError
from engine.log import make_history, make_log
from engine.model import Model
from engine.stream import streams
from engine.tick import Tick, no_tick
from envs.description import Description
from envs.table import TableEnv
from experiments.evaluation import Judge, has_exact_curve
from experiments.machine import Machine
from experiments.reading import description_of
from experiments.student import agent_maker
from experiments.studies.intervals import Moments, moments_of
from experiments.studies.jobs import BATCH_SEEDS, Job
from experiments.studies.measures import CIRCLING, COLUMN, GREEDY_MEASURES
from experiments.studies.reduction import (
    FROM_LOG,
    Truth,
    find_truth,
    optimal_shares,
    reduce_log,
    value_errors,
)
from experiments.studies.workers import Stopped
from experiments.summary import final_episodes

SLICE = 0.01  # seconds for one call of the loop, which cannot be interrupted
_AGAINST_TRUTH = {"optimal": (optimal_shares, "final_optimal"), "error": (value_errors, "final_error")}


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
def _draw(description: Description, seed: int) -> tuple[Model, TableEnv]:
    fresh = streams(seed)
    drawn = description.drawn(fresh.builder)
    env = drawn.own_env(fresh.env)
    assert drawn.model is not None and isinstance(env, TableEnv)
    return drawn.model, env


@lru_cache(maxsize=2 * BATCH_SEEDS)
def _drawn_truth(description: Description, seed: int, gamma: float, met: tuple[int, ...]) -> Truth | None:
    return find_truth(_draw(description, seed)[0], gamma, no_tick, np.array(met, np.int64))


class Bench:
    """One machine, log and history, used for seed after seed: making them costs more than a short run."""

    def __init__(self, job: Job, rows: int, tick: Tick) -> None:
        self.job, self.tick, self.experiment = job, tick, job.variant.experiment
        self.scores = np.full((rows, len(COLUMN)), np.nan)
        self._logged = np.zeros((rows, len(FROM_LOG), len(job.after["steps"])))
        self.curves = {
            name: self._logged[:, FROM_LOG.index(name)] if name in FROM_LOG else np.zeros((rows, len(after)))
            for name, after in job.after.items()
        }
        kept = {name: after for name, after in job.after.items() if name not in FROM_LOG}
        self._kept = reduce(np.union1d, kept.values(), np.zeros(0, np.int64))
        self._samples = {name: np.searchsorted(self._kept, after) for name, after in kept.items()}
        self._log = make_log(self.experiment.episodes)
        self._final_from = final_episodes(self.experiment.episodes).start
        self._kernels: dict[Callable[..., Any], Callable[..., Any]] = {}
        self._undrawn = description_of(self.experiment.env)
        self._machine: Machine | None = None
        self._forecaster: Forecaster | None = None
        self._stride = 256

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if function not in self._kernels:
            self._kernels[function] = compiled(function, *arguments)
        return self._kernels[function](*arguments)

    def _set_up(self, seed: int) -> Machine:
        machine = self._machine
        if machine is None or machine.can_fail:
            experiment = self.job.variant.on(seed)
            machine = Machine(experiment, make_agent=agent_maker(experiment, self.job.variant.source))
            self._machine, self._start = machine, machine.checkpoint(with_updates=False)
            self._history = make_history(self._kept, machine.description.table_shape)
            return machine
        machine.restore(self._start)
        machine.reseed(seed)
        if self.job.drawn:
            env = _draw(self._undrawn, seed)[1]._replace(rng=machine.streams.env, observation=np.zeros(1))
            machine.loop.swap_env(env)
        return machine

    def _train(self, machine: Machine) -> None:
        episodes = self.experiment.episodes
        while machine.episodes < episodes:
            self.tick()
            began, stop = time.perf_counter(), machine.steps + self._stride
            machine.loop(self._log, self._history, stop, episodes)
            if machine.steps == stop:
                quick = time.perf_counter() - began < SLICE
                self._stride = self._stride * 2 if quick else max(1, self._stride // 2)

    def _greedy_scorer(self, seed: int) -> Callable[[Floats, int | None], Outlook]:
        model = _draw(self._undrawn, seed)[0] if self.job.drawn else self._undrawn.model
        gamma = self.job.gamma
        # This spares a judge, which costs more than a short run.
        if model is not None and has_exact_curve(self._undrawn):
            forecaster = self._forecaster = self._forecaster or Forecaster(model)
            return lambda q, _: forecaster.outlook(model, q, self._undrawn.max_steps, gamma, self.tick)
        judge = Judge(self.job.variant.on(seed))
        return lambda q, episode: judge.outlook(q, episode, self.tick, gamma)

    def _hold_against_truth(self, seed: int, row: int) -> None:
        truth = self.job.truth
        if truth and self.job.drawn:
            truth = _drawn_truth(self._undrawn, seed, self.experiment.agent.gamma, tuple(truth.met.tolist()))
        for name, (kernel, score) in _AGAINST_TRUTH.items():
            if truth and name in self.curves:
                points = self.curves[name][row]
                final = self._call(kernel, self._history, self._samples[name], truth, points)
                self.scores[row, COLUMN[score]] = final

    def run(self, seed: int, row: int) -> None:
        machine = self._set_up(seed)
        self._train(machine)
        scores, greedy = self.scores[row], self._greedy_scorer(seed)
        scores[COLUMN["mean_reward"]], scores[COLUMN["final_reward"]] = self._call(
            reduce_log, self._log, self.job.after["steps"], self._final_from, self._logged[row]
        )
        scores[COLUMN["mean_length"]] = machine.steps / machine.episodes
        if machine.episodes > 1:
            scores[COLUMN["later_length"]] = (machine.steps - self._log.end_step[0]) / (machine.episodes - 1)
        final = greedy(machine.q.values, None)
        scores[COLUMN["greedy_reward"]], scores[COLUMN["greedy_steps"]] = final.reward, final.steps
        scores[COLUMN["greedy_return"]] = final.discounted
        if self._undrawn.goal is not None:
            scores[COLUMN[CIRCLING]] = final.timed_out
        names = [name for name in GREEDY_MEASURES if name in self.curves]
        for point, sample in enumerate(self._samples[names[0]] if names else ()):
            outlook = greedy(self._history.values[sample], int(self._kept[sample]))
            for name in names:
                self.curves[name][row, point] = getattr(outlook, GREEDY_MEASURES[name])
        self._hold_against_truth(seed, row)


def run_batch(job: Job, seeds: range, tick: Tick = no_tick) -> Batch:
    """If `tick` stops it, the batch holds the runs that were finished by then."""
    bench, failures = Bench(job, len(seeds), tick), []
    finished: list[int] = []
    with suppress(Stopped):
        for seed in seeds:
            try:
                bench.run(seed, len(finished))
                finished.append(seed)
            except InputError as error:
                failures.append(Failure(seed, str(error)))
    curves = {name: moments_of(rows[: len(finished)]) for name, rows in bench.curves.items()}
    return Batch(np.array(finished, np.int64), bench.scores[: len(finished)], curves, failures)
