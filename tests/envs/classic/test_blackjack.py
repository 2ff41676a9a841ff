"""Gymnasium has no model of Blackjack, so ours is held against its rules and against play."""

from functools import cache

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import blackjack as theirs

from experiments.analysis.evaluation import Evaluator


def add(hand, card):
    return tuple(sorted((*hand, card)))


@cache
def sticking(player, dealer, sab, natural):
    """The expected reward, by going through every hand that the dealer can draw."""
    if theirs.sum_hand(dealer) < 17:
        return np.mean([sticking(player, add(dealer, card), sab, natural) for card in theirs.deck])
    env = table(sab, natural)
    env.player, env.dealer = list(player), list(dealer)
    return env.step(0)[1]


@cache
def table(sab, natural):
    return theirs.BlackjackEnv(sab=sab, natural=natural)


@pytest.mark.parametrize(("sab", "natural"), [(True, False), (False, False), (False, True)])
@pytest.mark.parametrize("shown", [1, 7, 10])
def test_the_models_payouts_are_those_of_gymnasiums_own_step(describe, sab, natural, shown):
    model = describe("Blackjack-v1", f"env.options.sab={sab}", f"env.options.natural={natural}").model
    payout = (model.probability * model.reward)[:, 0].sum(axis=1)
    for hand in (2, 10), (7, 10), (1, 8), (1, 4, 6), (5, 6, 10), (1, 10):
        seen = np.ravel_multi_index((theirs.sum_hand(hand), shown, int(theirs.usable_ace(hand))), (32, 11, 2))
        drawn, *dealt = np.flatnonzero(model.row == seen)
        state = dealt[0] if theirs.is_natural(hand) else drawn
        assert payout[state] == pytest.approx(sticking(hand, (shown,), sab, natural), abs=1e-12)


@pytest.mark.parametrize("options", [{}, {"sab": False, "natural": True}])
def test_a_policys_exact_score_is_what_it_earns_in_play(make_experiment, options):
    evaluator = Evaluator(
        make_experiment("Blackjack-v1", *(f"env.options.{k}={v}" for k, v in options.items()))
    )
    q = evaluator.solution(1.0).q
    exact = evaluator.performance(q).reward
    # The compiled game deals as Gymnasium does, card for card, and is fast enough for a tight bound.
    assert evaluator.play(q, 3_000_000).rewards.mean() == pytest.approx(exact, abs=0.002)
    env, total = gymnasium.make("Blackjack-v1", **options), 0.0
    env.reset(seed=0)
    for _ in range(10_000):
        (seen, _), ended = env.reset(), False
        while not ended:
            seen, reward, ended, _, _ = env.step(int(q.reshape(32, 11, 2, 2)[seen].argmax()))
        total += reward
    assert total / 10_000 == pytest.approx(exact, abs=0.03)


def test_the_best_policy_is_the_textbooks(make_experiment):
    sticks = Evaluator(make_experiment("Blackjack-v1")).solution(1.0).best.reshape(32, 11, 2, 2)[..., 0]
    lowest = [[12 + int(sticks[12:22, shown, ace].argmax()) for shown in range(1, 11)] for ace in (0, 1)]
    assert lowest == [[17, 13, 13, 12, 12, 12, 17, 17, 17, 17], [19, 18, 18, 18, 18, 18, 18, 18, 19, 19]]
