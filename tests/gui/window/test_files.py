import shutil
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import numpy as np
import pytest
from PyQt6.QtCore import QMimeData, QPointF, Qt, QUrl
from PyQt6.QtGui import QDropEvent
from PyQt6.QtWidgets import QApplication

from experiments.storage.run_file import open_run
from playback import player

INPUTS = Path(__file__).parents[2] / "inputs"
ROOT = Path(__file__).parents[3]
RIGHT = (INPUTS / "agents/right_in_another_form.py").read_text()


def drop(user, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    no = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, *no))
    user.settle()


@pytest.mark.parametrize("name", ["plain.txt", "python_list.txt", "typed_loosely.txt"])
def test_a_dropped_map_becomes_the_lake(user, name):
    drop(user, INPUTS / "maps" / name)
    user.until(lambda: user.frame.evaluation.best is not None)
    assert user.frame.evaluation.best == pytest.approx(0.958533, abs=1e-6)


def test_dropped_transitions_and_drawn_grids_open_as_they_are(user):
    drop(user, INPUTS / "worlds/robot_from_a_spreadsheet.csv")
    assert user.watch.spec.state_names == ("high", "low")
    drop(user, INPUTS / "worlds/number_grid.py")
    assert user.watch.spec.prizes == {2: 5, 5: -2}
    drop(user, INPUTS / "worlds/drawn_maze.txt")
    assert user.watch.spec.rows == ("SFFW", "FWFF", "FFFG") and user.watch.spec.prizes == {11: 1}


def test_a_pasted_map_with_walls_becomes_a_painted_grid(user):
    QApplication.clipboard().setText("sfw\nffg")
    user.press("Ctrl+V")
    assert (user.experiment.env.id, user.experiment.env.map) == ("tdlab/Grid-v0", ["SFW", "FFG"])


def test_a_dropped_table_is_shown_and_can_be_tested(user, monkeypatch):
    from gui.window.import_dialog import ImportDialog

    monkeypatch.setattr(ImportDialog, "exec", lambda dialog: True)
    drop(user, INPUTS / "tables/spreadsheet.csv")
    user.until(lambda: user.frame.evaluation.greedy is not None)
    assert user.frame.evaluation.greedy == pytest.approx(0.740165, abs=1e-6)
    user.press("R")
    assert user.frame.snapshot.q[0, 0] == 0.542026


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.tdlab", b"PK\x03\x04 and no more", "cut short"),
        ("a.toml", b"[env]\nid = 'Taxi-v3'", "Taxi-v4"),
        ("a.toml", b"[env\n", "not valid TOML"),
        ("a.txt", b"SFFF\nFHF\nFFFG", "row 2"),
        ("a.docx", b"\x00\x01\x02", "a.docx"),
    ],
)
def test_a_bad_file_gets_one_message_and_the_run_stays(user, tmp_path, name, content, words):
    user.press(".")
    (tmp_path / name).write_bytes(content)
    drop(user, tmp_path / name)
    assert words in user.watch.notice.text and user.frame.place.steps == 1


@pytest.mark.parametrize(
    ("entry", "name", "begins"),
    [
        ("Q-table", "q.npy", b"\x93NUMPY"),
        ("Episode Log", "log.csv", b"episode,"),
        ("Plots", "plots.svg", b"<?xml"),
        ("Scene", "scene.png", b"\x89PNG"),
        ("This Episode", "episode.gif", b"GIF"),
        ("Time-lapse", "training.gif", b"GIF"),
        ("Report", "report.html", b"<!"),
        ("Experiment", "again.toml", b"title"),
    ],
)
def test_each_export_writes_its_file_and_leaves_the_run_where_it_was(user, tmp_path, entry, name, begins):
    user.open("lake-tutorial", settings=["episodes=30"])
    user.finish()
    user.type(user.watch.timeline.episode, 3)
    before = user.frame.place
    user.answer_with(tmp_path / name)
    user.menu("File", "Export", entry)
    user.until(lambda: "Wrote" in user.watch.notice.text and user.watch.runs.is_idle)
    assert (tmp_path / name).read_bytes().removeprefix(b"\xef\xbb\xbf").startswith(begins)
    assert user.frame.place == before


def test_saving_where_it_cannot_be_says_so(user, tmp_path):
    user.answer_with(tmp_path / "nowhere" / "run.tdlab")
    user.press("Ctrl+S")
    assert "no folder" in user.watch.notice.text


@pytest.mark.parametrize("then", ["quit", "reset"])
def test_a_save_that_is_under_way_is_finished_whatever_comes_next(user, tmp_path, monkeypatch, then):
    user.finish()
    asked, save = threading.Event(), player.save_run
    monkeypatch.setattr(player, "save_run", lambda *arguments: asked.wait() and save(*arguments))
    user.answer_with(tmp_path / "run.tdlab")
    user.window.menus.save.trigger()
    episodes, session = user.experiment.episodes, user.watch.runs.current
    if then == "quit":
        halt = session.halt
        monkeypatch.setattr(session, "halt", lambda: (halt(), asked.set()))
        user.leave()
    else:
        user.press("R")
        asked.set()
        user.until(lambda: "Saved" in user.watch.notice.text)
    assert open_run(tmp_path / "run.tdlab", engine="python").episodes == episodes


