import shutil
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import pytest
from PyQt6.QtWidgets import QInputDialog

from experiments.storage.run_file import open_run
from experiments.studies import results_file
from gui.editors.bins_editor import BinsEditor
from gui.editors.graph_editor import GraphEditor
from gui.editors.grid_editor import GridEditor
from gui.window import run_jobs
from gui.window.import_dialog import ImportDialog
from gui.window.tabs import COMPARE
from playback.player import Player

ROOT = Path(__file__).parents[3]
STUDY = {"env": {"id": "FrozenLake-v1"}, "episodes": 10, "seeds": 2, "vary": {"agent.alpha": [0.1, 0.5]}}


@pytest.fixture
def restart(user, new_user):
    return lambda: user.leave() or new_user()


def entries(user):
    recent = user.window.menus.recent
    recent.aboutToShow.emit()
    return [entry for top in recent.actions() for entry in (top.menu().actions() if top.menu() else [top])]


def reopen(user, words):
    (entry,) = [entry for entry in entries(user) if words in entry.text()]
    entry.trigger()
    user.settle()


def bookmark(user, name):
    user.monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: (name, True))
    user.window.controls.bookmark.trigger()
    user.settle()


def bookmarks(user):
    return [mark.name for mark in user.frame.bookmarks if mark.own]


def paint(user, cell, letter):
    user.window.editing.edit()
    editor = user.window.findChild(GridEditor)
    editor.change(editor.plan.painted([cell], letter))
    return editor


def run_study(user, title):
    user.window.tabs.compare_draft(STUDY | {"title": title}, title)
    user.window.tabs.compare.start()
    user.until(lambda: not user.window.tabs.compare.is_running)


def test_a_window_in_which_nothing_was_done_keeps_nothing(restart):
    assert [entry.text() for entry in entries(restart()) if entry.text()] == ["Nothing yet"]


@pytest.mark.parametrize("leaving", ["accept", "reject", "show"])
def test_a_painted_map_is_kept_without_a_step_however_its_editor_is_left(user, restart, leaving):
    getattr(paint(user, (0, 1), "H"), leaving)()
    reopen(again := restart(), "Map")
    assert again.experiment.env.map == ["SHFF", "FHFH", "FFFH", "HFFG"]


def test_a_map_that_has_no_start_yet_comes_back_in_its_editor(user, restart):
    paint(user, (0, 0), "W")
    reopen(again := restart(), "Map")
    editor = again.window.findChild(GridEditor)
    assert editor.plan.rows == ("WFFF", "FHFH", "FFFH", "HFFG")
    editor.change(editor.plan.painted([(0, 3)], "S"))
    editor.accept()
    again.settle()
    assert again.experiment.env.map == ["WFFS", "FHFH", "FFFH", "HFFG"]


def test_a_graph_whose_sums_are_still_wrong_comes_back_in_its_editor(user, restart):
    user.open("recycling-robot")
    user.window.editing.edit()
    editor = user.window.findChild(GraphEditor)
    editor.table.rows.setData(editor.table.rows.index(0, 3), "0.5")
    editor.reject()
    reopen(again := restart(), "Graph")
    editor = again.window.findChild(GraphEditor)
    assert "high, search adds up to 0.8" in editor.news.text()
    editor.table.rows.setData(editor.table.rows.index(1, 3), "0.5")
    editor.gamma.setValue(0.5)
    editor.accept()
    again.settle()
    assert "high,search,low,0.5,4" in again.experiment.env.model and again.experiment.agent.gamma == 0.5


def test_edited_bins_are_kept(user, restart):
    user.open("cart-pole")
    user.window.editing.edit()
    user.until(lambda: user.window.findChild(BinsEditor))
    editor = user.window.findChild(BinsEditor)
    editor.change(editor.history.now.with_edges(0, [-0.25, 1.5]))
    reopen(again := restart(), "Bins")
    assert [-0.25, 1.5] in again.experiment.env.bins.values()


def test_typed_settings_are_kept_as_one_entry(user, restart):
    user.type(user.field("seed").entry, 41)
    user.type(user.field("seed").entry, 42)
    reopen(again := restart(), "Settings")
    assert again.experiment.seed == 42


