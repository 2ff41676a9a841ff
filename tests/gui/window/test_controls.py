from types import SimpleNamespace

import numpy as np
import pytest
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QAbstractButton, QAbstractSlider, QComboBox, QLineEdit

from envs.registry import ENVIRONMENTS
from experiments.config.reading import load
from experiments.runs.run import Run
from playback import pacing
from playback.messages import Mode, Subject


def straight(source, *settings, **how_far):
    run = Run(load(source, settings))
    run.advance(**how_far)
    return run


def test_it_opens_on_a_ready_lake_and_space_plays_and_pauses(user):
    assert user.experiment.env.id == "FrozenLake-v1" and user.frame.place.steps == 0
    user.press("Space")
    user.until(lambda: user.frame.place.steps > 1)
    assert user.window.controls.play.text() == "&Pause"
    user.press("Space")
    assert user.frame.mode is Mode.PAUSED and user.window.controls.play.text() == "&Play"


def test_step_names_and_reveals_one_phase_at_a_time(user):
    button, seen = user.window.toolbar.buttons["step"], []
    for _ in range(4):
        seen.append(button.text().replace("&", ""))
        user.click(button)
        seen.append((user.frame.place.steps, "Reward" in user.told, "←" in user.told))
    assert seen == [
        *("Step: choose", (1, False, False)),
        *("Step: move", (1, True, False)),
        *("Step: learn", (1, True, True)),
        *("Step: choose", (2, False, False)),
    ]


def test_the_scene_shows_the_old_table_until_the_agent_learns(user):
    user.open("cliff")
    user.press(".", ".")
    assert not user.watch.stage.scene_view.view().q.any()
    user.press(".")
    assert np.count_nonzero(user.watch.stage.scene_view.view().q) == 1


def test_the_first_step_does_not_wait_for_the_compiler(new_user, monkeypatch):
    monkeypatch.setattr("engine.loop_runner.compiled_later", lambda *_: SimpleNamespace(done=False))
    user = new_user()
    user.press(".")
    assert (user.frame.place.steps, user.frame.engine) == (1, "compiling")
    assert "Compiling" in user.window.status.note.text()


def test_back_undoes_a_step(user):
    user.open("cliff")
    user.press(*"." * 6)
    before = user.frame.snapshot.q, user.told
    user.press(*"." * 3)
    user.click(user.window.toolbar.buttons["back"])
    assert user.frame.place.steps == 2
    assert np.array_equal(user.frame.snapshot.q, before[0]) and user.told == before[1]


def test_episode_plays_to_its_end_and_a_second_press_skips_there(user):
    user.window.controls.speed.setValue(12)
    user.click(user.window.toolbar.buttons["episode"])
    user.until_paused()
    assert user.frame.place.finished == 1 and user.frame.snapshot.step.ending
    user.window.controls.speed.setValue(0)
    user.press("E", "E")
    assert (user.frame.place.finished, user.frame.mode) == (2, Mode.PAUSED)


def test_finish_gives_the_commands_result_and_counts_the_endings(user):
    user.click(user.window.toolbar.buttons["finish"])
    user.until(lambda: user.frame.at_end and user.frame.evaluation.greedy is not None)
    run = straight("frozen-lake")
    assert np.array_equal(user.frame.snapshot.q, run.q)
    assert f"Goals {int(run.branch.log.reward.sum()):,} · Holes" in user.window.status.counters.text()
    assert not user.window.controls.step.isEnabled() and not user.window.controls.finish.isEnabled()


@pytest.mark.parametrize("time_lapse", [True, False])
def test_playing_to_the_end_changes_nothing_about_the_run(user, monkeypatch, time_lapse):
    monkeypatch.setattr(pacing, "RUSH_SECONDS", 0.05)
    monkeypatch.setattr(pacing, "LONGEST_HOLD", 0.01)
    user.open("cliff", settings=["episodes=60"])
    if not time_lapse:
        user.click(user.window.toolbar.buttons["time_lapse"])
    user.window.controls.speed.setValue(14)
    captions = set()
    user.watch.runs.framed.connect(lambda frame: captions.add(frame.caption.split(" ")[0]))
    user.press("Ctrl+4", "Space")
    user.until(lambda: user.frame.at_end)
    assert np.array_equal(user.frame.snapshot.q, straight("cliff", "episodes=60").q)
    assert ("Training" in captions) == time_lapse


