from itertools import combinations

import numpy as np
import pytest

from gui.scenes.drawing.palette import LIGHT
from gui.scenes.graph.placing import place_states

MDP = "tdlab/MDP-v0"


@pytest.mark.parametrize("size", [(430, 400), (600, 450), (1100, 700)])
def test_every_label_of_the_robot_is_shown_and_covers_no_other(replay, size):
    diagram = replay(MDP).draw(size=size).scene._memory["diagram"][1]
    assert all(diagram.fitting) and len(diagram.curves) == 7
    assert not any(a.colliderect(b) for a, b in combinations(diagram.action_labels + diagram.arrow_labels, 2))


@pytest.mark.parametrize("count", [2, 3, 7, 20, 36])
def test_no_two_states_share_a_place(count):
    chain, star = [(n, n + 1) for n in range(count - 1)], [(0, n) for n in range(count)]
    for links in [], chain, star, list(combinations(range(count), 2)):
        places = place_states(count, links)
        assert places.min() >= 0 and places.max() <= 1
        assert min(np.linalg.norm(a - b) for a, b in combinations(places, 2)) > 0.05


def test_a_large_graph_shows_each_steps_own_states_and_terms(replay):
    rng = np.random.default_rng(0)
    rows = [[s, a, int(to), 0.1, 1] for s in range(50) for a in "abcdefg" for to in rng.integers(51, size=10)]
    run = replay(MDP, model=rows)
    for snapshot in run.snapshots[1:12]:
        picture, step = run.draw(snapshot, phase="learn"), snapshot.step
        shown = {picture.scene.state_at(x, y) for x in range(0, 600, 12) for y in range(0, 450, 12)}
        assert {step.state, step.next_state} <= shown and len(shown) <= 9
        assert picture.where(LIGHT.old).any() and picture.where(LIGHT.future).any() != step.terminated


def test_an_exit_and_a_teleport_are_told_in_every_phase(replay):
    teleports = [{"row": 0, "column": 1, "to_row": 0, "to_column": 2}]
    run = replay("tdlab/Grid-v0", map=[["S", " ", " ", 1]], options={"teleports": teleports, "slip": 0.2})
    for state in 1, 3:
        snapshot = run.first(lambda step, state=state: step.state == state)
        pictures = [run.draw(snapshot, phase=phase) for phase in ("choose", "move", "learn")]
        assert pictures[-1].states_with(LIGHT.old)[0] == state and "slip" not in run.spec.surprise(
            snapshot.step
        )
