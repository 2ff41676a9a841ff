"""Which variant is ahead, and whether that could be luck. Variants share seeds, so tests are paired."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from experiments.studies.intervals import Estimate, estimate
from experiments.studies.measures import SCORES
from experiments.studies.results import Outcome, Results
from experiments.wording import number

Place = Literal["leads", "within noise", "behind", "unknown"]
ROUNDING = 1e-12  # a smaller share of a score is no difference, however steady


def spell_estimate(value: Estimate, score: str, with_margin: bool = True) -> str:
    """Three digits of the mean, and its margin to the same place, unless that would show as none."""
    if math.isnan(value.mean):
        return "—"
    scale, unit = (100, "%") if SCORES[score].is_share else (1, "")
    mean, margin = scale * value.mean, scale * value.margin
    if not 1e-6 < abs(mean) < 1e9:
        places, text = 2, number(mean)
    else:
        places = max(0, 2 - math.floor(math.log10(abs(mean))))
        if with_margin and 0 < margin < math.inf:  # a margin's third digit says nothing
            places = max(0, min(places, 1 - math.floor(math.log10(margin))))
        text = f"{mean:,.{places}f}".replace("-", "−")
    if not with_margin or math.isnan(margin):
        return text + unit
    if margin <= ROUNDING * abs(mean):
        return f"{text} ± 0{unit}"
    return f"{text} ± {f'{margin:,.{places}f}' if 10**-places <= margin < 1e9 else number(margin, 1)}{unit}"


def paired_difference(first: Outcome, second: Outcome, score: str) -> Estimate:
    """The first less the second, on the seeds that both have finished."""
    shared = min(len(first.seeds), len(second.seeds))
    if np.array_equal(first.seeds[:shared], second.seeds[:shared]):
        return estimate(first.values(score)[:shared] - second.values(score)[:shared])
    _, mine, theirs = np.intersect1d(first.seeds, second.seeds, assume_unique=True, return_indices=True)
    return estimate(first.values(score)[mine] - second.values(score)[theirs])


@dataclass(frozen=True)
class Standing:
    name: str
    value: Estimate
    gap: Estimate  # by how much the leader is better
    place: Place

    def remark(self, score: str) -> str:
        if self.place == "behind":
            return f"behind by {spell_estimate(self.gap, score)}"
        return {"leads": "best", "within noise": "within noise"}.get(self.place, "too few seeds")


@dataclass(frozen=True)
class Ranking:
    score: str
    standings: tuple[Standing, ...]  # in the order of the study's variants
    order: tuple[int, ...]  # the variants' numbers, best first

    @property
    def winners(self) -> list[int]:
        """The leader, and every variant that is not behind it beyond noise."""
        standings = self.standings
        return [
            i
            for i in self.order
            if standings[i].place != "behind" and not math.isnan(standings[i].value.mean)
        ]

    @property
    def verdict(self) -> str:
        """One sentence."""
        if not self.winners:
            return "No run has finished."
        leader, *rivals = (self.standings[i] for i in self.winners)
        what = SCORES[self.score].title.lower()
        if sum(not math.isnan(standing.value.mean) for standing in self.standings) == 1:
            return f"{leader.name}: {what} {spell_estimate(leader.value, self.score)}."
        best = f"{leader.name} has the {'lowest' if SCORES[self.score].lower_is_better else 'highest'} {what}"
        if not rivals:
            return f"{best}, by more than noise."
        if any(rival.place == "unknown" for rival in rivals):
            return f"{best}, but it takes more seeds to tell that from luck."
        if len(rivals) + 1 == len(self.standings) and not any(any(rival.gap) for rival in rivals):
            return f"Every variant has exactly the same {what}: what was varied makes no difference to it."
        others = rivals[0].name if len(rivals) == 1 else f"{len(rivals)} others"
        return f"{best}, but its lead over {others} is within noise."


def rank(results: Results, score: str | None = None) -> Ranking:
    score = score or results.score
    sign = -1 if SCORES[score].lower_is_better else 1
    values = [outcome.estimate(score) for outcome in results.outcomes]
    order = np.argsort([-sign * value.mean for value in values], kind="stable").tolist()
    leader, standings = results.outcomes[order[0]], []
    for variant, outcome, value in zip(results.study.variants, results.outcomes, values, strict=True):
        difference = paired_difference(leader, outcome, score)
        gap = Estimate(sign * difference.mean, difference.margin)
        place: Place = "behind" if gap.mean > max(gap.margin, ROUNDING * abs(value.mean)) else "within noise"
        if outcome is leader and not math.isnan(value.mean):
            place = "leads"
        elif math.isnan(gap.margin):
            place = "unknown"
        standings.append(Standing(variant.name, value, gap, place))
    return Ranking(score, tuple(standings), tuple(order))