def test_play_at_the_end_replays_and_loses_nothing(user):
    user.finish()
    user.press("Space", "Space")
    assert user.frame.place.finished < 5 and user.frame.place.computed == user.experiment.episodes


def test_speed_runs_from_a_step_in_two_seconds_to_flat_out(user):
    user.press(*"-" * 8)
    assert user.window.controls.speed_label.text() == "0.5 steps/s"
    user.press(*"=" * 20)
    assert user.window.controls.speed_label.text() == "flat out"
    user.press("Space")
    user.until(lambda: user.frame.at_end)


@pytest.mark.parametrize(
    ("preset", "words"),
    [("frozen-lake", "pass mark"), ("cart-pole", "(limit ±12°)"), ("mountain-car", "Highest position")],
)
def test_test_plays_a_greedy_episode_and_gives_a_verdict_without_learning(user, preset, words):
    user.open(preset)
    user.finish()
    table, steps = user.frame.snapshot.q, user.frame.place.steps
    user.window.controls.speed.setValue(15)
    user.click(user.window.toolbar.buttons["test"])
    user.until(lambda: user.frame.at_end and "Passed" in user.watch.notice.text)
    assert words in user.watch.notice.text and user.frame.subject is Subject.TEST
    user.press(",")
    assert not user.frame.at_end
    user.notice_button("Back to training")
    assert user.frame.subject is Subject.TRAINING and user.frame.place.steps == steps
    assert np.array_equal(user.frame.snapshot.q, table)


def test_reset_starts_again_and_the_last_run_can_be_brought_back(user):
    user.finish()
    user.click(user.window.toolbar.buttons["reset"])
    assert user.frame.place.steps == 0
    user.notice_button("Bring back")
    assert user.frame.at_end


def test_driving_takes_the_arrow_keys_and_buttons_and_learns(user):
    user.open("cliff", settings=["agent.alpha=0.5", "agent.algorithm=sarsa"])
    user.press("D", "Right")
    assert "You chose right" in user.told and user.frame.snapshot.q[36, 1] == -50
    user.click(user.watch.stage.drive_buttons[0])
    assert user.frame.snapshot.state == 24
    user.press("3")
    assert user.frame.snapshot.state == 36
    user.press("D", "Up")
    assert user.frame.place.steps == 3


@pytest.mark.parametrize("method", ["Value", "Policy"])
def test_planning_is_watched_sweep_by_sweep_and_ends_at_the_optimum(user, method):
    user.menu("Run", f"Watch {method} Iteration")
    user.press(".", ".", ",")
    assert user.frame.sweep.number == 1 and user.window.controls.step.text() == "&Step: sweep"
    user.window.controls.speed.setValue(15)
    user.press("Space")
    user.until(lambda: user.frame.at_end)
    assert user.frame.snapshot.q[0] == pytest.approx([0.5420, 0.5278, 0.5278, 0.5223], abs=2e-4)
    user.press("Esc")
    assert user.frame.subject is Subject.TRAINING and not user.frame.snapshot.q.any()


def test_planning_shows_v_and_steps_by_state_with_switches_that_only_it_has(user):
    stage = user.watch.stage
    assert not stage.by_state.isVisible() and not stage.plan_row.isVisible()
    user.menu("Run", "Watch Policy Evaluation")
    assert stage.by_state.isVisible() and stage.scene_view.view().by_state
    user.tick(stage.plan_row.by_state)
    user.press(".", ".", ".", ",")
    assert user.window.controls.step.text() == "&Step: state"
    assert "The backup of state 1 (2 of 11)." in stage.explanation.text()
    user.press("V")
    assert not stage.scene_view.view().by_state
    user.tick(stage.plan_row.in_place)
    assert user.frame.sweep is None and user.frame.plan.in_place
    user.press("V", "Esc")
    assert not stage.by_state.isVisible() and not stage.plan_row.isVisible()
    user.press("V")
    assert stage.by_state.isVisible() and stage.scene_view.view().by_state


def test_finish_ends_the_planning_and_leaves_the_run_untouched(user):
    user.menu("Run", "Watch Policy Iteration")
    user.finish()
    user.until(lambda: user.frame.evaluation.plan_text)
    assert (user.frame.subject, user.frame.place.steps) == (Subject.PLAN, 0)
    assert user.window.status.counters.text().endswith("Its policy 0.74 of a possible 0.744")


