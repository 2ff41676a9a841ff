from dataclasses import replace

import numpy as np
import pygame
import pytest

from gui.scenes.drawing.palette import LIGHT
from gui.scenes.overlays.table_view import TableView
from gui.scenes.stage import Stage
from gui.scenes.view import View


def blank(run, **changes):
    return replace(run.snapshots[0], **changes)


def with_row(run, state, values, visits=1):
    q, tried = run.snapshots[0].q.copy(), run.snapshots[0].visits.copy()
    q[state], tried[state] = values, visits
    return blank(run, q=q, visits=tried)


def changed_states(first, second):
    return {first.scene.state_at(x, y) for y, x in np.argwhere(first.differs(second)).tolist()} - {None}


def agent_centre(picture):
    return np.argwhere(picture.where(LIGHT.agent)).mean(axis=0)


def test_cells_are_numbered_along_the_rows_and_fill_the_panel(replay):
    scene = replay("FrozenLake-v1").draw(size=(450, 450)).scene
    spots = [(x, y) for y in (30, 170, 260, 400) for x in (35, 180, 270, 415)]
    assert [scene.state_at(*spot) for spot in spots] == list(range(16))
    assert scene.state_at(2, 2) is None


@pytest.mark.parametrize("env_id", ["FrozenLake-v1", "CliffWalking-v1"])
def test_the_updated_triangle_lies_the_way_that_its_action_goes(replay, env_id):
    run = replay(env_id)
    for action, name in enumerate(run.spec.actions):
        snapshot = run.first(lambda step, action=action: step.action == action)
        picture = run.draw(snapshot, overlays="policy", phase="learn")
        assert picture.states_with(LIGHT.old)[0] == snapshot.step.state
        cell = [
            (y, x)
            for y in range(0, 450, 3)
            for x in range(0, 600, 3)
            if picture.scene.state_at(x, y) == snapshot.step.state
        ]
        down, right = np.argwhere(picture.where(LIGHT.old)).mean(axis=0) - np.mean(cell, axis=0)
        assert max((down, "down"), (-down, "up"), (right, "right"), (-right, "left"))[1] == name


def test_the_bootstrapped_cell_has_the_colour_of_the_future(replay):
    run = replay("FrozenLake-v1")
    snapshot = run.first(lambda step: step.state != step.next_state and not step.ending)
    assert run.draw(snapshot, phase="learn").states_with(LIGHT.future)[0] == snapshot.step.next_state


def test_the_agent_glides_from_its_state_to_the_next(replay):
    run = replay("tdlab/DynaMaze-v0")
    snapshot = run.first(lambda step: step.next_state == step.state + 1)
    xs = [agent_centre(run.draw(snapshot, phase="move", progress=share))[1] for share in (0, 0.5, 1)]
    assert xs[0] < xs[1] < xs[2]
    assert run.draw(snapshot, phase="learn").states_with(LIGHT.agent)[0] == snapshot.step.next_state


def test_a_slip_shows_the_chosen_way_too(replay):
    run = replay("FrozenLake-v1")
    slip = run.first(lambda step: run.spec.real_action(step) != step.action)
    meant = replace(slip.step, action=run.spec.real_action(slip.step), after=np.ones(1))
    slipped, went = (
        run.draw(snapshot, overlays="", phase="move") for snapshot in (slip, replace(slip, step=meant))
    )
    assert slipped.where(LIGHT.ink).sum() > went.where(LIGHT.ink).sum() + 100


def test_a_fall_goes_over_the_cliff_and_then_back_to_the_start(replay):
    run = replay("CliffWalking-v1", trained=0, steps=200)
    fall = run.first(lambda step: step.reward == -100)
    assert run.spec.landing(fall.step) in run.draw(fall, phase="move", progress=0.5).states_with(LIGHT.agent)
    assert 36 in run.draw(fall, phase="learn").states_with(LIGHT.agent)


def test_an_action_worth_zero_looks_unlike_one_never_tried(replay):
    run = replay("FrozenLake-v1")
    assert changed_states(run.draw(blank(run)), run.draw(with_row(run, 6, 0.0))) == {6}


def test_optimistic_starting_values_are_not_taken_for_experience(replay):
    run = replay("FrozenLake-v1")
    hopeful = blank(run, q=np.full((16, 4), 5.0))
    tried = replace(hopeful, visits=with_row(run, 6, 0.0).visits)
    assert run.draw(hopeful).where("#d0e8fa").sum() > 50_000
    assert changed_states(run.draw(hopeful), run.draw(tried)) == {6}


def test_every_tied_arrow_is_drawn(replay):
    run = replay("FrozenLake-v1")
    inks = [
        run.draw(with_row(run, 6, row), overlays="policy").where(LIGHT.ink).sum()
        for row in ([1, 1, 0, 0], [1, 1, 1, 0], 1)
    ]
    assert inks[0] < inks[1] < inks[2]


