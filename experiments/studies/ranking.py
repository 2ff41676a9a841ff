"""Which variant is ahead, and whether that could be luck. Variants share seeds, so tests are paired."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from engine.arrays import Floats
from experiments.studies.intervals import LEVEL, Estimate, critical_t, estimate
from experiments.studies.measures import SCORES
from experiments.studies.results import Outcome, Results
from experiments.wording import number, plural

Place = Literal["leads", "tied", "within noise", "behind", "unknown"]
ENOUGH_SEEDS = 10  # with fewer, a rare bad seed is easily missed, and a verdict is provisional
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


def paired_differences(first: Outcome, second: Outcome, score: str) -> Floats:
    """The first less the second, on the seeds that both have finished."""
    shared = min(len(first.seeds), len(second.seeds))
    if np.array_equal(first.seeds[:shared], second.seeds[:shared]):
        return first.values(score)[:shared] - second.values(score)[:shared]
    _, mine, theirs = np.intersect1d(first.seeds, second.seeds, assume_unique=True, return_indices=True)
    return first.values(score)[mine] - second.values(score)[theirs]


def _gap(differences: Floats, level: float, rounding: float) -> Estimate:
    """With the margin that misses with probability `level`, or none if the seeds are too few for one."""
    mean, margin = estimate(differences)
    if math.isnan(margin):
        return Estimate(mean, margin)
    freedom = int(np.count_nonzero(~np.isnan(differences))) - 1
    # Scores with few possible values can differ by the same amount on a few seeds by chance. With no
    # spread to go by, the sign test decides.
    if margin <= rounding < abs(mean) and 0.5**freedom > level:
        return Estimate(mean, math.nan)
    return Estimate(mean, margin * critical_t(freedom, level) / critical_t(freedom, LEVEL))


@dataclass(frozen=True)
class Standing:
    name: str
    value: Estimate
    gap: Estimate  # by how much the leader is better; the margins of all gaps hold together at 95%
    place: Place


@dataclass(frozen=True)
class Ranking:
    score: str
    standings: tuple[Standing, ...]  # in the order of the study's variants
    order: tuple[int, ...]  # the variants' numbers, best first
    lower_is_better: bool = False
    provisional: str = ""  # why more runs may change the verdict; empty if it is final
    has_merit: bool = True  # false for a count of steps, where a short episode can be a failure

    @cached_property
    def scored(self) -> list[int]:
        """The variants that have this score, best first."""
        return [i for i in self.order if not math.isnan(self.standings[i].value.mean)]

    @cached_property
    def winners(self) -> list[int]:
        """The leader, and every variant that is not behind it beyond noise."""
        return [i for i in self.scored if self.standings[i].place != "behind"]

    def remark(self, variant: int) -> str:
        standing = self.standings[variant]
        if standing.place == "behind":
            return f"{'behind' if self.has_merit else 'longer'} by {spell_estimate(standing.gap, self.score)}"
        if standing.place != "leads":
            return "too few seeds" if standing.place == "unknown" else standing.place
        if len(self.scored) == 1:
            return "—"
        if not self.has_merit:
            return "shortest"
        if len(self.winners) > 1:
            return "ahead, may be luck"
        return "ahead so far" if self.provisional else "best"

    @property
    def verdict(self) -> str:
        if not self.scored:
            return "No run has finished."
        caution = "" if self.has_merit else " Shorter need not be better here."
        doubt = f" This is provisional: {self.provisional}." if self.provisional else ""
        return self._finding() + caution + doubt

    def _finding(self) -> str:
        leader, *rivals = (self.standings[i] for i in self.winners)
        score, name = SCORES[self.score], _named([leader])
        extremes = ("most", "fewest") if score.is_count else ("highest", "lowest")
        what, extreme = score.title.lower(), extremes[self.lower_is_better]
        if len(self.scored) == 1:
            return f"{leader.name}: {what} {spell_estimate(leader.value, self.score)}."
        if tied := [rival for rival in rivals if rival.place == "tied"]:
            if len(tied) + 1 == len(self.standings):
                return f"Every variant has exactly the same {what}, so it cannot rank them."
            return f"{name} and {_named(tied)} tie for the {extreme} {what}."
        best = f"{name} has the {extreme} {what}"
        if not rivals:
            return f"{best}, by more than noise."
        if any(rival.place == "unknown" for rival in rivals):
            return f"{best}, but it takes more seeds to tell that from luck."
        return f"{best}, but its lead over {_named(rivals)} is within noise."


def _named(others: list[Standing]) -> str:
    """A name such as "No replay" would pass for part of the sentence."""
    if len(others) > 1:
        return f"{len(others):,} others"
    name = others[0].name
    return f"“{name}”" if " " in name and "=" not in name else name


def _why_provisional(results: Results) -> str:
    if not results.is_complete:
        return f"only {results.finished:,} of {plural(results.study.runs, 'run')} finished"
    fewest, most = (pick(len(outcome.seeds) for outcome in results.outcomes) for pick in (min, max))
    if most < ENOUGH_SEEDS:
        return f"it rests on only {plural(most, 'seed')}"
    return f"a variant finished on {plural(fewest, 'seed')} of {most:,}" if fewest < ENOUGH_SEEDS else ""


def rank(results: Results, score: str | None = None) -> Ranking:
    score = score or results.score
    lower_is_better = results.study.lower_is_better(score)
    sign = -1 if lower_is_better else 1
    values = [outcome.estimate(score) for outcome in results.outcomes]
    order = np.argsort([-sign * value.mean for value in values], kind="stable").tolist()
    leader, top, standings = results.outcomes[order[0]], values[order[0]].mean, []
    # Any variant could have come out on top, so Bonferroni's correction counts every pair.
    level = LEVEL / max(1, math.comb(len(values), 2))
    rounding = ROUNDING * abs(top) if math.isfinite(top) else 0.0
    at_top = [value.mean == top or abs(value.mean - top) <= rounding for value in values]
    for index, (variant, outcome) in enumerate(zip(results.study.variants, results.outcomes, strict=True)):
        gap = _gap(sign * paired_differences(leader, outcome, score), level, rounding)
        place: Place = "behind" if gap.mean > max(gap.margin, rounding) else "within noise"
        if at_top[index]:
            place = "tied" if sum(at_top) > 1 else "leads"
        elif math.isnan(gap.margin):
            place = "unknown"
        standings.append(Standing(variant.name, values[index], gap, place))
    has_merit = not SCORES[score].counts_steps or results.study.length_aim != "neither"
    return Ranking(
        score, tuple(standings), tuple(order), lower_is_better, _why_provisional(results), has_merit
    )
