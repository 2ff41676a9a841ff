"""A table of transitions with named states and actions, checked, and the exact model that it makes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from unicodedata import normalize

import numpy as np

from engine import limits
from engine.arrays import Array, Floats, Ints
from engine.errors import InputError, suggest
from engine.model import Model, sparse_model
from engine.protocols import FIRST_ENDING, GOING_ON

KEY = "env.model"
ROUNDED = 1.001e-3  # by which probabilities may miss 1, as three of 0.333 do
Start = str | int | Mapping[str, float] | None
_WHOLE = re.compile(r"-?[0-9]{1,18}")


@dataclass(frozen=True, eq=False)
class Transitions:
    """The arrays have an entry for each outcome that can happen, in order of state and then action."""

    states: tuple[str, ...]
    actions: tuple[str, ...]
    first: int  # the state that was named first
    cell: Ints  # state × the number of actions + action
    successor: Ints
    probability: Floats
    reward: Floats

    @cached_property
    def legal(self) -> Array:
        legal = np.zeros((len(self.states), len(self.actions)), np.bool_)
        legal.flat[self.cell] = True
        return legal

    @cached_property
    def terminal(self) -> Array:
        """Whether each state ends the episode, which one without actions does."""
        return np.asarray(~self.legal.any(axis=1))

    def outcomes(self, state: int, action: int) -> slice:
        cell = state * len(self.actions) + action
        return slice(*np.searchsorted(self.cell, [cell, cell + 1]).tolist())

    def cell_name(self, cell: int) -> str:
        state, action = divmod(cell, len(self.actions))
        return f"{self.states[state]}, {self.actions[action]}"

    def start_probabilities(self, start: Start) -> Floats:
        shares = (
            start if isinstance(start, Mapping) else {self.states[self.first] if start is None else start: 1}
        )
        probabilities, numbers = np.zeros(len(self.states)), _numbered(self.states)
        for name, share in shares.items():
            if (state := numbers.get(str(name))) is None:
                advice = suggest(str(name), self.states) if len(self.states) <= 50 else ""
                raise InputError(f"there is no state {name}. {advice}".strip(), "env.start")
            if share and self.terminal[state]:
                raise InputError(f"{name} has no actions, so an episode cannot start there.", "env.start")
            probabilities[state] = share
        if probabilities.min() < 0:
            raise InputError(f"{self.states[probabilities.argmin()]} has a probability below 0.", "env.start")
        if abs(probabilities.sum() - 1) > ROUNDED:
            raise InputError(f"its probabilities add up to {probabilities.sum():.6g}, not 1.", "env.start")
        return probabilities / probabilities.sum()

    def model(self, start: Start = None) -> Model:
        ending = np.where(self.terminal[self.successor], FIRST_ENDING, GOING_ON)
        outcomes = self.probability, self.successor, self.reward, ending
        return sparse_model(self.start_probabilities(start), len(self.actions), self.cell, *outcomes)


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(names)}


def _ordered(names: Iterable[str]) -> dict[str, int]:
    """As they were first named, or by size if all are whole numbers."""
    found = dict.fromkeys(names)
    return _numbered(sorted(found, key=int) if all(map(_WHOLE.fullmatch, found)) else found)


def _factorised(column: Sequence[str]) -> tuple[list[str], Ints]:
    """Its names, and which of them each row has. An accent is the same however it was typed."""
    seen: dict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(seen.__getitem__, column), np.int64, len(column))
    return [normalize("NFC", name) for name in seen], codes


def _renumbered(names: Sequence[str], codes: Ints, numbers: dict[str, int]) -> Ints:
    return np.array([numbers[name] for name in names], np.int64)[codes]


def _refuse_slips(ends: Iterable[str], acting: Iterable[str]) -> None:
    """A misspelt next state has no rows, and so would silently end the episode."""
    known = {name.casefold(): name for name in acting}
    for end in ends:
        word = end.casefold()
        swaps = range(len(word) - 1 if len(word) > 3 and word.isalpha() else 0)
        for spelling in word, *(word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in swaps):
            if spelling in known:
                advice = "If it does end the episode, give it a row with only its name."
                raise InputError(f"there is no state {end}. Did you mean {known[spelling]}? {advice}", KEY)


def make_transitions(
    state: Sequence[str],
    action: Sequence[str],
    next_state: Sequence[str],
    probability: Sequence[float] | Floats,
    reward: Sequence[float] | Floats,
    ends: Sequence[str] = (),
) -> Transitions:
    """From the table's columns. `ends` names states that are meant to have no rows."""
    if not state:
        raise InputError("it has no transitions.", KEY)
    (acting, sources), (chosen, choices), (reached, targets) = map(_factorised, (state, action, next_state))
    ends = _factorised(ends)[0]
    states, actions = _ordered([*acting, *reached, *ends]), _ordered(chosen)
    if len(states) * len(actions) > limits.TABLE_VALUES:
        size = f"{len(states):,} states × {len(actions):,} actions"
        raise InputError(f"{size} is past the limit of {limits.TABLE_VALUES:,} values.", KEY)
    if unnamed := sorted(set(reached).difference(acting, ends)):
        _refuse_slips(unnamed, acting)
    cell = _renumbered(acting, sources, states) * len(actions) + _renumbered(chosen, choices, actions)
    shares, pay = np.array(probability, np.float64), np.array(reward, np.float64)
    sums = np.bincount(cell, shares)[cell]
    for wrong, numbers, fault in (
        (~((shares >= 0) & (shares <= 1 + ROUNDED)), shares, "has a probability of {:.6g}. Give 0 to 1."),
        (~np.isfinite(pay), pay, "has a reward of {}. Give a finite number."),
        (np.abs(sums - 1) > ROUNDED, sums, "adds up to {:.6g}. An action's probabilities must add up to 1."),
    ):
        if wrong.any():
            row = int(wrong.argmax())
            raise InputError(f"{state[row]}, {action[row]} {fault.format(numbers[row])}", KEY)
    shares /= np.where(np.abs(sums - 1) > 1e-12, sums, 1.0)
    order = np.argsort(cell, kind="stable")
    order = order[shares[order] > 0]
    outcomes = cell[order], _renumbered(reached, targets, states)[order], shares[order], pay[order]
    return Transitions(tuple(states), tuple(actions), states[acting[0]], *outcomes)
