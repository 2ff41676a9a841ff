"""The model that an environment publishes as `P`, if a trial shows that its `step` keeps to it."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from engine import limits
from engine.model import Model, make_model
from engine.protocols import FIRST_ENDING
from engine.user_code.child.worlds.memory import TERMINATED, TRUNCATED
from envs.discovery.trial import RandomTrial

SURPRISE = 20.0  # nats: an honest count is so unlikely about once in 10⁸


class Disagreement(Exception):
    """Why `P` cannot be used, in words that name the place."""


def _is_unlikely(count: int, tries: int, probability: float) -> bool:
    """By the Chernoff bound on a binomial count."""
    pairs = (count / tries, probability), (1 - count / tries, 1 - probability)
    return tries * sum(seen * math.log(seen / max(p, 1e-300)) for seen, p in pairs if seen > 0) > SURPRISE


def _told(outcome: tuple[int, float, bool]) -> str:
    return f"state {outcome[0]} with reward {outcome[1]:g}{', ending the episode' * outcome[2]}"


def _table(outcomes: Sequence[Sequence[Sequence[Any]]]) -> np.ndarray:
    states, actions = len(outcomes), len(outcomes[0])
    width = max(1, *(len(rows) for row in outcomes for rows in row))
    if states * actions * width > 8 * limits.TABLE_VALUES:
        raise Disagreement("it has too many outcomes")
    table = np.zeros((states, actions, width, 4))
    for state, action in np.ndindex(states, actions):
        place = f"P[{state}][{action}]"
        for index, row in enumerate(outcomes[state][action]):
            if len(row) != 4 or not (row[0] >= 0 and 0 <= row[1] < states and math.isfinite(row[2])):
                raise Disagreement(f"{place} has {row}, which is no (probability, next state, reward, ended)")
            table[state, action, index] = row
        if outcomes[state][action] and abs((total := table[state, action, :, 0].sum()) - 1) > 1e-6:
            raise Disagreement(f"{place} adds up to {total:g}")
    return table


def _check_steps(table: np.ndarray, trial: RandomTrial) -> None:
    met: dict[tuple[int, int], Counter[tuple[int, float, bool]]] = {}
    for step in trial.steps:
        outcome = int(step.after[0]), step.reward, step.ending == TERMINATED
        met.setdefault((int(step.before[0]), step.action), Counter())[outcome] += 1
    for (state, action), counts in met.items():
        probability, successor, reward, ended = table[state, action].T
        for outcome, count in counts.most_common():
            fits = (successor == outcome[0]) & np.isclose(reward, outcome[1]) & ((ended != 0) == outcome[2])
            listed, led = (
                float(probability[fits].sum()),
                f"in state {state}, action {action} led to {_told(outcome)}",
            )
            if not listed:
                raise Disagreement(f"{led}, which P[{state}][{action}] does not list")
            if _is_unlikely(count, counts.total(), min(listed, 1.0)):
                raise Disagreement(f"{led} {count} times in {counts.total()}, and P gives that {listed:g}")


def _start(declared: Sequence[float] | None, states: int, trial: RandomTrial) -> np.ndarray:
    counts = Counter(int(start[0]) for start in trial.starts)
    if declared is None and len(counts) > 1:
        raise Disagreement("it starts in several states, and gives no initial_state_distrib")
    start = np.array(declared) if declared is not None else 1.0 * (np.arange(states) == next(iter(counts)))
    if start.shape != (states,) or not (start.min() >= 0 and abs(start.sum() - 1) < 1e-6):
        raise Disagreement(f"its initial_state_distrib is not {states} probabilities that add up to 1")
    for state, count in counts.items():
        if not start[state] or _is_unlikely(count, counts.total(), min(start[state], 1.0)):
            seen = f"reset gave state {state} {count} times in {counts.total()}"
            raise Disagreement(f"{seen}, and initial_state_distrib gives that {start[state]:g}")
    return start


def own_limit(trial: RandomTrial) -> int | None:
    """The step at which it cuts every episode off by itself, if there is one."""
    cuts = {step.episode_step for step in trial.steps if step.ending == TRUNCATED}
    return min(cuts) if cuts == {max((step.episode_step for step in trial.steps), default=0)} else None


def checked_model(published: Any, trial: RandomTrial, masks: bool) -> Model:
    """Raises `Disagreement`. An action that `P` leaves out is not legal, if the mask says the same."""
    table = _table(published[0])
    if not trial.is_whole:
        raise Disagreement("the environment failed in a trial")
    _check_steps(table, trial)
    if own_limit(trial) is None and any(step.ending == TRUNCATED for step in trial.steps):
        raise Disagreement("it truncates episodes at steps that P cannot tell")
    start = _start(published[1], len(table), trial)
    probability, successor, reward, ended = np.moveaxis(table, 3, 0)
    legal = probability.sum(axis=2) > 0
    for step in trial.steps if masks else ():
        if np.any(step.mask != legal[state := int(step.before[0])]):
            raise Disagreement(
                f"in state {state}, its action_mask forbids what P lists. Set env.mask = false"
            )
    acting = np.union1d(np.flatnonzero(start), successor[(probability > 0) & (ended == 0)].astype(int))
    lacking = ~legal[acting].any(axis=1) if masks else ~legal[acting].all(axis=1)
    if lacking.any():
        raise Disagreement(f"P[{acting[lacking][0]}] lacks an action")
    unlisted = ~legal  # a model's every row is a distribution, also where nobody can act
    probability[unlisted, 0], ended[unlisted, 0] = 1.0, 1.0
    legal[~legal.any(axis=1)] = True
    return make_model(start, probability, successor, reward, np.where(ended != 0, FIRST_ENDING, 0), legal)
