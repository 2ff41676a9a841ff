"""Wrong ways to write a one-step update, each known by the value that it gives. They take arrays too."""

from collections.abc import Iterator
from typing import Any


def wrong_formulas(old: Any, reward: Any, future: Any, alpha: Any, gamma: Any) -> Iterator[tuple[Any, str]]:
    """Those that no other α or γ would make right."""

    def towards(target: Any) -> Any:
        return old + alpha * (target - old)

    target = reward + gamma * future
    yield towards(gamma * (reward + future)), "γ is misplaced: it discounts the future only, not the reward."
    yield towards(gamma * reward + future), "γ is misplaced: it belongs on the future, not on the reward."
    yield (
        old + alpha * (reward + gamma * (future - old)),
        "γ is misplaced: the old value is subtracted outside it.",
    )
    yield towards(gamma * future), "The reward is missing from the target."
    yield towards(reward - gamma * future), "The future is subtracted from the reward. It must be added."
    yield (
        old + alpha * target,
        "α multiplies the target alone. It must multiply the error: target − old value.",
    )
    yield alpha * (target - old), "α times the error replaces the value. It must be added to it: use +=."
    yield alpha * target, "α is misplaced: the old value's share, 1 − α, is lost."
    for value in (
        alpha * reward + gamma * future,
        old + alpha * reward + gamma * future,
        towards(reward) + gamma * future,
    ):
        yield value, "α is misplaced: it must multiply the whole error, in brackets."
    yield old + towards(target), "The old value is counted twice: use = or +=, not both forms at once."
    yield old - alpha * (target - old), "The error has the wrong sign. It is target − old value."
    yield old + alpha * (target + old), "The old value is added to the target. It must be subtracted."


def wrong_futures(here: Any, ahead: Any, same_action: Any) -> dict[str, Any]:
    """`here` and `ahead` are the values of this state and of the next, with the actions last."""
    return {
        "argmax, which is an action's number and not its value": 1.0 * ahead.argmax(axis=-1),
        "the lowest next value": ahead.min(axis=-1),
        "the sum of the next values": ahead.sum(axis=-1),
        "the best value of this state instead of the next": here.max(axis=-1),
        "this step's action in the next state": same_action,
    }
