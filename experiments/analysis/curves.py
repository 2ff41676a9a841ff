"""A run's curves, reduced to a few hundred points each. Only new episodes are ever read."""

from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from agents.planning.optimum import Solution
from agents.planning.policy_evaluation import Performance
from engine.arrays import Floats, Ints
from engine.schedules import CONSTANT, EXPLORATION, RATE, SHAPE
from engine.tasks.progress import ProgressCallback, ignore_progress
from experiments.analysis.evaluation import Evaluator, has_exact_curve
from experiments.analysis.objective import Objective
from experiments.analysis.td_errors import TdErrors, for_replay, has_td_errors
from experiments.analysis.value_errors import ValueErrors
from experiments.runs.branch import Branch
from experiments.runs.run import Run

POINTS = 600  # at most; beyond this, neighbouring buckets of episodes merge
MEAN_SHARE = 25  # the moving mean spans about this fraction of the episodes so far


class Bookmark(NamedTuple):
    name: str
    steps: int  # finished once the marked step is taken
    episode: int  # from 1
    own: bool = False  # set by the user


@dataclass(frozen=True, eq=False)
class BranchCurves:
    name: str
    episodes: Ints  # from 1: the last of each bucket
    end_steps: Ints  # of the run, when those episodes ended
    reward: Floats  # of just those episodes
    mean: Floats
    steps: Floats  # of just those episodes
    mean_steps: Floats
    epsilon: Floats
    every: int  # episodes in a bucket
    span: int  # episodes in the moving mean
    sampled: Ints  # after which episodes the greedy policy was scored
    greedy: Floats
    greedy_steps: Floats
    greedy_return: Floats  # discounted
    error: Floats  # of the values; unless they are predicted, only where it was asked for
    td_sampled: Ints  # after which episodes the TD error is measured, if it is asked for
    td_error: Floats
    changes: tuple[tuple[int, str], ...]  # the episode and text of each live change
    fork: int  # the episode in which it left its parent


@dataclass(frozen=True, eq=False)
class Curves:
    branches: tuple[BranchCurves, ...]
    current: int
    total: int  # episodes planned
    word: str  # for an episode
    best: float | None
    objective: Objective
    exact: bool  # whether the greedy scores are
    parameter: str  # ε, τ, or empty if the strategy has neither
    planned: tuple[Ints, Floats]  # that parameter's schedule, over episodes, or steps if those are its length
    is_scored: bool = True  # whether there is a greedy policy to score
    total_steps: int | None = None  # if those are its length
    has_td_errors: bool = False