def test_a_given_policy_takes_the_place_of_the_greedy_one(replay):
    run = replay("FrozenLake-v1")
    left, right = with_row(run, 6, [1, 0, 0, 0]), with_row(run, 6, [0, 0, 1, 0])
    forced = replace(left, policy=right.q == right.q.max(axis=1, keepdims=True))
    assert not run.draw(forced, overlays="policy").differs(run.draw(right, overlays="policy")).any()
    assert run.draw(forced, overlays="policy").differs(run.draw(left, overlays="policy")).any()


def test_the_optimum_marks_the_wrong_arrows_and_no_others(replay):
    run = replay("FrozenLake-v1")
    q = run.solution.q.copy()
    q[9, q[9].argmin()] = 1.0
    picture = run.draw(blank(run, q=q, visits=np.ones((16, 4), int)), overlays="optimum")
    assert set(picture.states_with(LIGHT.bad)) - {None} == {9}


@pytest.mark.parametrize("algorithm", ["sarsa-lambda", "dyna-q"])
def test_every_changed_cell_flashes(replay, algorithm):
    run = replay("tdlab/Windy-v0", algorithm)
    snapshot = max(run.snapshots[1:], key=lambda snapshot: len(set(snapshot.step.updates["state"])))
    changed = set(
        snapshot.step.updates["state"][snapshot.step.updates["old"] != snapshot.step.updates["new"]].tolist()
    )
    early, late = (run.draw(snapshot, phase="learn", progress=share) for share in (0, 1))
    assert len(changed) > 2 and changed_states(early, late) == changed


def test_traces_and_planned_updates_look_different(replay):
    run = replay("tdlab/Windy-v0", "sarsa-lambda")
    traced = run.first(lambda step: len(set(step.updates["state"])) > 2)
    updates = traced.step.updates.copy()
    updates["kind"][1:] += 1
    planned = replace(traced, step=replace(traced.step, updates=updates))
    assert changed_states(run.draw(traced, phase="learn"), run.draw(planned, phase="learn"))


@pytest.mark.parametrize(("height", "width"), [(1, 2), (1, 256), (256, 1), (64, 64), (256, 256)])
def test_any_size_of_map_shows_its_agent_and_answers_clicks(replay, height, width):
    letters = "S" + "F" * (height * width - 2) + "G"
    run = replay(
        "tdlab/Grid-v0", steps=2, map=[letters[i : i + width] for i in range(0, len(letters), width)]
    )
    for overlays in "values policy trail", "policy":
        picture = run.draw(overlays=overlays, phase="learn")
        assert picture.where(LIGHT.agent).any()
    found = {picture.scene.state_at(x, y) for x in range(600) for y in range(450)} - {None}
    assert found == set(range(height * width))


@pytest.mark.parametrize("size", [(600, 450), (260, 260)], ids=["four numbers", "one number"])
def test_tiny_values_share_one_short_sign_that_is_not_zero(replay, size):
    run = replay("FrozenLake-v1")

    def drawn(value):
        snapshot = with_row(run, 6, value)
        snapshot.q[14] = 1.0  # so that the colours span 0 to 1 every time
        return run.draw(snapshot, size)

    assert not changed_states(drawn(2e-13), drawn(9e-4))
    assert changed_states(drawn(2e-13), drawn(0.0)) == changed_states(drawn(2e-13), drawn(0.001)) == {6}


@pytest.mark.parametrize("rows", [["SFFFG", "FFCFF"], ["SG", "FF", "FF", "FF", "CF"]])
def test_a_fall_leaves_no_trail_back_to_the_start(replay, rows):
    run = replay("tdlab/Grid-v0", steps=1, map=rows)
    fell = blank(run, trail=(6, 0))  # state 6 is next to the cliff
    assert not run.draw(fell, overlays="trail").differs(run.draw(fell, overlays="")).any()


def test_the_trail_follows_the_wind(replay):
    run = replay("tdlab/Windy-v0")
    blown = blank(run, trail=(36, 17))  # right from column 6, which lifts by two rows
    assert {36, 17} <= changed_states(run.draw(blown, overlays="trail"), run.draw(blown, overlays=""))


def test_a_step_that_learns_nothing_takes_no_visit_off_the_count(replay):
    """A test episode shows the visits of training, which its own steps are not among."""
    run = replay("FrozenLake-v1")
    step = run.first().step
    tested = replace(run.first(), step=replace(step, updates=step.updates[:0]), explanation=None)
    stage = Stage(pygame.Surface((9, 9)), View(replace(tested, visits=np.ones((16, 4), int)), "choose"), {})
    assert TableView(stage, run.spec.legal, np.array([step.state])).visits.tolist() == [[1]] * 4
