"""How Blackjack is scored, and its exact model, which Gymnasium does not give."""

from collections import defaultdict
from functools import cache
from itertools import product

import numpy as np

from engine.compilable import compilable_function
from engine.model import Model, make_model
from engine.protocols import FIRST_ENDING, GOING_ON

STICK, HIT = range(2)
WON, DRAWN, LOST = range(FIRST_ENDING, FIRST_ENDING + 3)
STANDS_ON = 17
STATES = 32 * 11 * 2
DECK = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}


@compilable_function
def best_sum(total: int, has_ace: bool) -> int:
    """`total` counts aces as 1. One of them is worth 11 if that does not go bust."""
    return total + 10 if has_ace and total <= 11 else total


@compilable_function
def state_of(total: int, has_ace: bool, dealer_shows: int) -> int:
    points = best_sum(total, has_ace)
    return (points * 11 + dealer_shows) * 2 + int(points != total)


@compilable_function
def settle(player: int, dealer: int, naturals: tuple[bool, bool], sab: bool, natural_pays: bool) -> float:
    """The reward of a player who sticks. `naturals` says who was dealt 21: the player, the dealer."""
    reward = 1.0 if dealer > 21 or player > dealer else -1.0 if player < dealer else 0.0
    if naturals[0] and sab and not naturals[1]:
        return 1.0
    return 1.5 if naturals[0] and natural_pays and not sab and reward == 1.0 else reward


@compilable_function
def result_of(reward: float) -> int:
    return WON if reward > 0 else LOST if reward < 0 else DRAWN


@cache
def _dealer_ends(total: int, has_ace: bool, held: int) -> dict[tuple[int, bool], float]:
    """The probability of each final sum, and of its being a natural."""
    points = best_sum(total, has_ace)
    if points >= STANDS_ON:
        return {(points, points == 21 and held == 2): 1.0}
    ends: dict[tuple[int, bool], float] = {}
    for card, probability in DECK.items():
        for end, share in _dealer_ends(total + card, has_ace or card == 1, min(held + 1, 3)).items():
            ends[end] = ends.get(end, 0.0) + probability * share
    return ends


@cache
def exact_model(sab: bool, natural_pays: bool) -> Model:
    """A dealt 21 scores unlike a drawn one but looks the same, so it gets ten hidden states of its own."""
    shape = STATES + 10, 2, len(DECK)
    probability, reward = np.zeros(shape), np.zeros(shape)
    successor, ending = np.zeros(shape, np.int64), np.full(shape, DRAWN)
    start, row = np.zeros(shape[0]), np.arange(shape[0])
    probability[..., 0] = 1.0  # states that cannot occur
    hands = [(total, False, False) for total in range(4, 22)] + [(t, True, False) for t in range(2, 12)]
    for shown, (total, has_ace, dealt) in product(DECK, [*hands, (11, True, True)]):
        seen = state_of(total, has_ace, shown)
        state = STATES + shown - 1 if dealt else seen
        row[state] = seen
        payouts: dict[float, float] = defaultdict(float)
        for (points, natural), share in _dealer_ends(shown, shown == 1, 1).items():
            payouts[settle(best_sum(total, has_ace), points, (dealt, natural), sab, natural_pays)] += share
        for k, (payout, share) in enumerate(payouts.items()):
            cell = state, STICK, k
            probability[cell], successor[cell], reward[cell], ending[cell] = (
                share,
                seen,
                payout,
                result_of(payout),
            )
        for k, (card, share) in enumerate(DECK.items()):
            cell, bust = (state, HIT, k), total + card > 21
            probability[cell], successor[cell] = share, state_of(total + card, has_ace or card == 1, shown)
            reward[cell], ending[cell] = (-1.0, LOST) if bust else (0.0, GOING_ON)
    for shown, one, two in product(DECK, repeat=3):
        state = STATES + shown - 1 if {one, two} == {1, 10} else state_of(one + two, 1 in (one, two), shown)
        start[state] += DECK[shown] * DECK[one] * DECK[two]
    return make_model(start, probability, successor, reward, ending, row=row)
