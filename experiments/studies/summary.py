"""The table of a study's scores and the notes under it, which the window and the terminal share."""

from agents.planning.policy_evaluation import CIRCLES
from experiments.studies.intervals import estimate
from experiments.studies.measures import CIRCLING, REACHED, SCORES
from experiments.studies.ranking import Ranking, spell_estimate
from experiments.studies.results import Outcome, Results
from experiments.studies.study import Study, settings_of, sweeps
from experiments.wording import number, plural

LEGEND = "Means over seeds, with 95% intervals."
NOTICEABLE = 0.1  # the share by which circling must move a mean to need explaining


def summary_headings(scores: list[str]) -> list[str]:
    return ["Variant", "Seeds", *(SCORES[score].heading for score in scores), "Standing"]


def summary_row(results: Results, ranking: Ranking, scores: list[str], variant: int) -> list[str]:
    standing, outcome = ranking.standings[variant], results.outcomes[variant]
    cells = [spell_estimate(outcome.estimate(score), score) for score in scores]
    return [standing.name, f"{len(outcome.seeds):,}", *cells, ranking.remark(variant)]


def _lowered_by_circling(outcome: Outcome) -> bool:
    circles, scores = outcome.values(CIRCLING) > CIRCLES, outcome.values("greedy_reward")
    if circles.all() or not circles.any():
        return bool(circles.any())
    usual = scores[~circles].mean()
    return bool(usual - scores.mean() > NOTICEABLE * abs(usual))


def circling_note(results: Results) -> str:
    """Why a greedy score is far below that of a usual seed, for the first such variant. Empty if none is."""
    lowered = [variant for variant, outcome in enumerate(results.outcomes) if _lowered_by_circling(outcome)]
    if not lowered:
        return ""
    name, outcome = results.study.variants[lowered[0]].name, results.outcomes[lowered[0]]
    circles = outcome.values(CIRCLING) > CIRCLES
    seeds = f"{circles.sum():,} of {plural(len(circles), 'seed')}"
    note = f"{name}: the greedy policy circles until the step limit on {seeds}."
    if not circles.all():
        usual = estimate(outcome.values("greedy_reward")[~circles])
        note += f" On the rest it scores {spell_estimate(usual, 'greedy_reward', with_margin=False)}."
    if len(lowered) > 1:
        note += f" It also circles in {plural(len(lowered) - 1, 'other variant')}."
    return note


def _sweep_note(study: Study) -> str:
    """Why a variant is not what its name may suggest. Empty if every one is."""
    if not (replaced := study.replaced_by_sweep()):
        return ""
    (name, key), others = replaced[0], len({name for name, _ in replaced}) - 1
    also = f" and {plural(others, 'other variant')}" if others else ""
    return f"In “{name}”{also}, the varied {key} replaces the variant's own."


def _unread_note(study: Study) -> str:
    """Why varying a setting could show nothing. Empty if every one acts."""
    for key, _ in sweeps(settings_of(study.draft).vary):
        if reason := study.why_unread(key):
            return f"Varying {key} has no effect: {reason}."
    return ""


def _reach_note(results: Results) -> str:
    if (reach := results.study.reach) is None:
        return ""
    note = f"The target is a mean reward of {number(reach[0], 6)} over {plural(reach[1], 'episode')}."
    missed = [int((outcome.values(REACHED) == 0).sum()) for outcome in results.outcomes]
    if not any(missed):
        return note
    name = results.study.variants[missed.index(max(missed))].name
    runs = f"{plural(sum(missed), 'run')} ({max(missed):,} of “{name}”)"
    return f"{note} {runs} never reached it, and count as all their episodes, which is too few."


def notes(results: Results, circling: bool = True) -> list[str]:
    """What a reader must know to take the table rightly."""
    discount = f"Every variant's return is discounted by γ = {results.study.gamma:g}."
    found = [
        _unread_note(results.study),
        circling_note(results) if circling else "",
        discount if "greedy_return" in results.scores else "",
        _sweep_note(results.study),
        _reach_note(results),
    ]
    return [note for note in found if note]
