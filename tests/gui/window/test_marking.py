import csv
import shutil

from PyQt6.QtCore import QMimeData, QUrl

AGENT = "FILL = 1.5\ndef learn(q, step):\n    q[step.state, step.action] = FILL\n"


def drop(user, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    user.window.documents.receive(data)
    user.settle()


def test_a_dropped_zip_is_marked_after_a_yes_exported_and_watched(user, inputs, tmp_path):
    (folder := tmp_path / "class").mkdir()
    for name in "argmax_for_max.py", "right_in_another_form.py":
        shutil.copy(inputs / "agents" / name, folder)
    archive, dialogs = shutil.make_archive(folder, "zip", folder), user.window.class_files.dialogs
    asked = user.agree(False)
    drop(user, archive)
    assert "class.zip" in asked[0] and not dialogs
    asked = user.agree(True)
    drop(user, archive)
    (dialog,) = dialogs
    user.until(dialog.export.isEnabled)
    wrong, right = map(dialog.table.topLevelItem, range(2))
    assert [wrong.text(column) for column in range(3)] == ["argmax_for_max.py", "Failed", "1"]
    assert "argmax" in wrong.text(3) and right.text(1) == "Passed"
    user.answer_with(tmp_path / "marks.csv")
    user.click(dialog.export)
    rows = csv.DictReader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines())
    assert [row["passed"] for row in rows] == ["false", "true"]
    user.pick(dialog.rule, "sarsa")
    user.until(lambda: dialog.marking and dialog.export.isEnabled())
    assert dialog.table.topLevelItem(1).text(1) == "Failed"
    dialog.table.itemActivated.emit(dialog.table.topLevelItem(0), 0)
    user.until(lambda: user.experiment.agent.file)
    assert user.experiment.agent.file.endswith("argmax_for_max.py") and len(asked) == 1


def test_an_agents_constant_has_a_field_until_another_rule_is_chosen(user, tmp_path):
    (tmp_path / "a.py").write_text(AGENT)
    user.open(tmp_path / "a.py", trust=True)
    assert user.field("agent.options.FILL").entry.text() == "1.5"
    user.type(user.field("agent.options.FILL").entry, 4)
    assert user.experiment.agent.options == {"FILL": 4}
    user.pick(user.field("agent.algorithm").choice, "sarsa")
    assert "agent.options.FILL" not in user.watch.form.fields and not user.experiment.agent.options
