from dataclasses import replace

import numpy as np
import pytest

from experiments.config.reading import check
from experiments.runs.run import Run
from gui.scenes.drawing.palette import LIGHT
from playback.plan import Plan

MODELLED = ["FrozenLake-v1", "CliffWalking-v1", "Taxi-v4", "Blackjack-v1", "tdlab/MDP-v0", "tdlab/Gambler-v0"]
MODELLED += ["tdlab/CarRental-v0", "tdlab/Bandit-v0", "tdlab/MaximisationBias-v0"]


def planned(env_id, backups):
    plan = Plan(Run(check({"env": {"id": env_id}}), "python"), "value-iteration", True, False, lambda _: None)
    for _ in range(backups):
        plan.forward(1, lambda: None)
    return plan.snapshot(False)


@pytest.mark.parametrize("env_id", [*MODELLED, "CartPole-v1", "MountainCar-v0"])
def test_every_scene_shows_v_or_q_and_planning_starts_with_v(replay, env_id):
    run = replay(env_id)
    v, q = run.draw(overlays="values policy v"), run.draw()
    assert v.differs(q).any()
    of_states = replace(run.snapshots[-1], about_states=True)
    assert not run.draw(of_states).differs(v).any()
    assert not run.draw(of_states, overlays="values policy q").differs(q).any()


def test_v_on_a_grid_hides_all_but_each_states_best_value(replay):
    run = replay("FrozenLake-v1")
    one, other = (
        replace(run.snapshots[0], q=np.tile(row, (16, 1)), visits=np.ones((16, 4), int))
        for row in ([0.5, 0.1, 0.2, 0.3], [0.0, 0.4, 0.5, 0.1])
    )
    assert not run.draw(one, overlays="values v").differs(run.draw(other, overlays="values v")).any()


@pytest.mark.parametrize("env_id", [*MODELLED, "tdlab/RandomWalk-v0"])
def test_a_backup_is_marked_on_its_state_and_drawn_at_any_size(replay, env_id):
    run, snapshot = replay(env_id), planned(env_id, 3)
    for size in (1, 1), (900, 30), (200, 700), (600, 450):
        for overlays in "", "values policy q", "values policy":
            picture = run.draw(snapshot, size, overlays, show_agent=False)
    assert {snapshot.backup.state, None} <= set(picture.states_with(LIGHT.old))
    assert not run.draw(planned(env_id, 0), show_agent=False).where(LIGHT.old).any()
