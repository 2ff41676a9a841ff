"""Painting walls and arrows, and going from a trained policy to its prediction."""

import numpy as np
from PyQt6.QtCore import QPoint


def click_cell(user, state):
    view = user.watch.stage.scene_view
    view.grab()
    points = (
        view.rect().topLeft() + QPoint(x, y)
        for x in range(0, view.width(), 9)
        for y in range(0, view.height(), 9)
    )
    user.click(
        view, next(at for at in points if view.scene.state_at(*view.to_pixels(at.toPointF())) == state)
    )


def test_a_painted_wall_is_drawn_and_the_optimum_follows_it(user):
    assert not user.watch.stage.brushes.isVisible()
    user.watch.start({"env": {"id": "tdlab/Grid-v0", "map": ["SFG", "FFF"]}, "episodes": 20})
    user.settle()
    user.tick(user.watch.stage.brushes.walls)
    click_cell(user, 1)
    user.until(lambda: (optimal := user.frame.evaluation.objective.optimal) and optimal.steps == 4)
    view = user.watch.stage.scene_view
    view.grab()
    assert 1 not in view.scene.floors and view.selected is None


def test_the_greedy_policy_is_predicted_and_its_arrows_are_painted(user):
    user.finish()
    greedy = user.frame.snapshot.q[0].argmax()
    user.menu("Run", "Predict the Greedy Policy's Values")
    user.until(lambda: user.frame and user.frame.snapshot.predicted)
    assert np.flatnonzero(user.frame.snapshot.policy[0]).tolist() == [greedy] == [0]
    assert not user.field("exploration.epsilon").isVisible() and user.field("agent.policy").isVisible()
    user.tick(user.watch.stage.brushes.arrows)
    click_cell(user, 0)
    user.until(lambda: user.frame and user.frame.snapshot.policy[0, 3])
    user.until(user.watch.plots.error.isVisible)


def test_an_arrow_turns_on_the_policy_in_view_when_its_file_has_changed(user, tmp_path):
    np.save(file := tmp_path / "q.npy", np.tile([2.0, 0, 0, 0], (16, 1)))
    user.open("frozen-lake", settings=["agent.algorithm=td", f"agent.policy={file.as_posix()}"])
    user.until(lambda: user.frame and user.frame.snapshot.predicted)
    np.save(file, np.ones((30, 4)))
    user.tick(user.watch.stage.brushes.arrows)
    click_cell(user, 0)
    user.until(lambda: user.frame and user.frame.snapshot.policy[0, 3])
    assert user.frame.snapshot.policy[1].tolist() == [True, False, False, False]