def test_every_run_that_was_set_aside_is_kept_with_its_bookmark(user, restart):
    for number in range(14):
        user.press(*"." * (number % 2))
        bookmark(user, f"mark {number}.")
        user.open("frozen-lake") if number % 3 else user.press("R")
    again = restart()
    for number in 0, 1, 13:
        reopen(again, f"mark {number}.")
        assert (bookmarks(again), again.frame.place.steps) == ([f"mark {number}."], number % 2)


def test_a_renamed_bookmark_is_kept_under_its_new_name(user, restart):
    bookmark(user, "first")
    user.until(user.watch.runs.current.copy.exists)
    bookmark(user, "second")
    reopen(again := restart(), "second")
    assert bookmarks(again) == ["second"]


def test_an_imported_table_is_kept_without_a_step(user, restart, monkeypatch):
    monkeypatch.setattr(ImportDialog, "exec", lambda dialog: True)
    user.open(ROOT / "tests/inputs/tables/spreadsheet.csv")
    user.open("frozen-lake")
    reopen(again := restart(), "imported table")
    assert again.frame.snapshot.q[0, 0] == 0.542026


def test_of_a_lesson_only_the_run_with_the_users_bookmark_is_kept(user, restart):
    user.open("01-one-update")
    lessons = user.window.tabs.lessons
    for page in range(3):
        user.until(lambda: lessons.watch.runs.is_idle)
        if page == 0:
            lessons.watch.runs.send(Player.bookmark, "ask about this")
        lessons.turn(1)
    again = restart()
    assert len([entry for entry in entries(again) if entry.text()]) == 1
    reopen(again, "ask about this")
    assert bookmarks(again) == ["ask about this"]


def test_each_studys_results_are_kept_and_none_is_written_on_the_windows_thread(user, restart, tmp_path):
    threads, save = [], results_file.save_results
    user.monkeypatch.setattr(
        results_file,
        "save_results",
        lambda *given, **named: threads.append(threading.current_thread()) or save(*given, **named),
    )
    for title in "One", "Two", "Three":
        run_study(user, title)
    user.answer_with(tmp_path / "study.tdlab")
    user.window.tabs.compare.page.save_button.click()
    again = restart()
    assert results_file.open_results(tmp_path / "study.tdlab").study.title == "Three"
    assert threads and threading.main_thread() not in threads
    for title in "One", "Two", "Three":
        reopen(again, f"Study: {title}")
        assert (
            again.window.tabs.compare.results.study.title,
            again.window.tabs.compare.results.finished,
        ) == (title, 4)


def test_after_a_kill_a_study_a_map_and_an_earlier_runs_bookmark_are_there(new_user):
    script = f"""
        import os, time
        from PyQt6.QtWidgets import QApplication
        from gui.editors.grid_editor import GridEditor
        from gui.launch import make_window
        from playback.player import Player
        application = QApplication([])
        def until(condition):
            while not condition():
                application.processEvents()
                time.sleep(0.01)
        runs = (window := make_window()).tabs.watch.runs
        runs.send(Player.bookmark, "mine")
        until(lambda: runs.is_idle and runs.current.copy.exists())
        window.tabs.watch.restart()
        window.tabs.compare_draft({STUDY}, "study")
        window.tabs.compare.start()
        until(lambda: runs.is_idle and not window.tabs.compare.is_running)
        window.editing.edit()
        editor = window.findChild(GridEditor)
        editor.change(editor.plan.painted([(0, 1)], "H"))
        window.recovery.writer.wait()
        os._exit(9)
    """
    assert (
        subprocess.run([sys.executable, "-c", textwrap.dedent(script)], cwd=ROOT, timeout=600).returncode == 9
    )
    user = new_user()
    assert "2 more" in user.watch.notice.text
    user.notice_button("Bring it back")
    assert user.experiment.env.map[0] == "SHFF"
    reopen(user, "“mine”")
    assert bookmarks(user) == ["mine"]
    reopen(user, "Study")
    assert user.window.tabs.compare.results.finished == 4


