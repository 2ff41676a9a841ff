import threading

import pytest

from playback.player import Player
from playback.task import Task

STICK, RIGHT = 0, 2


@pytest.fixture
def driven(make_run):
    players = []

    def make(*source):
        players.append(
            Player(make_run(*source, engine="python"), Task(lambda progress: None, threading.Event()))
        )
        players[-1].set_driving(True)
        return players[-1]

    yield make
    for player in players:
        player.evaluator.close()


def press(player, action):
    """The frame that is left once every animation is over."""
    player.drive(action)
    while player.work() is not None:
        pass
    return player.frame(0)


def test_an_episodes_last_update_stays_until_the_next_move(driven):
    player = driven("tdlab/Grid-v0", 'env.map=["SFG"]', "agent.alpha=0.5")
    press(player, RIGHT)
    ended = press(player, RIGHT)
    assert ended.phase == "learn" and ended.snapshot.explanation.numbers[-1].value == 0.5
    assert press(player, RIGHT).place.steps == 3


def test_a_new_hand_is_shown_before_it_is_played(driven):
    player = driven("Blackjack-v1")
    ended = press(player, STICK)
    assert ended.snapshot.step.terminated and ended.caption
    dealt = press(player, STICK)
    assert (dealt.place.steps, dealt.snapshot.step, dealt.caption) == (1, None, "")
    assert press(player, STICK).snapshot.step.state == dealt.snapshot.state


def test_every_press_pulls_a_bandits_arm(driven):
    player = driven("tdlab/Bandit-v0")
    assert [press(player, arm).snapshot.step.action for arm in (3, 1, 4)] == [3, 1, 4]
