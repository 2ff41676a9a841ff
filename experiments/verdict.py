"""The test of a table: greedy episodes without learning, judged against a pass mark."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.protocols import TIMED_OUT
from engine.tick import Tick, no_tick
from envs.cart_pole import CartPole
from envs.description import Description
from envs.mountain_car import FLAG, MountainCar
from experiments.diagnosis import HOPELESS
from experiments.evaluation import TEST, Judge, Rollouts
from experiments.wording import number, percent, plural

EPISODES = 100
NEAR = 0.05  # the share of the optimal policy's score by which a table may fall short
FLAG_SHARE = 0.95


@dataclass(frozen=True)
class Verdict:
    episodes: int
    mean_reward: float
    greedy_reward: float
    passed: bool | None  # None where there is nothing to judge by
    pass_mark: float | None
    extremes: dict[str, tuple[float, float]]
    reason: str
    details: tuple[str, ...]

    @property
    def word(self) -> str:
        return {True: "Passed", False: "Not passed", None: "No verdict"}[self.passed]


def _against(what: str, score: float, mark: float, origin: str) -> tuple[bool, float, str]:
    digits = 4 if number(score) == number(mark) else 3
    return (
        score >= mark,
        mark,
        f"{what} {number(score, digits)}; the pass mark is {number(mark, digits)}{origin}.",
    )


def _judge(
    judge: Judge, played: Rollouts, greedy: float, gamma: float, tick: Tick
) -> tuple[bool | None, float | None, str]:
    description, mark = judge.description, judge.experiment.pass_mark
    if mark is not None:
        return _against("The greedy policy scores", greedy, mark, "")
    chance = judge.goal_chance(tick)
    if chance is not None and chance < HOPELESS:
        return None, None, "No goal is within reach, so there is nothing to pass."
    if solution := judge.solution(gamma, tick):
        ideal = judge.outlook(solution.best.astype(np.float64), tick=tick).reward
        origin = f", within 5% of the {number(ideal)} that the exact values give"
        return _against("The greedy policy scores", greedy, round(ideal - NEAR * abs(ideal), 12), origin)
    if isinstance(description, MountainCar):
        share = float(np.mean(played.endings == description.goal))
        return share >= FLAG_SHARE, None, f"{percent(share)} of episodes reached the flag; 95% must."
    if description.threshold is not None:
        return _against("The mean reward is", float(played.rewards.mean()), description.threshold, "")
    return None, None, "This environment has no pass mark. Set pass_mark to give it one."


def _details(description: Description, played: Rollouts) -> list[str]:
    counts = {name: int(np.sum(played.endings == ending)) for ending, name in description.endings.items()}
    if isinstance(description, CartPole):
        lasted = int(np.sum(played.endings == TIMED_OUT))
        lines = [
            f"{lasted:,} of {len(played.rewards):,} lasted all {description.max_steps:,} steps; "
            f"the mean was {number(played.lengths.mean())} and the shortest {played.lengths.min():,}."
        ]
        for variable in description.variables:
            if variable.limit is not None:
                low, high = map(variable.shown, played.extremes[variable.name])
                limit = variable.shown(variable.limit)
                lines.append(f"{variable.label.capitalize()} {low} to {high} (limit ±{limit}).")
        return lines
    tally = ", ".join(f"{name} {count:,}" for name, count in counts.items() if count)
    episodes = plural(len(played.rewards), "greedy episode")
    lines = [f"{episodes}: mean reward {number(played.rewards.mean())}. {tally}."]
    if isinstance(description, MountainCar):
        lines.append(f"Highest position {number(played.extremes['position'][1])} (the flag is at {FLAG}).")
    return lines


def give_verdict(
    judge: Judge, q: Floats, gamma: float, episodes: int = EPISODES, tick: Tick = no_tick
) -> Verdict:
    played, greedy = judge.play(q, episodes, TEST, tick=tick), judge.outlook(q, tick=tick).reward
    passed, mark, reason = _judge(judge, played, greedy, gamma, tick)
    details = tuple(_details(judge.description, played))
    return Verdict(
        episodes, float(played.rewards.mean()), greedy, passed, mark, played.extremes, reason, details
    )
