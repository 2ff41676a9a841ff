import shutil

from gui.window import script_file


def test_a_script_is_watched_debugged_and_run_again_when_it_is_saved(user, inputs, tmp_path, monkeypatch):
    path = tmp_path / "pole.py"
    shutil.copy(inputs / "scripts" / "binned_sarsa.py", path)
    asked = user.agree(False)
    user.open(path)
    assert "pole.py" in asked[0] and not user.watch.opened.is_script
    user.agree(True)
    user.open(path)
    panel, controls = user.watch.script_panel, user.window.controls
    assert panel.isVisible() and not user.watch.form.isVisible() and not controls.drive.isEnabled()
    user.press(".")
    assert user.frame.place.steps == 1 and panel.source.line == 14 and "The script chose" in user.told

    user.finish()
    user.until(lambda: "SARSA" in panel.rule.text() and user.watch.diagnosis.buttons)
    step = user.frame.script.remarks[0].step
    user.click(user.watch.diagnosis.buttons[0])
    assert user.frame.place.steps == step and user.frame.snapshot.step.terminated
    assert panel.source.line == 17 and "This update is wrong" in user.told

    path.write_text(path.read_text().replace("0.98 *", "0.98 * (not fell) *"))
    user.until(lambda: user.watch.runs.current.earlier is not None)
    assert (
        user.watch.runs.current.earlier.episodes[-1] == 500 and "(not fell)" in user.frame.script.place.source
    )

    user.press(".")
    user.answer_with(tmp_path / "pole.tdlab")
    user.press("Ctrl+S")
    asked = user.agree(False)
    user.open(tmp_path / "pole.tdlab")
    assert not asked and user.watch.opened.is_script and user.frame.place.steps == 1

    monkeypatch.setattr(script_file.QInputDialog, "getItem", lambda *_: (str(tmp_path), True))
    user.click(panel.python)
    assert "no Python at" in user.watch.notice.text
    user.click(panel.leave)
    assert user.watch.form.isVisible() and not user.watch.opened.is_script