def test_saving_while_the_next_run_is_being_made_saves_the_one_on_show(user, tmp_path):
    user.press(*"." * 6)
    user.answer_with(tmp_path / "run.tdlab")
    user.window.controls.reset.trigger()
    user.window.menus.save.trigger()
    user.until((tmp_path / "run.tdlab").exists)
    assert open_run(tmp_path / "run.tdlab", engine="python").steps == 2


def test_a_file_runs_no_code_without_a_yes(user, tmp_path):
    (tmp_path / "agent.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\n{RIGHT}")
    (tmp_path / "e.toml").write_text("env.id = 'FrozenLake-v1'\nagent.file = 'agent.py'")
    asked = user.agree(False)
    drop(user, tmp_path / "e.toml")
    drop(user, tmp_path / "agent.py")
    assert len(asked) == 2 and "agent.py" in asked[0] and not (tmp_path / "ran").exists()
    user.agree(True)
    drop(user, tmp_path / "e.toml")
    assert (tmp_path / "ran").exists() and user.frame.engine == "python"


def test_the_template_runs_fails_its_check_and_is_reloaded_when_it_is_saved(user, tmp_path):
    path = tmp_path / "mine.py"
    user.answer_with(path)
    user.pick(user.field("agent.algorithm").choice, "own")
    user.notice_button("Start from a template")
    user.press("Ctrl+K")
    assert "no future" in user.watch.notice.text
    (tmp_path / "new").write_text(RIGHT, newline="\n")
    (tmp_path / "new").replace(path)
    user.until(lambda: user.watch.opened.source == RIGHT)
    user.menu("Experiment", "Check My Agent", "As Q-learning")
    assert user.watch.notice.text.startswith("Passed")
    user.menu("Experiment", "Check My Agent", "As SARSA")
    assert "max over next actions" in user.watch.notice.text


@pytest.mark.parametrize(
    ("code", "words"),
    [("1 / 0", "ZeroDivisionError"), ("exit()", "exit()"), ("while True: pass", "never end")],
)
def test_a_failing_agent_shows_its_line_and_the_run_so_far_survives(user, tmp_path, code, words):
    (tmp_path / "a.py").write_text(f"{RIGHT}    if step.reward:\n        {code}\n")
    user.open(tmp_path / "a.py", trust=True)
    user.press("F")
    user.until(lambda: words in user.watch.notice.text)
    user.until_paused()
    assert f"a.py, line 6:\n    {code}" in user.watch.notice.text
    steps = user.frame.place.steps
    user.press(",")
    assert user.frame.place.steps == steps - 1 > 0


def test_an_agent_that_ends_its_process_leaves_the_copy_of_its_run(user, tmp_path):
    (tmp_path / "a.py").write_text(f"{RIGHT}    if step.reward:\n        import os; os._exit(3)\n")
    user.open(tmp_path / "a.py", trust=True)
    user.press(".", ".", ".")
    user.until(user.watch.runs.current.copy.exists)
    user.press("F")
    user.until(lambda: "ended its process" in user.watch.notice.text and user.watch.runs.is_idle)
    assert user.frame.place.steps >= 1


def test_after_a_crash_the_window_offers_the_run_back(new_user):
    crash = """
        import os
        from PyQt6.QtWidgets import QApplication
        from gui.launch import make_window
        from playback.player import Player
        application = QApplication([])
        runs = (window := make_window()).tabs.watch.runs
        runs.send(Player.go_to, 40)
        while not (runs.current and runs.current.copy.exists()):
            application.processEvents()
        os._exit(9)
    """
    assert subprocess.run([sys.executable, "-c", textwrap.dedent(crash)], cwd=ROOT).returncode == 9
    user = new_user()
    user.notice_button("Bring it back")
    assert user.frame.place.episode == 40


def test_a_second_window_does_not_take_the_first_for_a_crash(user, new_user):
    user.press(".")
    user.until(user.watch.runs.current.copy.exists)
    assert not new_user().watch.notice.text and user.watch.runs.current.copy.exists()


def test_recent_files_are_remembered(user, new_user, tmp_path):
    shutil.copy(ROOT / "assets/presets/cliff.toml", tmp_path / "mine.toml")
    user.open(tmp_path / "mine.toml")
    user.leave()
    again = new_user()
    again.menu("File", "Open Recent", "mine.toml")
    assert np.shape(again.frame.snapshot.q) == (48, 4)


def test_the_buttons_over_a_studys_results_save_and_export_them(user, tmp_path):
    tab = user.window.tabs.compare
    user.window.tabs.compare_draft({"env": {"id": "FrozenLake-v1"}, "episodes": 5, "seeds": 2}, "tiny")
    tab.start()
    user.until(lambda: tab.has_results and not tab.is_running)
    for button, name in (tab.page.save_button, "s.tdlab"), (tab.page.export_button, "e.csv"):
        user.answer_with(tmp_path / name)
        user.click(button)
        user.until((tmp_path / name).exists)
    assert "mean_reward" in (tmp_path / "e.csv").read_text(encoding="utf-8")
