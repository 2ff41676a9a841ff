import numpy as np
import pytest
from PyQt6.QtCore import QPoint, QPointF
from PyQt6.QtWidgets import QInputDialog

from experiments.config.reading import load
from experiments.runs.run import Run


def test_the_first_reward_can_be_stepped_through_and_redone_with_another_alpha(user):
    user.open("lake-decayed")
    user.finish()
    user.menu("Go", "First reward")
    assert user.frame.place.outcomes["Goals"] == 0 and not user.watch.stage.scene_view.view().q.any()
    user.press(".", ".")
    assert user.frame.place.outcomes["Goals"] == 1 and "0 + 0.1 · (1 − 0) = 0.1" in user.told
    user.press(",")
    user.type(user.watch.timeline.parameters["alpha"], "0,9")
    user.press(".", ".", ".")
    assert "0 + 0.9 · (1 − 0) = 0.9" in user.told
    original, branch = user.frame.curves.branches
    assert original.episodes[-1] == 10_000 and branch.changes == ((user.frame.place.episode, "α = 0.9"),)
    user.until(lambda: "Original" in user.watch.plots.reward.key.text())
    user.watch.timeline.branches.activated.emit(0)
    user.settle()
    assert "0 + 0.1 · (1 − 0) = 0.1" in user.told


def test_a_change_while_a_step_is_being_told_counts_for_that_step_and_makes_no_branch(user):
    user.open("cliff", settings=["agent.alpha=0.5"])
    user.press(*"." * 4)
    user.type(user.watch.timeline.parameters["alpha"], 1)
    user.press(".", ".")
    assert user.frame.place.steps == 2 and user.frame.snapshot.step.updates[0]["alpha"] == 1
    assert len(user.frame.curves.branches) == 1


@pytest.mark.parametrize(
    ("parameter", "text"),
    [("alpha", "2"), ("alpha", "1/n"), ("gamma", ""), ("gamma", "fast"), ("epsilon", "-1")],
)
def test_a_wrong_live_value_is_refused_and_changes_nothing(user, parameter, text):
    user.press(".")
    before = user.frame.place
    user.type(user.watch.timeline.parameters[parameter], text)
    assert parameter in user.watch.notice.text and user.frame.place == before


def test_typing_an_episode_and_step_goes_there_even_beyond_what_is_known(user):
    user.open("cliff")
    user.type(user.watch.timeline.episode, "1,200")
    user.type(user.watch.timeline.episode_step, 5)
    run = Run(load("cliff"))
    run.advance(episodes=1199)
    run.advance(steps=5)
    assert (user.frame.place.episode, user.frame.place.episode_step) == (1200, 5)
    assert np.array_equal(user.frame.snapshot.q, run.q) and len(user.frame.snapshot.trail) == 6
    user.type(user.watch.timeline.episode_step, 9999)
    assert user.frame.place.episode == 1200 and user.frame.snapshot.step.ending


def test_the_slider_and_a_click_on_a_plot_go_to_that_episode(user):
    user.open("lake-decayed")
    user.finish()
    track, plot = user.watch.timeline.track, user.watch.plots.reward
    user.click(track, QPoint(track.width() // 2, 10))
    assert user.frame.place.episode == pytest.approx(5000, abs=30)
    user.until(lambda: plot.item.viewRange()[0][1] == 10_000)
    user.click(plot.view.viewport(), plot.view.mapFromScene(plot.item.vb.mapViewToScene(QPointF(2500, 0.5))))
    assert user.frame.place.episode == pytest.approx(2500, abs=60)
    user.press("Home")
    assert user.frame.place.steps == 0
    user.press("End")
    assert user.frame.at_end


def test_a_saved_run_reopens_with_its_bookmarks_and_branches_where_it_was_left(user, tmp_path, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("<b>Q&A</b>", True))
    user.finish()
    user.type(user.watch.timeline.episode, 300)
    user.press("Ctrl+B", *"." * 6, "B")
    before, told = user.frame, user.told
    user.answer_with(tmp_path / "lesson")
    user.press("Ctrl+S")
    user.open("cliff")
    user.answer_with(tmp_path / "lesson.tdlab")
    user.press("Ctrl+O")
    assert (user.frame.place, user.frame.bookmarks, user.told) == (before.place, before.bookmarks, told)
    assert [branch.name for branch in user.frame.curves.branches] == ["Original", "Branch from episode 300"]
    user.press("Home")
    user.menu("Go", "<b>QA</b>")
    assert user.frame.place.steps == before.place.steps
    user.menu("Go", "Remove Bookmark", "<b>")
    assert not any(mark.own for mark in user.frame.bookmarks)
    user.menu("Go", "Delete This Branch")
    user.notice_button("Delete it")
    assert len(user.frame.curves.branches) == 1


def test_a_slow_journey_shows_progress_and_can_be_cancelled(user):
    user.open("frozen-lake-8x8", settings=["episodes=20000000"])
    user.watch.go_to(20_000_000)
    user.until(lambda: user.window.status.cancel.isVisible() and "Training" in user.window.status.note.text())
    user.click(user.window.status.cancel)
    assert 0 < user.frame.place.finished < 19_000_000 and not user.window.status.busy