@pytest.mark.parametrize(("entry", "name"), [("Report", "report.html"), ("Plots", "plots.png")])
@pytest.mark.parametrize("then", ["quit", "replace"])
def test_an_export_that_is_still_being_scored_is_finished(user, tmp_path, entry, name, then):
    user.open("frozen-lake", settings=["episodes=30", "title=Scored"])
    user.finish()
    session, halted, score = user.watch.runs.current, threading.Event(), run_jobs.whole_curves
    halt = session.halt
    user.monkeypatch.setattr(session, "halt", lambda: (halt(), halted.set()))
    user.monkeypatch.setattr(run_jobs, "whole_curves", lambda *given: halted.wait() and score(*given))
    user.answer_with(tmp_path / name)
    getattr(user.window.exporting, entry.lower())()
    if then == "quit":
        user.leave()
    else:
        user.watch.runs.keeps_runs = False
        user.open("frozen-lake")
        user.until((tmp_path / name).exists)
    assert (b"Scored" if entry == "Report" else b"PNG") in (tmp_path / name).read_bytes()


def test_saving_over_another_windows_save_keeps_that_and_says_where(user, new_user, tmp_path):
    user.answer_with(path := tmp_path / "shared.tdlab")
    for _ in range(2):
        user.window.documents.save()
        user.settle()
    assert not (tmp_path / "home/replaced-files").exists()
    other = new_user(str(path))
    other.until(lambda: other.watch.runs.current.path)
    bookmark(other, "theirs")
    other.window.documents.save()
    other.settle()
    assert "kept" not in other.watch.notice.text
    user.window.documents.save()
    user.settle()
    kept = Path(user.watch.notice.text.partition("is kept as ")[2])
    assert open_run(kept, engine="python").branch.bookmarks == {0: "theirs"}
    assert open_run(path, engine="python").branch.bookmarks == {}


def test_what_the_first_release_kept_still_shows(new_user, tmp_path):
    (folder := tmp_path / "home/earlier-runs").mkdir(parents=True)
    shutil.copy(ROOT / "tests/stored/run-format-1.tdlab", folder / "ba9876543210.tdlab")
    shutil.copy(ROOT / "tests/stored/study-format-1.tdlab", folder / "ba9876543210-study.tdlab")
    reopen(user := new_user(), "Study")
    assert user.window.tabs.compare.has_results
    (run,) = [entry for entry in entries(user) if entry.text() and "Study" not in entry.text()]
    run.trigger()
    user.settle()
    assert user.frame.place.computed > 0


def test_a_study_that_was_typed_but_never_run_is_kept(user, restart):
    user.window.tabs.show_tab(COMPARE)
    seeds = user.window.tabs.compare.setup.form.seeds
    seeds.setFocus()
    seeds.setValue(77)
    reopen(again := restart(), "A study's settings")
    assert again.window.tabs.compare.setup.form.seeds.value() == 77


def test_closing_on_an_agent_that_sleeps_keeps_its_run(user, restart, tmp_path):
    asleep = tmp_path / "asleep"
    nap = f"    if step.reward:\n        import time; open({str(asleep)!r}, 'w').close(); time.sleep(1e6)\n"
    (tmp_path / "a.py").write_text((ROOT / "tests/inputs/agents/right_in_another_form.py").read_text() + nap)
    user.open(tmp_path / "a.py", trust=True)
    bookmark(user, "before")
    user.window.controls.finish.trigger()
    user.until(asleep.exists)
    worker = user.watch.runs.current.worker
    assert any("“before”" in entry.text() for entry in entries(restart()))
    assert worker.join(0)


def test_the_steps_plot_is_switched_from_the_view_menu(user):
    for shown in True, False:
        user.menu("View", "Choose Plots", "Steps")
        assert user.watch.plots.steps.isVisible() is shown


def test_a_bookmark_on_the_step_being_told_outlasts_a_change_of_that_step(user, restart):
    user.press(".")
    bookmark(user, "here")
    user.watch.runs.send(Player.change, "alpha", 0.9)
    assert any("“here”" in entry.text() for entry in entries(restart()))
