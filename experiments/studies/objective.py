"""What a study's variants are ranked and plotted by, which depends on what their environments reward."""

from dataclasses import replace

import numpy as np

from agents.planning.optimum import can_happen
from engine.model import Model
from engine.protocols import GOING_ON
from engine.tasks.progress import ProgressCallback
from experiments.analysis.evaluation import Evaluator
from experiments.config.env_specs import spec_of
from experiments.config.settings import Experiment
from experiments.studies.study import LengthAim, Study

FALLBACK_GAMMA = 0.99  # for comparing returns where a variant does not discount
_SCORE_AND_CURVE = {"steps": ("mean_length", "length"), "discounted": ("greedy_return", "discounted")}


def _can_end_badly(model: Model, goal: int) -> bool:
    """In a hole, say, or at a goal that pays less than another."""
    ends = can_happen(model) & (model.ending != GOING_ON)
    return bool((model.ending[ends] != goal).any()) or len(np.unique(model.reward[ends])) > 1


def _length_aim(experiment: Experiment) -> LengthAim:
    spec = spec_of(experiment.env)
    if spec.balances:
        return "longer"
    model, goal = spec.model, spec.goal
    return "neither" if goal is None or (model is not None and _can_end_badly(model, goal)) else "shorter"


def _measure(worlds: list[Experiment], gamma: float, aim: LengthAim, progress: ProgressCallback) -> str:
    measures = {Evaluator(world).objective(gamma, progress).measure for world in worlds}
    if aim == "longer":
        return "steps" if "steps" in measures else "reward"
    if "reward" in measures:
        return "reward"
    # A fall into a hole makes an episode short too, and so does a lower step limit.
    limits = {spec_of(world.env).max_steps for world in worlds}
    return "steps" if measures == {"steps"} and aim == "shorter" and len(limits) == 1 else "discounted"


def with_objective(study: Study, progress: ProgressCallback) -> Study:
    """With a score, if it named none. Where reward cannot tell, that score's curve comes first."""
    experiments = [variant.experiment for variant in study.variants]
    worlds = list({experiment.env.model_dump_json(): experiment for experiment in experiments}.values())
    aims = set(map(_length_aim, worlds))
    aim = aims.pop() if len(aims) == 1 else "neither"
    # Returns can be compared only under one γ, whatever each variant learned with.
    gamma = max(experiment.agent.gamma for experiment in experiments)
    study = replace(study, length_aim=aim, gamma=gamma if gamma < 1 else FALLBACK_GAMMA)
    if study.score:
        return study
    if all(each.predicts and spec_of(each.env).model is not None for each in experiments):
        return replace(study, score="final_error", measures=tuple(dict.fromkeys(["error", *study.measures])))
    if (measure := _measure(worlds, gamma, aim, progress)) == "reward":
        return replace(study, score="mean_reward")
    score, curve = _SCORE_AND_CURVE[measure]
    # The first search for a goal is blind, and varies so much that it would drown every later difference.
    if (score, aim) == ("mean_length", "shorter") and all(each.episodes > 1 for each in experiments):
        score = "later_length"
    first = [name for name in study.measures[:1] if name not in ("reward", "greedy")]
    return replace(study, score=score, measures=tuple(dict.fromkeys([*first, curve, *study.measures])))
