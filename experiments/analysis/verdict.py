"""The test of a table: greedy episodes without learning, judged against a pass mark."""

import json
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np

from agents.planning.policy_evaluation import Performance
from engine.arrays import Floats
from engine.protocols import TIMED_OUT
from engine.settings import fields_of
from engine.tasks.job import alongside
from engine.tasks.progress import ProgressCallback, ignore_progress
from envs.gym.ids import short_id
from envs.spec import EnvSpec
from experiments.analysis.diagnosis import HOPELESS
from experiments.analysis.evaluation import TEST, Evaluator, Rollouts
from experiments.analysis.objective import NEAR, Measure, Objective
from experiments.wording import number, percent, plural

EPISODES = 100
RANDOM_EPISODES = 20  # to see that a mark takes some learning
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


def _by_exact_values(objective: Objective, performance: Performance, by_value: bool) -> _Ruling:
    assert objective.optimal is not None
    valued = by_value and objective.measure == "discounted"
    if not valued and objective.lead(objective.measure) <= 0 and any(map(objective.lead, get_args(Measure))):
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
    if measure != "reward" and not valued:
        reason += " Reward cannot tell here, since wandering earns as much."
    elif not objective.lead(measure) and objective.measure == measure:
        reason += " Random play does as well, so no choice matters here."
    return _Ruling(objective.is_met(performance), mark, reason, measure)


def _by_episodes(spec: EnvSpec, objective: Objective, played: Rollouts) -> _Ruling:
    if spec.goal_share is not None:
        share = float(np.mean(played.endings == spec.goal))
        return _Ruling(
            share >= spec.goal_share,
            None,
            f"{percent(share)} of episodes reached the goal; {percent(spec.goal_share)} must.",
        )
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
    if evaluator.experiment.predicts:
        told = evaluator.objective().describe(performance, None)
        return _Ruling(None, None, f"This run predicts, and learns no policy. The given one {told}.")
    if (mark := evaluator.experiment.pass_mark) is not None:
        return _Ruling(
            performance.reward >= mark,
            mark,
            _against("The greedy policy scores {}", performance.reward, mark),
        )
    with alongside([evaluator.goal_probability], "solver", progress) as probabilities:
        objective = evaluator.objective(gamma, progress)
    if probabilities[0] is not None and probabilities[0] < HOPELESS:
        return _Ruling(None, None, "No goal is within reach, so there is nothing to pass.")
    if objective.optimal is not None:
        return _by_exact_values(objective, performance, evaluator.spec.by_discounted_value)
    ruling = _by_episodes(evaluator.spec, objective, played)
    if ruling.passed:
        untrained = evaluator.play(evaluator.blank, RANDOM_EPISODES, TEST, progress=progress)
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
        if name != "layout"  # of a graph, which changes nothing
    ]
    own_map = [f"its own {len(config.map)} × {len(config.map[0])} map"] if config.map else []
    spelled += ["legal actions only"] * bool(config.mask and spec.optional_mask)
    limit = f"at most {plural(spec.max_steps, 'step')}"
    return f"Judged on {', '.join([short_id(config.id), *own_map, *spelled, limit])}, γ = {gamma:g}."


def _tally(spec: EnvSpec, played: Rollouts, predicts: bool) -> str:
    if spec.balances:
        lasted = np.sum(played.endings == TIMED_OUT)
        return (
            f"{lasted:,} of {len(played.rewards):,} lasted all {spec.max_steps:,} "
            f"steps; the mean was {number(played.lengths.mean())} and the shortest {played.lengths.min():,}."
        )
    counts = {name: int(np.sum(played.endings == ending)) for ending, name in spec.endings.items()}
    tally = ", ".join(f"{name} {count:,}" for name, count in counts.items() if count)
    episodes = plural(len(played.rewards), "episode" if predicts else "greedy episode")
    return f"{episodes}: mean reward {number(played.rewards.mean())}. {tally}."


def _with_mask(
    evaluator: Evaluator, q: Floats, unmasked: Performance, progress: ProgressCallback
) -> list[str]:
    """A table that was trained with the mask has never learned to avoid the other actions."""
    experiment = evaluator.experiment
    if experiment.predicts or not evaluator.spec.optional_mask or not evaluator.spec.legal.all():
        return []
    masked = experiment.model_copy(update={"env": experiment.env.model_copy(update={"mask": True})})
    reward = Evaluator(masked).performance(q, progress=progress).reward
    advice = "If it was trained so, tick “Legal actions only”, or add --set env.mask=true."
    better = reward - unmasked.reward > NEAR * abs(reward)
    return [f"Kept to the action mask, it scores {number(reward)}. {advice}"] * better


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
    spec = evaluator.spec
    remarks = *spec.test_remarks(played.extremes), *_with_mask(evaluator, q, performance, progress)
    details = _tally(spec, played, evaluator.experiment.predicts), *remarks, _setting(spec, gamma)
    scores = float(played.rewards.mean()), performance.reward, performance.steps
    ruling = _rule(evaluator, played, performance, gamma, progress)._asdict()
    return Verdict(episodes, *scores, **ruling, extremes=played.extremes, details=details)
