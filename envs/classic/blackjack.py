"""Gymnasium's Blackjack, dealt from an endless deck."""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from engine.arrays import Array, Floats, Ints, constant, within
from engine.compilable import compilable
from engine.errors import InputError
from engine.protocols import GOING_ON
from engine.rng import Rng
from engine.step import Step
from envs.classic.blackjack_rules import (
    HIT,
    LOST,
    STANDS_ON,
    STATES,
    best_sum,
    exact_model,
    result_of,
    settle,
    state_of,
)
from envs.spec import EnvConfig, EnvSpec, Options
from envs.variables import Variable

# The observation holds two hands. Each is its number of cards, its sum with aces as 1, whether it has
# an ace, and then the cards from 1 (ace) to 13 (king).
PLAYER, DEALER, HAND = 0, 26, 26
HELD, SUM, ACE, CARDS = range(4)
CARD_NAMES = ("A", *map(str, range(2, 11)), "J", "Q", "K")


@compilable
class BlackjackEnv(NamedTuple):
    observation: Floats
    rng: Rng
    sab: bool
    natural: bool
    starts: Ints  # the states to begin in, if not as the cards fall

    def deal(self, hand: int) -> None:
        self.give_card(hand, self.rng.below(13) + 1)

    def give_card(self, hand: int, card: int) -> None:
        seen = self.observation
        seen[hand + CARDS + int(seen[hand + HELD])] = card
        seen[hand + HELD] += 1
        seen[hand + SUM] += min(card, 10)
        seen[hand + ACE] = 1.0 if card == 1 else seen[hand + ACE]

    def points(self, hand: int) -> int:
        return best_sum(int(self.observation[hand + SUM]), self.observation[hand + ACE] > 0)

    def has_natural(self, hand: int) -> bool:
        return bool(self.observation[hand + HELD] == 2) and self.points(hand) == 21

    def seen_state(self) -> int:
        seen = self.observation
        return state_of(int(seen[PLAYER + SUM]), seen[PLAYER + ACE] > 0, min(int(seen[DEALER + CARDS]), 10))

    def stack_deck(self, state: int) -> int:
        """Begin with cards that make this state. A 21 gets three, since a dealt one scores differently."""
        points, shown, soft = state // 22, state // 2 % 11, state % 2
        for hand in (DEALER, PLAYER):
            self.observation[hand + HELD] = self.observation[hand + SUM] = self.observation[hand + ACE] = 0.0
        self.give_card(DEALER, shown)
        self.deal(DEALER)
        if soft:
            self.give_card(PLAYER, 1)
        cards = 2 + int(points == 21) - soft
        for card in range(cards):
            self.give_card(PLAYER, (points - 11 * soft + card) // cards)
        return self.seen_state()

    def reset(self) -> int:
        if len(self.starts):
            return self.stack_deck(int(self.starts[int(self.rng.random() * len(self.starts))]))
        for hand in (DEALER, PLAYER):
            self.observation[hand + HELD] = self.observation[hand + SUM] = self.observation[hand + ACE] = 0.0
            self.deal(hand)
            self.deal(hand)
        self.rng.below(4)  # Gymnasium draws a suit for its picture, and a face for a ten
        if self.observation[DEALER + CARDS] >= 10:
            self.rng.below(3)
        return self.seen_state()

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        if action == HIT:
            self.deal(PLAYER)
            if self.points(PLAYER) > 21:
                return self.seen_state(), -1.0, LOST
            return self.seen_state(), 0.0, GOING_ON
        while self.points(DEALER) < STANDS_ON:
            self.deal(DEALER)
        naturals = self.has_natural(PLAYER), self.has_natural(DEALER)
        reward = settle(self.points(PLAYER), self.points(DEALER), naturals, self.sab, self.natural)
        return state, reward, result_of(reward)


def cards_of(observation: Array, hand: int) -> list[str]:
    held = observation[hand + CARDS : hand + CARDS + int(observation[hand + HELD])]
    return [CARD_NAMES[int(card) - 1] for card in held]


class BlackjackOptions(Options):
    sab: bool = Field(
        True,
        title="Textbook rules",
        description="A dealt 21 beats any 21 but a dealt one, and pays no extra.",
    )
    natural: bool = Field(
        False,
        title="Dealt 21 pays 1.5",
        description="A winning dealt 21 pays 1.5. This turns the textbook rules off.",
    )


class Blackjack(EnvSpec):
    options_model = BlackjackOptions
    scene = "blackjack"
    actions = ("stick", "hit")
    variables = (
        Variable("sum", "sum", 32),
        Variable("dealer", "dealer", 11),
        Variable("ace", "usable ace", 2),
    )
    true_endings = ("Won", "Drawn", "Lost")
    default_limit = 100
    observed = 2 * HAND
    takes_start = True
    policies = {"stick-from-20": "Stick from 20", "stick-from-17": "Stick from 17"}  # noqa: RUF012

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        self.keys = {"left": 0, "down": 0, "right": 1, "up": 1}
        self.model = exact_model(self.options.sab, self.options.natural)
        self._starts = np.zeros(len(self.model.start), np.bool_)
        if config.start is not None:
            self._starts[self._state_named(str(config.start))] = True
            self.model, self.in_gymnasium = (
                self.model._replace(start=constant(self._starts.astype(np.float64))),
                False,
            )

    def _state_named(self, name: str) -> int:
        for state in range(STATES):
            points, dealer, ace = np.unravel_index(state, self.shape)
            if self.state_name(state) == name and dealer and (12 if ace else 4) <= points <= 21:
                return state
        examples = '"soft 13 against 2" or "hard 16 against an ace"'
        raise InputError(f"must be a hand that can be held, such as {examples}.", "env.start")

    def own_env(self, rng: Rng) -> BlackjackEnv:
        return self.own_env_from(rng, self._starts)

    def own_env_from(self, rng: Rng, starts: Array) -> BlackjackEnv:
        states = constant(np.flatnonzero(starts[:STATES]).astype(np.int64))
        return BlackjackEnv(np.zeros(self.observed), rng, self.options.sab, self.options.natural, states)

    def policy_named(self, name: str) -> Floats:
        points = np.unravel_index(np.arange(STATES), self.shape)[0]
        return np.eye(2)[np.where(points < int(name[-2:]), HIT, 1 - HIT)]

    def is_possible(self, observation: Floats, episode_step: int) -> bool:
        hands = observation.reshape(2, -1) if episode_step else ()
        return within(observation, 0, 31) and all(hand[HELD] <= hand[SUM] <= 21 for hand in hands)

    def ending_of(self, next_state: int, reward: float, observation: Floats) -> int:
        return result_of(reward)

    def state_name(self, state: int) -> str:
        points, dealer, ace = np.unravel_index(state, self.shape)
        return f"{'soft' if ace else 'hard'} {points} against {'an ace' if dealer == 1 else dealer}"

    def surprise(self, step: Step) -> str:
        if not step.after[PLAYER + HELD]:  # real Gymnasium shows no cards
            return ""
        if step.action == HIT:
            return f"drew {cards_of(step.after, PLAYER)[-1]}"
        points = best_sum(int(step.after[DEALER + SUM]), step.after[DEALER + ACE] > 0)
        return f"the dealer {'went bust with' if points > 21 else 'stood on'} {points}"

    def ending_remark(self, ending: int) -> str:
        return f"{self.endings[ending]}."

    def as_text(self, state: int, observation: Array) -> str:
        return f"{' '.join(cards_of(observation, PLAYER))}\n{self.state_name(state)}".strip()
