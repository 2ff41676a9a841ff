import threading
from pathlib import Path

import pytest

from experiments.scripts.run import ScriptRun
from experiments.scripts.session import Launch
from playback.player import Player
from playback.task import Task


def scored(player):
    while player.evaluator.poll(racing=False):
        pass
    return player.frame(0).evaluation


def test_after_a_jump_the_old_score_is_gone_even_if_it_was_still_being_worked_out(make_run):
    run = make_run("tdlab/Grid-v0", 'env.map=["SFG"]', "env.max_steps=2", "episodes=200", engine="python")
    player = Player(run, Task(lambda progress: None, threading.Event()))
    player.go_to(200)
    assert scored(player).greedy == 1
    player.go_to(199)
    player.evaluator.poll(racing=False)
    player.go_to_step(0)
    assert player.frame(0).evaluation.greedy_text == ""
    seen = set()
    while player.evaluator.poll(racing=False):
        seen.add(player.evaluator.evaluation.greedy)
    # A blank table moves at random, and must go right twice.
    assert seen | {player.evaluator.evaluation.greedy} <= {None, 1 / 16} and scored(player).greedy == 1 / 16


@pytest.mark.parametrize("baseline", [True, False])
def test_the_critics_step_size_is_offered_only_with_a_baseline(make_run, baseline):
    run = make_run(
        "tdlab/ShortCorridor-v0",
        "agent.algorithm=reinforce",
        f"agent.baseline={str(baseline).lower()}",
        engine="python",
    )
    parameters = Player(run, Task(lambda progress: None, threading.Event())).frame(0).place.parameters
    assert "alpha" in parameters and ("critic_alpha" in parameters) is baseline


def test_a_scripts_step_gets_its_equation_once_the_rule_is_known():
    run = ScriptRun.launched(Launch(Path(__file__).parents[1] / "inputs/scripts/with_class.py"))
    player = Player(run, Task(lambda progress: None, threading.Event()))
    player.go_to(3, 2)
    player.keep_up()
    assert "max" not in "".join(term.text for term in player.frame(0).snapshot.explanation.rule)
    scored(player)
    player.keep_up()
    assert "max Q(s′,·)" in "".join(term.text for term in player.frame(0).snapshot.explanation.rule)
    run.session.stop()
