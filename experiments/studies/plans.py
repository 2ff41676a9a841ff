"""Cuts a study into batches of seeds. The study alone decides how, never the workers or the clock."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from agents.planning.policy_evaluation import Performance
from agents.values.registry import APPROXIMATORS
from engine.arrays import Ints
from engine.errors import InputError
from engine.rng import seeded_rngs
from engine.tasks.progress import ProgressCallback
from experiments.analysis.evaluation import Evaluator
from experiments.config.env_specs import spec_of
from experiments.config.reading import resolve
from experiments.runs.branch import sample_episodes
from experiments.runs.given_policy import given_policy, with_policy_read
from experiments.studies.measures import GREEDY_MEASURES
from experiments.studies.objective import with_objective
from experiments.studies.reduction import FROM_LOG, Truth, find_truth
from experiments.studies.study import Study, Variant, blame
from experiments.studies.updates_needed import COUNTED

FEWEST_POINTS, MOST_POINTS = 50, 500  # of a curve
EPISODES_BEHIND_A_POINT = 1000  # over all seeds; with fewer, noise hides the curve
GREEDY_POINTS = 50  # each costs an evaluation
KEPT_VALUES = 4_000_000  # in all the tables behind a curve, unless that leaves fewer than ten
BATCH_EPISODES = 100_000  # enough to outweigh setting a batch up
EVALUATION_EPISODES = 100  # roughly what one greedy score costs
BATCH_SEEDS = 250
LEAST_BATCHES = 16  # so that a small study still spreads over the workers


@dataclass(frozen=True, eq=False)
class VariantPlan:
    """All that a worker anywhere needs to run one variant on any seed."""

    variant: Variant
    after: dict[str, Ints]  # for each curve, the episodes at which it has a point, or the steps
    gamma: float  # for the greedy return
    truth: Truth | None
    drawn: bool  # each seed has an environment of its own, and so a truth of its own
    compiles: bool
    batch_size: int
    reach: tuple[float, int] | None = None
    optimal: Performance | None = None  # if the updates that it takes to get near this are counted


def is_compiled(variant: Variant) -> bool:
    spec = spec_of(variant.experiment.env)
    return variant.source is None and not spec.only_on_gymnasium


def _spread(episodes: int, points: int, table_size: int) -> Ints:
    """In whole tens, so that the last tenth of the points covers the last tenth of the episodes."""
    tens = max(1, min(points, KEPT_VALUES // table_size) // 10)
    return sample_episodes(episodes, table_size, 10 * tens)[1:]


def _optimal(variant: Variant, progress: ProgressCallback) -> Performance:
    experiment, evaluator = variant.experiment, Evaluator(variant.experiment)
    if experiment.agent.file or experiment.agent.algorithm not in COUNTED:
        raise InputError(f"updates are counted only for {', '.join(COUNTED)}.", "score")
    optimal, spec = evaluator.objective(progress=progress).optimal, evaluator.spec
    if optimal is None or spec.goal is None or spec.wall_changes:
        raise InputError(
            "updates are counted only in an unchanging world with a goal and a known model.", "score"
        )
    return optimal


def _plan(
    study: Study, variant: Variant, truths: dict[str, Truth | None], progress: ProgressCallback
) -> VariantPlan:
    experiment = variant.experiment
    spec, episodes = spec_of(experiment.env), experiment.length
    size, truth = spec.table_shape[0] * spec.table_shape[1], None
    if approximator := APPROXIMATORS.get(experiment.approximator):
        settings = experiment.agent.model_dump()
        size = max(size, approximator.count_weights(settings, len(spec.variables), len(spec.actions)))
    points = episodes * len(study.seeds) // EPISODES_BEHIND_A_POINT
    points = max(FEWEST_POINTS, min(points, MOST_POINTS if episodes <= 1000 else MOST_POINTS // 2))
    logged = _spread(episodes, points, 1)
    after = {name: logged for name in FROM_LOG if name in (*study.measures, "steps")}
    if experiment.steps:
        after["episodes"] = logged
    greedy = [name for name in GREEDY_MEASURES if name in study.measures and not spec.drifts]
    after |= dict.fromkeys(greedy, _spread(episodes, GREEDY_POINTS, size))
    exact = [name for name in ("optimal", "error", "start_error") if name in study.measures]
    if experiment.learns_policy:  # probabilities have no true values
        exact = [name for name in exact if name == "optimal"]
    if exact and spec.model is not None and not spec.wall_changes:
        problem = f"{experiment.env.model_dump_json()} {experiment.agent.gamma}"
        problem += str(dict(experiment.agent)["policy"]) if experiment.predicts else ""
        if problem not in truths:
            given = given_policy(experiment, spec) if experiment.predicts else None
            truths[problem] = find_truth(spec.model, experiment.agent.gamma, progress, given=given)
        if truth := truths[problem]:
            after |= dict.fromkeys(exact, _spread(episodes, points, size))
    drawn, compiles = spec.drawn(seeded_rngs(0).builder) is not spec, is_compiled(variant)
    work = episodes + EVALUATION_EPISODES * (len(after[greedy[0]]) if greedy else 0)
    # Other people's code gets a batch for each seed, so that a crash takes only that run with it.
    seeds = min(BATCH_SEEDS, BATCH_EPISODES // work, study.runs // LEAST_BATCHES) if compiles else 1
    return VariantPlan(
        variant,
        after,
        study.gamma,
        truth,
        drawn,
        compiles,
        max(1, seeds),
        study.reach,
        _optimal(variant, progress) if study.score == "updates" else None,
    )


def _resolved(variant: Variant) -> Variant:
    experiment = with_policy_read(variant.experiment)
    return replace(variant, experiment=experiment.model_copy(update={"env": resolve(experiment).env}))


def make_plans(study: Study, progress: ProgressCallback) -> tuple[Study, list[VariantPlan]]:
    """The study with nothing left to a default, and its plans.

    This is where environments are first made, so it may take a while, and may refuse.
    """
    variants = []
    for variant in study.variants:
        progress()
        try:
            variants.append(_resolved(variant))
        except InputError as error:
            raise blame(error, variant.name) if len(study.variants) > 1 else error from None
    study = with_objective(replace(study, variants=tuple(variants)), progress)
    truths: dict[str, Truth | None] = {}
    plans = []
    for variant in study.variants:
        progress()
        plans.append(_plan(study, variant, truths, progress))
    return study, plans


def batches(plans: Sequence[VariantPlan], seeds: range) -> Iterator[tuple[int, range]]:
    """A variant's number and some seeds. Low seeds come first, so that all curves fill in together."""

    def of(variant: int) -> Iterator[tuple[int, range]]:
        first = 0
        while first < len(seeds):
            size = min(plans[variant].batch_size, max(2, 2 * first))  # small at first, to show something soon
            yield variant, seeds[first : first + size]
            first += size

    return heapq.merge(*map(of, range(len(plans))), key=lambda batch: batch[1].start)