def test_where_reward_is_flat_the_status_and_a_plot_give_steps(user):
    assert not user.watch.plots.steps.isVisible()
    user.pick(user.field("env").choice, "tdlab/DynaMaze-v0")
    user.until(lambda: user.frame.evaluation.greedy_text and user.watch.plots.steps.isVisible())
    assert user.window.status.counters.text().endswith(" steps, the optimal one 14")
    user.finish()
    own = user.frame.curves.branches[0]
    assert own.mean_steps[0] > 100 > 20 > own.mean_steps[-1] >= 14


def test_overlays_follow_their_switches_and_keys(user):
    switches, view = user.watch.stage.switches, user.watch.stage.scene_view
    for switch in switches.values():
        user.tick(switch)
    assert view.overlays == {"visits", "optimum", "trail"}
    user.until(lambda: user.frame.evaluation.solution is not None)
    user.press("Ctrl+1")
    assert switches["values"].isChecked()
    user.open("cart-pole")
    assert not switches["optimum"].isVisible()


def test_a_click_on_a_state_shows_its_values_visits_and_history(user):
    user.finish()
    view = user.watch.stage.scene_view
    view.repaint()
    points = (QPoint(x, y) for y in range(0, view.height(), 20) for x in range(0, view.width(), 20))
    user.click(view, next(point for point in points if view.scene.state_at(point.x(), point.y()) == 9))
    user.until(user.watch.state_plot.isVisible)
    history = user.frame.history
    assert history.state == 9 and np.array_equal(history.values[-1], user.frame.snapshot.q[9])
    assert f"{user.frame.snapshot.visits[9, 1]:,}×" in user.watch.state_plot.key.text()
    user.watch.state_plot.measure.setCurrentIndex(1)
    assert user.watch.state_plot.item.viewRange()[1][1] > 1000
    user.press("Right")
    assert user.frame.history.state == 10
    user.press("Esc")
    assert user.frame.history is None


def test_a_diagnosis_appears_only_when_it_applies(user):
    user.open("lake-fixed")
    user.finish()
    user.until(lambda: "ε is still 0.9" in user.watch.diagnosis.text)
    user.open("frozen-lake")
    user.finish()
    user.until(lambda: user.frame.evaluation.greedy and user.frame.evaluation.greedy > 0.7)
    assert not user.watch.diagnosis.text


def test_every_environment_steps_plays_and_draws(user):
    for env_id in [*ENVIRONMENTS, "Pendulum-v1"]:
        user.pick(user.field("env").choice, env_id)
        user.press(*"....,")
        user.window.repaint()
        assert (user.experiment.env.id, user.frame.place.steps) == (env_id, 1)


def test_every_control_has_a_name_and_can_be_reached_by_keyboard(user):
    user.tick(user.watch.form.more)
    kinds = QAbstractButton, QAbstractSlider, QComboBox, QLineEdit
    controls = {w for w in user.window.findChildren(kinds) if w.isVisible() and w.isEnabled()}
    controls = {w for w in controls if w.metaObject().className() != "QScrollBar"}
    reached = set()
    for _ in range(100):
        user.window.focusNextChild()
        reached.add(user.window.focusWidget())
    assert len(controls) > 35 and controls <= reached
    assert all(w.accessibleName() or w.text() for w in controls) and all(w.toolTip() for w in controls)


def test_space_presses_a_button_that_was_reached_by_keyboard(user):
    switch = user.watch.stage.switches["trail"]
    switch.setFocus(Qt.FocusReason.TabFocusReason)
    QTest.keyClick(switch, Qt.Key.Key_Space)
    assert switch.isChecked() and user.frame.mode is Mode.PAUSED


def test_closing_in_mid_run_ends_the_worker_and_keeps_the_run(user, new_user):
    user.open("frozen-lake", settings=["episodes=5000000"])
    user.press("F")
    user.until(lambda: user.frame.place.steps > 0)
    worker = user.watch.runs.current.worker
    user.leave()
    assert worker.join(0)
    again = new_user()
    again.menu("File", "Open Recent", "The run left open")
    assert again.experiment.episodes == 5_000_000 and again.frame.place.steps > 0
