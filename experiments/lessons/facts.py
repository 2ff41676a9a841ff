"""A fact is something that a lesson can quote or ask for, such as `new` or `q 14 right`."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from engine.errors import InputError, suggest
from experiments.wording import number, percent


class Value(NamedTuple):
    """What a fact came to."""

    text: str
    number: float | None = None
    is_share: bool = False
    options: tuple[str, ...] = ()  # of a choice
    right: tuple[str, ...] = ()
    near: tuple[str, ...] = ()  # not wrong, as far as the evidence goes


class Fact(NamedTuple):
    compute: Callable[..., Value]  # from the run or the results, and then its arguments as words
    arguments: tuple[str, ...] = ()
    kind: Literal["number", "choice", "word"] = "number"


def figure(value: Any, is_share: bool = False) -> Value:
    return Value(percent(value) if is_share else number(value), float(value), is_share)


def look_up(phrase: str, facts: Mapping[str, Fact]) -> tuple[Fact, list[str]]:
    """The fact and its arguments. An action's name may have several words."""
    name, *words = phrase.split() or [""]
    if name not in facts:
        raise InputError(f"there is no fact “{name[:60]}” on this kind of page. {suggest(name, facts)}")
    fact = facts[name]
    if fact.arguments[-1:] == ("ACTION",) and len(words) > len(fact.arguments):
        words[len(fact.arguments) - 1 :] = [" ".join(words[len(fact.arguments) - 1 :])]
    if len(words) != len(fact.arguments):
        raise InputError(f"write “{' '.join([name, *fact.arguments])}”, not “{phrase[:60]}”.")
    return fact, words


def compute(phrase: str, facts: Mapping[str, Fact], subject: object) -> Value:
    fact, words = look_up(phrase, facts)
    return fact.compute(subject, *words)


def whole_number(word: str, what: str, low: int, high: int) -> int:
    if not (word.isdecimal() and len(word) < 15 and low <= int(word) <= high):
        raise InputError(f"{what} must be a number from {low:,} to {high:,}, not “{word[:60]}”.")
    return int(word)
