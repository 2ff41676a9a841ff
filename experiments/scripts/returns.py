"""Checks the returns that a script learns from against the rewards that it got. It needs no table.

Returns are wrong only where no line uses right ones, and one known slip gives all the numbers of a line.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats
from experiments.scripts.findings import Finding, Place, differing, shown
from experiments.scripts.recording import LAST, Recording
from experiments.scripts.return_text import may_change_rewards, runs_backwards
from experiments.scripts.script_text import ScriptText

WRONG_RETURNS = "wrong returns"  # the kind of finding
LEAST = 3  # times that a line must have used telling numbers
LOWEST_GAMMA = 0.5  # below it, a return is too like a reward
_NAMED_RETURN = re.compile(r"return|discounted|^sum$|^_?g_?t?s?$", re.I)
_NAMED_SO = re.compile(rf"{_NAMED_RETURN.pattern}|reward|^_?r_?t?s?$", re.I)


def _summed(rewards: Floats, gamma: float) -> Floats:
    """From each reward to the last."""
    return np.array(list(accumulate(rewards[::-1].tolist(), lambda later, now: now + gamma * later))[::-1])


@dataclass(frozen=True)
class Batch:
    """The whole episodes that were learned from at once, and the number that a line used for each step."""

    first: int  # step
    episodes: list[Floats]  # their rewards
    used: Floats
    before: Floats  # what the line used the time before

    def each(self, of_episode: Callable[[Floats], Array]) -> Floats:
        return np.concatenate([of_episode(rewards) for rewards in self.episodes])

    def returns(self, gamma: float) -> Floats:
        return self.each(lambda rewards: _summed(rewards, gamma))

    def powers(self, gamma: float) -> Floats:
        return self.each(lambda rewards: gamma ** np.arange(len(rewards)))

    def differs(self, values: Floats) -> Array:
        """By more than a long sum of float32s may."""
        return np.asarray(~(np.abs(self.used - values) <= 2e-5 * np.abs(values).max()))

    def reversed(self) -> Batch:
        return replace(self, used=self.used[::-1], before=self.before[::-1])


Form = Callable[[Batch, float], Floats]
RIGHT: dict[str, Form] = {
    "": Batch.returns,
    "each times γᵗ": lambda b, gamma: b.returns(gamma) * b.powers(gamma),
    "the whole episode's at each step": lambda b, gamma: b.each(
        lambda rewards: np.full(len(rewards), _summed(rewards, gamma)[0])
    ),
}
REVERSED = (
    "The returns are in the wrong order: the first step gets the last one's. "
    "Sum from the last reward to the first, and then turn the list round."
)
FORWARDS = (
    "The rewards are summed forwards, so a step is credited with what came before it. "
    "Its return is of what follows: sum from the last reward to the first."
)
CARRIED = "The sum runs on from one episode into another. Start each episode with no rewards, and a sum of 0."
LATE = "The returns are off by one step: each leaves out its own step's reward."
SHORT = "The returns are off by one step: each leaves out the episode's last reward."
NO_SUM = (
    "Each step gets only its own reward, discounted. Its return is the sum of all the rewards from there on."
)
ONCE_MORE = "The discount is off by one: a step's own reward is discounted too. G = reward + γ · G."
ON_REWARD = "γ multiplies the reward, and not the rest of the return. G = reward + γ · G."
STOPS_SHORT = "The loop stops one short: an episode's first step gets no return."
SLIPS: list[tuple[str, Form]] = [
    (CARRIED, lambda b, gamma: _summed(np.concatenate(b.episodes), gamma)),
    (CARRIED, lambda b, gamma: _summed(np.concatenate([*b.episodes, b.before[:1]]), gamma)[: len(b.used)]),
    (LATE, lambda b, gamma: b.each(lambda rewards: _summed(np.append(rewards[1:], 0), gamma))),
    (SHORT, lambda b, gamma: b.each(lambda rewards: _summed(np.append(rewards[:-1], 0), gamma))),
    (FORWARDS, lambda b, gamma: b.each(lambda rewards: _summed(rewards[::-1], gamma)[::-1])),
    (
        FORWARDS,
        lambda b, gamma: b.each(lambda rewards: np.cumsum(rewards * gamma ** np.arange(len(rewards)))),
    ),
    (REVERSED, lambda b, gamma: b.each(lambda rewards: _summed(rewards, gamma)[::-1])),
    (NO_SUM, lambda b, gamma: np.concatenate(b.episodes) * b.powers(gamma)),
    (STOPS_SHORT, lambda b, gamma: b.each(lambda rewards: np.append(0, _summed(rewards, gamma)[1:]))),
    (ONCE_MORE, lambda b, gamma: gamma * b.returns(gamma)),
    (ON_REWARD, lambda b, gamma: gamma * b.returns(1.0)),
]


class Use(NamedTuple):
    place: Place
    name: str
    batches: list[Batch]  # in the order in which the line met the steps


class ReturnsVerdict(NamedTuple):
    gamma: float
    summary: str
    checked: int
    wrong: Finding | None = None


def _uses(recording: Recording) -> list[Use]:
    recorded = [use for use in list(recording.uses) if len(use.numbers) <= use.step <= len(recording)]
    steps = recording.steps[: max((use.step for use in recorded), default=0)]
    found: dict[tuple[Place, str], list[Batch]] = defaultdict(list)
    for use in recorded:
        first, batches = use.step - len(use.numbers), found[Place(use.file, use.line), use.name]
        own = steps[first : use.step]
        episodes = np.split(own["reward"].astype(float), np.flatnonzero(own["flags"][:-1] & LAST) + 1)
        batches.append(
            Batch(first, episodes, np.array(use.numbers), batches[-1].used if batches else np.zeros(1))
        )
    return [
        Use(place, name, batches)
        for (place, name), batches in found.items()
        if sum(batch.used.any() and np.concatenate(batch.episodes).any() for batch in batches) >= LEAST
    ]


def _fits(batches: list[Batch], form: Form, gamma: float) -> bool:
    return not any(batch.differs(form(batch, gamma)).any() for batch in batches)


def _normalised(batch: Batch, gamma: float) -> Floats:
    """The right returns, with the mean and the spread of the script's numbers."""
    returns = batch.returns(gamma)
    if returns.std() == 0 or batch.used.std() == 0:
        return returns if returns.std() else np.full(len(returns), batch.used[0])
    return np.asarray(batch.used.mean() + (returns - returns.mean()) * batch.used.std() / returns.std())


