"""The test of a table: greedy episodes without learning, judged against a pass mark."""

import json
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np

from agents.planning.policy_evaluation import Performance
from engine.arrays import Floats
from engine.protocols import TIMED_OUT
from engine.tasks.progress import ProgressCallback, ignore_progress
from envs.classic.cart_pole import CartPole
from envs.classic.mountain_car import FLAG, MountainCar
from envs.spec import EnvSpec
from experiments.analysis.diagnosis import HOPELESS
from experiments.analysis.evaluation import TEST, Evaluator, Rollouts
from experiments.analysis.objective import Measure, Objective
from experiments.config.validation import fields_of
from experiments.wording import number, percent, plural

EPISODES = 100
RANDOM_EPISODES = 20  # to see that a mark takes some learning
FLAG_SHARE = 0.95
_SCORES = {"reward": "scores {}", "steps": "takes {} steps", "discounted": "has a discounted return of {}"}


class _Ruling(NamedTuple):
    passed: bool | None
    pass_mark: float | None
    reason: str
    measure: str = "reward"  # that the mark is of


@dataclass(frozen=True)
class Verdict:
    episodes: int
    mean_reward: float
    greedy_reward: float
    greedy_steps: float
    passed: bool | None  # None where there is nothing to judge by
    pass_mark: float | None
    reason: str
    measure: str  # that the mark is of: reward, steps or discounted
    extremes: dict[str, tuple[float, float]]
    details: tuple[str, ...]

    @property
    def word(self) -> str:
        return {True: "Passed", False: "Not passed", None: "No verdict"}[self.passed]


def _against(sentence: str, score: float, mark: float, origin: str = "") -> str:
    """With enough digits to tell the two apart."""
    digits = next((d for d in range(3, 12) if number(score, d) != number(mark, d)), 3)
    return f"{sentence.format(number(score, digits))}; the pass mark is {number(mark, digits)}{origin}."


def _by_exact_values(objective: Objective, performance: Performance) -> _Ruling:
    assert objective.optimal is not None
    if objective.lead(objective.measure) <= 0 and any(map(objective.lead, get_args(Measure))):
        reason = "Within this step limit and at this γ, the exact values do no better than random play."
        return _Ruling(None, None, reason)
    measure = objective.deciding(performance)
    score, optimal, mark = (
        getattr(performance, measure),
        getattr(objective.optimal, measure),
        objective.mark(measure),
    )
    origin = f", close to the {number(optimal)} that the exact values give"
    reason = _against(f"The greedy policy {_SCORES[measure]}", score, mark, origin)
    if measure != "reward":
        reason += " Reward cannot tell here, since wandering earns as much."
    elif not objective.lead(measure) and objective.measure == measure:
        reason += " Random play does as well, so no choice matters here."
    return _Ruling(objective.is_met(performance), mark, reason, measure)


def _by_episodes(spec: EnvSpec, objective: Objective, played: Rollouts) -> _Ruling:
    if isinstance(spec, MountainCar):
        share = float(np.mean(played.endings == spec.goal))
        return _Ruling(share >= FLAG_SHARE, None, f"{percent(share)} of episodes reached the flag; 95% must.")
    if (mark := spec.threshold) is None:
        return _Ruling(None, None, "This environment has no pass mark. Set pass_mark to give it one.")
    score = float((played.lengths if objective.longer_is_better else played.rewards).mean())
    sentence = (
        "An episode lasts {} steps on average" if objective.longer_is_better else "The mean reward is {}"
    )
    return _Ruling(score >= mark, mark, _against(sentence, score, mark), objective.measure)


def _rule(
    evaluator: Evaluator, played: Rollouts, performance: Performance, gamma: float, progress: ProgressCallback
) -> _Ruling:
    if (mark := evaluator.experiment.pass_mark) is not None:
        return _Ruling(
            performance.reward >= mark,
            mark,
            _against("The greedy policy scores {}", performance.reward, mark),
        )
    objective, probability = evaluator.objective(gamma, progress), evaluator.goal_probability(progress)
    if probability is not None and probability < HOPELESS:
        return _Ruling(None, None, "No goal is within reach, so there is nothing to pass.")
    if objective.optimal is not None:
        return _by_exact_values(objective, performance)
    ruling = _by_episodes(evaluator.spec, objective, played)
    if ruling.passed:
        untrained = evaluator.play(
            np.zeros(evaluator.spec.table_shape), RANDOM_EPISODES, TEST, progress=progress
        )
        if _by_episodes(evaluator.spec, objective, untrained).passed:
            reason = "With these settings random play reaches the pass mark too. Set a pass_mark of your own."
            return _Ruling(None, None, reason)
    return ruling


def _setting(spec: EnvSpec, gamma: float) -> str:
    """The environment with its first option, which is its main one, and all others that were set."""
    config, model = spec.config, spec.options_model
    options = {name: getattr(spec.options, name) for name in list(fields_of(model))[:1]} if model else {}
    spelled = [
        f"{name} = {json.dumps(value, default=str)[:40]}"
        for name, value in {**options, **config.options}.items()
    ]
    own_map = [f"its own {len(config.map)} × {len(config.map[0])} map"] if config.map else []
    limit = f"at most {plural(spec.max_steps, 'step')}"
    return f"Judged on {', '.join([config.id, *own_map, *spelled, limit])}, γ = {gamma:g}."


def _details(spec: EnvSpec, played: Rollouts) -> list[str]:
    counts = {name: int(np.sum(played.endings == ending)) for ending, name in spec.endings.items()}
    if isinstance(spec, CartPole):
        lasted = int(np.sum(played.endings == TIMED_OUT))
        lines = [
            f"{lasted:,} of {len(played.rewards):,} lasted all {spec.max_steps:,} steps; "
            f"the mean was {number(played.lengths.mean())} and the shortest {played.lengths.min():,}."
        ]
        for variable in spec.variables:
            if variable.limit is not None:
                low, high = map(variable.shown, played.extremes[variable.name])
                limit = variable.shown(variable.limit)
                lines.append(f"{variable.label.capitalize()} {low} to {high} (limit ±{limit}).")
        return lines
    tally = ", ".join(f"{name} {count:,}" for name, count in counts.items() if count)
    episodes = plural(len(played.rewards), "greedy episode")
    lines = [f"{episodes}: mean reward {number(played.rewards.mean())}. {tally}."]
    if isinstance(spec, MountainCar):
        lines.append(f"Highest position {number(played.extremes['position'][1])} (the flag is at {FLAG}).")
    return lines


def give_verdict(
    evaluator: Evaluator,
    q: Floats,
    gamma: float,
    episodes: int = EPISODES,
    progress: ProgressCallback = ignore_progress,
) -> Verdict:
    played, performance = (
        evaluator.play(q, episodes, TEST, progress=progress),
        evaluator.performance(q, progress=progress, gamma=gamma),
    )
    details = *_details(evaluator.spec, played), _setting(evaluator.spec, gamma)
    scores = float(played.rewards.mean()), performance.reward, performance.steps
    ruling = _rule(evaluator, played, performance, gamma, progress)._asdict()
    return Verdict(episodes, *scores, **ruling, extremes=played.extremes, details=details)
