import threading
from dataclasses import replace
from itertools import cycle

import numpy as np
import pygame
import pytest

from envs.registry import ENVIRONMENTS
from gui.scenes.drawing.palette import LIGHT, PALETTES
from gui.scenes.registry import SCENES, scene_for
from gui.scenes.view import OVERLAYS

ONE_OF_EACH = [
    "FrozenLake-v1",
    "CartPole-v1",
    "MountainCar-v0",
    "Taxi-v4",
    "Blackjack-v1",
    "tdlab/Bandit-v0",
    "tdlab/MDP-v0",
    "tdlab/RandomWalk-v0",
    "tdlab/MaximisationBias-v0",
]
ALL_OVERLAYS = " ".join(OVERLAYS)
every_scene = pytest.mark.parametrize("env_id", ONE_OF_EACH)


def is_whole(picture):
    """Opaque everywhere, as Qt needs it, and not blank."""
    return (picture.pixels[..., 3] >= 250).all() and picture.pixels[..., :3].std() > 0


def test_every_built_in_environment_has_a_scene_of_its_own():
    assert {entry.kind.scene for entry in ENVIRONMENTS.values()} == set(SCENES)


@pytest.mark.parametrize("env_id", ENVIRONMENTS)
def test_every_phase_and_overlay_draws_at_every_size(replay, env_id):
    run = replay(env_id)
    scene, snapshots = scene_for(run.spec), cycle([run.snapshots[0], *run.snapshots[1::3]])
    for size, palette in zip([(600, 450), (420, 420), (160, 120)], PALETTES.values(), strict=True):
        for phase in None, "choose", "move", "learn":
            for overlays in "", "policy trail", "visits", ALL_OVERLAYS:
                view = {"phase": phase, "progress": 0.7, "palette": palette, "selected": 0, "scale": 1.5}
                assert is_whole(run.draw(next(snapshots), size, overlays, scene, **view))


@every_scene
@pytest.mark.parametrize("size", [(1, 1), (900, 30), (30, 700)])
def test_a_panel_with_no_room_still_draws(replay, env_id, size):
    picture = replay(env_id).draw(size=size, overlays=ALL_OVERLAYS, phase="learn")
    assert picture.pixels[..., 3].all()


@every_scene
def test_each_overlay_that_a_scene_offers_changes_it_and_no_other_does(replay, env_id):
    run = replay(env_id)
    snapshot = max(run.snapshots, key=lambda snapshot: len(set(snapshot.trail)))
    bare = run.draw(snapshot, overlays="")
    shown = {overlay for overlay in OVERLAYS if run.draw(snapshot, overlays=overlay).differs(bare).any()}
    assert shown == bare.scene.overlays


@every_scene
def test_the_terms_of_the_equation_are_marked_only_once_the_agent_learns(replay, env_id):
    run = replay(env_id)
    snapshot = run.first(lambda step: not step.terminated or "Bandit" in env_id)
    learning, choosing = run.draw(snapshot, phase="learn"), run.draw(snapshot, phase="choose")
    assert snapshot.explanation.updated[0] in learning.states_with(LIGHT.old)
    assert learning.where(LIGHT.future).any() == bool(snapshot.explanation.sources)
    paid = LIGHT.bad if snapshot.step.reward < 0 else LIGHT.reward
    assert learning.where(paid).sum() > choosing.where(paid).sum()
    assert not choosing.where(LIGHT.old).any() and not choosing.where(LIGHT.future).any()


@every_scene
def test_the_agent_can_be_hidden(replay, env_id):
    run = replay(env_id)
    assert run.draw().where(LIGHT.agent).any()
    assert not run.draw(phase="move", show_agent=False, overlays=ALL_OVERLAYS).where(LIGHT.agent).any()


@every_scene
def test_values_that_are_not_numbers_are_drawn_without_a_warning(replay, env_id, recwarn):
    run = replay(env_id)
    snapshot = run.snapshots[-1]
    for wild in [np.nan], [np.inf, -np.inf, np.nan, 1e308, -1e308, 1e-300, 0.0]:
        q = np.resize(wild, snapshot.q.shape)
        for overlays in "values policy", ALL_OVERLAYS:
            assert is_whole(run.draw(replace(snapshot, q=q), overlays=overlays, phase="learn"))
    assert not recwarn.list


@every_scene
def test_a_frame_does_not_depend_on_those_before_it(replay, env_id):
    run = replay(env_id)
    used = run.draw(run.snapshots[3], (420, 420), "visits", phase="learn").scene
    run.draw(run.snapshots[4], overlays="policy", scene=used, palette=PALETTES["dark"])
    run.draw(run.snapshots[5], overlays="policy", scene=used)
    assert not run.draw(scene=used).differs(run.draw()).any()


@pytest.mark.parametrize("env_id", [env_id for env_id in ONE_OF_EACH if "Bandit" not in env_id])
def test_a_clicked_state_is_marked_where_it_was_clicked(replay, env_id):
    run = replay(env_id)
    plain = run.draw()
    spots = [(x, y) for y in range(3, 450, 7) for x in range(3, 600, 7)]
    states = {plain.scene.state_at(*spot) for spot in spots} - {None, run.snapshots[-1].state}
    assert states and all(0 <= state < run.spec.table_shape[0] for state in states)
    for state in min(states), max(states):
        changed = np.argwhere(run.draw(selected=state).differs(plain))
        around = (changed[:, None] + [(0, 0), (6, 6), (-6, -6), (-3, 3), (3, -3)]).reshape(-1, 2).tolist()
        assert state in {plain.scene.state_at(x, y) for y, x in around}


def test_text_survives_a_gymnasium_environment_being_closed(replay):
    run = replay("FrozenLake-v1")
    run.draw()
    pygame.quit()
    assert run.draw(size=(777, 555)).where(LIGHT.ink).any()


def test_two_threads_draw_the_same_pictures_as_one(replay):
    runs = [replay("FrozenLake-v1"), replay("Taxi-v4")]
    drawn = [[], []]

    def record(pictures):
        pictures += [
            run.draw(snapshot, (511, 403), phase="learn") for run in runs for snapshot in run.snapshots[:8]
        ]

    threads = [threading.Thread(target=record, args=(pictures,)) for pictures in drawn]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    record(alone := [])
    assert not any(a.differs(b).any() or a.differs(c).any() for a, b, c in zip(alone, *drawn, strict=True))
