"""What a study has found so far. Results never change: more seeds make new ones."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints
from experiments.studies.batch import Batch, Failure
from experiments.studies.intervals import Estimate, Moments, estimate
from experiments.studies.measures import COLUMN, SCORES, STEPS
from experiments.studies.study import Study
from experiments.wording import number, plural

LISTED_FAILURES = 20  # of a variant; the rest are only counted


class Curve(NamedTuple):
    episodes: Array  # finished at each point; a mean over seeds, if the runs' length is in steps
    steps: Floats  # taken by then, as a mean over seeds
    mean: Floats
    low: Floats
    high: Floats

    def along(self, against: str) -> Floats:
        return self.steps if against == "steps" else self.episodes.astype(np.float64)


@dataclass(frozen=True, eq=False)
class Outcome:
    """Of one variant."""

    after: dict[str, Ints]  # for each curve, the episodes at which it has a point, or the steps
    seeds: Ints  # those that finished, rising
    scores: Floats  # a row for each of them
    moments: dict[str, Moments] = field(default_factory=dict)
    failures: tuple[Failure, ...] = ()
    failed: int = 0

    def values(self, score: str) -> Floats:
        """One for each finished seed."""
        return self.scores[:, COLUMN[score]]

    def estimate(self, score: str) -> Estimate:
        return estimate(self.values(score))

    def curve(self, measure: str) -> Curve | None:
        """None if it was not computed, or cannot be known in this environment."""
        in_steps = "episodes" in self.moments
        kept = STEPS if measure == "episodes" and not in_steps else measure
        if kept not in self.moments or not self.moments[kept].seeds.any():
            return None
        after, moments = self.after[kept], self.moments[kept]
        steps = np.interp(after, self.after[STEPS], self.moments[STEPS].mean)
        mean, margin = moments.mean, moments.margin
        if in_steps:
            episodes = np.interp(after, self.after[STEPS], self.moments["episodes"].mean)
            return Curve(episodes, after.astype(np.float64), mean, mean - margin, mean + margin)
        if measure != "episodes":
            return Curve(after, steps, mean, mean - margin, mean + margin)
        # The doubt is in the steps, so it is turned through the curve's own slope.
        margin = margin * np.diff(after, prepend=0) / np.diff(steps, prepend=0)
        return Curve(after, steps, after.astype(np.float64), after - margin, after + margin)


class Ledger:
    """Folds one variant's batches. Rows are only ever added, so earlier outcomes can share its arrays."""

    def __init__(self, after: dict[str, Ints], seeds: int) -> None:
        self._seeds, self._scores = np.empty(seeds, np.int64), np.empty((seeds, len(COLUMN)))
        self.outcome = Outcome(after, self._seeds[:0], self._scores[:0])

    def add(self, batch: Batch) -> None:
        old = self.outcome
        first, last = len(old.seeds), len(old.seeds) + len(batch.seeds)
        self._seeds[first:last], self._scores[first:last] = batch.seeds, batch.scores
        joined = {n: old.moments[n].joined(m) if old.moments else m for n, m in batch.curves.items()}
        self.outcome = replace(
            old,
            seeds=self._seeds[:last],
            scores=self._scores[:last],
            moments=joined or old.moments,
            failures=(*old.failures, *batch.failures)[:LISTED_FAILURES],
            failed=old.failed + len(batch.failures),
        )


@dataclass(frozen=True, eq=False)
class Results:
    study: Study
    outcomes: tuple[Outcome, ...]  # in the order of the study's variants
    seconds: float

    @property
    def finished(self) -> int:
        return sum(len(outcome.seeds) for outcome in self.outcomes)

    @property
    def failed(self) -> int:
        return sum(outcome.failed for outcome in self.outcomes)

    @property
    def is_complete(self) -> bool:
        return self.finished + self.failed == self.study.runs

    @property
    def progress(self) -> str:
        part = "" if self.finished == self.study.runs else f"{self.finished:,} of "
        return f"{part}{plural(self.study.runs, 'run')} in {number(self.seconds, 2)} s"

    @property
    def scores(self) -> list[str]:
        """Those worth showing: the rewards, the greedy steps, the study's own, and any that measures add."""
        study = self.study
        optional = {
            "mean_length": "length" in study.measures,
            "later_length": False,
            "mean_error": False,
            "updates": False,
        }
        optional["episodes_done"] = all(variant.experiment.steps for variant in study.variants)
        optional["episodes_to_reach"] = study.reach is not None
        return [
            name for name in SCORES if (optional.get(name, True) or name == study.score) and self._has(name)
        ]

    @property
    def held_scores(self) -> list[str]:
        """Those by which it can be ranked."""
        return [name for name in SCORES if any(~np.isnan(o.values(name)).all() for o in self.outcomes)]

    def _has(self, score: str) -> bool:
        """An environment may not give it, and a file from an earlier release may lack it."""
        if needs := SCORES[score].needs:
            return any(outcome.curve(needs) for outcome in self.outcomes)
        if not (SCORES[score].counts_steps or score == "greedy_reward") or not self.finished:
            return True
        return any(not np.isnan(outcome.values(score)[:1]).all() for outcome in self.outcomes)

    @property
    def score(self) -> str:
        """The study's own, unless this environment cannot give it."""
        return self.study.score if self.study.score in self.scores else "mean_reward"

    def failure_reports(self) -> list[str]:
        """A sentence for each variant that had a run fail."""
        return [
            f"{variant.name}: {plural(outcome.failed, 'run')} failed. "
            f"On seed {outcome.failures[0].seed}: {outcome.failures[0].message}"
            for variant, outcome in zip(self.study.variants, self.outcomes, strict=True)
            if outcome.failures
        ]