class _Judge:
    def __init__(
        self, recording: Recording, text: ScriptText, named: list[float], shares: list[float]
    ) -> None:
        self._text, self._uses = text, _uses(recording)
        self._named = [*named, *(gamma for use in list(recording.uses) for gamma in use.gammas)]
        self._gammas = [
            each for each in dict.fromkeys([*self._named, 1.0, *shares]) if LOWEST_GAMMA <= each <= 1
        ]
        self._backwards = {use.place: runs_backwards(text, use.place) for use in self._uses}

    def _in_time_order(self, use: Use) -> list[Batch]:
        return [batch.reversed() for batch in use.batches] if self._backwards[use.place] else use.batches

    def _right(self, forms: dict[str, Form]) -> Iterator[tuple[Use, float, str]]:
        for words, form in forms.items():
            for use in self._uses:
                orders = [use.batches, self._in_time_order(use)]  # a backward loop may index a whole list
                for gamma in self._gammas:
                    if any(_fits(batches, form, gamma) for batches in orders):
                        yield use, gamma, words

    def _may_accuse(self, use: Use, hint: str, gamma: float) -> bool:
        """Not where a right script has such numbers too: its rewards, the powers of γ, or a count."""
        are_rewards = _fits(self._in_time_order(use), lambda b, _: np.concatenate(b.episodes), gamma)
        if are_rewards and not _NAMED_RETURN.search(use.name):
            return False
        if (gamma == 1 or hint == NO_SUM) and not _NAMED_SO.search(use.name):
            return False
        if hint in (FORWARDS, REVERSED):
            return self._backwards[use.place] is False
        if hint in (LATE, SHORT):
            return not may_change_rewards(self._text)
        if hint in (ONCE_MORE, ON_REWARD):  # it may only scale its rewards
            return gamma in self._named
        return hint != NO_SUM or gamma < 1

    def _wrong(self, use: Use, gamma: float, hint: str) -> ReturnsVerdict | None:
        batches = self._in_time_order(use)
        differing_ones = [batch for batch in batches if batch.differs(batch.returns(gamma)).any()]
        if len(differing_ones) < 2:
            return None
        batch = differing_ones[0]
        expected = batch.returns(gamma)
        at = int(batch.differs(expected).argmax())
        found = differing(WRONG_RETURNS, batch.first + at, expected[at], batch.used[at], hint)
        summary = f"Its return for step {found.step:,} is wrong."
        return ReturnsVerdict(gamma, summary, 0, replace(found, file=use.place.file, line=use.place.line))

    def _slips(self) -> Iterator[ReturnsVerdict | None]:
        for hint, form in SLIPS:
            for use in self._uses:
                for gamma in self._gammas:
                    if _fits(self._in_time_order(use), form, gamma) and self._may_accuse(use, hint, gamma):
                        yield self._wrong(use, gamma, hint)

    def _passed(self, use: Use, gamma: float, words: str) -> ReturnsVerdict:
        details = ", ".join(filter(None, [f"γ = {shown(gamma)}", words]))
        summary = f"Its returns are right ({details}). What it does with them is not checked."
        return ReturnsVerdict(gamma, summary, sum(len(batch.used) for batch in use.batches))

    def verdict(self) -> ReturnsVerdict | None:
        meant = max(self._named, default=1.0)
        right = list(self._right(RIGHT))
        for use, gamma, words in right:
            if gamma < 1 or not LOWEST_GAMMA <= meant < 1:
                return self._passed(use, gamma, words)
        for use, _, words in right:
            if not words and _NAMED_SO.search(use.name):
                return self._wrong(
                    use, meant, f"The rewards are not discounted, although γ is {shown(meant)}."
                )
        # Normalising hides a slip that only shifts or scales the returns, so it comes last.
        wrong = next(filter(None, self._slips()), None)
        scaled = (each for each in self._right({"normalised": _normalised}) if _varies(each[0]))
        return wrong or next((self._passed(*each) for each in scaled), None)


def _varies(use: Use) -> bool:
    """Any two numbers can be scaled to fit."""
    return sum(len(np.unique(batch.used)) > 3 for batch in use.batches) >= LEAST


def judge_returns(
    recording: Recording, text: ScriptText, named: list[float], shares: list[float]
) -> ReturnsVerdict | None:
    """`named` are the values of its variables that are named like γ, and `shares` its other numbers."""
    return _Judge(recording, text, named, shares).verdict() if recording.uses else None
