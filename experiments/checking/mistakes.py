"""The usual mistakes in an update rule, each known by the value that it gives."""

import math
from collections.abc import Iterator

import numpy as np

from experiments.checking.slips import wrong_formulas, wrong_futures
from experiments.checking.trial import Update

NEEDED = {
    "q-learning": "the best value of the next state, q[step.next_state].max()",
    "sarsa": "the value of the action really taken next, q[step.next_state, step.next_action]",
    "expected-sarsa": "the next state's values averaged by their ε-greedy chances",
}
RULES_IN_WORDS = {
    "monte-carlo": (
        "When the episode ends, each of its cells moves towards its return: its own reward, plus γ times the "
        "return of the step after. Rewards 1, 1, 1 at γ 0.99 give 2.9701, 1.99, 1."
    ),
    "double-q": (
        "One of two tables learns: it picks the best next action, and the other says what that is worth. "
        "Start both as copies of q or as zeros, and keep their mean or their sum in q."
    ),
    "n-step-sarsa": (
        "The cell of n steps ago moves towards its n discounted rewards, plus γⁿ times "
        "q[step.next_state, step.next_action]. When the episode ends, every waiting cell has its update."
    ),
    "sarsa-lambda": (
        "Every cell moves by α times SARSA's error times its trace. Traces fade by γλ a step, and end with "
        "the episode."
    ),
    "q-lambda": (
        "Every cell moves by α times Q-learning's error times its trace. Traces fade by γλ a step, and end "
        "with the episode or with an action that is not greedy."
    ),
    "dyna-q": (
        "Every update is Q-learning's, with no bonus: of this step, and then of remembered ones. Remember "
        "too whether a step was a true ending."
    ),
}


def _mistakes(update: Update, algorithm: str) -> Iterator[tuple[float, str]]:
    """The value that each usual mistake would give."""
    step, alpha, futures, before = update.step, update.alpha, update.futures, update.before
    old = before[update.cell]
    reward, gamma, ahead = step.reward, step.gamma, futures[algorithm]
    future, needed = 0.0 if step.terminated else ahead, NEEDED[algorithm]

    def towards(target: float, size: float = alpha) -> float:
        return old + size * (target - old)

    target = reward + gamma * future
    if step.terminated:
        for value in futures.values():
            yield (
                towards(reward + gamma * value),
                "It bootstraps past a true ending. When step.terminated, the target is the reward alone.",
            )
    if step.truncated:
        yield (
            towards(reward),
            "It does not bootstrap at a time limit. When step.truncated, the future still counts.",
        )
    yield towards(reward), f"The target has no future in it. Add γ times {needed}."
    used = {
        "the max over next actions": futures["q-learning"],
        "the next action's value, as SARSA does": futures["sarsa"],
        "the expected value, as Expected SARSA does": futures["expected-sarsa"],
        **wrong_futures(before[step.state], before[step.next_state], before[step.next_state, step.action]),
        "the plain mean of the next values": before[step.next_state].mean(),
        "the highest value of the whole table": before.max(),
    }
    for name, value in used.items():
        yield towards(reward + gamma * value), f"It uses {name}. It needs {needed}."
    yield towards(reward + future), "γ is missing: the future must be multiplied by step.gamma."
    yield (
        target,
        "α is missing: the value jumps to the target instead of moving a share step.alpha of the way.",
    )
    yield towards(reward + alpha * future, gamma), "α and γ are swapped."
    yield (
        towards(target, 1 - alpha),
        "α is misplaced: the old value keeps the share 1 − α, and the target gets α.",
    )
    yield from wrong_formulas(old, reward, future, alpha, gamma)
    for fixed in 0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9:
        yield towards(target, fixed), f"α is fixed at {fixed}. Use step.alpha."
    for fixed in 0.5, 0.8, 0.9, 0.95, 0.99:
        yield towards(reward + fixed * future), f"γ is fixed at {fixed}. Use step.gamma."


def _changed(update: Update) -> list[list[int]]:
    return list(np.argwhere(update.after != update.before).tolist())


def known_mistake(update: Update, algorithm: str) -> str | None:
    """The usual mistake that gives just this update, if there is one."""
    if update.is_last and not _changed(update):
        return "There was no update at all at an episode's last step. That step must be learned from too."
    if _changed(update) != [list(update.cell)]:
        return None
    got = update.after[update.cell]
    return next(
        (hint for value, hint in _mistakes(update, algorithm) if math.isclose(value, got, rel_tol=1e-7)), None
    )


def hint_for(update: Update, algorithm: str) -> str:
    if mistake := known_mistake(update, algorithm):
        return mistake
    if not (changed := _changed(update)):
        return "There was no update at all. Change q in place: q[step.state, step.action] += …"
    if others := [other for other in changed if tuple(other) != update.cell]:
        return f"It changed the wrong cell, q{others[0]}. Only q{list(update.cell)} should change."
    return f"The target should be the reward plus γ times {NEEDED[algorithm]}."