class _Buckets:
    """Of one branch: cumulative reward at the end of each full bucket, and its notable episodes."""

    def __init__(self) -> None:
        self.size, self.sums, self.read = 1, np.zeros(1), 0
        self.first_reward: int | None = None
        self.best: tuple[float, int, int] | None = None  # reward, minus length, episode

    def update(self, branch: Branch, goal: int | None) -> None:
        while branch.episodes // self.size > POINTS:
            self.size, self.sums = self.size * 2, self.sums[::2]
        fresh = branch.log.reward[(len(self.sums) - 1) * self.size : branch.episodes // self.size * self.size]
        self.sums = np.append(self.sums, self.sums[-1] + fresh.reshape(-1, self.size).sum(axis=1).cumsum())
        new = slice(self.read, branch.episodes)
        rewards = branch.log.reward[new]
        if not len(rewards):
            return
        if self.first_reward is None:
            hits = rewards > 0 if goal is None else branch.log.ending[new] == goal
            self.first_reward = self.read + int(hits.argmax()) if hits.any() else None
        if self.best is None or rewards.max() >= self.best[0]:
            tied = self.read + np.flatnonzero(rewards == rewards.max())
            lengths = branch.log.end_step[tied] - np.where(tied > 0, branch.log.end_step[tied - 1], 0)
            found = float(rewards.max()), -int(lengths.min()), int(tied[lengths.argmin()])
            self.best = found if self.best is None or found[:2] > self.best[:2] else self.best
        self.read = branch.episodes


class CurveKeeper:
    def __init__(self, run: Run, td_errors: TdErrors | None = None) -> None:
        """Whoever wants `td_errors` measures them."""
        self.run, self.td_errors = run, td_errors or TdErrors(run)
        self._buckets: WeakKeyDictionary[Branch, _Buckets] = WeakKeyDictionary()
        self._drawn: WeakKeyDictionary[Branch, tuple[object, BranchCurves]] = WeakKeyDictionary()
        self._latest: Curves | None = None
        self._errors: ValueErrors | None = None
        self._parameter = "policy" if run.experiment.learns_policy else run.parameters[EXPLORATION].symbol
        self._schedule = run.trainer.schedules._replace(
            rows=run.branch.checkpoints[0].arrays["schedules.rows"].copy()
        )

    def measure_against(self, solution: Solution | None) -> None:
        """Give the curves the error of the values. Prediction has its own among its scores."""
        if solution is None or not solution.settled or self.run.experiment.predicts:
            solution = None
        if solution is not (self._errors.solution if self._errors else None):
            self._errors = ValueErrors(self.run, solution) if solution else None
            self._drawn.clear()

    def forget(self) -> None:
        """Read the current branch anew, because its end was taken back."""
        self._buckets.pop(self.run.branch, None)
        self._drawn.pop(self.run.branch, None)
        self.td_errors.forget(self.run.branch)
        if self._errors:
            self._errors.forget(self.run.branch)

    def _buckets_of(self, branch: Branch) -> _Buckets:
        buckets = self._buckets.setdefault(branch, _Buckets())
        buckets.update(branch, self.run.spec.goal)
        return buckets

    def _scheduled(self, branch: Branch) -> list[int]:
        return [wall.steps for wall in self.run.spec.wall_changes if wall.steps <= branch.steps]

    def _reduce(self, branch: Branch) -> BranchCurves:
        buckets = self._buckets_of(branch)
        ends, sums = np.arange(len(buckets.sums)) * buckets.size, buckets.sums
        if ends[-1] < branch.episodes:
            sums = np.append(sums, sums[-1] + branch.log.reward[ends[-1] : branch.episodes].sum())
            ends = np.append(ends, branch.episodes)
        width = max(5, len(ends) // MEAN_SHARE)
        behind = np.maximum(np.arange(1, len(ends)) - width, 0)
        taken = np.append(0, branch.log.end_step[ends[1:] - 1])  # by the end of each bucket
        greedy = np.array(branch.scores, np.float64).reshape(-1, len(Performance._fields))
        changes = {(e.steps, self.run.name_of(e)): None for e in branch.events if e.kind != "action"}
        changes |= {(steps, "Walls change"): None for steps in self._scheduled(branch)}
        return BranchCurves(
            name=branch.name,
            episodes=ends[1:],
            end_steps=taken[1:],
            reward=branch.log.reward[ends[1:] - 1],
            mean=(sums[1:] - sums[behind]) / (ends[1:] - ends[behind]),
            steps=taken[1:] - np.where(ends[1:] > 1, branch.log.end_step[ends[1:] - 2], 0),
            mean_steps=(taken[1:] - taken[behind]) / (ends[1:] - ends[behind]),
            epsilon=branch.log.epsilon[ends[1:] - 1].astype(np.float64),
            every=buckets.size,
            span=width * buckets.size,
            sampled=branch.history.after[: len(branch.scores)],
            greedy=greedy[:, 0],
            greedy_steps=greedy[:, 2],
            greedy_return=greedy[:, 3],
            error=self._errors.of(branch) if self._errors else greedy[:, 4],
            td_error=self.td_errors.of(branch),
            td_sampled=branch.history.after[: branch.samples],
            changes=tuple(
                (branch.episodes_at(steps) + 1, name) for steps, name in sorted(changes, key=itemgetter(0))
            ),
            fork=branch.episodes_at(branch.fork),
        )

    def _curves_of(self, branch: Branch) -> BranchCurves:
        stamp = (
            branch.episodes,
            len(branch.scores),
            len(self.td_errors.known(branch)),
            len(branch.log.reward),
            branch.events[-3:],
            self._scheduled(branch),
        )
        if branch not in self._drawn or self._drawn[branch][0] != stamp:
            self._drawn[branch] = stamp, self._reduce(branch)
        return self._drawn[branch][1]

    def curves(self, best: float | None, objective: Objective) -> Curves:
        """The very same object as last time, if nothing has changed."""
        run, old = self.run, self._latest
        facts = (
            tuple(map(self._curves_of, run.branches)),
            run.branches.index(run.branch),
            run.expected_episodes,
        )
        steps = run.experiment.steps
        if old is None or (
            old.branches,
            old.current,
            old.total,
            old.best,
            old.objective,
            old.total_steps,
        ) != (
            *facts,
            best,
            objective,
            steps,
        ):
            planned = (
                old.planned if old and (old.total, old.total_steps) == (facts[2], steps) else self._planned()
            )
            spec = run.spec
            old = Curves(
                *facts,
                spec.episode_word,
                best,
                objective,
                has_exact_curve(spec),
                self._parameter,
                planned,
                run.can_be_scored,
                steps,
                has_td_errors(run),
            )
        self._latest = old
        return old

    def _planned(self) -> tuple[Ints, Floats]:
        row, steps = self._schedule.rows[EXPLORATION], self.run.experiment.steps
        # One that counts in another unit than the run's length cannot be foreseen.
        count = 100 * (row[SHAPE] == CONSTANT or bool(row[-1]) == bool(steps))
        for event in self.run.branch.events:
            if event.kind == f"{self.run.parameters[EXPLORATION].name}.rate":
                self._schedule.rows[EXPLORATION, RATE] = event.value
        done = np.linspace(0, (steps or self.run.expected_episodes) - 1, count).astype(np.int64)
        return done + 1, np.array([self._schedule.scheduled(EXPLORATION, t) for t in done.tolist()])

    def bookmarks(self) -> tuple[Bookmark, ...]:
        branch, marks = self.run.branch, []
        buckets = self._buckets_of(branch)
        if (first := buckets.first_reward) is not None:
            name = "First reward" if branch.log.reward[first] > 0 else "First time at the goal"
            marks.append(Bookmark(name, branch.start_of(first + 1), first + 1))
        if buckets.best is not None:
            best = buckets.best[2]
            marks.append(Bookmark(f"Best {self.run.spec.episode_word}", branch.start_of(best) + 1, best + 1))
        own = sorted(branch.bookmarks.items())
        return (
            *marks,
            *(Bookmark(name, at, branch.episodes_at(max(0, at - 1)) + 1, True) for at, name in own),
        )


def curves_of(
    run: Run,
    evaluator: Evaluator,
    progress: ProgressCallback = ignore_progress,
    errors: bool = False,
    td_errors: bool = False,
) -> Curves:
    """With every greedy score in."""
    for branch in run.branches if run.can_be_scored else ():
        evaluator.score_samples(branch, progress)
    evaluator = evaluator.with_walls(run.trainer.flipped)
    keeper = CurveKeeper(run)
    for branch in run.branches if td_errors and has_td_errors(run) else ():
        copy = for_replay(branch)
        for sample in range(branch.samples):
            keeper.td_errors.known(branch).update(keeper.td_errors.measure(copy, sample, progress))
    keeper.measure_against(evaluator.solution(run.gamma, progress) if errors else None)
    objective, best_reward = evaluator.optimum(progress=progress)
    return keeper.curves(best_reward, objective)
