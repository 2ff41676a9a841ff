"""What can be quoted or asked about a finished study."""

from functools import partial

import numpy as np

from engine.errors import InputError, suggest
from experiments.lessons.facts import Fact, Value, figure, whole_number
from experiments.studies.measures import MEASURES, SCORES
from experiments.studies.ranking import rank, spell_estimate
from experiments.studies.results import Curve, Outcome, Results
from experiments.studies.study import Study

TOO_CLOSE = "Too close to call"


def contenders(study: Study) -> tuple[str, ...]:
    """What a student may answer when asked which wins."""
    return *(variant.name for variant in study.variants), TOO_CLOSE


def _winner(results: Results) -> Value:
    """Nobody wins unless the lead is beyond noise."""
    options = contenders(results.study)
    ahead = tuple(options[variant] for variant in rank(results).winners)
    if len(ahead) == 1:
        return Value(ahead[0], options=options, right=ahead)
    text = f"too close to call between {' and '.join(ahead)}"
    return Value(text, options=options, right=(TOO_CLOSE,), near=ahead)


def _outcome(results: Results, variant: str) -> Outcome:
    return results.outcomes[whole_number(variant, "a variant", 1, len(results.outcomes)) - 1]


def _score(score: str, results: Results, variant: str) -> Value:
    estimate = _outcome(results, variant).estimate(score)
    if np.isnan(estimate.mean):
        raise InputError(f"this study does not compute {score}.")
    return Value(spell_estimate(estimate, score, with_margin=False), estimate.mean, SCORES[score].is_share)


def _curve(results: Results, measure: str, variant: str) -> Curve:
    curve = _outcome(results, variant).curve(measure) if measure in results.study.measures else None
    if curve is None:
        raise InputError(
            f"this study has no curve “{measure[:60]}”. {suggest(measure, results.study.measures)}"
        )
    return curve


def _point(results: Results, measure: str, variant: str, episode: str) -> Value:
    curve = _curve(results, measure, variant)
    at = whole_number(episode, "an episode", 1, int(curve.episodes[-1]))
    return figure(np.interp(at, curve.episodes, curve.mean), MEASURES[measure].is_share)


def _lowest(results: Results, measure: str, variant: str) -> Value:
    return figure(np.nanmin(_curve(results, measure, variant).mean), MEASURES[measure].is_share)


STUDY_FACTS = {
    "winner": Fact(_winner, kind="choice"),
    **{score: Fact(partial(_score, score), ("VARIANT",)) for score in SCORES},
    "curve": Fact(_point, ("MEASURE", "VARIANT", "EPISODE")),
    "lowest": Fact(_lowest, ("MEASURE", "VARIANT")),
}
